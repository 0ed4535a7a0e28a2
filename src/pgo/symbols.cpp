#include "pgo_build/pgo/symbols.hpp"

#include "pgo_build/build/stage.hpp"
#include "pgo_build/pgo/audit.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>
#include <set>

namespace pgo_build {
namespace {

/// The share of the profile's counts in functions whose keys are among `keys`.
double share_in_keys(const fs::path& profile, std::vector<std::uint64_t> keys,
                     const ProfileTools& tools) {
  std::ranges::sort(keys);
  double known = 0;
  double total = 0;
  for_each_function(profile, tools, [&](const FunctionCounts& function) {
    if (function.name.ends_with("@PLT") || function.name.starts_with('[') ||
        function.name.starts_with("__BOLT_PSEUDO_"))
      return;
    total += static_cast<double>(function.count);
    if (std::ranges::binary_search(keys, symbol_key(function.name)))
      known += static_cast<double>(function.count);
  });
  return total > 0 ? known / total : 0;
}

/// Like `share_in_symbols`, but any string of a file counts, such as the name that its line tables
/// keep of a function that was inlined everywhere.
double share_in_strings(const fs::path& profile, const Paths& files, const ProfileTools& tools) {
  std::set<std::uint64_t> unseen;
  for_each_function(profile, tools, [&](const FunctionCounts& function) {
    unseen.insert(symbol_key(function.name));
  });
  std::vector<std::uint64_t> seen;
  const auto see = [&](std::string_view name) {
    if (const auto key = unseen.extract(symbol_key(name)))
      seen.push_back(key.value());
  };
  for (const fs::path& file : files) {
    for_each_function_symbol(file, see);
    LineSplitter strings(see);
    for_each_block(
        file, [&](std::string_view bytes) { strings.feed(replace_all(bytes, {"\0", 1}, "\n")); });
  }
  return share_in_keys(profile, std::move(seen), tools);
}

struct SymbolAudit {
  BuiltTree built;
  fs::path profile;
  fs::path llvm_profdata;
  bool has_line_tables = false;

  Outcome<Applied> run(StepContext& context) const {
    Paths files;
    for (const auto& [name, target] : built.targets)
      if (target.is_loadable() && read_elf(target.file).sections.contains(".symtab"))
        files.push_back(target.file);
    if (files.empty())
      return {};
    const ProfileTools tools{context, llvm_profdata};
    // Hot functions are often inlined and lose their symbols, so only having none is a sign.
    const double share = share_in_symbols(profile, files, tools);
    if (has_line_tables && share < least_share_of_own_profile &&
        share_in_strings(profile, files, tools) < least_share_of_own_profile)
      throw failure("the profile belongs to another program: this build lacks the functions that "
                    "hold nearly all of its counts",
                    "train again, with these sources and this compiler");
    if (!has_line_tables && share == 0)
      context.warn(
          "no function of the profile is a symbol of this build, so it probably belongs to "
          "another program; train again");
    return {};
  }
};

} // namespace

std::uint64_t symbol_key(std::string_view name) {
  name.remove_prefix(name.rfind(';') + 1);
  return hash_number(name.substr(0, name.find_first_of("/.")));
}

double share_in_symbols(const fs::path& profile, const Paths& files, const ProfileTools& tools) {
  std::vector<std::uint64_t> symbols;
  for (const fs::path& file : files)
    for_each_function_symbol(file,
                             [&](std::string_view name) { symbols.push_back(symbol_key(name)); });
  return share_in_keys(profile, std::move(symbols), tools);
}

StepRef<Applied> add_symbol_audit(Plan& plan, const Step& step, const Tree& tree,
                                  const Profile& profile, bool has_line_tables) {
  return plan.graph.add(step, [=, &plan](const Results& results) {
    return SymbolAudit{results[tree.build], stage_profile(plan, tree.name, profile, results),
                       plan.tools.compiler.profdata, has_line_tables};
  });
}

} // namespace pgo_build

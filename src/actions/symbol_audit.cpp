#include "pgo_build/actions/symbol_audit.hpp"

#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// A name without a static function's "FILE;", BOLT's "/1" or ThinLTO's ".llvm.N".
std::uint64_t symbol_key(std::string_view name) {
  name.remove_prefix(name.rfind(';') + 1);
  return hash_number(name.substr(0, name.find_first_of("/.")));
}

class SymbolAuditAction final : public Action, SymbolAudit {
public:
  explicit SymbolAuditAction(SymbolAudit settings) : SymbolAudit(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override { return {}; }

  Outcome run(StepContext& context) override {
    Paths files;
    for (const auto& [name, target] : built.targets)
      if (target.is_loadable() && read_elf(target.file).sections.contains(".symtab"))
        files.push_back(target.file);
    // Hot functions are often inlined and lose their symbols, so only having none proves anything.
    if (!files.empty() && share_in_symbols(profile, files, {context, llvm_profdata}) == 0)
      context.warn(
          "no function of the profile is a symbol of this build, so it probably belongs to "
          "another program; train again");
    return {};
  }
};

} // namespace

double share_in_symbols(const fs::path& profile, const Paths& files, const ProfileTools& tools) {
  std::vector<std::uint64_t> symbols;
  for (const fs::path& file : files)
    for_each_function_symbol(file,
                             [&](std::string_view name) { symbols.push_back(symbol_key(name)); });
  std::ranges::sort(symbols);
  double known = 0;
  double total = 0;
  for_each_function(profile, tools, [&](const FunctionCounts& function) {
    if (function.name.ends_with("@PLT") || function.name.starts_with('['))
      return;
    total += static_cast<double>(function.count);
    if (std::ranges::binary_search(symbols, symbol_key(function.name)))
      known += static_cast<double>(function.count);
  });
  return total > 0 ? known / total : 0;
}

std::unique_ptr<Action> make_action(SymbolAudit settings) {
  return std::make_unique<SymbolAuditAction>(std::move(settings));
}

} // namespace pgo_build

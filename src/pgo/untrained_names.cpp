#include "pgo_build/pgo/untrained_names.hpp"

#include "pgo_build/journal/journal.hpp"
#include "pgo_build/profile/inlined_blocks.hpp"
#include "pgo_build/support/elf.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

bool defines_function(const fs::path& object, const std::string& symbol) {
  if (!is_elf(object)) // Under LTO it is bitcode.
    return fs::exists(object) && contains(read_file(object), "__profc_" + symbol);
  bool found = false;
  for_each_function_symbol(object, [&](std::string_view name) { found = found || name == symbol; });
  return found;
}

/// Compiles the function's source once more. Without its command, no block counts as inlined.
InlinedBlocks find_inlined_blocks(const std::string& name, const fs::path& tree) {
  const std::size_t split = name.rfind(';');
  const std::string symbol = name.substr(split + 1);
  const fs::path file = split == std::string::npos ? "" : name.substr(0, split);
  InlinedBlocks blocks(symbol);
  for (const JournalEntry& entry : Journal(tree).compiles(file.filename())) {
    if (!defines_function(entry.output, symbol))
      continue;
    Command compile{.args = entry.args_without_depfile(), .cwd = entry.directory};
    append(compile.args, {"-o", "/dev/null"});
    append(compile.args, {"-w", "-g1", "-fdebug-info-for-profiling", "-S", "-emit-llvm", "-mllvm",
                          "-print-before=instrprof"});
    // The step's own runner would copy all of the IR into the log.
    Runner().run(compile, {.on_line = [&](std::string_view line) { blocks.add_line(line); }});
    break;
  }
  return blocks;
}

} // namespace

void write_gcc_names(const BuiltTree& built, const fs::path& file) {
  std::string lines;
  for (const auto& [target_name, target] : built.targets)
    if (target.is_loadable() && is_elf(target.file))
      for_each_gcov_function(target.file, [&](std::string_view name, std::uint32_t number) {
        lines += fmt::format("{} {}\n", number, name);
      });
  write_file(file, lines);
}

void name_gcc_functions(std::vector<UntrainedFunction>& functions, const fs::path& file) {
  for_each_line(file, [&](std::string_view line) {
    const std::size_t blank = line.find(' ');
    for (UntrainedFunction& function : functions)
      if (function.name.ends_with(fmt::format(";{}", line.substr(0, blank))))
        function.name = line.substr(blank + 1);
  });
}

void name_inlined_functions(std::vector<UntrainedFunction>& functions, const fs::path& tree) {
  constexpr std::size_t most_compiles = 3;
  std::map<std::string, std::uint64_t> counts;
  for (std::size_t i = 0; i < functions.size(); ++i) {
    const UntrainedFunction& function = functions[i];
    if (i >= most_compiles || function.blocks.empty()) {
      counts[function.name] += function.count;
      continue;
    }
    const InlinedBlocks inlined = find_inlined_blocks(function.name, tree);
    for (const auto& [block, count] : function.blocks) {
      const std::string callee = inlined.callee_at(block);
      counts[callee.empty() ? function.name : callee] += count;
    }
  }
  functions.clear();
  for (const auto& [name, count] : counts)
    functions.push_back({name, count});
  std::ranges::sort(functions, std::greater(), &UntrainedFunction::count);
  functions.resize(std::min(functions.size(), untrained_listed));
}

} // namespace pgo_build

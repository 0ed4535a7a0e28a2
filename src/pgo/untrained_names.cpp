#include "pgo_build/pgo/untrained_names.hpp"

#include "pgo_build/support/elf.hpp"

#include <fmt/format.h>

namespace pgo_build {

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

} // namespace pgo_build

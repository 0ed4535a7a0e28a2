#include "pgo_build/toolchain/bolt.hpp"

#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/error.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

std::string_view option_name(std::string_view option) {
  option.remove_prefix(std::min(option.find_first_not_of('-'), option.size()));
  return option.substr(0, option.find('='));
}

fs::path newest_installed(const std::string& name) {
  const Paths installed = installed_llvm_tools(name);
  return installed.empty() ? fs::path() : installed.front();
}

} // namespace

fs::path Bolt::missing_runtime() const {
  const fs::path prefix = program.parent_path().parent_path();
  const fs::path library = "libbolt_rt_instr.a";
  const bool found = !is_elf(program) || fs::exists(prefix / "lib" / library) ||
                     fs::exists(prefix / "lib64" / library);
  return found ? fs::path() : prefix / "lib" / library;
}

std::string Bolt::plain_samples_flag() const { return major >= 22 ? "-ba" : "-nl"; }

Bolt find_bolt(const std::string& chosen, const Toolchain& toolchain) {
  fs::path program = find_program(chosen.empty() ? (toolchain.bin / "llvm-bolt").string() : chosen);
  if (program.empty() && !chosen.empty())
    return {};
  if (program.empty())
    program = find_program("llvm-bolt");
  if (program.empty())
    program = newest_installed("llvm-bolt");
  if (program.empty())
    return {};
  // Through a link, BOLT 19 does not find its runtime library.
  return {real_path(program), major_of(tool_version(program))};
}

Flags bolt_input_flags(const Toolchain& toolchain, bool eager_binding) {
  // Without separate code, BOLT 19 silently loses every sample of a PIE that lld linked.
  Flags flags{.link = {eager_binding ? "-Wl,--emit-relocs,-znow" : "-Wl,--emit-relocs",
                       "-Wl,-z,separate-code"}};
  if (!toolchain.is_clang()) {
    flags.compile.emplace_back("-fno-reorder-blocks-and-partition");
    flags.lto_link.emplace_back("-fno-reorder-blocks-and-partition");
  }
  return flags;
}

Strings bolt_optimize_defaults(bool large) {
  return {"-reorder-blocks=ext-tsp", "-reorder-functions=cdsort", "-split-functions",
          "-split-all-cold", "-split-eh", "-dyno-stats", "-update-debug-sections",
          default_stale_threshold,
          // Alignment for huge pages would turn a 20 KB program into 6 MB.
          large ? "-plt=hot" : "-no-huge-pages"};
}

Strings override_options(const Strings& defaults, const Strings& chosen) {
  Strings options;
  for (const std::string& option : defaults) {
    const auto same = [&](const std::string& other) {
      return option_name(other) == option_name(option);
    };
    if (std::ranges::none_of(chosen, same))
      options.push_back(option);
  }
  append(options, chosen);
  return options;
}

fs::path find_llvm_binutil(const std::string& name, const Toolchain& toolchain) {
  const fs::path own = toolchain.is_clang() ? find_program(toolchain.bin / name) : "";
  return own.empty() ? newest_installed(name) : own;
}

} // namespace pgo_build

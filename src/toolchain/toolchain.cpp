#include "pgo_build/toolchain/toolchain.hpp"

#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/error.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/support/runner.hpp"
#include "pgo_build/toolchain/versions.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <sys/utsname.h>

namespace pgo_build {
namespace {

/// All that a program prints; nothing if it cannot be started.
std::string printed_by(const Strings& args) {
  try {
    const Captured result = capture({.args = args, .env = {{"LC_ALL", "C"}}});
    return result.out + result.err;
  } catch (const Error&) {
    return "";
  }
}

std::string ask_driver(const Toolchain& toolchain, const Strings& question) {
  Strings args{toolchain.cc};
  append(args, toolchain.target_flags);
  append(args, question);
  return printed_by(args);
}

bool runs_here(const std::string& triple) {
  utsname here{};
  uname(&here);
  const std::string_view own = here.machine;
  const std::string processor = replace_all(triple.substr(0, triple.find('-')), "powerpc", "ppc");
  return processor.empty() || processor == own || (own == "x86_64" && processor.ends_with("86")) ||
         (own.starts_with("arm") && processor.starts_with("arm"));
}

std::string rest_of_line(std::string_view text, std::string_view start) {
  const std::size_t at = text.find(start);
  if (at == std::string_view::npos)
    return "";
  text.remove_prefix(at + start.size());
  return std::string(trim(text.substr(0, text.find('\n'))));
}

std::string version_in(std::string_view text) {
  const std::string rest = rest_of_line(text, "version ");
  return rest.substr(0, rest.find_first_not_of("0123456789."));
}

fs::path first_program(const Paths& candidates) {
  for (const fs::path& candidate : candidates)
    if (fs::path found = find_program(candidate); !found.empty())
      return found;
  return {};
}

/// `driver` with the last `from` in its name replaced, as "gcc-12" becomes "g++-12".
fs::path renamed(const fs::path& driver, std::string_view from, std::string_view to) {
  std::string name = driver.filename();
  const std::size_t at = name.rfind(from);
  return at == std::string::npos ? fs::path()
                                 : driver.parent_path() / name.replace(at, from.size(), to);
}

/// The driver that `name` means. That may be a link to ccache or the like, which then runs the next
/// program of that name on PATH, or be spelt "ccache gcc".
fs::path find_driver(const std::string& name, fs::path& launcher) {
  const auto is_launcher = [](const fs::path& program) {
    return !program.empty() && contains({"ccache", "sccache", "distcc", "icecc"},
                                        real_path(program).filename().string());
  };
  fs::path found = find_program(name);
  if (const Strings words = split(name, ' ');
      found.empty() && words.size() == 2 && is_launcher(find_program(words[0]))) {
    launcher = find_program(words[0]);
    return find_program(words[1]);
  }
  if (!is_launcher(found))
    return found;
  launcher = real_path(found);
  for (const std::string& folder : split(environment("PATH"), ':'))
    if (fs::path next = find_program(found.filename(), folder); !next.empty() && !is_launcher(next))
      return next;
  return {};
}

void find_clang_tools(Toolchain& toolchain, std::string_view banner) {
  const fs::path installed = fs::path(rest_of_line(banner, "InstalledDir: ")) / "clang";
  toolchain.bin =
      real_path(is_elf(toolchain.cc) || !fs::exists(installed) ? toolchain.cc : installed)
          .parent_path();
  if (!fs::exists(toolchain.bin / "clang") && fs::exists(installed))
    toolchain.bin = real_path(installed).parent_path();
  // The unversioned name on PATH may be another LLVM's, which cannot read this one's files.
  const auto tool = [&](const std::string& name) {
    const fs::path own = first_program(
        {toolchain.cc.parent_path() == "/usr/bin" ? fs::path() : toolchain.cc.parent_path() / name,
         toolchain.bin / name});
    return own.empty() ? find_program(fmt::format("{}-{}", name, toolchain.major())) : own;
  };
  toolchain.cxx =
      first_program({renamed(toolchain.cc, "clang", "clang++"), toolchain.bin / "clang++"});
  toolchain.ar = tool("llvm-ar");
  toolchain.ranlib = tool("llvm-ranlib");
  toolchain.lld = tool("ld.lld");
  toolchain.profdata = tool("llvm-profdata");
  toolchain.profgen = tool("llvm-profgen");
}

void find_gcc_tools(Toolchain& toolchain) {
  const fs::path real = real_path(toolchain.cc);
  toolchain.bin = real.parent_path();
  const auto tool = [&](const std::string& name) {
    const fs::path own =
        first_program({renamed(toolchain.cc, "gcc", name), renamed(real, "gcc", name)});
    const std::string plain = toolchain.cross ? toolchain.target + "-" + name : name;
    return first_program({own, fmt::format("{}-{}", plain, toolchain.major()), plain});
  };
  toolchain.cxx = tool("g++");
  toolchain.ar = tool("gcc-ar");
  toolchain.ranlib = tool("gcc-ranlib");
}

fs::path resource_folder(const fs::path& clang) {
  return trim(printed_by({clang, "-print-resource-dir"}));
}

} // namespace

unsigned major_of(const std::string& version) {
  return static_cast<unsigned>(parse_unsigned(version.substr(0, version.find('.'))).value_or(0));
}

unsigned Toolchain::major() const { return major_of(version); }

std::string tool_version(const fs::path& tool) {
  const std::string banner = printed_by({tool, "--version"});
  // Debian's clang may start with other words, and llvm-bolt prints its own revision further down.
  const std::size_t llvm = banner.find("LLVM version ");
  return version_in(std::string_view(banner).substr(llvm == std::string::npos ? 0 : llvm));
}

Toolchain probe_toolchain(const std::string& cc, const std::string& cxx,
                          const Strings& target_flags) {
  const std::string fix = "give --compiler an installed clang or gcc; pgo-build doctor lists them";
  Toolchain toolchain{.target_flags = target_flags};
  toolchain.cc = find_driver(cc, toolchain.launcher);
  if (toolchain.cc.empty())
    throw bad_input(fmt::format("the compiler {} was not found", cc), fix);
  const std::string banner = ask_driver(toolchain, {"-v"});
  if (!contains(banner, "clang version ")) { // CMake gives these to clang alone.
    std::erase_if(toolchain.target_flags, [](const std::string& flag) {
      return flag.starts_with("--target=") || flag.starts_with("--gcc-toolchain=");
    });
  }
  toolchain.target = rest_of_line(banner, "Target: ");
  toolchain.cross = !runs_here(toolchain.target);
  if (contains(banner, "clang version ")) {
    toolchain.version = version_in(banner.substr(banner.find("clang version ")));
    find_clang_tools(toolchain, banner);
  } else if (contains(banner, "gcc version ")) {
    toolchain.family = CompilerFamily::Gcc;
    toolchain.version = version_in(banner.substr(banner.find("gcc version ")));
    find_gcc_tools(toolchain);
  } else {
    throw bad_input(fmt::format("{} is neither clang nor gcc", toolchain.cc.string()), fix);
  }
  if (!cxx.empty()) {
    toolchain.cxx = find_driver(cxx, toolchain.launcher);
    if (toolchain.cxx.empty())
      throw bad_input(fmt::format("the C++ compiler {} was not found", cxx), fix);
  }
  return toolchain;
}

Strings target_flags_in(const Strings& flags) {
  const Strings with_value{"--target",      "-target", "--sysroot", "--gcc-toolchain",
                           "-resource-dir", "-mabi",   "-mfpu",     "-mfloat-abi"};
  Strings chosen;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const std::string& flag = flags[i];
    if (contains(with_value, flag) && i + 1 < flags.size())
      chosen.push_back((flag == "-target" ? "--target" : flag) + "=" + flags[++i]);
    else if (contains(with_value, flag.substr(0, flag.find('='))) ||
             contains({"-m32", "-mx32", "-mbig-endian"}, flag))
      chosen.push_back(flag);
  }
  return chosen;
}

Toolchain llvm_toolchain_at(const fs::path& prefix, std::string version) {
  const fs::path bin = prefix / "bin";
  return {.version = std::move(version),
          .bin = bin,
          .cc = bin / "clang",
          .cxx = bin / "clang++",
          .ar = bin / "llvm-ar",
          .ranlib = bin / "llvm-ranlib",
          .lld = bin / "ld.lld",
          .profdata = bin / "llvm-profdata",
          .profgen = bin / "llvm-profgen"};
}

Paths installed_llvm_tools(const std::string& name) {
  constexpr unsigned newest_imaginable = 60;
  std::multimap<unsigned, fs::path, std::greater<>> by_major;
  std::set<fs::path> seen;
  for (unsigned major = newest_imaginable; major > 0; --major) {
    const fs::path tool = first_program(
        {fmt::format("/usr/lib/llvm-{}/bin/{}", major, name), fmt::format("{}-{}", name, major)});
    if (!tool.empty() && seen.insert(real_path(tool)).second)
      by_major.emplace(major, tool);
  }
  if (const fs::path plain = find_program(name);
      !plain.empty() && !seen.contains(real_path(plain))) {
    const unsigned major = major_of(tool_version(plain));
    by_major.emplace_hint(by_major.lower_bound(major), major, plain);
  }
  Paths tools;
  for (const auto& [major, tool] : by_major)
    tools.push_back(tool);
  return tools;
}

std::optional<Toolchain> newest_clang(const Strings& target_flags) {
  for (const fs::path& clang : installed_llvm_tools("clang"))
    if (!runtime_library({.cc = clang}, "profile").empty())
      if (Toolchain found = probe_toolchain(clang, "", target_flags);
          !is_too_old("clang", found.version))
        return found;
  return std::nullopt;
}

fs::path runtime_library(const Toolchain& toolchain, const std::string& name) {
  // The link line has the one of several possible places that this driver uses.
  for (const std::string& word :
       shell_split(ask_driver(toolchain, {"-###", "-fprofile-generate", "-xc", "/dev/null"})))
    if (fs::path library = renamed(word, "clang_rt.profile", "clang_rt." + name); !library.empty())
      return fs::exists(library) ? library : fs::path();
  return {};
}

Strings missing_from_stage1(const fs::path& prefix) {
  const Toolchain toolchain = llvm_toolchain_at(prefix, "");
  Strings missing;
  for (const fs::path& tool : {toolchain.cc, toolchain.cxx, toolchain.lld, toolchain.profdata,
                               toolchain.ar, toolchain.ranlib})
    if (find_program(tool).empty())
      missing.push_back(tool.lexically_relative(prefix));
  if (runtime_library(toolchain, "profile").empty())
    missing.emplace_back("the profile runtime (libclang_rt.profile)");
  if (!fs::exists(resource_folder(toolchain.cc) / "include/stddef.h"))
    missing.emplace_back("clang's resource headers");
  return missing;
}

std::map<std::string, fs::path> loaded_libraries(const fs::path& file) {
  std::map<std::string, fs::path> libraries;
  const Captured listing = capture({.args = {"ldd", file}, .env = {{"LC_ALL", "C"}}});
  for (const std::string& line : split(listing.out, '\n')) {
    const std::size_t arrow = line.find(" => ");
    if (arrow == std::string::npos)
      continue;
    const std::string place = line.substr(arrow + 4, line.rfind(" (0x") - arrow - 4);
    libraries[std::string(trim(line.substr(0, arrow)))] = place.starts_with('/') ? place : "";
  }
  return libraries;
}

Paths compiler_files(const Toolchain& toolchain) {
  Paths files{toolchain.cc, toolchain.cxx};
  if (!toolchain.is_clang()) {
    for (const std::string part : {"cc1", "cc1plus", "lto1"})
      files.emplace_back(trim(printed_by({toolchain.cc, "-print-prog-name=" + part})));
    for (const std::string part : {"include", "libgcov.a"})
      files.emplace_back(trim(printed_by({toolchain.cc, "-print-file-name=" + part})));
    return files;
  }
  const fs::path resources = resource_folder(toolchain.cc);
  const fs::path driver = real_path(toolchain.bin / "clang");
  files.insert(files.end(), {driver, toolchain.lld, resources / "include", resources / "lib"});
  // An update of the system's C library must not cost a rebuild of several hours.
  for (const auto& [name, library] : loaded_libraries(driver))
    if (contains(name, "LLVM") || contains(name, "clang") ||
        !(is_within(library, "/lib") || is_within(library, "/lib64") || is_within(library, "/usr")))
      files.push_back(library);
  return files;
}

} // namespace pgo_build

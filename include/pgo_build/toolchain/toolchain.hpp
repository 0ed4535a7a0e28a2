// A compiler and the tools that belong to it.
#pragma once

#include "pgo_build/support/command.hpp"

namespace pgo_build {

enum class CompilerFamily : std::uint8_t { Clang, Gcc };

/// A tool that is not installed has an empty path.
struct Toolchain {
  CompilerFamily family = CompilerFamily::Clang;
  std::string version;
  fs::path bin; ///< The folder of the real driver, behind any link or wrapper.
  fs::path cc;
  fs::path cxx;
  fs::path ar;
  fs::path ranlib;
  fs::path lld;
  fs::path profdata;
  fs::path profgen;
  fs::path launcher; ///< The ccache or the like whose link stood for the compiler.

  std::string target;   ///< The machine that it builds for, such as "aarch64-linux-gnu".
  Strings target_flags; ///< What tells the driver of that machine: --target, --sysroot, -m32.
  bool cross = false;   ///< True if this machine cannot run its programs.
  Strings emulator;     ///< Goes in front of each of its programs. Empty if they run as they are.

  [[nodiscard]] bool is_clang() const { return family == CompilerFamily::Clang; }
  [[nodiscard]] unsigned major() const;
  /// Such as "clang 19.1.7".
  [[nodiscard]] std::string name() const { return (is_clang() ? "clang " : "gcc ") + version; }
};

/// Asks a C compiler what it is. An empty `cxx` means the C++ compiler that goes with it.
Toolchain probe_toolchain(const std::string& cc, const std::string& cxx = "",
                          const Strings& target_flags = {});

/// Those of a compile's flags that choose the machine, for `Toolchain::target_flags`.
Strings target_flags_in(const Strings& flags);

/// Where the tools of an LLVM build tree or install prefix are, or will be. Looks at no file.
Toolchain llvm_toolchain_at(const fs::path& prefix, std::string version);

/// The newest installed one that is new enough and has its profile runtime.
std::optional<Toolchain> newest_clang(const Strings& target_flags = {});

/// Every installed copy of an LLVM tool such as "clang", newest first. An unversioned one on PATH
/// stands where its version puts it.
Paths installed_llvm_tools(const std::string& name);

/// The X.Y.Z that a tool prints for --version; empty if it cannot be run.
std::string tool_version(const fs::path& tool);
unsigned major_of(const std::string& version);

/// A compiler-rt library such as "profile"; empty if it is not installed.
fs::path runtime_library(const Toolchain& toolchain, const std::string& name);

/// What a build tree or install prefix lacks for building the later stages of LLVM.
Strings missing_from_stage1(const fs::path& prefix);

/// What makes the compiler what it is: its driver, its own libraries, its resources and its linker.
Paths compiler_files(const Toolchain& toolchain);

/// The shared libraries that the loader finds for a file, by name; a missing one has an empty path.
std::map<std::string, fs::path> loaded_libraries(const fs::path& file);

} // namespace pgo_build

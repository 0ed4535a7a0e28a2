// What this machine has for a request. Finding it out is the only part of planning that runs
// anything, and it refuses whatever would fail later.
#pragma once

#include "pgo_build/cmake/compiler_choice.hpp"
#include "pgo_build/cmake/presets.hpp"
#include "pgo_build/plan/request.hpp"
#include "pgo_build/support/error.hpp"
#include "pgo_build/toolchain/bolt.hpp"

namespace pgo_build {

struct Tools {
  Toolchain compiler;
  /// Set if `compiler` does not exist yet, because the pipeline first builds it with this one.
  std::optional<Toolchain> host;
  Strings buildable; ///< Further programs that can be built along with `compiler`.
  Strings to_build;  ///< Those of them that the run uses.
  /// Has an llvm-profdata that reads what `compiler` reads, and exists already; if there is one.
  std::optional<Toolchain> profile_reader;
  bool branch_stacks = false; ///< perf can record them.

  BoltMode bolt_mode = BoltMode::Off; ///< Never Auto.
  Bolt bolt;
  fs::path llvm_strip;

  std::map<fs::path, InitialCache> caches;
  Preset preset;
  Strings launcher;
  Strings warnings;
  Strings notes;

  [[nodiscard]] const Toolchain& compiler_of(StageKind stage) const {
    return stage == StageKind::Stage1 && host ? *host : compiler;
  }

  /// Something is missing. A dry run only warns of it, and goes on.
  void lacks(const Request& request, const Error& error);
  void need(const Request& request, bool present, const std::string& cause, const std::string& fix);
  /// For a program on PATH, which must be new enough too.
  void need_program(const Request& request, const std::string& name, const std::string& package);
  /// For a program of the compiler's, from Debian's `package`-VERSION.
  void need_tool(const Request& request, const fs::path& tool, const std::string& name,
                 const std::string& package);
  /// Asks for a program to be built along with the compiler. Returns its path; empty if it cannot
  /// be.
  fs::path build_too(const std::string& name);
};

/// The installed compiler that a build system chose, else the default. `clang_only` is empty, or
/// names a setting that the default must be a clang for.
Toolchain take_compiler(const Request& request, Tools& tools, CompilerChoice choice,
                        const std::string& clang_only);
/// Checks that the launcher is installed, and that the compiler has what --lto takes.
void check_compile_tools(const Request& request, Tools& tools);

} // namespace pgo_build

// A source tree, its stages' build folders and a cache, with compiles checked against direct ones.
#pragma once

#include "harness/scratch.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {

/// Everything that a compile leaves behind.
struct CompileOutput {
  ExitStatus status;
  std::string errors;
  std::string object;
  std::string depfile;
  std::string notes;
  std::string outcome; ///< What it added to the statistics.
};

class Workbench : public testing::Test {
protected:
  Workbench();

  /// The compiler's command as CMake writes it, to run in the stage's build folder.
  Command direct_command(const std::string& stage, const Strings& flags) const;
  Command launcher_command(const std::string& stage, const Strings& flags) const;
  CompileOutput run(const Command& command) const;

  /// Compiles directly and through pgo-build-cc, expects the same, and returns the latter's output.
  CompileOutput compare(const std::string& stage, const Strings& flags = {}) const;
  std::string outcome(const std::string& stage, const Strings& flags = {}) const {
    return compare(stage, flags).outcome;
  }

  /// Builds the source with `flags`, runs it with `args`, and returns the merged profile's path.
  std::string train(const Strings& args = {}, const Strings& flags = {"-fprofile-generate"}) const;
  Paths entries() const { return files_under(scratch / "cache/entries-1"); }

  Scratch scratch;
  int version = 19;
  std::string driver = "clang++";
  fs::path source;
  Strings via;
  Environment env; ///< Overrides what pgo-build would set.
};

/// Valid as C and C++. Its branches go another way when it gets an argument.
extern const char* const sample_program;

} // namespace pgo_build::test

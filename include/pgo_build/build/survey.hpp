// What `pgo-build init` finds out about a project.
#pragma once

#include "pgo_build/journal/targets.hpp"
#include "pgo_build/support/command.hpp"

namespace pgo_build {

struct SurveyedTarget {
  std::string name;
  TargetKind type = TargetKind::Other;
  fs::path file;
  bool in_all = false; ///< A plain build makes it.
  bool installed = false;
  bool used_by_tests = false; ///< A test names its file.
  bool for_testing = false;   ///< It is a test, or a part of one.

  [[nodiscard]] bool is_program() const { return type == TargetKind::Program; }
};

struct Survey {
  std::vector<SurveyedTarget> targets;
  std::string test_key;          ///< Of the workload that runs its tests; empty if it has none.
  bool has_script_tests = false; ///< Some test starts no target, and so may need any.
  std::function<Command(const Strings& targets)> build; ///< It goes on after an error.

  [[nodiscard]] Strings names(const std::function<bool(const SurveyedTarget&)>& fits) const;
  /// Builds the programs, and returns those that succeed without arguments; all of them if the
  /// build takes too long.
  [[nodiscard]] Strings working_alone(const Strings& programs, const Strings& emulator) const;
};

/// True for "tests/io", "io_test", "IoTest" and "gtest_main", but not for "latest".
bool has_testing_word(const std::string& text);

} // namespace pgo_build

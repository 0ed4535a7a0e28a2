// What `pgo-build init` finds out about a project.
#pragma once

#include "pgo_build/cli/flags.hpp"
#include "pgo_build/plan/tools.hpp"

namespace pgo_build {

void add_init_flags(FlagTable& flags, InitArguments& given);

/// The folder of the project's top CMakeLists.txt: `folder`, or one below it.
fs::path find_top_folder(const fs::path& folder);

struct SurveyedTarget {
  std::string name;
  std::string type;
  fs::path file;
  bool in_all = false; ///< A plain build makes it.
  bool installed = false;
  bool used_by_tests = false; ///< A test names its file.
  bool for_testing = false;   ///< It is a test, or a part of one.

  [[nodiscard]] bool is_program() const { return type == "EXECUTABLE"; }
};

/// A configure of the project in a temporary folder.
class Survey {
public:
  Survey(const Request& request, const Tools& tools);

  [[nodiscard]] Strings names(const std::function<bool(const SurveyedTarget&)>& fits) const;
  /// Builds the programs, and returns those that succeed without arguments; all of them if the
  /// build takes too long.
  [[nodiscard]] Strings working_alone(const Strings& programs) const;

  bool has_tests = false;
  bool has_script_tests = false; ///< Some test starts no target, and so may need any.

private:
  TemporaryFolder folder_;
  CmakeInvocation invocation_;
  Strings emulator_;
  std::vector<SurveyedTarget> targets_;
};

} // namespace pgo_build

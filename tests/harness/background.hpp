// A run of pgo-build that a test can watch and signal, and a search for what it left running.
#pragma once

#include "harness/project.hpp"

namespace pgo_build::test {

class BackgroundRun {
public:
  explicit BackgroundRun(const Project& project, const Strings& args = {});

  /// Returns once `reached` is true, or false if the run ends first.
  bool wait_until(const std::function<bool()>& reached);
  /// Signals pgo-build alone, not its children.
  void signal(int number);
  /// Waits for the end. A death by signal N has the exit code -N.
  Ran finish();

  [[nodiscard]] int pid() const { return process_.pid(); }
  [[nodiscard]] const std::string& err() const { return ran_.err; }

private:
  fs::path out_;
  Ran ran_;
  Process process_;
};

/// The names of the live processes whose working folder is `folder` or lies below it.
Strings processes_in(const fs::path& folder);

} // namespace pgo_build::test

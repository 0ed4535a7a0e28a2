// How far along a build is whose jobs differ in size, as a link with LTO does from a compile.
#pragma once

#include "pgo_build/plan/project.hpp"
#include "pgo_build/support/descendants.hpp"

namespace pgo_build {

class BuildShare {
public:
  explicit BuildShare(JobCost cost) : cost_(std::move(cost)) {}

  /// Each takes a line that the build tool printed: in a dry run, and then in the real one.
  void expect(std::string_view line);
  void hear(std::string_view line);

  /// From 0 to 1; 0 while nothing is known. The jobs that ended tell what a unit of cost takes on
  /// this machine, and so how far those that run have come.
  [[nodiscard]] double share(const ChildrenTime& time) const;

private:
  JobCost cost_;
  std::uint64_t expected_jobs_ = 0;
  double expected_ = 0;
  double done_ = 0;
  bool fits_ = true; ///< The real run does about what the dry run listed.
};

/// Makes a run of `ninja` with these options tell the step how far along it is.
void report_share(Command ninja, const JobCost& cost, RunOptions& options, StepContext& context);

} // namespace pgo_build

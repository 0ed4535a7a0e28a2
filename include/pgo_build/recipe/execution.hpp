// Runs a plan in its out folder, and gathers what its features have to report.
#pragma once

#include "pgo_build/engine/scheduler.hpp"
#include "pgo_build/plan/plan.hpp"
#include "pgo_build/project/llvm/options.hpp"
#include "pgo_build/report/console.hpp"

namespace pgo_build {

/// Writes caches/, pipelines/ and bin/pgo-build-cc, a link to `launcher`, into `folder`.
void unpack(const fs::path& folder, const fs::path& launcher);

/// Makes the next run of the plan repeat every step.
void start_over(const Plan& plan, const OutFolder& out);

/// The commands that do by hand what `run_plan` does before the first step.
Commands preview_set_up(const Plan& plan);

/// `launcher` is the program pgo-build-cc.
RunResult run_plan(const Plan& plan, const Schedule& schedule, const OutFolder& out,
                   const fs::path& launcher, Observer& observer);

/// The last of the plans that a request led to.
struct Executed {
  std::shared_ptr<const Plan> plan;
  RunResult run;
};

/// Runs a plan, and after it one that trains if --retrain-below finds the stored profile unfit.
Executed run_request(std::shared_ptr<const Plan> plan, const LlvmOptions& llvm,
                     const Schedule& schedule, const OutFolder& out, const fs::path& launcher,
                     Console& console);

/// Prints what is worth knowing before the plan runs.
void announce(const Plan& plan, Console& console);

/// Adds all that the steps found out, but not how the run ended.
void add_results(RunReport& report, const Plan& plan, const RunResult& run);

} // namespace pgo_build

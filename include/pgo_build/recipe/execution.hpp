// Runs a plan in its out folder, and gathers what its features have to report.
#pragma once

#include "pgo_build/engine/scheduler.hpp"
#include "pgo_build/plan/plan.hpp"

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

/// Adds all that the steps found out, but not how the run ended.
void add_results(RunReport& report, const Plan& plan, const RunResult& run);

} // namespace pgo_build

// Gathers the report of a run from what its steps found out.
#pragma once

#include "pgo_build/engine/scheduler.hpp"
#include "pgo_build/report/run_report.hpp"
#include "pgo_build/stages/plan.hpp"

namespace pgo_build {

/// Everything but how the run ended.
RunReport summarize_run(const Plan& plan, const RunResult& run);

} // namespace pgo_build

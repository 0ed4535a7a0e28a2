// --tune as a whole: a loop of ordinary plans in one out folder, and a last one that ships.
#pragma once

#include "pgo_build/recipe/execution.hpp"
#include "pgo_build/report/console.hpp"

namespace pgo_build {

/// Refuses flags of tuning that cannot work with this plan.
void check_tuning(const Plan& asked, const std::string& until);

/// The last plan that ran. Its report holds every candidate.
struct Tuned {
  std::shared_ptr<Plan> plan;
  RunResult run;
};

/// `asked` is the plan of the user's own request, which is not run.
Tuned run_tuning(const Plan& asked, const Schedule& schedule, const OutFolder& out,
                 const fs::path& launcher, Console& console);

} // namespace pgo_build

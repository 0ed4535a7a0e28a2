// --tune as a whole: a loop of ordinary plans in one out folder, and a last one that ships.
#pragma once

#include "pgo_build/recipe/execution.hpp"
#include "pgo_build/report/console.hpp"

namespace pgo_build {

/// Refuses flags of tuning that cannot work with this plan.
void check_tuning(const Plan& asked, const std::string& until);

/// `asked` is the plan of the user's own request, which is not run. The report of the last plan
/// holds every candidate.
Executed run_tuning(const Plan& asked, const Schedule& schedule, const OutFolder& out,
                    const fs::path& launcher, Console& console);

} // namespace pgo_build

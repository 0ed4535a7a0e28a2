// --remote, on the driver's side. pgo-build-cc sends the jobs.
#pragma once

#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

/// Looks for the command, and notes what cannot go through it.
void find_remote_tools(const Request& request, Tools& tools);

/// Refuses the run unless the far side sees the same compiler, source and out folder.
void probe_remote(const Plan& plan);

/// What pgo-build-cc is told. Empty without --remote.
Environment remote_environment(const Plan& plan);

/// The link flags that hand ThinLTO's jobs to pgo-build-cc; none if they stay here.
Strings distributor_flags(const Plan& plan);

} // namespace pgo_build

// Puts the features together: from a request to the plan of the whole pipeline. It runs no step.
#pragma once

#include "pgo_build/bolt/planner.hpp"
#include "pgo_build/project/llvm/options.hpp"

namespace pgo_build {

/// Asks every feature what it needs from this machine.
Tools find_tools(const Request& request, const LlvmOptions& llvm = {});

/// Checks the request and finds the tools. The plan has no steps yet.
std::unique_ptr<Plan> begin_plan(Request request, const LlvmOptions& llvm = {});

/// Adds the steps up to the profile, if there is to be one: stored profiles, the compiler,
/// training.
std::optional<Profile> plan_up_to_profile(Plan& plan);

/// Adds all that the request asks to build. Empty with --no-optimized-build.
std::vector<Candidate> plan_candidates(Plan& plan);

/// Times the candidates against the baseline, if there are benchmarks, and ships one.
void plan_choice(Plan& plan, std::vector<Candidate> candidates);

/// The pipeline that the request describes.
std::unique_ptr<Plan> make_plan(Request request, const LlvmOptions& llvm = {});

} // namespace pgo_build

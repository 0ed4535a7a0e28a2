// PGO as a whole: from stored profiles or training to a stage that reads the profile.
#pragma once

#include "pgo_build/build/stage.hpp"
#include "pgo_build/pgo/training.hpp"

namespace pgo_build {

/// Refuses a mode that the compiler or the machine cannot do.
void find_pgo_tools(const Request& request, Tools& tools);

/// Adds the steps that take in stored profiles. They are quick checks, so this comes early.
Training plan_stored_profiles(Plan& plan);
/// Adds the rest. Empty with --pgo none.
std::optional<Profile> plan_profile(Plan& plan, const Training& training);

/// Makes a stage read the profile of `settings`, if that has one.
void use_profile(const Plan& plan, const Settings& settings, Stage& stage);
/// Adds the steps that find out how much of the profile the tree's build used, and what it missed.
/// The tree is fit to install after the one that this returns.
StepId plan_audit(Plan& plan, const Tree& tree, const Profile& profile);

} // namespace pgo_build

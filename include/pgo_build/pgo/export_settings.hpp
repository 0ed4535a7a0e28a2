// The part of origin.json that says how the profile is used.
#pragma once

#include "pgo_build/plan/plan.hpp"
#include "pgo_build/profile/portable.hpp"

namespace pgo_build {

/// What the replay file gives the targets, in the words that the optimized stage used. `built` is
/// that stage, if there was one.
Json exported_settings(const Plan& plan, const ProfilePlaces& places, const BuiltTree* built);

/// The keys of the pipeline that must last for as long as the profile is kept fresh. `former` are
/// those of the export that this one replaces.
Json exported_recipe(const Request& request, const Json& former);
/// Adds those keys to a document, where it does not have its own.
void keep_recipe_of(const Json& origin, Document& document);

} // namespace pgo_build

// Profiles that are kept between builds: the folder of --export, and how stale one may be.
#pragma once

#include "pgo_build/pgo/audit.hpp"
#include "pgo_build/profile/portable.hpp"

namespace pgo_build {

inline constexpr const char* origin_name = "origin.json";
inline constexpr const char* exported_profile_name = "pgo_profile.prof";
inline constexpr int origin_version = 1;
inline constexpr const char* load_step = "profile.load";

/// True for a folder that --export wrote.
bool is_export(const fs::path& path);
/// The profile in such a folder; any other path as it is.
fs::path profile_in(const fs::path& path);
/// One that is damaged or of a newer release is bad input.
Json read_origin(const fs::path& folder);
ProfilePlaces profile_places(const Request& request);

/// Refuses flags about stored profiles that contradict the rest of the request.
void check_stored_profile_flags(const Request& request);
/// Adds the age of --use-profile to the report, and whether the run trained in its place.
void report_stored_profile(Plan& plan);

/// Adds the steps of --retrain-below and --min-profile-applied. Returns the last, or else `audit`.
StepId add_applied_gates(Plan& plan, const Tree& tree, const StepRef<Applied>& audit);
/// True if one of those steps, and not the audit, refuses a profile that hardly applies.
bool has_applied_gate(const Request& request);

} // namespace pgo_build

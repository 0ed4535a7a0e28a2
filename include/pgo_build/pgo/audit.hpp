// Whether a build really used its profile: one way to find out for each kind of profile.
#pragma once

#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

struct Applied {
  std::optional<double> applied;   ///< The share of the counts, if it can be measured.
  std::vector<FunctionCount> lost; ///< The hottest functions, or for GCC sources, that lost theirs.
};
PGO_BUILD_JSON(Applied, applied, lost)

inline constexpr std::size_t most_lost_listed = 10;
/// A profile of which less applies is taken for another program's.
inline constexpr double least_share_of_own_profile = 0.1;

struct AppliedRules {
  bool may_be_low = false;       ///< A later step judges a low share, or its cause is known.
  bool has_changed_code = false; ///< Then a small loss is worth a warning too.
  std::string before_the_list;   ///< The warning's words in front of what was lost.
};

/// Warns of a low share, and refuses another program's profile.
void judge_applied(const Applied& found, const AppliedRules& rules, StepContext& context);

/// Joins clang's counters with the functions that the compiler looked up.
StepRef<Applied> add_counter_audit(Plan& plan, const Step& step, const Tree& tree,
                                   const Profile& profile);

/// GCC names a profile after its object's path from `root`, with "#" for "/" and "^" for "..".
fs::path object_of_gcda(const fs::path& profile, const fs::path& root);

/// GCC leaves no record of what it read, and its warnings are gone after a resumed build. So the
/// sources that hold the counts are compiled once more, as far as the pass that reads the profile.
StepRef<Applied> add_gcc_audit(Plan& plan, const Step& step, const Tree& tree,
                               const Profile& profile);

/// Only refuses another program's profile, for the kinds whose use the compiler does not report.
/// Without line tables in the build, a mismatch is not sure, and only a warning.
StepRef<Applied> add_symbol_audit(Plan& plan, const Step& step, const Tree& tree,
                                  const Profile& profile, bool has_line_tables);

} // namespace pgo_build

// The variants side by side, before any markup.
#pragma once

#include "pgo_build/report/run_report.hpp"

namespace pgo_build {

/// Rows of printable cells, the headings first. A column that no variant fills is left out.
std::vector<Strings> variant_rows(const RunReport& report);

/// Of one benchmark, or of all. Two medians need not give the speedup, which comes from pairs of
/// runs, so the time is the baseline's over that speedup, in the measure that it was judged by.
std::optional<Timing> timing_to_show(const RunReport& report, const RunReport::Variant& variant,
                                     const std::string& benchmark = "");

/// What a variant changed and what that gained, such as "with lto=full; beat pgo at 1.04x (1.01x to
/// 1.07x)". Empty if there is nothing to say.
std::string describe_change(const RunReport& report, const RunReport::Variant& variant);

/// "NAME: CHANGE" for each variant. None for just two variants, where the table says it all.
Strings variant_changes(const RunReport& report);

/// A sentence or two.
std::string describe_remote_jobs(const RunReport::Remote& remote);

} // namespace pgo_build

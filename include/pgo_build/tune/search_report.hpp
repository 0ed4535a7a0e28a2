// A search in words, and in the report.
#pragma once

#include "pgo_build/tune/search.hpp"

namespace pgo_build {

/// Such as "lto thin, pgo ir".
std::string show_settings(const BuildSettings& settings);
/// One line on how a trial ended.
std::string show_outcome(const Trial& trial);

/// Two steps that stand for all of a trial's: tune.NAME.build and tune.NAME.benchmark.
std::vector<StepResult> sum_up_steps(const Trial& trial, const std::vector<StepResult>& steps,
                                     const StepId& race);

/// Lists every candidate. Only the variants of the fresh rounds, which `report` has already, get a
/// speedup. `finished` is false if a failure or a signal ended the search.
void report_search(RunReport& report, const SearchSpace& space, const SearchResult& found,
                   bool finished);

} // namespace pgo_build

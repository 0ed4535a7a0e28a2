// What a run proved, in the words that the terminal, the page and the CI summary all use.
#pragma once

#include "pgo_build/report/run_report.hpp"

namespace pgo_build {

enum class Tone : std::uint8_t { Good, Doubtful, Bad };

struct Verdict {
  /// "faster", "slower", "unproven", "unmeasured" or "baseline"; empty if nothing shipped.
  std::string name;
  Tone tone = Tone::Doubtful;
  std::string headline; ///< It claims no more than the interval shows.
  std::string detail;   ///< The figures behind the headline; may be empty.
  Strings concerns;     ///< The first line of the error, or of each warning that matters.
  Strings next;         ///< What to try, the most promising first.
};

Verdict verdict_of(const RunReport& report);

/// The step whose failure ended the run; null if there is none.
const StepResult* failed_step(const RunReport& report);

/// The `next` of a run that shipped.
Strings next_things_to_try(const RunReport& report, const std::string& verdict);

} // namespace pgo_build

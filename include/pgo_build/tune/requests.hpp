// Between settings and requests: a candidate is the user's request with a few keys changed.
#pragma once

#include "pgo_build/plan/plan.hpp"
#include "pgo_build/tune/choices.hpp"

namespace pgo_build {

BaselineFacts look_at_baseline(const Plan& plan, const Tree& tree, const Results& results);

class Requests {
public:
  /// `asked` is the plan of the user's own request.
  explicit Requests(const Plan& asked);

  [[nodiscard]] SearchSpace space(const BaselineFacts& facts) const;
  /// For the plan of the baseline's stage. It has the first candidate's LTO, so that the two share
  /// their parses.
  [[nodiscard]] Request for_baseline() const;
  [[nodiscard]] Request for_candidate(const BuildSettings& settings,
                                      const SearchSpace& space) const;
  /// Builds, as its optimized stage, what the baseline's stage does.
  [[nodiscard]] Request like_baseline() const;
  /// Changes with anything that changes which candidates there are, or how they are timed.
  [[nodiscard]] std::string identity() const;
  /// A pipeline file that builds what `request` does, wherever it lies.
  [[nodiscard]] std::string pipeline_file(const Request& request) const;

private:
  const Plan& asked_;
  Request request_;
  TuneSubject subject_; ///< Without its baseline.
};

} // namespace pgo_build

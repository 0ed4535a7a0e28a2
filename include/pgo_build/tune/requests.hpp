// Between settings and requests: a candidate is the user's request with a few keys changed.
#pragma once

#include "pgo_build/plan/plan.hpp"
#include "pgo_build/tune/choices.hpp"

namespace pgo_build {

/// What the baseline's build tells about the choices that are worth trying.
struct BaselineFacts {
  std::string opt_level; ///< That of most compiles.
  bool takes_allocator = false;
  bool is_pie = false;
  bool can_link_cxx_statically = false;
};
PGO_BUILD_JSON(BaselineFacts, opt_level, takes_allocator, is_pie, can_link_cxx_statically)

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

private:
  [[nodiscard]] BuildSettings stated(const std::string& opt_level) const;

  const Plan& asked_;
  Request request_;
  std::map<std::string, fs::path> compilers_; ///< By name.
};

} // namespace pgo_build

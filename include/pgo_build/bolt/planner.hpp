// BOLT as a whole: instrument or sample, train, merge, rewrite.
#pragma once

#include "pgo_build/build/stage.hpp"

namespace pgo_build {

/// Chooses the mode and the program. With --bolt-optional, what is missing turns BOLT off.
void find_bolt_tools(const Request& request, Tools& tools);

class BoltPlanner {
public:
  /// Adds BOLT's quick checks, so it comes before the plan's first stage.
  explicit BoltPlanner(Plan& plan);
  BoltPlanner(const BoltPlanner&) = delete;
  BoltPlanner& operator=(const BoltPlanner&) = delete;

  [[nodiscard]] bool is_on() const { return plan_.tools.bolt_mode != BoltMode::Off; }
  /// Makes a stage link its programs so that BOLT can rewrite them.
  void prepare(Stage& stage) const;
  /// `input` must come from a prepared stage. Only the candidate "bolt" publishes its profiles.
  [[nodiscard]] Candidate plan(const Candidate& input, const std::string& name = "bolt") const;

private:
  Plan& plan_;
  std::optional<StepId> preflight_; ///< Set once the plan has a stage.
  std::optional<StepRef<BoltHashes>> given_profiles_;
};

} // namespace pgo_build

// In which order a search tries its options, and what each candidate then is. It builds nothing.
#pragma once

#include "pgo_build/tune/options.hpp"

namespace pgo_build {

/// One step away from the best candidate so far.
struct Change {
  std::string name; ///< Also that of the candidate that it leads to.
  BuildSettings to;
  bool varies_recipe = false; ///< See TuneOption.
  std::function<bool(const BuildSettings&)> is_worth_trying;
};

class SearchSpace {
public:
  SearchSpace() = default;
  /// `allowed` holds the words of --tune-allow.
  SearchSpace(std::vector<TuneOption> options, Strings allowed);

  [[nodiscard]] std::vector<Change> changes() const;
  /// The settings that `change` makes of `best`.
  [[nodiscard]] BuildSettings apply(const Change& change, const BuildSettings& best) const;
  /// The user's document, with these settings.
  [[nodiscard]] Document patched(Document document, const BuildSettings& settings) const;
  /// Advice on the options that lack consent, the most promising first.
  [[nodiscard]] Strings suggestions(const BuildSettings& winner) const;

  BuildSettings release; ///< The project's own build.
  BuildSettings stated;  ///< What the user set. Every candidate but the baseline has it.

private:
  [[nodiscard]] bool has_consent(const TuneOption& option) const;

  std::vector<TuneOption> options_;
  Strings allowed_;
};

/// False for settings that no compiler has, such as GCC with context-sensitive PGO.
bool can_be_built(const BuildSettings& settings);

} // namespace pgo_build

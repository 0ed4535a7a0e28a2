// Handles of steps, and the typed results that they lead to.
#pragma once

#include "pgo_build/support/json.hpp"

#include <concepts>
#include <memory>

namespace pgo_build {

/// A step's handle: in a later step's `needs` or `after`, it is an edge of the graph.
struct StepId {
  std::string name;

  bool operator==(const StepId&) const = default;
};
using StepIds = std::vector<StepId>;

/// A handle that also knows the type of the step's result. `Graph::add` returns it.
template <typename Result> struct StepRef : StepId {
  StepRef() = default;
  explicit StepRef(StepId id) : StepId(std::move(id)) {}
  template <std::derived_from<Result> Richer> StepRef(const StepRef<Richer>& step) : StepId(step) {}
};

/// The results of the steps that have succeeded.
class Results {
public:
  /// A dry run's: there are none, and each reads as its type's default.
  Results() = default;
  static Results of_a_run();

  void set(const std::string& step, Json result) { (*by_step_)[step] = std::move(result); }
  void add_cost(double cpu_seconds) { cpu_seconds_ += cpu_seconds; }
  /// What it took to make all results so far, in this run or in earlier ones.
  [[nodiscard]] double cpu_seconds() const { return cpu_seconds_; }
  /// The view that a step gets. To read any other result through it is a bug, and throws.
  [[nodiscard]] Results limited_to(StepIds steps) const;

  [[nodiscard]] bool is_dry_run() const { return !by_step_; }
  /// False for a step that failed or was skipped, and in a dry run.
  [[nodiscard]] bool has(const StepId& step) const;
  /// True only in a real run, for a step that failed or was skipped.
  [[nodiscard]] bool lacks(const StepId& step) const { return !has(step) && !is_dry_run(); }

  /// In a real run, the step must have succeeded.
  template <typename Result> Result operator[](const StepRef<Result>& step) const {
    return !has(step) && is_dry_run() ? Result() : stored(step).template get<Result>();
  }

private:
  [[nodiscard]] const Json& stored(const StepId& step) const;

  std::shared_ptr<std::map<std::string, Json>> by_step_;
  std::optional<StepIds> readable_;
  double cpu_seconds_ = 0;
};

} // namespace pgo_build

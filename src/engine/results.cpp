#include "pgo_build/engine/results.hpp"

#include <algorithm>

namespace pgo_build {

Results Results::of_a_run() {
  Results results;
  results.by_step_ = std::make_shared<std::map<std::string, Json>>();
  return results;
}

Results Results::limited_to(StepIds steps) const {
  Results view = *this;
  view.readable_ = std::move(steps);
  return view;
}

bool Results::has(const StepId& step) const {
  if (readable_ && std::ranges::find(*readable_, step) == readable_->end())
    throw std::logic_error("a step read the result of " + step.name + " without waiting for it");
  return by_step_ && by_step_->contains(step.name);
}

const Json& Results::stored(const StepId& step) const {
  if (!has(step))
    throw std::logic_error("the result of " + step.name + " was read, but it did not succeed");
  return by_step_->at(step.name);
}

} // namespace pgo_build

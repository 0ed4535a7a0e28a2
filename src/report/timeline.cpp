// Where a run's time went.
#include "pgo_build/report/timeline.hpp"

#include "pgo_build/report/display.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// The longest chain that ends in each step.
class LongestChains {
public:
  explicit LongestChains(const std::vector<StepResult>& steps) {
    for (const StepResult& step : steps)
      if (step.status != StepStatus::Skipped)
        links_[step.id].step = &step;
  }

  std::set<std::string> longest() {
    const Link* last = nullptr;
    for (auto& [id, link] : links_)
      last = longer(last, measure(link));
    std::set<std::string> ids;
    while (last != nullptr && ids.insert(last->step->id).second)
      last = last->previous;
    return ids;
  }

private:
  struct Link {
    const StepResult* step = nullptr;
    const Link* previous = nullptr;
    std::pair<double, std::size_t> length; ///< Seconds; of two equal chains, more steps win.
    bool measured = false;
  };

  static const Link* longer(const Link* best, const Link& other) {
    return best == nullptr || other.length > best->length ? &other : best;
  }

  const Link& measure(Link& link) {
    if (std::exchange(link.measured, true))
      return link;
    for (const std::string& id : link.step->after)
      if (const auto earlier = links_.find(id); earlier != links_.end())
        link.previous = longer(link.previous, measure(earlier->second));
    if (link.previous != nullptr)
      link.length = link.previous->length;
    link.length = {link.length.first + link.step->wall_seconds, link.length.second + 1};
    return link;
  }

  std::map<std::string, Link> links_;
};

} // namespace

std::set<std::string> critical_path(const std::vector<StepResult>& steps) {
  return LongestChains(steps).longest();
}

double run_seconds(const std::vector<StepResult>& steps) {
  double end = 0;
  for (const StepResult& step : steps)
    end = std::max(end, step.start_seconds + step.wall_seconds);
  return end;
}

bool is_from_earlier_run(const StepResult& step) {
  if (step.status == StepStatus::Ran)
    return step.spent.wall_seconds > step.wall_seconds;
  return step.status == StepStatus::Cached && step.spent.wall_seconds > 0;
}

std::vector<StepResult> with_earlier_costs(std::vector<StepResult> steps) {
  if (std::ranges::none_of(steps, is_from_earlier_run))
    return steps;
  double clock = 0;
  for (StepResult& step : steps) {
    if (is_from_earlier_run(step)) {
      step.wall_seconds = step.spent.wall_seconds;
      step.usage = step.spent.usage;
    }
    step.start_seconds = clock;
    clock += step.wall_seconds;
  }
  return steps;
}

std::string count_outcomes(const std::vector<StepResult>& steps) {
  Strings parts;
  for (const StepStatus status :
       {StepStatus::Ran, StepStatus::Cached, StepStatus::Failed, StepStatus::Skipped})
    if (const auto count = std::ranges::count(steps, status, &StepResult::status); count > 0)
      parts.push_back(std::to_string(count) + " " + show_status(status));
  return join(parts, ", ");
}

} // namespace pgo_build

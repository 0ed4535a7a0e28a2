// The running steps, their counters and the time left.
#include "pgo_build/report/progress.hpp"

#include "pgo_build/report/display.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pgo_build {

void Progress::start(const std::string& id, Seconds now) {
  if (idle())
    logged_ = now;
  running_.push_back({.id = id, .started = now});
}

void Progress::count(const std::string& id, std::uint64_t done, std::uint64_t total, Seconds now) {
  const auto step = std::ranges::find(running_, id, &Running::id);
  if (step == running_.end())
    return;
  // A counter that goes back belongs to another build, whose pace is its own.
  if (step->total == 0 || done < step->last.done) {
    step->first = {done, now};
    step->share = 0;
  }
  step->last = {done, now};
  step->total = total;
}

void Progress::weigh(const std::string& id, double share) {
  if (const auto step = std::ranges::find(running_, id, &Running::id); step != running_.end())
    step->share = share;
}

bool Progress::finish(const std::string& id) {
  return std::erase_if(running_, [&](const Running& step) { return step.id == id; }) > 0;
}

std::string Progress::Running::describe(Seconds now) const {
  if (total == 0)
    return fmt::format("{} {}", id, show_duration((now - started).count()));
  std::string text = fmt::format("{} {}/{}", id, last.done, total);
  const double watched = (now - first.time).count();
  // The first jobs of a build end in a burst, which says nothing about its pace.
  if (last.done > first.done && last.done < total && watched >= 2) {
    const double pace = watched / static_cast<double>(last.done - first.done);
    const double left = std::ceil(share > 0 ? watched * (1 - share) / share
                                            : pace * static_cast<double>(total - last.done));
    text += ", " + replace_all(show_duration(left), ".0s", "s") + " left";
  }
  return text;
}

std::string Progress::describe(Seconds now) const {
  Strings parts;
  for (const Running& step : running_)
    parts.push_back(step.describe(now));
  return join(parts, " | ");
}

bool Progress::due_in_log(Seconds now) {
  if (idle() || now - logged_ < log_interval)
    return false;
  logged_ = now;
  return true;
}

} // namespace pgo_build

#include "pgo_build/buildsys/cmake/build_share.hpp"

#include "pgo_build/cmake/build_tool.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

std::string_view job_in(std::string_view line) { return line.substr(line.find("] ") + 2); }

} // namespace

void BuildShare::expect(std::string_view line) {
  if (!parse_progress(line))
    return;
  ++expected_jobs_;
  expected_ += cost_(job_in(line));
}

void BuildShare::hear(std::string_view line) {
  const std::optional<BuildProgress> progress = parse_progress(line);
  // A build within the build has a counter of its own. And ninja drops the jobs whose inputs turn
  // out not to have changed, without naming them.
  fits_ = !progress
              ? fits_
              : progress->total >= expected_jobs_ * 9 / 10 && progress->total <= expected_jobs_;
  if (progress && fits_)
    done_ += cost_(job_in(line));
}

double BuildShare::share(const ChildrenTime& time) const {
  constexpr double most_of_the_rest = 0.95;
  if (!fits_ || done_ <= 0 || done_ >= expected_ || time.ended <= 0)
    return 0;
  const double running = time.running * done_ / time.ended;
  return (done_ + std::min(running, most_of_the_rest * (expected_ - done_))) / expected_;
}

void report_share(Command ninja, const JobCost& cost, RunOptions& options, StepContext& context) {
  const auto share = std::make_shared<BuildShare>(cost);
  ninja.args.insert(ninja.args.begin() + 1, "-n");
  for (const std::string& line : split(capture(ninja).out, '\n'))
    share->expect(line);
  options.on_line = [share, next = options.on_line](std::string_view line) {
    share->hear(line);
    next(line);
  };
  options.on_tick = [share, &context, ticks = 0](const Process& process) mutable {
    if (++ticks % 20 == 0)
      context.share_done(share->share(children_time(process.pid())));
  };
}

} // namespace pgo_build

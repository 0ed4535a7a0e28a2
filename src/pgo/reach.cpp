// How much of the benchmarks' time is spent in code that the build does not compile?
#include "pgo_build/pgo/review.hpp"
#include "pgo_build/profile/time_split.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/workload/perf_recorder.hpp"
#include "pgo_build/workload/run.hpp"
#include "pgo_build/workload/variants.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {

struct OutOfReach {
  std::optional<double> share;    ///< Null if perf took too few samples.
  std::vector<NamedShare> places; ///< As shares of all time, the largest first.
};
PGO_BUILD_JSON(OutOfReach, share, places)

namespace {

class TimeRecorder final : public PerfRecorder {
public:
  explicit TimeRecorder(const fs::path& folder) : PerfRecorder(folder, false) {}

  /// Where the system forbids sampling the kernel, perf leaves it out by itself.
  [[nodiscard]] Command wrap(Command command, std::size_t index) const override {
    command.args.insert(command.args.begin(), {"perf", "record", "--quiet", "--event=cpu-clock",
                                               "--freq=999", "--no-buildid", "--no-buildid-cache",
                                               "--no-bpf-event", "-o", recording(index), "--"});
    return command;
  }
  [[nodiscard]] bool wants_fixed_addresses() const override { return true; }

  void read_samples(TimeSplit& split, StepContext& context) const {
    LineSplitter lines([&](std::string_view line) { split.add_line(line); });
    for (const fs::path& data : recordings())
      context.run({.args = {"perf", "script", "-F", "ip,sym,dso", "--no-demangle", "-i", data},
                   .env = {{"DEBUGINFOD_URLS", ""}}},
                  {.on_stdout = [&](std::string_view bytes) { lines.feed(bytes); }});
  }
};

struct SampleBenchmarks {
  std::vector<BoundWorkload> benchmarks;
  fs::path raw;

  [[nodiscard]] Commands preview() const {
    Commands commands{{.args = {"mkdir", "-p", raw}, .cwd = "/"}};
    for (const BoundWorkload& bound : benchmarks)
      std::ranges::copy(preview_workload(bound, TimeRecorder(raw)), std::back_inserter(commands));
    return commands;
  }
  [[nodiscard]] static Demand demand() { return Demand::WholeMachine; }
  void describe(Inputs& inputs) const {
    for (const BoundWorkload& bound : benchmarks)
      bound.describe(inputs);
    Strings lines; // Each of them has described its commands under the same label.
    for (const BoundWorkload& bound : benchmarks)
      lines.push_back(hash_text(shown(bound)));
    inputs.digest("the benchmarks", hash_text(join(lines, " ")));
  }

  Outcome<OutOfReach> run(StepContext& context) const {
    TimeSplit split(benchmarks.front().variant->tree);
    TimeRecorder recorder(raw);
    for (const BoundWorkload& bound : benchmarks) {
      recorder.begin(context);
      const WorkloadResult result = run_workload(bound, recorder, context, Output::Discard);
      if (!result.failure || bound.workload.allow_failure)
        recorder.read_samples(split, context);
      bound.clean_up(context.out());
    }
    context.out().discard(raw);
    return {.result = judge(split, context)};
  }

private:
  static std::string shown(BoundWorkload bound) {
    bound.tool.jobs = "N";
    std::string text;
    for (const WorkloadCommand& step : bound.commands())
      text += step.command.to_shell();
    return text;
  }

  static OutOfReach judge(const TimeSplit& split, StepContext& context) {
    constexpr std::uint64_t least_samples = 100;
    constexpr std::size_t most_listed = 5;
    constexpr double most_of_the_time = 0.5;
    if (split.total() < least_samples)
      return {};
    std::vector<NamedShare> places;
    double sum = 0;
    for (const auto& [name, samples] : split.outside()) {
      places.push_back({name, static_cast<double>(samples) / static_cast<double>(split.total())});
      sum += places.back().share;
    }
    std::ranges::sort(places, std::greater(), &NamedShare::share);
    places.resize(std::min(places.size(), most_listed));
    if (sum > most_of_the_time)
      context.warn(
          fmt::format("PGO cannot reach {:.0f}% of the benchmarks' time; {:.0f}% is spent in {}",
                      100 * sum, 100 * places.front().share, places.front().name));
    return {sum, places};
  }
};

} // namespace

void plan_reach(Plan& plan, const Tree& tree, const StepId& after) {
  const std::string id = "profile.reach";
  const Request& request = plan.request;
  if (!request.reviews_benchmarks() || plan.graph.has(id) ||
      !plan.tools.compiler.emulator.empty() || find_program("perf").empty())
    return;
  const StepRef<OutOfReach> reach = plan.graph.add(
      diagnostic_step(id, {tree.build}, {after}), [&plan, tree, id](const Results& results) {
        SampleBenchmarks sample{.raw = plan.layout.raw(id)};
        const std::vector<Workload>& workloads = plan.request.pipeline.benchmark;
        BoundWorkload bound = bind_workload(plan, id, Role::Benchmark, workloads.front(),
                                            tree_variant(plan, tree, results));
        for (const Workload& workload : workloads) {
          bound.workload = workload; // They share one copy of the variant.
          sample.benchmarks.push_back(bound);
        }
        return sample;
      });
  plan.reporters.emplace_back([reach](RunReport& report, const Results& results) {
    if (!results.has(reach))
      return;
    report.unreachable_share = results[reach].share;
    report.unreachable = results[reach].places;
  });
}

} // namespace pgo_build

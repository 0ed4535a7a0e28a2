// How much of what the benchmarks run did training run too?
#include "pgo_build/pgo/merge.hpp"
#include "pgo_build/pgo/review.hpp"
#include "pgo_build/pgo/untrained_names.hpp"
#include "pgo_build/report/display.hpp"
#include "pgo_build/workload/run.hpp"
#include "pgo_build/workload/variants.hpp"

#include <fmt/format.h>

namespace pgo_build {

struct Covered {
  std::optional<double> share;
  std::vector<FunctionCount> untrained;
};
PGO_BUILD_JSON(Covered, share, untrained)

namespace {

/// How many times its "timeout" a benchmark may take with counters.
constexpr double counted_slowdown = 10;
constexpr const char* gcc_names_file = "names";

/// Leaves a profile in `output`, or nothing if the benchmark fails or counts nothing.
struct CountBenchmark {
  BoundWorkload bound;
  std::unique_ptr<Recorder> recorder;
  bool is_gcc = false;
  fs::path raw;
  fs::path output;

  [[nodiscard]] Commands preview() const {
    Commands commands = preview_workload(bound, *recorder);
    append(commands.front().args, {raw});
    return commands;
  }
  [[nodiscard]] Demand demand() const { return bound.demand(); }
  void describe(Inputs& inputs) const { bound.describe(inputs); }

  Outcome<> run(StepContext& context) const {
    context.out().make_empty(output);
    try {
      recorder->begin(context);
      const WorkloadResult result = run_workload(bound, *recorder, context);
      if (result.failure && !bound.workload.allow_failure)
        throw Error(*result.failure);
      recorder->finish(context, output);
      if (is_gcc)
        write_gcc_names(bound.variant->built, output / gcc_names_file);
    } catch (const Error& error) {
      context.log("left out of the training coverage: " + error.render());
      context.out().make_empty(output);
    }
    context.out().discard(raw);
    bound.clean_up(context.out());
    return {.outputs = {output}};
  }
};

struct CompareWithTraining {
  fs::path training;
  std::vector<WeightedInput> benchmarks;
  fs::path llvm_profdata;
  fs::path sum;

  void describe(Inputs& inputs) const {
    for (const WeightedInput& benchmark : benchmarks)
      inputs.value("the weight of " + benchmark.path.parent_path().filename().string(),
                   std::to_string(benchmark.weight));
  }

  Outcome<Covered> run(StepContext& context) const {
    std::vector<WeightedInput> counted = benchmarks;
    std::erase_if(counted, [](const WeightedInput& input) { return !fs::exists(input.path); });
    if (counted.empty())
      return {};
    const ProfileTools tools{context, llvm_profdata};
    context.out().discard(sum);
    merge_profiles(counted, sum, tools);
    Coverage coverage = training_coverage(training, sum, tools);
    context.out().discard(sum);
    const bool is_low = coverage.share.value_or(1) < enough_of_a_profile;
    if (const fs::path names = counted.front().path.parent_path() / gcc_names_file;
        fs::exists(names))
      name_gcc_functions(coverage.untrained, names);
    Covered covered{coverage.share};
    for (const UntrainedFunction& function : coverage.untrained)
      covered.untrained.push_back(
          {function.name, function.count,
           function.was_entered ? "training ran other branches of it" : ""});
    if (is_low)
      warn(covered, context);
    return {.result = covered};
  }

private:
  static void warn(const Covered& covered, StepContext& context) {
    constexpr std::size_t most_named = 3;
    Strings names;
    for (const FunctionCount& function : covered.untrained)
      if (const std::string name =
              replace_all(read_function_name(function.name).name, "(anonymous namespace)::", "");
          names.size() < most_named)
        names.push_back((function.problem.empty() ? "" : "the other branches of ") +
                        name.substr(0, name.find('(')));
    context.warn(
        fmt::format("training covered only {:.1f}% of what the benchmarks run, and the rest is "
                    "optimized as cold; add a workload that runs {}",
                    100 * covered.share.value_or(0), join(names, ", ")));
  }
};

} // namespace

void plan_coverage(Plan& plan, const Tree& tree, const Profile& profile,
                   const RecorderMaker& recorder) {
  const Request& request = plan.request;
  if (!request.reviews_benchmarks() || request.measure.times_training || !request.optimized_build)
    return;
  const std::string id = "profile.coverage";
  CompareWithTraining compare{.training = profile.file,
                              .llvm_profdata = plan.tools.compiler.profdata,
                              .sum = plan.layout.work(id)};
  StepIds needs{profile.step, tree.build};
  for (Workload workload : request.pipeline.benchmark) {
    if (workload.timeout_seconds)
      *workload.timeout_seconds *= counted_slowdown;
    // A fault of the training matters more, and should show first.
    const Step step = diagnostic_step("coverage." + workload.name, plan.with_compiler({tree.build}),
                                      {profile.step});
    needs.push_back(plan.graph.add(step, [=, &plan, id = step.id](const Results& results) {
      CountBenchmark count{.bound = bind_workload(plan, id, Role::Benchmark, workload,
                                                  tree_variant(plan, tree, results)),
                           .is_gcc = !plan.tools.compiler.is_clang(),
                           .raw = plan.layout.raw(id),
                           .output = plan.layout.result(id)};
      count.recorder = recorder(count.bound, count.raw);
      return count;
    }));
    compare.benchmarks.push_back(
        {workload.weight, plan.layout.result(step.id) / workload_profile_name});
  }
  const StepRef<Covered> covered = plan.graph.add(diagnostic_step(id, plan.with_compiler(needs)),
                                                  [compare](const Results&) { return compare; });
  plan.reporters.emplace_back([covered](RunReport& report, const Results& results) {
    if (!results.has(covered))
      return;
    report.training_coverage = results[covered].share;
    report.untrained = results[covered].untrained;
  });
}

} // namespace pgo_build

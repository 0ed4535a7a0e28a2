// Finds out by experiment whether the counters are why a training workload failed.
#include "pgo_build/build/stage.hpp"
#include "pgo_build/pgo/review.hpp"
#include "pgo_build/workload/control.hpp"

#include <mutex>

namespace pgo_build {
namespace {

/// The user is waiting for an error that is most often the workload's own.
constexpr Seconds time_to_build_without_counters{180};

bool could_be_the_counters(const Plan& plan, const BoundWorkload& bound, const Error& error) {
  return error.kind != Error::Kind::NeverStarted && !plan.project->traits().is_llvm &&
         plan.tools.compiler.emulator.empty() &&
         !std::holds_alternative<BuildWork>(bound.workload.work);
}

Variant moved_to(const fs::path& tree, Variant variant) {
  const auto move = [&](fs::path& file) {
    if (is_within(file, variant.tree))
      file = tree / file.lexically_relative(variant.tree);
  };
  for (auto& [name, file] : variant.files)
    move(file);
  for (auto& [name, target] : variant.built.targets)
    move(target.file);
  variant.tree = tree;
  return variant;
}

} // namespace

Error blame_counters(const Plan& plan, const BoundWorkload& bound, Recorder& recorder, Error error,
                     StepContext& context) {
  static std::mutex one_tree;
  bool& cannot_build = plan.fails_without_counters;
  const std::scoped_lock lock(one_tree);
  if (!could_be_the_counters(plan, bound, error) || cannot_build)
    return error;
  context.log("building without counters, to see whether they are the cause");
  const fs::path tree = tree_without_counters(plan);
  cannot_build = !plan.build_system().build_aside(
      plan, training_stage_spec(plan), tree, {.timeout = time_to_build_without_counters}, context);
  if (cannot_build)
    return error;
  if (!passes_on({"a build without counters", moved_to(tree, *bound.variant)}, plan, bound,
                 context)) {
    error.evidence.emplace_back("it fails in a build without counters too");
    return error;
  }
  if (passes_on({"the same build", *bound.variant}, plan, bound, context, recorder)) {
    error.evidence.emplace_back("it passed when it was run again, so it fails only at times");
    return error;
  }
  return failure(
      std::string(error.what()) +
          ", but only with pgo-build's counters: it passes in a build without them",
      error.kind == Error::Kind::TimedOut
          ? "raise its \"timeout\", since counters slow a program down, or use --pgo sample"
          : "allow for code that is slower and larger and writes a file at exit, and give an "
            "ifunc's resolver the attribute no_profile_instrument_function; or list the target "
            "in \"uninstrumented\", or use --pgo sample",
      error.evidence);
}

} // namespace pgo_build

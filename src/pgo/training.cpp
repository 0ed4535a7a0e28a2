#include "pgo_build/pgo/training.hpp"

#include "pgo_build/pgo/review.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/workload/variants.hpp"

#include <fmt/format.h>

namespace pgo_build {

Profile add_training_round(Plan& plan, const Training& training, const TrainingRound& round) {
  const bool is_last = round.early_merge.empty();
  const bool is_first = !round.rules.first_round;
  Merge merge{.id = is_last ? "profile.merge" : round.early_merge, .rules = round.rules};
  if (is_last)
    merge.published = published_profile(plan);
  if (is_first)
    merge.tree = round.tree;
  for (const Workload& workload : training.workloads) {
    if (!is_stored(workload)) {
      const auto variant = [&plan, tree = *round.tree](const Results& results) {
        return tree_variant(plan, tree, results);
      };
      const StepRef<Trained> run =
          add_training(plan, {round.step_prefix + workload.name, {round.tree->build}}, workload,
                       *round.tree, variant, round.recorder);
      merge.parts.push_back({workload.name, workload.weight, run, run});
    } else if (is_first) {
      merge.parts.push_back({workload.name, workload.weight, training.imports.at(workload.name)});
    }
  }
  Profile profile = add_merge(plan, merge);
  if (is_first)
    plan.reporters.emplace_back([step = profile.step](RunReport& report, const Results& results) {
      if (results.has(step))
        report.training = results[step].training;
    });
  if (is_first && round.tree && scheme_for(plan).counts_blocks)
    plan_coverage(plan, *round.tree, profile, round.recorder);
  return profile;
}

fs::path published_profile(const Plan& plan) {
  const PgoOptions& options = plan.request.pgo;
  if (!plan.request.trains_pgo())
    return options.use_profile;
  return options.profile_output.empty() ? plan.layout.default_profile() : options.profile_output;
}

void need_runtime(const Request& request, Tools& tools, const std::string& name) {
  const Toolchain& compiler = tools.compiler;
  if (!request.trains_pgo() || tools.host || !runtime_library(compiler, name).empty())
    return;
  if (compiler.cross)
    tools.need(request, false, compiler.name() + " has no profile runtime for " + compiler.target,
               "install compiler-rt for that machine, or use its gcc, or train on this machine and "
               "give --use-profile (docs/projects.md)");
  else
    tools.need(request, false, compiler.name() + " has no profile runtime (libclang_rt.profile)",
               fmt::format("install it (on Debian, libclang-rt-{}-dev)", compiler.major()));
}

} // namespace pgo_build

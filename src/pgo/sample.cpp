// --pgo sample: perf's samples of a build with line tables become a sample profile.
#include "pgo_build/build/stage.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/profile/perf_samples.hpp"
#include "pgo_build/profile/profile.hpp"
#include "pgo_build/workload/perf_recorder.hpp"

namespace pgo_build {
namespace {

class SampleRecorder final : public PerfRecorder {
public:
  SampleRecorder(const Plan& plan, const BoundWorkload& bound, const fs::path& raw)
      : PerfRecorder(raw, plan.tools.branch_stacks), tools_(plan.tools), variant_(bound.variant),
        raw_(raw) {}

  [[nodiscard]] Commands preview(const fs::path& output) const override {
    return {{.args = {tools_.compiler.profgen, "--binary=<each program and library>",
                      "--perfdata=" + recording(0).string(),
                      "--output=" + (output / workload_profile_name).string()},
             .cwd = raw_}};
  }

  Trained finish(StepContext& context, const fs::path& output) override {
    std::vector<WeightedInput> parts;
    Strings ran;
    for (const auto& [name, target] : variant_->built.targets) {
      if (!target.is_loadable())
        continue;
      for (const fs::path& data : recordings()) {
        const fs::path part = raw_ / ("part-" + std::to_string(parts.size()));
        try {
          convert_perf_samples(
              {"perf", tools_.compiler.profgen, data, real_path(target.file), tools_.branch_stacks},
              part, context);
          parts.push_back({1, part});
          append_new(ran, {name});
        } catch (const NoSamples&) {
          context.log("no sample fell in " + name);
        }
      }
    }
    if (!parts.empty())
      merge_profiles(parts, output / workload_profile_name, {context, tools_.compiler.profdata});
    return {ran, sampled_event(context)};
  }

private:
  const Tools& tools_;
  std::shared_ptr<const Variant> variant_;
  fs::path raw_;
};

void check_sampling(const Request& request, Tools& tools) {
  if (!request.trains_pgo())
    return;
  if (tools.compiler.cross)
    throw bad_input("--pgo sample cannot sample a program for " + tools.compiler.target +
                        " on this machine",
                    "use --pgo ir, or record on the device and give --use-profile");
  tools.branch_stacks = why_perf_cannot_record(true).empty();
  const std::string why = tools.branch_stacks ? "" : why_perf_cannot_record(false);
  tools.need(request, why.empty(), "--pgo sample needs perf: " + why, perf_fix);
  if (tools.build_too("llvm-profgen").empty())
    tools.need_tool(request, tools.compiler.profgen, "llvm-profgen", "llvm");
}

Profile collect_samples(Plan& plan, const Training& training) {
  // Samples are mapped back through the optimizations, so this build is like the last one.
  StageSpec spec = training_stage_spec(plan);
  spec.flags = sampled_build_flags();
  spec.lto = plan.request.pipeline.lto;
  const auto recorder = [&plan](const BoundWorkload& bound, const fs::path& raw) {
    return std::make_unique<SampleRecorder>(plan, bound, raw);
  };
  return add_training_round(
      plan, training, {add_stage(plan, {.spec = spec}), recorder, {.counts_are_samples = true}});
}

void use_samples(const Plan& /*plan*/, const Settings& /*settings*/, StageSpec& spec,
                 const fs::path& profile) {
  spec.flags.add(sample_use_flags(profile));
}

StepRef<Applied> audit_samples(Plan& plan, const Step& step, const Tree& tree,
                               const Profile& profile) {
  return add_symbol_audit(plan, step, tree, profile, true);
}

} // namespace

PgoScheme sample_scheme() {
  return {.name = "sample",
          .profile_kind = "sample",
          .check = check_sampling,
          .collect = collect_samples,
          .apply = use_samples,
          .audit = audit_samples};
}

} // namespace pgo_build

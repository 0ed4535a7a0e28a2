// --pgo sample: perf's samples of a build with line tables become a sample profile.
#include "pgo_build/actions/perf_recorder.hpp"
#include "pgo_build/actions/symbol_audit.hpp"
#include "pgo_build/profile/perf_samples.hpp"
#include "pgo_build/profile/profile.hpp"
#include "pgo_build/stages/pgo_scheme.hpp"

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

  Json finish(StepContext& context, const fs::path& output) override {
    std::vector<WeightedInput> parts;
    Strings ran;
    for (const auto& [name, target] : variant_->built.targets) {
      for (const fs::path& data : target.is_loadable() ? recordings() : Paths()) {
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
    Json facts = event_facts(context);
    facts["ran"] = ran;
    return facts;
  }

private:
  const Tools& tools_;
  std::shared_ptr<const Variant> variant_;
  fs::path raw_;
};

void collect_samples(Plan& plan) {
  // Samples are mapped back through the optimizations, so this build is like the last one.
  add_stage(plan, {.spec = {.name = "instrumented",
                            .settings = "instrumented",
                            .flags = sampled_build_flags(),
                            .lto = plan.request.pipeline.lto}});
  add_training_round(
      plan, {.recorder =
                 [&plan](const BoundWorkload& bound, const fs::path& raw) {
                   return std::make_unique<SampleRecorder>(plan, bound, raw);
                 },
             .adjust_merge = [](Merge& merge, const Facts&) { merge.counts_are_samples = true; }});
}

} // namespace

PgoScheme sample_scheme() {
  return {"sample", collect_samples,
          [](const Plan&, StageSpec& spec, const fs::path& profile) {
            spec.flags.add(sample_use_flags(profile));
          },
          [](const Plan& plan, const fs::path& profile, const Facts& facts) {
            return make_action(SymbolAudit{BuiltTree::from(facts.of("optimized.build")), profile,
                                           plan.tools.compiler.profdata, true});
          }};
}

} // namespace pgo_build

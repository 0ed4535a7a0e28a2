// --pgo ir with GCC: a profile is a folder with a .gcda file for each object.
#include "pgo_build/actions/gcc_audit.hpp"
#include "pgo_build/profile/profile.hpp"
#include "pgo_build/stages/pgo_scheme.hpp"

namespace pgo_build {
namespace {

class GccRecorder final : public Recorder {
public:
  GccRecorder(const BoundWorkload& bound, fs::path raw)
      : title_(bound.title()), variant_(bound.variant), raw_(std::move(raw)) {}

  [[nodiscard]] Command wrap(Command command, std::size_t /*index*/) const override {
    command.env["GCOV_PREFIX"] = raw_;
    command.env["GCOV_PREFIX_STRIP"] = "999";
    return command;
  }

  void begin() override { make_empty(raw_); }

  void read(std::string_view line) override {
    if (error_.empty() &&
        (line.starts_with("profiling:") || line.starts_with("libgcov profiling error")))
      error_ = line.substr(0, 300);
  }

  Json finish(StepContext& context, const fs::path& output) override {
    if (!error_.empty())
      throw failure(title_ + " lost counts: GCC's profile runtime reported an error",
                    "check the free disk space and the workload's limits", {error_});
    if (fs::is_empty(raw_))
      return Json::object();
    merge_profiles({{1, raw_}}, output / workload_profile_name, {context, {}});
    Strings ran;
    for (const auto& [name, target] : variant_->built.targets)
      for (const fs::path& file : files_under(raw_))
        if (contains(file.filename().string(), "CMakeFiles#" + name + ".dir#"))
          append_new(ran, {name});
    return {{"ran", ran}};
  }

  [[nodiscard]] std::string advice() const override {
    return "run a program of this build, through ${target:NAME}, and let it exit normally; only "
           "clang has a \"continuous\" mode for one that ends by _exit or a signal";
  }

private:
  std::string title_;
  std::shared_ptr<const Variant> variant_;
  fs::path raw_;
  std::string error_;
};

void collect_gcc_counters(Plan& plan) {
  StageSpec spec = training_stage_spec(plan);
  spec.counters = Counters::Plain;
  spec.flags = counter_tuning_flags(plan.tools.compiler, plan.counter_options());
  add_stage(plan, {.spec = spec});
  add_training_round(plan, {.recorder = [](const BoundWorkload& bound, const fs::path& raw) {
                       return std::make_unique<GccRecorder>(bound, raw);
                     }});
}

} // namespace

PgoScheme gcc_scheme() {
  return {"gcc", collect_gcc_counters,
          [](const Plan& plan, StageSpec& spec, const fs::path& profile) {
            spec.counter_profile = profile;
            spec.flags.add(profile_tuning_flags(plan.tools.compiler, plan.counter_options()));
          },
          [](const Plan& plan, const fs::path& profile, const Facts&) {
            return make_action(GccAudit{plan.layout.tree("optimized"), profile});
          }};
}

} // namespace pgo_build

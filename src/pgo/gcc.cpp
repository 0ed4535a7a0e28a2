// --pgo ir with GCC: a profile is a folder with a .gcda file for each object.
#include "pgo_build/build/stage.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/profile/profile.hpp"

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

  void begin(StepContext& context) override { context.out().make_empty(raw_); }

  void read(std::string_view line) override {
    if (error_.empty() &&
        (line.starts_with("profiling:") || line.starts_with("libgcov profiling error")))
      error_ = line.substr(0, 300);
  }

  Trained finish(StepContext& context, const fs::path& output) override {
    if (!error_.empty())
      throw failure(title_ + " lost counts: GCC's profile runtime reported an error",
                    "check the free disk space and the workload's limits", {error_});
    if (fs::is_empty(raw_))
      return {};
    merge_profiles({{1, raw_}}, output / workload_profile_name, {context, {}});
    Strings ran;
    for (const auto& [name, target] : variant_->built.targets)
      for (const fs::path& file : files_under(raw_))
        if (contains(file.filename().string(), "CMakeFiles#" + name + ".dir#"))
          append_new(ran, {name});
    return {.ran = ran};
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

void check_gcc(const Request& request, Tools& /*tools*/) {
  if (request.pipeline.continuous && request.trains_pgo())
    throw bad_input("GCC has no \"continuous\" mode", "leave it out, or give --compiler a clang");
}

Profile collect_gcc_counters(Plan& plan, const Training& training) {
  StageSpec spec = training_stage_spec(plan);
  spec.counters = Counters::Plain;
  spec.flags = counter_tuning_flags(plan.tools.compiler, counter_options(plan));
  const auto recorder = [](const BoundWorkload& bound, const fs::path& raw) {
    return std::make_unique<GccRecorder>(bound, raw);
  };
  return add_training_round(plan, training, {add_stage(plan, {.spec = spec}), recorder});
}

void use_gcc_counters(const Plan& plan, const Settings& settings, StageSpec& spec,
                      const fs::path& profile) {
  spec.counter_profile = profile;
  spec.flags.add(
      profile_tuning_flags(plan.tools.compiler, counter_options(plan, settings.partial_training)));
}

} // namespace

PgoScheme gcc_scheme() {
  return {.name = default_pgo,
          .compiler = CompilerFamily::Gcc,
          .profile_kind = "gcc",
          .check = check_gcc,
          .collect = collect_gcc_counters,
          .apply = use_gcc_counters,
          .audit = add_gcc_audit};
}

} // namespace pgo_build

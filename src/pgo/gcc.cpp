// --pgo ir with GCC: a profile is a folder with a .gcda file for each object.
#include "pgo_build/pgo/audit.hpp"
#include "pgo_build/pgo/counts_recorder.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/profile/profile.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

class GccRecorder final : public CountsRecorder {
public:
  using CountsRecorder::CountsRecorder;

  void read(std::string_view line) override {
    if (error_.empty() &&
        (line.starts_with("profiling:") || line.starts_with("libgcov profiling error")))
      error_ = line.substr(0, 300);
  }

  Trained finish(StepContext& context, const fs::path& output) override {
    if (!error_.empty())
      throw failure(bound_.title() + " lost counts: GCC's profile runtime reported an error",
                    "check the free disk space and the workload's limits and permissions",
                    {error_});
    Paths files = files_under(raw_);
    std::erase_if(files, [](const fs::path& file) { return file.extension() != ".gcda"; });
    const Lost lost = lost_processes()[""];
    if (!files.empty() || lost.shut_out != 0)
      warn_of(lost, "", context);
    if (files.empty())
      return {};
    merge_profiles({{1, raw_}}, output / workload_profile_name, {context, {}});
    Strings ran;
    const fs::path& tree = bound_.variant->tree;
    const std::unique_ptr<TreeModel> model = bound_.system->model(tree);
    for (const auto& [name, built] : bound_.variant->built.targets) {
      const Target target = model->target(name);
      const auto is_of_target = [&](const fs::path& file) {
        return target.owns(object_of_gcda(file, bound_.system->object_root(tree)));
      };
      if (std::ranges::any_of(files, is_of_target))
        ran.push_back(name);
    }
    return {.ran = ran};
  }

private:
  void add_variables(Environment& env, const fs::path& folder) const override {
    env["GCOV_PREFIX"] = folder;
    env["GCOV_PREFIX_STRIP"] = "999";
  }

  std::string error_;
};

void check_gcc(const Request& request, Tools& /*tools*/) {
  if (request.pipeline.continuous && request.trains_pgo())
    throw bad_input("GCC has no \"continuous\" mode", "leave it out, or give --compiler a clang");
}

Profile collect_gcc_counters(Plan& plan, const Training& training) {
  const Tree tree = add_stage(plan, counting_stage(plan, training_stage_spec(plan), Counters::Plain,
                                                   add_counter_runtime(plan)));
  const auto recorder = [&plan](const BoundWorkload& bound, const fs::path& raw) {
    return std::make_unique<GccRecorder>(plan, bound, raw);
  };
  return add_training_round(plan, training, {tree, recorder});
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
          .counts_blocks = true,
          .check = check_gcc,
          .collect = collect_gcc_counters,
          .apply = use_gcc_counters,
          .audit = add_gcc_audit};
}

} // namespace pgo_build

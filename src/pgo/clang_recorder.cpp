// Records the counters of clang's instrumentation.
#include "pgo_build/pgo/clang_counters.hpp"
#include "pgo_build/profile/profile.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/workload/raw_folder.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

class ClangCounterRecorder final : public CountsRecorder {
public:
  ClangCounterRecorder(const Plan& plan, const BoundWorkload& bound, const fs::path& raw)
      : CountsRecorder(plan, bound, raw), folder_(raw, ".profraw") {}

  [[nodiscard]] Commands preview(const fs::path& output) const override {
    return {{.args = {plan_.tools.compiler.profdata, "merge", "-o", output / workload_profile_name,
                      raw_},
             .cwd = raw_.parent_path()}};
  }

  [[nodiscard]] bool wants_fixed_addresses() const override { return true; }

  void begin(StepContext& context) override {
    CountsRecorder::begin(context);
    for (const auto& [name, target] : bound_.variant->built.targets)
      if (target.is_loadable() && is_elf(target.file))
        names_[read_elf(target.file).build_id].push_back(name);
    for (const fs::path& generator : plan_.project->traits().generators)
      if (const fs::path file = bound_.variant->tree / generator; is_elf(file))
        ignored_.insert(read_elf(file).build_id);
  }

  void read(std::string_view line) override {
    const std::size_t at = line.find("LLVM Profile ");
    if (at == std::string_view::npos)
      return;
    const std::string_view message = line.substr(at, 300);
    if (message.starts_with("LLVM Profile Error") && error_.empty())
      error_ = message;
    if (message.starts_with("LLVM Profile Warning") && warning_.empty())
      warning_ = message;
  }

  void watch(StepContext& context, const Process& process) override {
    folder_.trim(context.out(), process, [&](const Paths& files) { fold(context, files); });
  }

  Trained finish(StepContext& context, const fs::path& output) override {
    folder_.drain(context.out(), [&](const Paths& files) { fold(context, files); });
    if (!error_.empty())
      throw failure(bound_.title() + " lost counts: the profile runtime reported an error",
                    "check the free disk space and the workload's limits and permissions",
                    {error_});
    if (!warning_.empty())
      context.warn(fmt::format("{} may have lost counts; the profile runtime said \"{}\"; read its "
                               "log for the cause",
                               bound_.title(), warning_));
    report_lost_processes(context);
    Strings ran;
    for (const std::string& module : recorded_)
      append(ran, names_[module]);
    if (fs::exists(sum()))
      fs::rename(sum(), output / workload_profile_name);
    return {.ran = ran};
  }

private:
  void add_variables(Environment& env, const fs::path& /*folder*/) const override {
    if (plan_.request.pipeline.continuous)
      env["PGO_BUILD_PROFILE_CONTINUOUS"] = "1";
    // As many values for a site as the format allows. In a large program that costs much time.
    if (!plan_.project->traits().is_llvm)
      env.insert({"LLVM_VP_MAX_NUM_VALS_PER_SITE", "255"});
  }

  [[nodiscard]] fs::path sum() const { return raw_ / "sum.profdata"; }

  /// An uninstrumented file may have the runtime, for libraries of an inner build. Its profile
  /// shows that it ran, but would pass for one of another kind.
  static bool lists_no_function(const fs::path& raw_profile) {
    constexpr std::size_t count_at = 24; // After the magic, the version and the build ids' size.
    const std::string none(8, '\0');
    const std::string header = read_head(raw_profile, count_at + none.size());
    return header.size() > count_at && header.substr(count_at) == none;
  }

  void fold(StepContext& context, Paths files) {
    std::erase_if(files, [&](const fs::path& file) { return ignored_.contains(module_of(file)); });
    for (const fs::path& file : files)
      recorded_.insert(module_of(file));
    std::erase_if(files, lists_no_function);
    try {
      fold_profiles(files, sum(), {context, plan_.tools.compiler.profdata});
    } catch (const Error& error) {
      Strings evidence{error.what()};
      append(evidence, error.evidence);
      std::string fix = "look for a full disk, a file size limit, or a sandbox such as Landlock "
                        "that it must train without";
      if (!plan_.request.pipeline.continuous)
        fix += "; if its processes may be killed, " + sudden_exit_advice();
      throw failure(bound_.title() + " wrote a damaged raw profile, so counts are lost", fix,
                    evidence);
    }
  }

  void report_lost_processes(StepContext& context) {
    for (const auto& [module, lost] : lost_processes()) {
      if (ignored_.contains(module))
        continue;
      const std::string name = names_[module].empty() ? "a program" : names_[module].front();
      if (!recorded_.contains(module) && lost.shut_out == 0)
        throw failure(fmt::format("{} wrote no profile for {}", bound_.title(), name),
                      sudden_exit_advice(),
                      {"it ended without running exit handlers (_exit, exec, or a signal)"});
      warn_of(lost, " of " + name, context);
    }
  }

  RawFolder folder_;
  std::map<std::string, Strings> names_; ///< Of targets, by build id.
  std::set<std::string> ignored_;
  std::set<std::string> recorded_;
  std::string error_;
  std::string warning_;
};

} // namespace

RecorderMaker clang_counter_recorder(const Plan& plan) {
  return [&plan](const BoundWorkload& bound, const fs::path& raw) {
    return std::make_unique<ClangCounterRecorder>(plan, bound, raw);
  };
}

} // namespace pgo_build

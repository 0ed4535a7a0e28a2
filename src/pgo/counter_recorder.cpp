#include "pgo_build/pgo/counter_recorder.hpp"

#include "pgo_build/profile/profile.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/workload/raw_folder.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr const char* set_continuous = "set \"continuous\": true in the pipeline file";

/// The ID of a file named "idID-...".
std::string module_of(const fs::path& file) {
  const std::string name = file.filename();
  return name.substr(2, name.find('-') - 2);
}

struct ClangCounters {
  std::string title; ///< Of the workload.
  fs::path raw;      ///< The workload's own folder for raw profiles.
  fs::path llvm_profdata;
  std::map<std::string, BuiltTarget> targets;
  Paths generators;
  bool continuous = false;
  /// Keep as many values for a site as the format allows. In a large program that costs much time.
  bool all_values = true;
};

class ClangCounterRecorder final : public Recorder, ClangCounters {
public:
  explicit ClangCounterRecorder(ClangCounters settings)
      : ClangCounters(std::move(settings)), folder_(raw, ".profraw"), as_seen_(raw) {}

  [[nodiscard]] Command wrap(Command command, std::size_t /*index*/) const override {
    command.env["PGO_BUILD_PROFILE_DIR"] = as_seen_;
    if (continuous)
      command.env["PGO_BUILD_PROFILE_CONTINUOUS"] = "1";
    if (all_values)
      command.env.insert({"LLVM_VP_MAX_NUM_VALS_PER_SITE", "255"});
    return command;
  }

  [[nodiscard]] Commands preview(const fs::path& output) const override {
    return {{.args = {llvm_profdata, "merge", "-o", output / workload_profile_name, raw},
             .cwd = raw.parent_path()}};
  }

  [[nodiscard]] bool wants_fixed_addresses() const override { return true; }

  void begin(StepContext& context) override {
    context.out().make_empty(raw);
    if (contains(raw.string(), "%")) { // The runtime would expand it, and has no escape.
      as_seen_ = link_folder_.emplace().path() / "raw";
      fs::create_directory_symlink(raw, as_seen_);
    }
    for (const auto& [name, target] : targets)
      if (target.is_loadable() && is_elf(target.file))
        names_[read_elf(target.file).build_id].push_back(name);
    for (const fs::path& generator : generators)
      if (is_elf(generator))
        ignored_.insert(read_elf(generator).build_id);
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
      throw failure(title + " lost counts: the profile runtime reported an error",
                    "check the free disk space and the workload's limits and permissions",
                    {error_});
    if (!warning_.empty())
      context.warn(fmt::format("{} may have lost counts; the profile runtime said \"{}\"; read its "
                               "log for the cause",
                               title, warning_));
    report_sudden_exits(context);
    Strings ran;
    for (const std::string& module : recorded_)
      append(ran, names_[module]);
    if (fs::exists(sum()))
      fs::rename(sum(), output / workload_profile_name);
    return {.ran = ran};
  }

  [[nodiscard]] std::string advice() const override {
    return fmt::format("run a program of this build, through ${{target:NAME}}, and keep its "
                       "environment; if it ends by _exit or a signal, {}",
                       set_continuous);
  }

private:
  [[nodiscard]] fs::path sum() const { return raw / "sum.profdata"; }

  void fold(StepContext& context, Paths files) {
    std::erase_if(files, [&](const fs::path& file) { return ignored_.contains(module_of(file)); });
    for (const fs::path& file : files)
      recorded_.insert(module_of(file));
    try {
      fold_profiles(files, sum(), {context, llvm_profdata});
    } catch (const Error& error) {
      Strings evidence{error.what()};
      append(evidence, error.evidence);
      throw failure(
          title + " wrote a damaged raw profile, so counts are lost",
          fmt::format("look for a full disk or a file size limit; if its processes may be "
                      "killed, {}",
                      set_continuous),
          evidence);
    }
  }

  void report_sudden_exits(StepContext& context) {
    std::map<std::string, unsigned> lost;
    for (const fs::path& file : files_under(raw))
      if (file.extension() == ".running" && !ignored_.contains(module_of(file)))
        ++lost[module_of(file)];
    for (const auto& [module, count] : lost) {
      const std::string name = names_[module].empty() ? "a program" : names_[module].front();
      if (!recorded_.contains(module))
        throw failure(fmt::format("{} wrote no profile for {}", title, name), set_continuous,
                      {"it ended without running exit handlers (_exit, exec, or a signal)"});
      context.warn(
          fmt::format("{} lost the counts of {} process{} of {} that ended without running "
                      "exit handlers (_exit, exec, or a signal); to keep them, {}",
                      title, count, count == 1 ? "" : "es", name, set_continuous));
    }
  }

  RawFolder folder_;
  fs::path as_seen_;
  std::optional<TemporaryFolder> link_folder_;
  std::map<std::string, Strings> names_; ///< Of targets, by build id.
  std::set<std::string> ignored_;
  std::set<std::string> recorded_;
  std::string error_;
  std::string warning_;
};

} // namespace

RecorderMaker clang_counter_recorder(const Plan& plan) {
  return [&plan](const BoundWorkload& bound, const fs::path& raw) {
    const ProductTraits traits = plan.project->traits();
    ClangCounters counters{.title = bound.title(),
                           .raw = raw,
                           .llvm_profdata = plan.tools.compiler.profdata,
                           .targets = bound.variant->built.targets,
                           .continuous = plan.request.pipeline.continuous,
                           .all_values = !traits.large};
    for (const fs::path& generator : traits.generators)
      counters.generators.push_back(bound.variant->tree / generator);
    return std::make_unique<ClangCounterRecorder>(std::move(counters));
  };
}

} // namespace pgo_build

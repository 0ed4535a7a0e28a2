#include "pgo_build/bolt/recorders.hpp"

#include "pgo_build/bolt/steps.hpp"
#include "pgo_build/pipeline/placeholders.hpp"
#include "pgo_build/profile/profile.hpp"
#include "pgo_build/support/activity.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/workload/control.hpp"
#include "pgo_build/workload/perf_recorder.hpp"
#include "pgo_build/workload/raw_folder.hpp"
#include "pgo_build/workload/variants.hpp"

#include <algorithm>
#include <thread>

namespace pgo_build {
namespace {

/// False for a file with no counts, which may still have a header line.
bool has_bolt_counts(const fs::path& file) {
  const Strings lines = fs::exists(file) ? split(read_head(file, 4096), '\n') : Strings();
  return lines.size() > (!lines.empty() && lines[0].starts_with("no_lbr") ? 1U : 0U);
}

void add_to_sum(Paths files, const fs::path& sum, StepContext& context) {
  std::erase_if(files, std::not_fn(has_bolt_counts));
  fold_profiles(files, sum, {context, {}});
}

/// The chosen targets, and every library of the tree that may turn out to ship.
BoltTargets recorded_targets(const Plan& plan, const BuiltTree& built) {
  Prefix all;
  for (const auto& [name, target] : built.targets)
    if (target.is_loadable() && target.type != TargetKind::Program &&
        !contains(plan.project->products(), name))
      all.libraries[name] = target.file;
  return bolt_targets(plan, built, all);
}

/// True if the workload runs something of the build, but no file that it names is one of `targets`
/// or links one. It may use a static twin of a shared library, say.
bool may_run_other_files(const BoundWorkload& bound, const Strings& targets) {
  const WorkloadUses uses = uses_of(bound.workload);
  if (uses.targets.empty())
    return uses.tree;
  const std::map<std::string, fs::path>& files = bound.variant->files;
  return std::ranges::none_of(uses.targets, [&](const std::string& name) {
    const Strings needed = is_elf(files.at(name)) ? read_elf(files.at(name)).needed : Strings();
    return std::ranges::any_of(targets, [&](const std::string& target) {
      return target == name || contains(needed, read_elf(files.at(target)).soname);
    });
  });
}

/// Completes a result from the profiles in `output`.
Trained note_what_ran(Trained trained, const BoundWorkload& bound, const Strings& targets,
                      const fs::path& output, StepContext& context) {
  trained.ran = targets;
  std::erase_if(*trained.ran, [&](const std::string& target) {
    return !fs::exists(output / bolt_profile_name(target));
  });
  trained.empty = trained.ran->empty() && may_run_other_files(bound, targets);
  if (trained.empty)
    context.warn(bound.title() + " gave BOLT no profile for " + join(targets, " or ") +
                 R"(; if it runs none of them, give it "only": "pgo")");
  return trained;
}

struct BoltCounters {
  const Plan& plan;
  std::string instrument; ///< The step that made the files.
  BoundWorkload bound;
  Strings targets;
  fs::path raw; ///< Where the instrumented files write.
  bool continuous = false;
};

class BoltCounterRecorder final : public Recorder, BoltCounters {
public:
  explicit BoltCounterRecorder(BoltCounters settings) : BoltCounters(std::move(settings)) {
    for (const std::string& target : targets)
      folders_.emplace(target, RawFolder(bolt_raw_file(raw, target).parent_path(), ".fdata"));
  }

  /// The folders are compiled into the files, so workloads take turns.
  [[nodiscard]] Demand demand() const override { return Demand::WholeMachine; }

  void forget(StepContext& context) override {
    context.out().make_empty(raw);
    for (const auto& [target, folder] : folders_)
      fs::create_directories(folder.path());
  }

  void begin(StepContext& context) override {
    forget(context);
    last_progress_ = std::chrono::steady_clock::now();
    if (continuous)
      renamer_ = std::jthread([this](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(Seconds(0.0005)))
          separate_processes();
      });
  }

  void watch(StepContext& context, const Process& process) override {
    const auto has_ended = [this](const fs::path& file) {
      return continuous ||
             !fs::exists(fs::path("/proc") / file.stem().extension().string().substr(1));
    };
    for (auto& [target, folder] : folders_)
      folder.trim(context.out(), process, fold_for(target, context), has_ended);
    if (continuous)
      refuse_deadlock(process);
  }

  void before_stopping_service() override {
    if (continuous) // Counts are written once a second, by a process that the signal ends too.
      std::this_thread::sleep_for(Seconds(1.5));
  }

  Trained finish(StepContext& context, const fs::path& output) override {
    renamer_ = {};
    separate_processes();
    for (auto& [target, folder] : folders_) {
      folder.drain(context.out(), fold_for(target, context));
      if (const std::string name = bolt_profile_name(target); fs::exists(raw / name))
        fs::rename(raw / name, output / name);
    }
    return note_what_ran({}, bound, targets, output, context);
  }

  [[nodiscard]] std::string advice() const override {
    return "run " + join(targets, " or ") + R"(, or give the workload "only": "pgo"; )" +
           (continuous
                ? "if it does run one, use --bolt=perf"
                : R"(if it ends by _exit or a signal, set "continuous": true, or use --bolt=perf)");
  }

  /// Repeats the workload without the counters.
  Error explain(Error error, StepContext& context) override {
    if (is_deadlocked_)
      return deadlock();
    if (!passes_on({"the build without BOLT's counters", without_counters()}, plan, bound,
                   context)) {
      error.evidence.emplace_back("it fails on the optimized build without BOLT's counters too");
      error.fix += R"(; if it suits only the instrumented stage, give it "only": "pgo")";
      return error;
    }
    return failure(std::string(error.what()) + " with BOLT's counters, and passes without them",
                   "use --bolt=perf, leave a file out with --bolt-product, or add --bolt-optional",
                   error.evidence);
  }

private:
  /// The process that writes the counts keeps the program's output open until that is reaped, and
  /// a driver may read to the end of the output first.
  void refuse_deadlock(const Process& process) {
    constexpr Seconds patience{20};
    Activity now;
    now.look_at(process.pid());
    if (now.asleep == 0 || now.unreaped == 0)
      last_progress_ = std::chrono::steady_clock::now();
    is_deadlocked_ = std::chrono::steady_clock::now() - last_progress_ > patience;
    if (is_deadlocked_)
      throw deadlock();
  }

  [[nodiscard]] Error deadlock() const {
    return failure(bound.title() + R"( hangs, since under "continuous" BOLT keeps a program's )"
                                   "output open until its parent has waited for it",
                   R"(leave out "continuous", send the output to a file, or use --bolt=perf)");
  }

  [[nodiscard]] Variant without_counters() const {
    const Variant& counted = *bound.variant;
    Variant plain{.tree = counted.tree,
                  .built = counted.built,
                  .files = counted.files,
                  .replay_tree = counted.replay_tree};
    const fs::path counted_prefix = plan.layout.result(instrument);
    for (auto& [name, file] : plain.files)
      if (is_within(file, counted_prefix))
        file = counted.probe_prefix / file.lexically_relative(counted_prefix);
    return plain;
  }

  /// In continuous mode each process opens the one file as it starts, and keeps rewriting it. Once
  /// that is renamed, the next process gets a new one.
  void separate_processes() {
    for (const std::string& target : targets) {
      const fs::path file = bolt_raw_file(raw, target);
      std::error_code absent;
      fs::rename(file, file.string() + "." + std::to_string(renamed_) + ".fdata", absent);
      renamed_ += absent ? 0 : 1;
    }
  }

  /// A signal may cut a continuous profile short, and two processes may have opened one file.
  void add_whole_ones(const Paths& files, const fs::path& sum, StepContext& context) const {
    for (const fs::path& file : files) {
      try {
        add_to_sum({file}, sum, context);
      } catch (const Error& error) {
        if (!continuous || error.code != ExitCode::BadInput)
          throw failure(bound.title() + " wrote a damaged BOLT profile", "look for a full disk",
                        {error.what()});
        context.warn(bound.title() + " has a process whose BOLT profile is damaged, and left out");
      }
    }
  }

  RawFolder::Fold fold_for(const std::string& target, StepContext& context) const {
    return [this, sum = raw / bolt_profile_name(target), &context](const Paths& files) {
      try {
        add_to_sum(files, sum, context);
      } catch (const Error&) {
        add_whole_ones(files, sum, context);
      }
    };
  }

  std::map<std::string, RawFolder> folders_;
  std::uint64_t renamed_ = 0;
  bool is_deadlocked_ = false;
  std::chrono::steady_clock::time_point last_progress_;
  std::jthread renamer_;
};

struct BoltSamples {
  BoundWorkload bound;
  Bolt bolt;
  BoltTargets targets;
  fs::path raw;
  bool branch_stacks = false;
};

class BoltSampleRecorder final : public PerfRecorder, BoltSamples {
public:
  explicit BoltSampleRecorder(BoltSamples settings)
      : PerfRecorder(settings.raw, settings.branch_stacks), BoltSamples(std::move(settings)) {}

  [[nodiscard]] Commands preview(const fs::path& /*output*/) const override {
    Commands commands;
    for (const std::string& target : targets.chosen)
      commands.push_back(aggregate_command(bound.variant->files.at(target), recording(0)));
    return commands;
  }

  Trained finish(StepContext& context, const fs::path& output) override {
    for (const std::string& target : targets.all())
      targets.attempt(target, context, [&] { add_samples(target, output, context); });
    return note_what_ran({.event = sampled_event(context)}, bound, targets.all(), output, context);
  }

private:
  void add_samples(const std::string& target, const fs::path& output, StepContext& context) const {
    const fs::path file = real_path(bound.variant->files.at(target));
    require_bolt_input(target, file);
    for (const fs::path& data : recordings())
      if (aggregate(file, data, context))
        add_to_sum({aggregated()}, output / bolt_profile_name(target), context);
  }

  [[nodiscard]] fs::path aggregated() const { return raw / "aggregated.fdata"; }

  [[nodiscard]] Command aggregate_command(const fs::path& file, const fs::path& data) const {
    Command command{
        .args = {bolt.program, file, "--aggregate-only", "-p", data, "-o", aggregated()},
        .cwd = raw};
    if (!branch_stacks)
      command.args.push_back(bolt.plain_samples_flag());
    return command;
  }

  /// False if the file did not run in that recording.
  bool aggregate(const fs::path& file, const fs::path& data, StepContext& context) const {
    context.out().discard(aggregated());
    bool absent = false;
    const auto read = [&](std::string_view line) {
      absent = absent || contains(line, "failed to match build-id") ||
               contains(line, "could not find a profile matching");
    };
    try {
      context.check(aggregate_command(file, data), "try --bolt=instrument", {.on_line = read});
    } catch (const Error&) {
      if (!absent)
        throw;
    }
    return !absent;
  }
};

} // namespace

RecorderMaker bolt_counter_recorder(const Plan& plan, const StepId& instrument) {
  return [&plan, instrument](const BoundWorkload& bound, const fs::path& /*raw*/) {
    return std::make_unique<BoltCounterRecorder>(BoltCounters{
        plan, instrument.name, bound, recorded_targets(plan, bound.variant->built).all(),
        plan.layout.raw(instrument.name), plan.request.pipeline.continuous});
  };
}

RecorderMaker bolt_sample_recorder(const Plan& plan) {
  return [&plan](const BoundWorkload& bound, const fs::path& raw) {
    return std::make_unique<BoltSampleRecorder>(
        BoltSamples{bound, plan.tools.bolt, recorded_targets(plan, bound.variant->built), raw,
                    plan.tools.bolt_mode == BoltMode::Lbr});
  };
}

} // namespace pgo_build

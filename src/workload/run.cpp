#include "pgo_build/workload/run.hpp"

#include "pgo_build/build/stage.hpp"
#include "pgo_build/build/swap.hpp"
#include "pgo_build/pipeline/expectation.hpp"
#include "pgo_build/support/descendants.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/interrupt.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/workload/files.hpp"
#include "pgo_build/workload/replay.hpp"

#include <csignal>
#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr Seconds default_time_to_get_ready{60};
constexpr Seconds time_to_shut_down{30};
constexpr Seconds time_for_stragglers{3};

bool builds_a_project(const BoundWorkload& bound) {
  const auto* build = std::get_if<BuildWork>(&bound.workload.work);
  return build != nullptr && !build->source.empty();
}

bool is_crash(const ExitStatus& status) {
  const int signal =
      status.signal != 0 ? status.signal : status.code - 128; // As a shell reports it.
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
         signal == SIGTRAP;
}

class WorkloadRun {
public:
  WorkloadRun(const BoundWorkload& bound, Recorder& recorder, StepContext& context, Output output)
      : bound_(bound), workload_(bound.workload), recorder_(recorder), context_(context),
        silent_(output == Output::Discard), keeps_(output == Output::Keep) {
    if (workload_.expect && !silent_)
      awaited_.emplace(*workload_.expect);
  }

  WorkloadResult run() {
    prepare_folders();
    WorkloadFiles files(bound_, context_.out());
    files.before_run();
    run_commands();
    files.after_run(context_);
    return result_;
  }

private:
  void run_commands() {
    const SwappedFiles swapped(bound_.variant->tree, bound_.variant->swaps, context_.out());
    try {
      if (workload_.service)
        start_service(*workload_.service);
      for (const WorkloadCommand& step : bound_.commands())
        execute(step);
      if (workload_.service)
        stop_service(*workload_.service);
      if (const fs::path file = swapped.replaced(); !file.empty())
        throw failure("made " + file.string() +
                          " anew, and so did not run the file that it was given",
                      "let it run that file without building or changing it");
      if (awaited_)
        throw failure(fmt::format("printed no line that matches \"{}\"", *workload_.expect),
                      "correct the workload or its \"expect\"", tail_.evidence(last_command_));
    } catch (const Error& error) {
      result_.failure = failure(bound_.title() + " " + error.what(), error.fix, error.evidence)
                            .of_kind(error.kind);
    }
    end_processes();
    result_.output_hash = output_.digest();
  }

  void prepare_folders() {
    bound_.write_helper_files(context_.out());
    context_.out().make_empty(bound_.scratch);
    if (builds_a_project(bound_))
      context_.out().make_empty(bound_.build_tree);
    const auto* build = std::get_if<BuildWork>(&workload_.work);
    if (build == nullptr)
      return;
    std::string list;
    for (const Replay& replay : build->replay) {
      const Commands compiles = replayed_compiles(replay, *bound_.variant, bound_.scratch);
      if (compiles.empty())
        context_.warn(fmt::format("{} found no compiled source under {} to replay", bound_.title(),
                                  replay.under));
      for (const Command& compile : compiles)
        list += "cd " + shell_quote(compile.cwd.string()) + " && " + compile.to_shell() + '\0';
    }
    write_file(bound_.replay_list(), list);
  }

  [[nodiscard]] std::optional<Seconds> time_left() const {
    if (!workload_.timeout_seconds)
      return std::nullopt;
    return Seconds(*workload_.timeout_seconds) - clock_.elapsed();
  }

  void read(std::string_view line) {
    result_.printed_bytes += line.size() + 1;
    tail_.add(line);
    recorder_.read(line);
    if (line.ends_with('\r'))
      line.remove_suffix(1);
    if (awaited_ && awaited_->matches(line))
      awaited_.reset();
  }

  /// A service blocks once its pipe is full, so every wait for something else reads it too.
  void tick(const Process& process) {
    if (service_)
      service_->wait_for(Seconds(silent_ ? 0 : 0.01));
    recorder_.watch(context_, process);
  }

  void execute(const WorkloadCommand& step) {
    last_command_ = step.command;
    const LineSink progress = with_progress(context_).on_line;
    RunOptions options{.on_line =
                           [&](std::string_view line) {
                             read(line);
                             if (builds_a_project(bound_))
                               progress(line);
                           },
                       .timeout = time_left(),
                       .on_tick =
                           [this](const Process& process) {
                             last_group_ = process.pid();
                             tick(process);
                           },
                       .activity = step.recorded && recorder_.watches_activity() ? &result_.activity
                                                                                 : nullptr,
                       .fixed_addresses = recorder_.wants_fixed_addresses(),
                       .silent = silent_};
    LineSplitter printed([this](std::string_view line) {
      context_.output(line);
      read(line);
    });
    if (workload_.compares_output() && step.recorded)
      options.on_stdout = [&](std::string_view bytes) {
        output_.add(bytes);
        if (keeps_ && result_.output.size() < most_kept_output)
          result_.output += bytes.substr(0, most_kept_output - result_.output.size());
        printed.feed(bytes);
      };
    const ExitStatus status = run_or_explain(
        step.recorded ? recorder_.wrap(step.command, recorded_++) : step.command, options);
    printed.finish();
    if (step.recorded) {
      result_.seconds += status.wall_seconds;
      result_.usage.add(status.usage);
    } else if (!service_) {
      recorder_.forget(context_);
    }
    result_.crashed = is_crash(status);
    if (status.timed_out)
      throw failure(
          fmt::format("timed out after {} seconds", workload_.timeout_seconds.value_or(0)),
          "raise its \"timeout\", or give it less to do", tail_.evidence(step.command))
          .of_kind(Error::Kind::TimedOut);
    if (step.recorded ? status.signal == 0 && workload_.exit_codes.contains(status.code)
                      : status.ok())
      return;
    const Error error =
        tail_.error(status.describe(), advice_for(step.command, status), step.command, status);
    // A shell's statuses for a program that it cannot execute, and cannot find.
    const bool never_started = status.signal == 0 && (status.code == 126 || status.code == 127);
    throw error.of_kind(never_started ? Error::Kind::NeverStarted : error.kind);
  }

  ExitStatus run_or_explain(const Command& command, const RunOptions& options) {
    try {
      return context_.run(command, options);
    } catch (const Error& error) {
      throw error.prefixed("could not run: ").of_kind(Error::Kind::NeverStarted);
    }
  }

  [[nodiscard]] std::string advice_for(const Command& command, const ExitStatus& status) const {
    if (std::holds_alternative<TestWork>(workload_.work))
      return "check that its arguments match a test, and that \"helpers\" lists the test programs";
    for (const std::string& word : shell_split(join(command.args, " ")))
      if (std::error_code not_a_path; workload_.cwd.empty() && !word.starts_with('/') &&
                                      fs::is_regular_file(workload_.base / word, not_a_path))
        return fmt::format("it runs in a scratch folder: write ${{source}}/{}, or set \"cwd\"",
                           word);
    constexpr int least_of_a_shell = 126;
    if (status.signal != 0 || status.code >= least_of_a_shell)
      return "correct the workload";
    return fmt::format(
        R"(correct the workload; or if that status means success, set "exit_codes": [{}]{})",
        status.code,
        std::holds_alternative<ShellWork>(workload_.work)
            ? fmt::format(", or end the line with || test $? = {}", status.code)
            : "");
  }

  void start_service(const Service& service) {
    const Command command = bound_.service_command(service.run);
    service_ = context_.start(recorder_.wrap(command, recorded_++),
                              {.on_line = [this](std::string_view line) { read(line); },
                               .fixed_addresses = recorder_.wants_fixed_addresses(),
                               .silent = silent_});
    const Seconds limit = time_left().value_or(default_time_to_get_ready);
    const Stopwatch waited;
    while (!service.ready.empty() && !is_ready(service, limit - waited.elapsed())) {
      if (service_->wait_for(Seconds(0.05)) && !service_->status().ok())
        throw failure("has a service that " + service_->status().describe() +
                          " before it was ready",
                      "correct the service's \"run\"", tail_.evidence(command));
      if (waited.elapsed() >= limit)
        throw failure(fmt::format("timed out: its service was not ready after {} seconds",
                                  workload_.timeout_seconds.value_or(limit.count())),
                      "correct the service's \"ready\", or raise the workload's \"timeout\"",
                      tail_.evidence(bound_.service_command(service.ready)))
            .of_kind(Error::Kind::TimedOut);
    }
  }

  bool is_ready(const Service& service, Seconds limit) {
    return run_or_explain(
               bound_.service_command(service.ready),
               {.timeout = limit, .on_tick = [this](const Process& probe) { tick(probe); }})
        .ok();
  }

  void stop_service(const Service& service) {
    const Command command = bound_.service_command(service.run);
    if (service_->wait_for(Seconds(0)) && !service_->status().ok())
      throw failure(
          "has a service that " + service_->status().describe() + " before it was stopped",
          tail_.advice(service_->status(), "correct the service"), tail_.evidence(command));
    recorder_.before_stopping_service();
    if (service.stop.empty())
      service_->signal_group(SIGTERM);
    else if (const ExitStatus status = run_or_explain(
                 bound_.service_command(service.stop),
                 {.timeout = time_to_shut_down, .on_tick = [this](const Process& p) { tick(p); }});
             !status.ok())
      throw failure("has a service whose \"stop\" " + status.describe(), "correct \"stop\"",
                    tail_.evidence(bound_.service_command(service.stop)));
    const Stopwatch waited;
    while (!service_->wait_for(Seconds(0.1))) {
      throw_if_interrupted();
      if (waited.elapsed() > time_left().value_or(time_to_shut_down)) {
        context_.warn(bound_.title() + " has a service that did not stop, and was killed");
        break;
      }
    }
  }

  void end_processes() {
    if (service_) {
      service_->stop(Seconds(1));
      context_.account(service_->status());
      result_.usage.add(service_->status().usage);
      result_.crashed = result_.crashed || (result_.failure && is_crash(service_->status()));
    }
    const Seconds patience = result_.failure ? Seconds(0) : time_for_stragglers;
    const Stopwatch waited;
    Strings left = context_.end_leftovers(patience);
    for (const int group : {last_group_, service_ ? service_->pid() : 0})
      if (group != 0)
        append_new(left, end_group(group, patience - waited.elapsed()));
    if (!left.empty() && !result_.failure && !service_)
      context_.warn(fmt::format("{} left processes running, which were ended: {}; let it wait for "
                                "them, or make them its \"service\"",
                                bound_.title(), join(left, ", ")));
  }

  const BoundWorkload& bound_;
  const Workload& workload_;
  Recorder& recorder_;
  StepContext& context_;
  bool silent_;
  bool keeps_;
  Stopwatch clock_;
  std::optional<Expectation> awaited_;
  OutputTail tail_;
  Command last_command_;
  int last_group_ = 0;
  Hasher output_;
  std::size_t recorded_ = 0;
  WorkloadResult result_;
  std::unique_ptr<Process> service_;
};

} // namespace

WorkloadResult run_workload(const BoundWorkload& bound, Recorder& recorder, StepContext& context,
                            Output output) {
  return WorkloadRun(bound, recorder, context, output).run();
}

Commands preview_workload(const BoundWorkload& bound, const Recorder& recorder) {
  Commands commands{{.args = {"mkdir", "-p", bound.scratch}, .cwd = bound.source}};
  if (builds_a_project(bound))
    commands[0].args.push_back(bound.build_tree);
  std::size_t recorded = 0;
  const std::optional<Service>& service = bound.workload.service;
  if (service)
    commands.push_back(recorder.wrap(bound.service_command(service->run), recorded++));
  if (service && !service->ready.empty())
    commands.push_back(bound.service_command(service->ready));
  for (WorkloadCommand& step : bound.commands()) {
    if (step.command.stdin_file == bound.replay_list())
      step.command.stdin_file = "<the compiles to replay>";
    commands.push_back(step.recorded ? recorder.wrap(step.command, recorded++) : step.command);
  }
  if (service && !service->stop.empty())
    commands.push_back(bound.service_command(service->stop));
  return commands;
}

void raise_unless_allowed(const Error& failure, const BoundWorkload& bound, ExitCode code,
                          StepContext& context) {
  if (!bound.workload.allow_failure)
    throw Error(code, failure.what(), failure.fix, failure.evidence);
  context.warn(std::string(failure.what()) + "; it is allowed to fail");
}

} // namespace pgo_build

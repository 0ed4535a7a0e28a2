// The main job: plan a pipeline, then print it or run it, and report.
#include "pgo_build/build/build_system.hpp"
#include "pgo_build/cli/commands.hpp"
#include "pgo_build/cli/make_request.hpp"
#include "pgo_build/plan/privacy.hpp"
#include "pgo_build/recipe/execution.hpp"
#include "pgo_build/recipe/recipe.hpp"
#include "pgo_build/report/summary.hpp"
#include "pgo_build/support/git.hpp"
#include "pgo_build/support/interrupt.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/tune/tuning.hpp"

#include <algorithm>
#include <csignal>
#include <fcntl.h>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <future>
#include <iostream>

namespace pgo_build {
namespace {

const Strings report_files{"report.json", "report.html"};

std::unique_ptr<Plan> plan_for(const BuildArguments& given) {
  std::unique_ptr<Plan> plan = make_plan(make_request(given), given.llvm);
  check_tuning(*plan, given.until);
  if (plan->request.tune.enabled) // Its steps are not known yet.
    return plan;
  const std::vector<bool> selected = plan->graph.select(given.until);
  for (const std::string& id : given.rerun)
    if (!selected[plan->graph.index_of(id)])
      throw bad_input(fmt::format("--until {} stops before --rerun {}", given.until, id),
                      "leave one of them out");
  return plan;
}

/// The last lines of LLVM's script, for each of the steps that `has`.
void print_results(const Plan& plan, const std::function<bool(const StepId&)>& has) {
  for (const auto& [step, line] : plan.closing_lines)
    if (has(step))
      std::cout << line << '\n';
}

void print_commands(const Plan& plan, const std::string& until) {
  for (const Commands& commands : {preview_set_up(plan), plan.graph.preview(until)})
    for (const Command& command : commands)
      std::cout << "Running `" << command.to_shell() << "` in " << shell_quote(command.cwd.string())
                << '\n';
  const std::vector<bool> selected = plan.graph.select(until);
  print_results(plan, [&](const StepId& step) { return selected[plan.graph.index_of(step)]; });
}

void set_ending(RunReport& report, const std::optional<Error>& error) {
  report.running = false;
  report.status = error ? "failed" : "ok";
  report.exit_code = 0;
  if (interrupt_signal() != 0) {
    report.status = "interrupted";
    report.exit_code = exit_code_of_interrupt();
  } else if (error) {
    const bool late = error->code == ExitCode::BadInput &&
                      std::ranges::any_of(report.steps, &StepResult::has_built);
    report.exit_code = static_cast<int>(late ? ExitCode::StepFailed : error->code);
    report.error = error->render();
  }
}

void write_reports(const RunReport& report, const OutFolder& out) {
  out.claim(report_files);
  // On a full disk, no report is better than that of an earlier run, and frees room for this one.
  for (const std::string& name : report_files)
    out.discard(out.root() / name);
  out.claim(report_files);
  write_file(out.root() / "report.json", render_json(report));
  write_file(out.root() / "report.html", render_html(report));
}

void append_step_summary(const RunReport& report, Console& console) {
  const std::string file = environment("GITHUB_STEP_SUMMARY");
  try {
    if (!file.empty())
      Descriptor(file, O_WRONLY | O_CREAT | O_APPEND).write(render_markdown(report), file);
  } catch (const Error& error) {
    console.warning(std::string("GITHUB_STEP_SUMMARY: ") + error.what());
  }
}

/// Those of the command line, and of the plan if there is one.
PrivateValues private_values(const BuildArguments& given, const Plan* plan) {
  PrivateValues values;
  values.add(plan == nullptr ? given.request : plan->request);
  values.add(given.defines);
  values.add_arguments(given.configure_args);
  values.add_arguments(given.make_args);
  values.add_command(given.emulator, "/");
  values.add(given.llvm.bolt_defines);
  for (const Strings* lines : {&given.train, &given.benchmark})
    for (const std::string& line : *lines)
      values.add_command(line, fs::current_path());
  if (plan != nullptr) {
    values.add(plan->tools.preset.variables);
    values.add_environment(plan->tools.preset.environment);
    for (const auto& [file, cache] : plan->tools.caches)
      values.add(cache.values);
  }
  return values;
}

/// Reports a run that was refused before it had a plan, unless that would litter, or erase the
/// report of a real run.
void report_refusal(const BuildArguments& given, const Error& error, Console& console) {
  RunReport report{.command = given.command};
  set_ending(report, error);
  report = private_values(given, nullptr).hide_in(report);
  append_step_summary(report, console);
  try {
    const fs::path root = out_folder_of(given);
    if ((given.request.out.empty() && !fs::exists(root / private_folder_name)) ||
        fs::exists(root / private_folder_name / "state"))
      return;
    const OutFolder out(root);
    write_reports(report, out);
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the refusal says what matters.
  }
}

/// Says what is worth knowing before the run, or reports why there will be none.
std::unique_ptr<Plan> announced_plan(const BuildArguments& given, Console& console) {
  std::unique_ptr<Plan> plan;
  try {
    plan = plan_for(given);
  } catch (const std::exception& exception) {
    const Error cause = as_error(exception);
    const Error error =
        cause.kind == Error::Kind::Bug ? cause : bad_input(cause.what(), cause.fix, cause.evidence);
    if (!given.request.dry_run && !given.graph)
      report_refusal(given, error, console);
    throw_if_interrupted();
    throw Error(error);
  }
  announce(*plan, console);
  return plan;
}

int execute(const std::shared_ptr<const Plan>& asked, const BuildArguments& given,
            Console& console) {
  const Plan& plan = *asked;
  const OutFolder out(plan.request.out, plan.inputs());
  out.claim(report_files);
  RunReport report{.status = "interrupted",
                   .exit_code = 137,
                   .project = plan.request.source.filename(),
                   .compiler = plan.tools.compiler.name()};
  report.date = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  // On LLVM's checkout git takes as long as all the rest of an idle rerun.
  std::future<std::string> revision =
      std::async(std::launch::async, git_revision, plan.request.source);
  report.command = given.command;
  report.emulator = shell_join(plan.tools.compiler.emulator);
  report.started_over = given.fresh;
  report.running = true;
  const PrivateValues secrets = private_values(given, &plan);
  Executed executed{.plan = asked};
  try {
    // Should this run be killed outright, its report must not be an earlier run's "ok".
    write_reports(secrets.hide_in(report), out);
    if (given.fresh)
      start_over(plan, out);
    for (const std::string& note : plan.build_system().before_run(plan))
      console.note(note);
    const Schedule schedule{plan.request.jobs, given.until, given.rerun, given.low_disk};
    executed = plan.request.tune.enabled
                   ? run_tuning(plan, schedule, out, installed_launcher(), console)
                   : run_request(asked, given.llvm, schedule, out, installed_launcher(), console);
    report.revision = revision.get();
  } catch (const std::exception& exception) {
    executed.run.error = as_error(exception);
  }
  const Plan& last = *executed.plan;
  const RunResult& run = executed.run;
  add_results(report, last, run);
  set_ending(report, run.error);
  if (report.exit_code == 0)
    print_results(last, [&](const StepId& step) { return run.results.has(step); });
  std::cout.flush(); // On a terminal, the verdict comes last.
  if (!report.perf_event.empty())
    console.note("perf sampled the event " + report.perf_event + ".");
  if (report.remote && report.remote->jobs + report.remote->lost > 0)
    console.note(describe_remote_jobs(*report.remote));
  if (const std::string table = render_table(report); !table.empty())
    console.note(table);
  if (report.status == "interrupted")
    console.warning(interrupt_signal() == SIGALRM ? "stopped for --time-limit" : "interrupted");
  else if (run.error)
    console.error(*run.error);
  const RunReport shared = secrets.hide_in(report);
  append_step_summary(shared, console);
  write_reports(shared, out);
  if (const std::string verdict = render_verdict(report); !verdict.empty())
    console.note(verdict);
  return report.exit_code;
}

} // namespace

int exit_code_of_interrupt() {
  return interrupt_signal() == SIGALRM ? static_cast<int>(ExitCode::OutOfTime)
                                       : 128 + interrupt_signal();
}

int run_command(const BuildArguments& given) {
  // Ending the children and writing the reports takes a few seconds.
  if (const auto limit = given.time_limit)
    interrupt_after(*limit - std::min(*limit / 5, 10.0));
  const std::unique_ptr<Console> console = make_console(given.verbosity);
  const std::shared_ptr<const Plan> plan = announced_plan(given, *console);
  if (!plan->request.dry_run)
    return execute(plan, given, *console);
  if (given.graph)
    std::cout << plan->graph.to_dot(given.until);
  else
    print_commands(*plan, given.until);
  return 0;
}

} // namespace pgo_build

// The main job: plan a pipeline, then print it or run it, and report.
#include "pgo_build/cli/commands.hpp"
#include "pgo_build/cli/make_request.hpp"
#include "pgo_build/cli/summary.hpp"
#include "pgo_build/support/interrupt.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>
#include <fcntl.h>
#include <fmt/format.h>
#include <iostream>

namespace pgo_build {
namespace {

const Strings report_files{"report.json", "report.html"};

std::unique_ptr<Plan> make_plan(const BuildArguments& given) {
  Request request = make_request(given);
  validate(request);
  Tools tools = find_tools(request);
  auto plan = std::make_unique<Plan>(std::move(request), std::move(tools));
  const std::vector<bool> selected = plan->graph.select(given.until);
  for (const std::string& id : given.rerun)
    if (!selected[plan->graph.index_of(id)])
      throw bad_input(fmt::format("--until {} stops before --rerun {}", given.until, id),
                      "leave one of them out");
  return plan;
}

/// The script's last lines, for each of the steps that `has`.
void print_results(const Plan& plan, const std::function<bool(const std::string&)>& has) {
  if (has(plan.profile_step))
    std::cout << "Final profile: " << plan.published_profile().string() << '\n';
  if (has("optimized.build"))
    std::cout << "Final build directory: " << plan.layout.tree("optimized").string() << '\n';
  if (has("final.publish"))
    std::cout << "Final install directory: " << plan.layout.final_folder().string() << '\n';
}

std::string lto_jobs_of(const Plan& plan) {
  return lto_jobs_flag(plan.tools.compiler, plan.request.jobs);
}

void print_commands(const Plan& plan, const std::string& until) {
  const auto print = [](const Command& command) {
    std::cout << "Running `" << command.to_shell() << "` in " << shell_quote(command.cwd.string())
              << '\n';
  };
  const Commands commands = plan.graph.preview(until);
  print({.args = {"pgo-build", "unpack", plan.layout.hidden()}, .cwd = plan.request.source});
  print({.args = {"sh", "-c",
                  "echo " + lto_jobs_of(plan) + " > " + plan.layout.lto_jobs().filename().string()},
         .cwd = plan.layout.hidden()});
  std::ranges::for_each(commands, print);
  const std::vector<bool> selected = plan.graph.select(until);
  print_results(plan, [&](const std::string& id) {
    return plan.graph.has(id) && selected[plan.graph.index_of(id)];
  });
}

void start_over(const Plan& plan, OutFolder& out) {
  const Request& request = plan.request;
  Strings trees = Layout::tree_names();
  std::erase_if(trees, [&](const std::string& name) {
    return std::ranges::any_of(
        Paths{request.source, request.stage1_dir, request.use_profile, request.use_bolt_profile,
              plan.tools.host.cc},
        [&](const fs::path& input) { return is_within(input, request.out / name); });
  });
  out.start_over(trees, plan.layout.publishing().filename());
  // The script's profile took hours, and is not ours to delete.
  const fs::path profile = plan.layout.default_profile();
  if (contains(plan.outputs(), profile.filename().string()) && fs::exists(profile) &&
      !out.is_ours(profile)) {
    fs::path aside = profile;
    while (fs::exists(aside))
      aside += ".old";
    fs::rename(profile, aside);
  }
}

RunResult run_plan(const Plan& plan, const BuildArguments& given, OutFolder& out,
                   Console& console) {
  if (given.fresh)
    start_over(plan, out);
  out.claim(plan.outputs());
  unpack(plan.layout.hidden());
  write_if_changed(plan.layout.lto_jobs(), lto_jobs_of(plan) + "\n");
  fs::remove(plan.layout.parse_counts());
  return run_graph(plan.graph, {plan.request.jobs, given.until, given.rerun, given.low_disk}, out,
                   console);
}

void set_ending(RunReport& report, const std::optional<Error>& error) {
  report.status = error ? "failed" : "ok";
  if (interrupt_signal() != 0) {
    report.status = "interrupted";
    report.exit_code = 128 + interrupt_signal();
  } else if (error) {
    const auto compiled = [](const StepResult& step) {
      return step.id.ends_with(".build") && step.status == StepStatus::Ran;
    };
    const bool late =
        error->code == ExitCode::BadInput && std::ranges::any_of(report.steps, compiled);
    report.exit_code = static_cast<int>(late ? ExitCode::StepFailed : error->code);
    report.error = error->render();
  }
}

void write_reports(const RunReport& report, OutFolder& out) {
  out.claim(report_files);
  // On a full disk, no report is better than that of an earlier run, and frees room for this one.
  for (const std::string& name : report_files)
    fs::remove(out.root() / name);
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

/// Reports a run that was refused before it had a plan, unless that would litter.
void report_refusal(const BuildArguments& given, const Error& error, Console& console) {
  RunReport report;
  set_ending(report, error);
  append_step_summary(report, console);
  try {
    const fs::path root = out_folder_of(given);
    if (given.request.out.empty() && !fs::exists(root / private_folder_name))
      return;
    OutFolder out(root);
    write_reports(report, out);
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the refusal says what matters.
  }
}

int execute(const Plan& plan, const BuildArguments& given, Console& console) {
  OutFolder out(plan.request.out);
  out.claim(report_files);
  RunResult run;
  try {
    // Should this run be killed outright, its report must not be an earlier run's "ok".
    write_reports({.status = "interrupted", .exit_code = 137}, out);
    run = run_plan(plan, given, out, console);
  } catch (const std::exception& exception) {
    run.error = as_error(exception);
  }
  RunReport report = summarize_run(plan, run);
  set_ending(report, run.error);
  if (!report.perf_event.empty())
    console.note("perf sampled the event " + report.perf_event + ".");
  if (const std::string table = render_table(report); !table.empty())
    console.note(table);
  if (report.status == "interrupted")
    console.warning("interrupted; the same command continues from here");
  else if (run.error)
    console.error(*run.error);
  append_step_summary(report, console);
  write_reports(report, out);
  if (report.exit_code == 0)
    print_results(plan, [&](const std::string& id) { return run.facts.has(id); });
  return report.exit_code;
}

} // namespace

int run_command(const BuildArguments& given) {
  const std::unique_ptr<Console> console = make_console(given.verbosity);
  std::unique_ptr<Plan> plan;
  try {
    plan = make_plan(given);
  } catch (const std::exception& exception) {
    const Error cause = as_error(exception);
    const Error error = bad_input(cause.what(), cause.fix, cause.evidence);
    if (!given.request.dry_run && !given.graph)
      report_refusal(given, error, *console);
    throw_if_interrupted();
    throw Error(error);
  }
  for (const std::string& warning : plan->tools.warnings)
    console->warning(warning);
  for (const std::string& note : plan->project->notes())
    console->note(note);
  if (!plan->request.dry_run)
    return execute(*plan, given, *console);
  if (given.graph)
    std::cout << plan->graph.to_dot(given.until);
  else
    print_commands(*plan, given.until);
  return 0;
}

} // namespace pgo_build

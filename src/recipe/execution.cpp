#include "pgo_build/recipe/execution.hpp"

#include "pgo_build/build/remote.hpp"
#include "pgo_build/pgo/stored.hpp"
#include "pgo_build/recipe/recipe.hpp"
#include "pgo_build/support/embedded.hpp"
#include "pgo_build/support/interrupt.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

std::string lto_jobs_of(const Plan& plan) {
  return lto_jobs_flag(plan.tools.compiler, plan.request.jobs);
}

RunReport::ParseCache count_compiles(const fs::path& file) {
  RunReport::ParseCache counts;
  constexpr std::string_view direct = "direct ";
  if (fs::exists(file))
    for_each_line(file, [&](std::string_view line) {
      counts.parsed += line.starts_with("parsed") ? 1 : 0;
      counts.reused += line.starts_with("reused") ? 1 : 0;
      if (line.starts_with(direct))
        ++counts.direct[std::string(line.substr(direct.size()))];
    });
  return counts;
}

RunReport::Remote count_remote_jobs(const fs::path& file, const RunResult& run) {
  RunReport::Remote counts;
  constexpr std::string_view done = "remote done ";
  if (fs::exists(file))
    for_each_line(file, [&](std::string_view line) {
      counts.lost += line == "remote lost" ? 1 : 0;
      counts.run_here += line == "remote here" ? 1 : 0;
      if (!line.starts_with(done))
        return;
      ++counts.jobs;
      const std::uint64_t milliseconds = parse_unsigned(line.substr(done.size())).value_or(0);
      counts.cpu_seconds += static_cast<double>(milliseconds) / 1000;
    });
  for (const StepResult& step : run.steps)
    counts.local_cpu_seconds += step.usage.cpu_seconds;
  return counts;
}

} // namespace

void unpack(const fs::path& folder, const fs::path& launcher) {
  for (const auto& [name, contents] : embedded_files())
    write_if_changed(folder / name, contents);
  if (!fs::exists(launcher))
    throw bad_input(launcher.string() + " was not found",
                    "install pgo-build and pgo-build-cc side by side, as cmake --install does");
  write_link(folder / "bin/pgo-build-cc", launcher);
}

void start_over(const Plan& plan, const OutFolder& out) {
  out.start_over(plan.trees(), plan.layout.publishing().filename());
  // The profile of LLVM's script took hours, and is not ours to delete.
  const fs::path profile = plan.layout.default_profile();
  if (contains(plan.outputs(), profile.filename().string()) && fs::exists(profile) &&
      !out.is_ours(profile))
    OutFolder::move_aside(profile);
}

Commands preview_set_up(const Plan& plan) {
  std::string write_jobs =
      "echo " + lto_jobs_of(plan) + " > " + plan.layout.lto_jobs().filename().string();
  write_jobs += " && cp " + shell_join({plan.layout.lto_jobs().filename(),
                                        plan.layout.thin_lto_jobs().filename()});
  return {{.args = {"pgo-build", "unpack", plan.layout.hidden()}, .cwd = plan.request.source},
          {.args = {"sh", "-c", write_jobs}, .cwd = plan.layout.hidden()}};
}

RunResult run_plan(const Plan& plan, const Schedule& schedule, const OutFolder& out,
                   const fs::path& launcher, Observer& observer) {
  out.claim_trees(plan.trees());
  out.claim(plan.outputs());
  unpack(plan.layout.hidden(), launcher);
  write_if_changed(plan.layout.lto_jobs(), lto_jobs_of(plan) + "\n");
  Strings thin = distributor_flags(plan);
  thin.push_back(lto_jobs_of(plan));
  write_if_changed(plan.layout.thin_lto_jobs(), shell_join(thin) + "\n");
  out.discard(plan.layout.parse_counts());
  out.discard(plan.layout.remote_jobs());
  probe_remote(plan);
  return run_graph(plan.graph, schedule, out, observer);
}

Executed run_request(std::shared_ptr<const Plan> plan, const LlvmOptions& llvm,
                     const Schedule& schedule, const OutFolder& out, const fs::path& launcher,
                     Console& console) {
  // It names the stored profile that is being replaced, so that a stopped retraining continues.
  const fs::path mark = plan->layout.hidden() / "retraining";
  const auto& pgo = plan->request.pgo;
  const std::string stored =
      pgo.retrain_below ? FileHashes(out).of(profile_in(pgo.use_profile)) : "";
  RunResult run;
  bool retrains = !stored.empty() && fs::exists(mark) && read_file(mark) == stored;
  if (!retrains) {
    run = run_plan(*plan, schedule, out, launcher, console);
    retrains = std::ranges::count(plan->retrain_if_failed, run.failed_step, &StepId::name) > 0 &&
               run.error->kind != Error::Kind::Bug && interrupt_signal() == 0;
  }
  if (retrains) {
    write_file(mark, stored);
    console.note("The stored profile no longer fits, so this run trains afresh.");
    Request afresh = plan->request;
    afresh.pgo.use_profile.clear();
    plan = make_plan(std::move(afresh), llvm);
    announce(*plan, console);
    run = run_plan(*plan, schedule, out, launcher, console);
  }
  if (interrupt_signal() == 0)
    out.discard(mark);
  return {std::move(plan), std::move(run)};
}

void announce(const Plan& plan, Console& console) {
  for (const std::string& warning : plan.tools.warnings)
    console.warning(warning);
  for (const Strings& notes : {plan.tools.notes, plan.project->notes()})
    for (const std::string& note : notes)
      console.note(note);
}

void add_results(RunReport& report, const Plan& plan, const RunResult& run) {
  report.failed_step = run.failed_step;
  report.steps = run.steps;
  report.parse_cache = count_compiles(plan.layout.parse_counts());
  report.warnings = plan.tools.warnings;
  if (!plan.request.project.remote.empty())
    report.remote = count_remote_jobs(plan.layout.parse_counts(), run);
  for (const StepResult& step : run.steps)
    append_new(report.warnings, step.warnings);
  for (const auto& reporter : plan.reporters)
    reporter(report, run.results);
}

} // namespace pgo_build

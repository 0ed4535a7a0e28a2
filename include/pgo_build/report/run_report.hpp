// Everything that is known about a run when it ends, and its renderings.
#pragma once

#include "pgo_build/engine/events.hpp"
#include "pgo_build/report/figures.hpp"

namespace pgo_build {

struct RunReport {
  struct Variant {
    std::string name; ///< "baseline", "pgo" or "bolt".
    std::uint64_t size_bytes = 0;
    std::optional<Interval> speedup;             ///< Against the baseline, over all benchmarks.
    std::map<std::string, Interval> benchmarks;  ///< The same for each one.
    std::map<std::string, std::string> settings; ///< What it was built with, such as lto: thin.
    std::string against;          ///< The variant that it had to beat; empty for the baseline.
    std::optional<Interval> gain; ///< Over that one.
    std::optional<Timing> timing; ///< The benchmarks' times added up, and their largest memory.
    std::map<std::string, Timing> timings; ///< Of each benchmark.
    std::string outcome;                   ///< In a search: "kept", "not kept" or "dropped".
    std::string dropped;                   ///< Why a search gave it up; empty if it did not.
  };
  struct TestCounts {
    std::uint64_t passed = 0;
    std::uint64_t not_run = 0; ///< Skipped, unsupported, or expected to fail.
  };
  struct ParseCache {
    std::uint64_t parsed = 0;
    std::uint64_t reused = 0;
    std::map<std::string, std::uint64_t> direct; ///< By reason.
  };

  struct Remote {
    std::uint64_t jobs = 0;
    std::uint64_t lost = 0;     ///< Attempts.
    std::uint64_t run_here = 0; ///< Jobs that were lost twice.
    double cpu_seconds = 0;
    double local_cpu_seconds = 0; ///< Of all this run's steps.
  };

  std::string status; ///< "ok", "failed" or "interrupted".
  int exit_code = 0;
  std::string error;       ///< Rendered; empty if there was none.
  std::string failed_step; ///< The one whose error that is, if any.
  std::string project;
  std::string compiler;
  std::vector<StepResult> steps;
  fs::path profile; ///< Empty if there is none.
  std::map<std::string, fs::path> artifacts;
  std::vector<NamedShare> training;
  std::optional<double> profile_applied;
  std::vector<FunctionCount> hottest;
  std::vector<FunctionCount> lost; ///< The hottest functions whose counts the build did not use.
  ParseCache parse_cache;
  std::optional<Remote> remote;
  std::vector<Variant> variants;
  std::string reference; ///< What the baseline is, unless it is the project's own Release build.
  std::map<std::string, TestCounts> tests; ///< Of each --check-target that passed and said so.
  std::string shipped;                     ///< Empty if nothing was.
  std::string bolt_mode;                   ///< "instrument", "perf", "lbr", "stored" or empty.
  std::string perf_event;                  ///< The event that perf really sampled, if it ran.
  std::vector<BoltedFile> bolt;
  Strings warnings; ///< All of them, the steps' included.

  std::string date;     ///< When the run started, in UTC: 2026-01-31T09:30:00Z.
  std::string revision; ///< The source's git commit; empty outside git.
  std::string command;  ///< As a shell would take it.
  std::string emulator; ///< The command that the programs run under; empty if they run natively.
  bool started_over = false; ///< By --fresh.
  bool running = false;      ///< True in the report that stands in until the run ends.
  std::map<std::string, std::string> metrics; ///< "cpu" or "wall", by benchmark.
  std::string rebuild_command;                ///< Builds what a search shipped.
  bool has_benchmarks = false;
  bool timed_training = false; ///< The benchmarks are the training workloads.
  bool noisy = false;          ///< The timings varied too much to tell the variants apart.
  bool searched = false;       ///< The variants are the candidates of a search.
  Strings suggestions;         ///< What a feature would try next, in its own words.

  /// The share of the benchmarks' counts that lies in blocks which training ran.
  std::optional<double> training_coverage;
  std::vector<FunctionCount> untrained; ///< Those with most counts outside it, the largest first.
  Strings uninstrumented;               ///< Built and linked into a product, but without a profile.
  /// The share of the sampled time that is spent in code which PGO does not compile.
  std::optional<double> unreachable_share;
  std::vector<NamedShare> unreachable; ///< Where it goes, as shares of all time, the largest first.
  std::optional<std::uint64_t> profile_age_commits; ///< Commits since a stored profile was made.
  bool retrained = false; ///< --retrain-below found the stored profile wanting.
  fs::path exported;      ///< The folder that --export wrote.

  Strings needed_libraries; ///< What the shipped files load from outside final/.
  std::string least_glibc;  ///< The oldest glibc that runs them, such as "2.34"; may be empty.
  std::string least_cpu;    ///< The -march that the pipeline or a search gave them; may be empty.
  std::map<std::string, std::uint64_t> shipped_sizes; ///< Of each of `artifacts`, in bytes.

  /// Null if there is none of that name.
  [[nodiscard]] const Variant* variant(const std::string& name) const;
};

/// report.json.
std::string render_json(const RunReport& report);
/// report.html: one page that needs no other file.
std::string render_html(const RunReport& report);
/// For GITHUB_STEP_SUMMARY.
std::string render_markdown(const RunReport& report);
/// The table that ends a run on the terminal; empty if no variant was built.
std::string render_table(const RunReport& report);
/// The last lines on the terminal, without a final newline.
std::string render_verdict(const RunReport& report);

} // namespace pgo_build

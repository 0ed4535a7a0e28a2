// Everything that is known about a run when it ends, and its four renderings.
#pragma once

#include "pgo_build/engine/events.hpp"

namespace pgo_build {

struct RunReport {
  struct Share {
    std::string name;
    double share = 0;
  };
  struct Function {
    std::string name; ///< As the profile spells it: mangled, and "FILE;NAME" if static.
    std::uint64_t count = 0;
    std::string problem; ///< Why its profile was lost; empty if it was not.
  };
  struct Speedup {
    double ratio = 0;
    double low = 0; ///< The 95% interval.
    double high = 0;
  };
  struct Variant {
    std::string name; ///< "baseline", "pgo" or "bolt".
    std::uint64_t size_bytes = 0;
    std::optional<Speedup> speedup;            ///< Against the baseline, over all benchmarks.
    std::map<std::string, Speedup> benchmarks; ///< The same for each one.
  };
  struct BoltedFile {
    std::string file; ///< Relative to final/.
    std::uint64_t functions = 0;
    std::uint64_t functions_with_profile = 0;
    std::optional<std::uint64_t> taken_branches_before;
    std::optional<std::uint64_t> taken_branches_after;
  };
  struct ParseCache {
    std::uint64_t parsed = 0;
    std::uint64_t reused = 0;
    std::map<std::string, std::uint64_t> direct; ///< By reason.
  };

  std::string status; ///< "ok", "failed" or "interrupted".
  int exit_code = 0;
  std::string error; ///< Rendered; empty if there was none.
  std::string project;
  std::string compiler;
  std::vector<StepResult> steps;
  fs::path profile; ///< Empty if there is none.
  std::map<std::string, fs::path> artifacts;
  std::vector<Share> training;
  std::optional<double> profile_applied;
  std::vector<Function> hottest;
  std::vector<Function> lost; ///< The hottest functions whose counts the build did not use.
  ParseCache parse_cache;
  std::vector<Variant> variants;
  std::string shipped;    ///< Empty if nothing was.
  std::string bolt_mode;  ///< "instrument", "perf", "lbr", "stored" or empty.
  std::string perf_event; ///< The event that perf really sampled, if it ran.
  std::vector<BoltedFile> bolt;
  Strings warnings; ///< All of them, the steps' included.
};

/// report.json.
std::string render_json(const RunReport& report);
/// report.html: one page that needs no other file.
std::string render_html(const RunReport& report);
/// For GITHUB_STEP_SUMMARY.
std::string render_markdown(const RunReport& report);
/// The table that ends a run on the terminal; empty if no variant was built.
std::string render_table(const RunReport& report);

} // namespace pgo_build

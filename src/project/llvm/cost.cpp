#include "pgo_build/project/llvm/cost.hpp"

#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/project/llvm/backends.hpp"
#include "pgo_build/project/llvm/training.hpp"
#include "pgo_build/project/llvm/variables.hpp"
#include "pgo_build/support/machine.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace pgo_build {
namespace {

// Every figure here is for a tree of this many sources: LLVM 19 with the X86 backend.
constexpr double reference_sources = 2550;

std::string rough_duration(double seconds) {
  return seconds < 5400 ? fmt::format("{:.0f} min", std::ceil(seconds / 60))
                        : fmt::format("{:.1f} h", seconds / 3600);
}

} // namespace

ToolchainWork work_of(const LlvmSetup& setup, bool builds_baseline) {
  const auto count = [&](const std::string& folder) {
    return static_cast<double>(setup.tree.sources(folder).size());
  };
  const double analyzer = count("clang/lib/StaticAnalyzer");
  const double common =
      count("llvm/lib") - count("llvm/lib/Target") + count("clang/lib") - analyzer + count("lld");
  const Request& request = setup.request;
  ToolchainWork work{
      .sources = common + (is_off(setup.user, "CLANG_ENABLE_STATIC_ANALYZER") ? 0 : analyzer),
      .stage1_sources =
          setup.tools.host ? common + count("llvm/lib/Target/" + backend_of(host_triple())) : 0,
      .trains = request.trains_pgo(),
      .full_training = setup.options.full_training(),
      .baseline = builds_baseline,
      .lto = setup.pipeline.lto == LtoMode::Project ? lto_of(setup.user) : setup.pipeline.lto,
      .bolt = setup.tools.bolt_mode,
      .bolt_counts_all = !bolt_repeats_pgo_training(setup) || !request.trains_pgo() ||
                         !scheme_of_mode(setup.pipeline.pgo).counts_blocks,
      .jobs = request.jobs};
  if (work.bolt != BoltMode::Off && !request.bolt.use_profile.empty())
    work.bolt = BoltMode::Perf; // Like sampling, it instruments nothing.
  for (const std::string& backend : shipped_backends(setup))
    work.sources += count("llvm/lib/Target/" + backend);
  return work;
}

ToolchainCost estimate_cost(const ToolchainWork& work) {
  const double size = work.sources / reference_sources;
  ToolchainCost cost;
  const auto add = [&](double times, double cpu_seconds, double disk_gib) {
    cost.cpu_seconds += times * cpu_seconds;
    cost.disk_gib += times * disk_gib;
  };
  add(work.stage1_sources / reference_sources, 7200, 1);
  add(size, 4000, 2); // Each source's one parse, and the parse cache.
  if (work.trains)
    add(size, work.full_training ? 45000 : 2200, work.full_training ? 12 : 2);
  add(size, does_lto(work.lto) ? 3700 : 2200, 2.5);
  if (work.baseline) // It cannot share a parse that is for LTO, since LLVM has no RTTI.
    add(size, does_lto(work.lto) ? 8400 : 2200, 1);
  if (work.bolt != BoltMode::Off) {
    add(size, 550, 1.5);
    const double instrumenting = work.bolt_counts_all ? 17.1 : 9.3;
    cost.bolt_memory_gib = size * (work.bolt == BoltMode::Instrument ? instrumenting : 6);
  }
  cost.memory_gib = std::max({cost.bolt_memory_gib, std::min(size, 1.0) * work.jobs,
                              size * (work.lto == LtoMode::Full ? 12 : 2)});
  return cost;
}

std::string describe_cost(const ToolchainWork& work) {
  const ToolchainCost cost = estimate_cost(work);
  return fmt::format("Estimated cost, if nothing is built yet: roughly {} of CPU time, or {} with "
                     "-j{}; {:.0f} GiB of memory; {:.0f} GiB of disk.",
                     rough_duration(cost.cpu_seconds), rough_duration(cost.cpu_seconds / work.jobs),
                     work.jobs, std::ceil(cost.memory_gib), std::ceil(cost.disk_gib));
}

std::optional<Error> why_bolt_cannot_fit(const ToolchainWork& work, std::uint64_t memory_bytes) {
  const double needed = estimate_cost(work).bolt_memory_gib;
  const double memory = static_cast<double>(memory_bytes) / gibibyte;
  if (memory >= needed * 0.85) // It is an estimate, and a refusal must be sure.
    return std::nullopt;
  return bad_input(
      fmt::format(
          "BOLT needs about {:.0f} GiB of memory for this clang, and this machine has {:.1f}",
          needed, memory),
      work.bolt == BoltMode::Instrument
          ? "use --bolt=perf, which needs less; ship fewer backends; or try anyway, with "
            "--bolt-optional"
          : "leave out --bolt; ship fewer backends; or try anyway, with --bolt-optional");
}

} // namespace pgo_build

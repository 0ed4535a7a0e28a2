#include "pgo_build/project/llvm/job_costs.hpp"

#include "pgo_build/project/llvm/cost.hpp"
#include "pgo_build/project/llvm/variables.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

// All costs are CPU seconds for LLVM 22, on the machine of docs/performance.md.

/// The mean of a plain compile, by the start of the object's path. The first match counts.
constexpr std::pair<std::string_view, double> compile_costs[] = {{"lib/Support/", 0.8},
                                                                 {"lib/MC/", 1.1},
                                                                 {"lib/DebugInfo/", 1.3},
                                                                 {"lib/", 3.2},
                                                                 {"tools/clang/lib/Basic/", 1.7},
                                                                 {"tools/clang/lib/Sema/", 12.6},
                                                                 {"tools/clang/lib/Parse/", 10.7},
                                                                 {"tools/clang/lib/Driver/", 2.6},
                                                                 {"tools/clang/", 5},
                                                                 {"", 3.8}};

/// Each program's link with LTO, as a multiple of the number of sources of clang and lld.
constexpr std::pair<std::string_view, double> link_costs[] = {
    {"bin/clang-tblgen", 0.02}, {"bin/clang", 0.9}, {"bin/lld", 0.45},
    {"bin/llvm-", 0.02},        {"bin/llvm", 1},    {"lib/libLLVM.", 0.5},
    {"lib/libclang-cpp.", 0.5}, {"", 0.02}};

template <std::size_t size>
double cost_in(const std::pair<std::string_view, double> (&costs)[size], std::string_view path) {
  return std::ranges::find_if(costs,
                              [&](const auto& entry) { return path.starts_with(entry.first); })
      ->second;
}

} // namespace

JobCost llvm_job_cost(const LlvmSetup& setup, const StageSpec& stage) {
  const Request& request = setup.request;
  const bool is_parsed = stage.kind == StageKind::Optimized && stage.tests.empty() &&
                         request.trains_pgo() && request.project.parse_cache;
  const double per_compile = is_parsed ? 0.15 : 1;
  const bool has_lto = does_lto(stage.lto) || (stage.lto == LtoMode::Project && stage.installs &&
                                               does_lto(lto_of(setup.user)));
  const double sources = has_lto ? work_of(setup, false).sources : 0;
  return [per_compile, sources](std::string_view job) {
    const std::string_view path = job.substr(job.rfind(' ') + 1);
    if (job.starts_with("Building CXX object "))
      return per_compile * cost_in(compile_costs, path);
    const bool links = job.starts_with("Linking ") && !contains(job, " static library ");
    return links ? 1 + (sources * cost_in(link_costs, path)) : 0.2;
  };
}

} // namespace pgo_build

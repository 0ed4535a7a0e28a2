// Finds llvm-bolt, and the way of profiling that works on this machine.
#include "pgo_build/bolt/planner.hpp"
#include "pgo_build/toolchain/perf.hpp"
#include "pgo_build/toolchain/versions.hpp"
#include "pgo_build/workload/perf_recorder.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

void check_perf_for_bolt(const Request& request, Tools& tools) {
  const BoltMode mode = request.pipeline.bolt;
  const std::string why = why_perf_cannot_record(mode == BoltMode::Lbr);
  if (why.empty())
    return;
  if (mode == BoltMode::Lbr && why_perf_cannot_record(false).empty())
    tools.lacks(request, bad_input("--bolt=lbr needs branch stacks (LBR), which this machine lacks",
                                   "use --bolt=instrument or --bolt=perf, which work here", {why}));
  else
    tools.lacks(request, bad_input("--bolt=" + to_string(mode) + " needs a working perf",
                                   std::string("use --bolt=instrument, or ") + perf_fix, {why}));
}

/// For a compiler that is yet to be built: an installed BOLT of its version, else its own, else
/// any.
Bolt bolt_for_new_compiler(Tools& tools) {
  for (const fs::path& installed : installed_llvm_tools("llvm-bolt"))
    if (Bolt bolt = find_bolt(installed, tools.compiler); bolt.major == tools.compiler.major())
      return bolt;
  const fs::path own = tools.build_too("llvm-bolt");
  return own.empty() ? find_bolt("", tools.compiler) : Bolt{own, tools.compiler.major()};
}

/// BOLT's runtime and perf are this machine's, and BOLT knows only 64-bit programs.
std::optional<Error> refusal_for_target(const Request& request, const Toolchain& compiler) {
  if (contains(compiler.target_flags, "-m32") || contains(compiler.target_flags, "-mx32"))
    return bad_input("BOLT cannot rewrite 32-bit programs", "use --bolt=off");
  if (compiler.cross && request.bolt.use_profile.empty())
    return bad_input(
        fmt::format("--bolt={} cannot profile a cross build for {} on this machine",
                    to_string(request.pipeline.bolt), compiler.target),
        "use --bolt=off, or record a profile on the device and give --use-bolt-profile");
  return std::nullopt;
}

void require_bolt(const Request& request, Tools& tools) {
  const BoltOptions& options = request.bolt;
  const bool trains = options.use_profile.empty();
  tools.bolt_mode = request.pipeline.bolt;
  if (tools.bolt_mode == BoltMode::Auto)
    tools.bolt_mode =
        trains && why_perf_cannot_record(true).empty() ? BoltMode::Lbr : BoltMode::Instrument;
  else if (trains && tools.bolt_mode != BoltMode::Instrument)
    check_perf_for_bolt(request, tools);

  tools.bolt = tools.host && options.program.empty() ? bolt_for_new_compiler(tools)
                                                     : find_bolt(options.program, tools.compiler);
  if (tools.bolt.program.empty()) {
    tools.bolt.program = options.program.empty() ? "llvm-bolt" : options.program;
    tools.need(
        request, false, tools.bolt.program.string() + " was not found",
        fmt::format("install it (on Debian, bolt-{0} and libbolt-{0}-dev), or give --llvm-bolt",
                    tools.compiler.is_clang() ? tools.compiler.major() : 19));
  } else if (const std::string version = std::to_string(tools.bolt.major);
             tools.bolt.major != 0 && is_too_old("llvm-bolt", version)) {
    tools.lacks(request, too_old("llvm-bolt", version, tools.bolt.program));
  } else if (trains && tools.bolt_mode == BoltMode::Instrument &&
             !contains(tools.to_build, "llvm-bolt")) {
    const fs::path runtime = tools.bolt.missing_runtime();
    tools.need(request, runtime.empty(), "BOLT's runtime " + runtime.string() + " was not found",
               fmt::format("install it (on Debian, libbolt-{}-dev), or use --bolt=perf",
                           tools.bolt.major));
  }
}

} // namespace

void find_bolt_tools(const Request& request, Tools& tools) {
  if (!request.optimized_build || request.pipeline.bolt == BoltMode::Off)
    return;
  const std::optional<Error> refusal = refusal_for_target(request, tools.compiler);
  try {
    if (refusal)
      throw Error(*refusal);
    require_bolt(request, tools);
  } catch (const Error& error) {
    const bool may_go_without =
        request.bolt.optional || (refusal && request.pipeline.bolt == BoltMode::Auto);
    if (!may_go_without)
      throw;
    tools.warnings.push_back("going on without BOLT: " + error.render());
    tools.bolt_mode = BoltMode::Off;
  }
}

} // namespace pgo_build

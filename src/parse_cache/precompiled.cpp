#include "pgo_build/parse_cache/precompiled.hpp"

#include "pgo_build/parse_cache/front_end.hpp"
#include "pgo_build/parse_cache/inputs.hpp"
#include "pgo_build/parse_cache/key.hpp"
#include "pgo_build/parse_cache/varying_macros.hpp"
#include "pgo_build/support/error.hpp"
#include "pgo_build/support/hash.hpp"

namespace pgo_build {
namespace {

fs::path origin_file_of(const fs::path& precompiled) {
  return precompiled.native() + ".pgo-origin";
}

/// Ties an origin to the bytes that it describes.
std::string origin_heading(const fs::path& precompiled) {
  return "pgo-build origin 1\n" + hash_file(precompiled) + "\n";
}

} // namespace

void record_origin(const Compile& compile, const ParseCacheSettings& settings,
                   std::chrono::system_clock::time_point started) {
  if (!obstacle_in_flags(compile).empty() || !compile.precompiled_header.empty() ||
      !is_fingerprinted(compile, settings))
    return;
  const ParsePlan plan = plan_parse(compile, settings);
  if (flags_mention_varying_macro(plan.args))
    return;
  try {
    const FrontEndRun run = run_front_end(compile, plan.args, {"-E", "-Qunused-arguments"});
    const auto inputs = record_inputs(run.files, {}, run.verbose, started);
    if (inputs && run.obstacle.empty())
      write_file(origin_file_of(compile.object),
                 origin_heading(compile.object) + digest_with_files(plan, *inputs));
  } catch (const Error&) {
    return; // The sources that use the header are compiled directly.
  }
}

std::string origin_of(const fs::path& precompiled) {
  if (!fs::is_regular_file(precompiled) || !fs::is_regular_file(origin_file_of(precompiled)))
    return "";
  const std::string text = read_file(origin_file_of(precompiled));
  const std::string heading = origin_heading(precompiled);
  return text.starts_with(heading) ? text.substr(heading.size()) : "";
}

} // namespace pgo_build

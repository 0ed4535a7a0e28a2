#include "pgo_build/toolchain/perf.hpp"

#include "pgo_build/support/runner.hpp"

namespace pgo_build {

Strings perf_record_args(const fs::path& data, bool branch_stacks) {
  // --freq=max is 100 kHz, at which perf loses samples.
  Strings args{"perf", "record", "--event=cycles:u", "--freq=20000", "--no-buildid-cache"};
  if (branch_stacks)
    args.emplace_back("--branch-filter=any,u");
  append(args, {"-o", data, "--"});
  return args;
}

std::string why_perf_cannot_record(bool branch_stacks) {
  if (find_program("perf").empty())
    return "perf is not installed";
  const TemporaryFolder folder;
  Command probe{.args = perf_record_args(folder.path() / "perf.data", branch_stacks),
                .cwd = folder.path()};
  probe.args.push_back(find_program("true"));
  const Captured result = capture(probe);
  if (result.status.ok())
    return "";
  Strings lines = split(result.err, '\n');
  lines.resize(std::min<std::size_t>(lines.size(), 3));
  return "perf " + result.status.describe() + ": " + join(lines, " ");
}

std::string recorded_event(const fs::path& data) {
  const Strings lines = split(capture({.args = {"perf", "evlist", "-i", data}}).out, '\n');
  return lines.empty() ? "unknown" : std::string(trim(lines.front()));
}

} // namespace pgo_build

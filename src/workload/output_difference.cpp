#include "pgo_build/workload/output_difference.hpp"

#include "pgo_build/build/culprit.hpp"

#include <algorithm>
#include <csignal>
#include <fmt/format.h>
#include <re2/re2.h>
#include <thread>

namespace pgo_build {
namespace {

/// Holds the workload up, so that whatever it derives from the clock comes out differently.
class Delayer final : public Recorder {
public:
  void watch(StepContext& /*context*/, const Process& process) override {
    if (++ticks_ > 2)
      return;
    std::this_thread::sleep_for(Seconds(0.002)); // For it to have read the clock.
    process.signal_group(SIGSTOP);
    std::this_thread::sleep_for(Seconds(1.1));
    process.signal_group(SIGCONT);
  }

private:
  int ticks_ = 0;
};

struct Printed {
  Strings lines;        ///< As they came, without their accidents.
  Strings sorted;       ///< Threads print in any order.
  std::string overflow; ///< The hash of all of it, if there was too much to keep.

  bool operator==(const Printed& other) const {
    return sorted == other.sorted && overflow == other.overflow;
  }
};

Printed printed_by(const WorkloadResult& result, bool is_exact, const fs::path& out) {
  Printed printed{split(result.output, '\n')};
  for (std::string& line : printed.lines)
    line = is_exact ? line : without_accidents(line, out);
  printed.sorted = printed.lines;
  std::ranges::sort(printed.sorted);
  if (is_exact || result.output.size() >= most_kept_output)
    printed.overflow = result.output_hash;
  return printed;
}

Strings first_difference(const Printed& expected, const Printed& found) {
  const auto first_not_in = [](const Printed& one, const Printed& other) {
    constexpr std::size_t most_shown = 300;
    const auto line = std::ranges::find_if(one.lines, [&](const std::string& text) {
      return std::ranges::equal_range(one.sorted, text).size() >
             std::ranges::equal_range(other.sorted, text).size();
    });
    return line == one.lines.end() ? "(no such line)" : line->substr(0, most_shown);
  };
  if (expected.sorted == found.sorted)
    return {"the difference is in blank lines, in the order of lines, or past the first 64 MiB"};
  return {"expected: " + first_not_in(expected, found),
          "printed:  " + first_not_in(found, expected)};
}

} // namespace

std::string without_accidents(std::string line, const fs::path& out) {
  static const std::string number = R"([-+]?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?)";
  static const RE2 accidents(
      // Addresses: of a program that is no PIE, and of all else.
      R"((?i)\b0x0*(?:[1-9a-f][\da-f]{5,6}|[57af][\da-f]{11})\b)"
      // Times of day and dates.
      R"(|\d{1,2}:\d\d(?::\d\d)?(?:\.\d+)?|\d{4}-\d\d-\d\d|\b20\d{6}[-t_]?\d{6}|\b[12]\d{9}\b)"
      R"(|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) +\d{1,2},? \d{4})"
      // Durations and rates, by their unit or their label.
      "|" +
          number +
          R"( *(?:(?:[nmu]|\xC2\xB5|nano|micro|milli)?s(?:ec(?:ond)?s?)?|min(?:ute)?s?)"
          R"(|cycles|ticks|[fn]ps|mips|[kmg]?flops|[a-z]* ?(?:/|per )(?:s|sec|second|op|iter))\b)"
          R"(|(?:time[a-z]*|elapsed|took|duration|speed|rate|throughput|latency|rss|\b[fn]ps|cycles))"
          R"([^\d]{0,24}?)" +
          number,
      RE2::Latin1);
  for (std::size_t at = 0; (at = line.find(out.native() + "/")) != std::string::npos;)
    line.replace(at, line.find_first_of(" \t\"':", at + out.native().size()) - at, "<path>");
  RE2::GlobalReplace(&line, accidents, "<varies>");
  // A narrower number shifts the columns after it.
  return contains(line, "<") ? join(split(line, ' '), " ") : line;
}

RunOnce running(const BoundWorkload& bound, StepContext& context) {
  return [&bound, &context](Recorder& recorder, Output output) {
    return run_workload(bound, recorder, context, output);
  };
}

Strings find_output_difference(const Workload& workload, const RunOnce& reference,
                               const RunOnce& other, const fs::path& out) {
  const bool is_exact = workload.same_output.value_or(false);
  bool failed = false;
  const auto output_of = [&](const RunOnce& run, Recorder&& recorder) {
    const WorkloadResult result = run(recorder, Output::Keep);
    failed = failed || result.failure.has_value();
    return printed_by(result, is_exact, out);
  };
  const Printed expected = output_of(reference, Recorder());
  const Printed found = output_of(other, Recorder());
  if (failed || found == expected)
    return {};
  for (int again = 0; again < 2 && !is_exact; ++again)
    if (output_of(reference, Recorder()) != expected || output_of(other, Recorder()) == expected)
      return {};
  if (!is_exact && output_of(reference, Delayer()) != expected)
    return {};
  return failed ? Strings() : first_difference(expected, found);
}

Error output_differs(const std::string& title, const std::string& variant,
                     const std::string& reference, const Strings& causes, Strings evidence) {
  if (!causes.empty())
    evidence.push_back(describe_causes(causes));
  return {ExitCode::GateFailed,
          fmt::format("the output of {} in {} differs from that in {}", title, variant, reference),
          "look for undefined behaviour (-fsanitize=address,undefined); if the difference is "
          "harmless, give the workload \"same_output\": false in a pipeline file",
          std::move(evidence)};
}

} // namespace pgo_build

// What to try next, going by the figures of a run that shipped.
#include "pgo_build/report/verdict.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

constexpr std::size_t most_advice = 3;
constexpr double notable_share_of_time = 0.2;
constexpr std::uint64_t count_of_real_work = 100;

bool trained_on_nothing(const RunReport& report) {
  return !report.training.empty() && !report.hottest.empty() &&
         report.hottest.front().count < count_of_real_work;
}

bool slowed_a_benchmark(const RunReport::Variant* variant) {
  return variant != nullptr && std::ranges::any_of(variant->benchmarks, [](const auto& benchmark) {
           return benchmark.second.is_slower();
         });
}

/// How to get a figure that can be believed.
std::string advice_on_measuring(const RunReport& report, const std::string& verdict) {
  if (!report.emulator.empty())
    return "time the files in final/ on the real device";
  if (verdict == "unmeasured")
    return report.has_benchmarks
               ? "correct the benchmarks, since none of them gave a time"
               : "add --measure to time the training workloads, or better, a --benchmark on other "
                 "input";
  if (report.noisy)
    return "time it again on a quiet machine, or with a longer --benchmark-time";
  return report.timed_training ? "add a --benchmark on input that training does not see" : "";
}

bool is_assembly(const fs::path& file) {
  return contains(Strings{".s", ".asm", ".nasm"}, to_lower(file.extension().string()));
}

Strings advice_on_the_profile(const RunReport& report, const std::string& verdict) {
  Strings advice;
  if (report.training_coverage.value_or(1) < enough_of_a_profile)
    advice.emplace_back("add a training workload that runs the untrained functions");
  else if (verdict == "faster" && slowed_a_benchmark(report.variant(report.shipped)))
    advice.emplace_back("train on more work like that of the benchmark which got slower");
  if (report.profile_applied.value_or(1) < enough_of_a_profile)
    advice.emplace_back("train again on the present source");
  if (!std::ranges::all_of(report.uninstrumented, is_assembly))
    advice.emplace_back("bring the code without a profile into the build; --external-projects "
                        "does so for an ExternalProject");
  for (const NamedShare& place : report.unreachable)
    if (place.name == "the allocator" && place.share >= notable_share_of_time)
      advice.emplace_back("try --allocator mimalloc, since much of the time goes to the allocator");
  return advice;
}

} // namespace

Strings next_things_to_try(const RunReport& report, const std::string& verdict) {
  Strings advice = advice_on_the_profile(report, verdict);
  if (const std::string text = advice_on_measuring(report, verdict); !text.empty())
    advice.insert(verdict == "unmeasured" ? advice.begin() : advice.end(), text);
  append(advice, report.suggestions);
  if (trained_on_nothing(report))
    advice.insert(advice.begin(), "train on real input, with --train or in the pipeline file");
  if (advice.empty() && verdict == "faster")
    advice.emplace_back("use the files in final/");
  else if (advice.empty() && !report.reference.empty())
    advice.emplace_back("use --pipeline llvm-benchmark to compare with a plain build that has the "
                        "same settings");
  else if (advice.empty() && !report.searched)
    advice.emplace_back("add --tune to search other settings for a faster build");
  const RunReport::Variant* shipped = report.variant(report.shipped);
  if (report.emulator.empty() && report.reference.empty() && shipped != nullptr &&
      shipped->speedup && shipped->speedup->ratio < 1)
    advice.insert(advice.begin(), "add --ship best, which ships the baseline unless a variant "
                                  "measurably beats it");
  advice.resize(std::min(advice.size(), most_advice));
  return advice;
}

} // namespace pgo_build

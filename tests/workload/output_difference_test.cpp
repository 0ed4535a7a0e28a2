// What counts as another output, and what is an accident of a run or a build.
#include "pgo_build/workload/output_difference.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

/// Prints these in turn, and the last one from then on.
RunOnce printing(const Strings& outputs) {
  return [outputs, next = std::make_shared<std::size_t>(0)](Recorder&, Output) {
    const std::string& text = outputs[std::min((*next)++, outputs.size() - 1)];
    return WorkloadResult{.output_hash = text, .output = text};
  };
}

Strings difference(const Strings& reference, const Strings& other, const Workload& workload = {}) {
  return find_output_difference(workload, printing(reference), printing(other), "/src/out");
}

TEST(OutputDifference, IsNoneForWhatAnyTwoBuildsMayDifferIn) {
  for (const auto& [one, other] : std::vector<std::pair<std::string, std::string>>{
           {"done in 0.2 s", "done in 0.1 s"},
           {"sum 7 (12ms)", "sum 7 (9ms)"},
           {"Elapsed:   10", "Elapsed:    9"},
           {"  81.5 MB/s | ok", " 102.0 MB/s | ok"},
           {"main at 0x401126", "main at 0x600040"},
           {"heap 0x5555555592a0", "heap 0x55d0c1e4f2a0"},
           {"built Dec 31 2026 10:01:02", "built Jan  1 2027 00:00:07"},
           {"stamp 1798711262", "stamp 1798711265"},
           {"usage: /src/out/baseline/app FILE", "usage: /src/out/.pgo-build/raw/x/bin/app FILE"},
           {"worker 1\nworker 2\n", "worker 2\nworker 1\n"}})
    EXPECT_THAT(difference({one}, {other}), testing::IsEmpty()) << one;
}

TEST(OutputDifference, IsTheFirstLineWithAnotherResult) {
  EXPECT_THAT(difference({"a\nsum 7 in 3 ms\nz 1\n"}, {"a\nsum 8 in 2 ms\nz 2\n"}),
              testing::ElementsAre("expected: sum 7 in <varies>", "printed:  sum 8 in <varies>"));
  for (const auto& [one, other] : {std::pair("crc 0xdeadbeef", "crc 0xdeadbeee"),
                                   {"3 solutions", "4 solutions"},
                                   {"0.512345", "0.512346"},
                                   {"x\nx\n", "x\n"}})
    EXPECT_THAT(difference({one}, {other}), testing::SizeIs(2)) << one;
}

TEST(OutputDifference, CountsOnlyIfBothSidesRepeatItUnlessItMustBeTheSame) {
  EXPECT_THAT(difference({"1", "1", "3"}, {"2"}), testing::IsEmpty());
  EXPECT_THAT(difference({"1"}, {"2", "2", "1"}), testing::IsEmpty());
  // The last run of the reference is held up, which shows a number that comes from the clock.
  EXPECT_THAT(difference({"0", "0", "0", "2"}, {"1"}), testing::IsEmpty());
  EXPECT_THAT(difference({"1 ms", "3 ms"}, {"2 ms"}, {.same_output = true}), testing::SizeIs(2));
}

} // namespace
} // namespace pgo_build::test

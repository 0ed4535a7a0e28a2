// Coverage by blocks, the overlap of two profiles, and profiles without paths.
#include "fixture.hpp"
#include "pgo_build/profile/comparison.hpp"
#include "pgo_build/profile/portable.hpp"

#include <fmt/ranges.h>

namespace pgo_build::test {
namespace {

class TwoProfiles : public ProfileTest {
protected:
  struct Record {
    std::string name;
    std::vector<int> blocks;
    std::uint64_t hash = 7;
  };

  fs::path profile(const std::string& name, const std::vector<Record>& records) {
    std::string text = ":ir\n";
    for (const Record& record : records)
      text += fmt::format("{}\n{}\n{}\n{}\n\n", record.name, record.hash, record.blocks.size(),
                          fmt::join(record.blocks, "\n"));
    return scratch.write(name, text);
  }
};

TEST_F(TwoProfiles, CoverageGoesByBlocksAndNamesTheLargestMissFirst) {
  const fs::path training =
      profile("training", {{"half", {1, 0}}, {"cold", {0}}, {"changed", {9}}, {"warm", {5}}});
  const Coverage coverage = training_coverage(
      training,
      profile("use",
              {{"half", {100, 300}}, {"cold", {400}}, {"changed", {50}, 8}, {"warm", {150}}}),
      tools);
  EXPECT_EQ(coverage.share, 0.25);
  EXPECT_THAT(coverage.untrained, ElementsAre(testing::FieldsAre("cold", 400, false),
                                              testing::FieldsAre("half", 300, true),
                                              testing::FieldsAre("changed", 50, false)));
  EXPECT_EQ(training_coverage(training, training, tools).share, 1.0);
  EXPECT_EQ(training_coverage(training, profile("idle", {{"warm", {0}}}), tools).share,
            std::nullopt);
}

TEST_F(TwoProfiles, OverlapIgnoresScaleAndCheckoutAndSaysWhereTheRestIs) {
  const fs::path a = profile("a", {{"/here/m.c;same", {20}}, {"flipped", {60, 20}}});
  const fs::path b = profile("b", {{"m.c;same", {200}}, {"flipped", {0, 700}}, {"new", {100}}});
  const ProfileDifference difference = diff_profiles(a, b, tools);
  EXPECT_NEAR(difference.overlap, 0.4, 1e-9);
  EXPECT_NEAR(diff_profiles(b, a, tools).overlap, 0.4, 1e-9);
  EXPECT_EQ(show_difference(difference, false),
            "overlap: 40.0%\n\nlargest differences:\n  difference    in A    in B  function\n"
            "       55.0%   80.0%   70.0%  flipped\n        5.0%    0.0%   10.0%  new\n");
  EXPECT_EQ(diff_profiles(a, a, tools).overlap, 1.0);
}

TEST_F(TwoProfiles, SamplesAreComparedByFunctionAndOnlyWithSamples) {
  const fs::path a = scratch.write("a", "f:30:0\n 1: 30\ng:10:0\n 1: 10\n");
  EXPECT_EQ(diff_profiles(a, scratch.write("b", "g:5:0\n 1: 5\n"), tools).overlap, 0.25);
  EXPECT_THROW(diff_profiles(a, profile("counted", {{"f", {1}}}), tools), Error);
  EXPECT_THROW(diff_profiles(profile("idle", {{"f", {0}}}), scratch / "counted", tools), Error);
}

TEST_F(TwoProfiles, APortableProfileIsTheSameFromAnyCheckoutAndFindsItsWayBack) {
  const auto write = [&](const std::string& root, const std::string& out) {
    return write_portable_profile(profile("input", {{root + "/app/main.c;f", {1}},
                                                    {root + "/app/a/util.c;f", {2}},
                                                    {root + "/lib/util.c;f", {3}},
                                                    {out + "/instrumented/gen/made.c;f", {4}},
                                                    {"/usr/src/other.c;f", {5}}}),
                                  merged, {root + "/app", root, out}, tools);
  };
  const PortableFiles files = write("/one", "/one/app/out");
  const std::string bytes = read_file(merged);
  EXPECT_EQ(write("/two/deeper", "/zone"), files);
  EXPECT_EQ(read_file(merged), bytes);
  EXPECT_THAT(counts(merged),
              ElementsAre(Pair("a/util.c;f", 2), Pair("lib/util.c;f", 3), Pair("made.c;f", 4),
                          Pair("main.c;f", 1), Pair("other.c;f", 5)));
  write_local_profile(merged, scratch / "local", files, {"/new/app", "/new"}, "/build", tools);
  EXPECT_THAT(counts(scratch / "local"),
              ElementsAre(Pair("/build/gen/made.c;f", 4), Pair("/new/app/a/util.c;f", 2),
                          Pair("/new/app/main.c;f", 1), Pair("/new/lib/util.c;f", 3),
                          Pair("other.c;f", 5)));
}

} // namespace
} // namespace pgo_build::test

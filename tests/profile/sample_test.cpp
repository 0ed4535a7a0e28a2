// Sample profiles, through the real llvm-profdata.
#include "fixture.hpp"

namespace pgo_build::test {
namespace {

using Sample = ProfileTest;

constexpr std::string_view sampled_main = "main:100:2\n 1: 60 f:40\n 2: inlined:40\n  1: 40\n";

TEST_F(Sample, WeightsHeadsBodiesTargetsAndInlinedCalls) {
  const fs::path one = scratch.write("one", sampled_main);
  const fs::path two = scratch.write("two", "main:1:1\n 1: 1 g:1\n");
  for (const int version : {19, 22}) {
    tools.llvm_profdata = llvm_tool(version, "llvm-profdata");
    EXPECT_EQ(merge({{2, two}, {3, one}}), merge({{3, one}, {2, two}}));
    const ProfileSummary summary = summarize_profile(merged, tools);
    EXPECT_EQ(std::tie(summary.kind, summary.encoding, summary.version, summary.total_count,
                       summary.max_count),
              std::tuple("sample", "binary", 103, 302, 182));
    EXPECT_EQ(merge({{1, merged}}, true),
              "main:302:8\n 1: 182 f:120 g:2\n 2: inlined:120\n  1: 120\n");
  }
}

TEST_F(Sample, RefusesByName) {
  const fs::path good = scratch.write("good", sampled_main);
  EXPECT_THAT(refusal({{1'000'000'000'000'000'000, good}}),
              HasSubstr("overflow with " + good.string()));
  EXPECT_THAT(refusal({{1, good}, {1, scratch.write("bad", "f:1:1\n nonsense\n")}, {1, good}}),
              HasSubstr("bad is damaged"));
  EXPECT_THAT(
      refusal({{1, good}, {1, scratch.write("cs", "[main:1 @ f]:1:1\n 1: 1\n")}, {1, good}}),
      HasSubstr("/cs does not match"));
  const std::string whole = merge({{1, good}});
  for (const std::size_t size :
       {std::size_t{12}, whole.size() / 2, whole.size() - 9, whole.size() - 1})
    EXPECT_THAT(refusal({{1, good}, {1, scratch.write("cut", whole.substr(0, size))}}),
                HasSubstr("cut is damaged"))
        << size << " of " << whole.size();
}

} // namespace
} // namespace pgo_build::test

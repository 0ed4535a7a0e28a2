// BOLT's profiles: exact sums, and files that the real llvm-bolt wrote and reads.
#include "fixture.hpp"

#include <rapidcheck.h>

namespace pgo_build::test {
namespace {

using Bolt = ProfileTest;

TEST_F(Bolt, WeightsBranchesMispredictionsAndMemoryAccesses) {
  const fs::path one = scratch.write("one", "1 b 1a 1 a\\ z 0 1 10\n4 b 2 3 [heap] ff 7\n");
  const fs::path two = scratch.write("two", "1 c 0 1 c 4 0 1\n1 b 1A 1 a\\ z 0 2 5\n");
  EXPECT_EQ(merge({{2, one}, {3, two}}),
            "1 b 1a 1 a\\ z 0 8 35\n1 c 0 1 c 4 0 3\n4 b 2 3 [heap] ff 14\n");
  EXPECT_EQ(counts(merged), (Counts{{"a\\ z", 0}, {"b", 35}, {"c", 3}}));
  EXPECT_EQ(runner.commands, 0);
}

TEST_F(Bolt, MergesAFolderOfSamplesUnderOneHeader) {
  scratch.write("bolt_profile/a.fdata", "no_lbr cpu-clock:u:\n1 main 10 4\n");
  scratch.write("bolt_profile/b.fdata", "no_lbr cpu-clock:u:\n1 main 10 1\n1 f/1 0 2\n");
  EXPECT_EQ(merge({{2, scratch / "bolt_profile"}}),
            "no_lbr cpu-clock:u:\n1 f/1 0 4\n1 main 10 10\n");
  const ProfileSummary summary = summarize_profile(scratch / "bolt_profile", tools);
  EXPECT_EQ(std::tie(summary.kind, summary.flavor, summary.total_count),
            std::tuple("bolt", "no-LBR", 7));
}

TEST_F(Bolt, RefusesByName) {
  const fs::path good = scratch.write("good", "1 a 0 1 b 0 0 2\n");
  const auto with = [&](std::string_view text) {
    return refusal({{1, good}, {1, scratch.write("bad", text)}});
  };
  EXPECT_THAT(with("no_lbr\n1 a 0 2\n"), HasSubstr("bad: no-LBR bolt profile"));
  EXPECT_THAT(with("boltedcollection\n1 a 0 1 b 0 0 2\n"), HasSubstr("BOLT had rewritten"));
  EXPECT_THAT(with("1 a 0 1 b 0 0 2\n1 a 0 1\n"), HasSubstr("bad is damaged\n  line 2"));
  EXPECT_THAT(with("1 a 0 1 b 0 0 2"), HasSubstr("bad is damaged"));
  EXPECT_THAT(with("1 a 0 1 b 0 0 9223372036854775806\n"),
              HasSubstr("overflow with " + (scratch / "bad").string()));
}

TEST_F(Bolt, AWeightIsARepetitionAndOrderDoesNotMatter) {
  EXPECT_TRUE(rc::check([&] {
    std::vector<WeightedInput> weighted;
    std::vector<WeightedInput> repeated;
    for (int file = *rc::gen::inRange(1, 4); file > 0; --file) {
      std::string text;
      for (int line = *rc::gen::inRange(1, 6); line > 0; --line)
        text += fmt::format("1 f{} {:x} 1 g 0 {} {}\n", *rc::gen::inRange(0, 3),
                            *rc::gen::inRange(9, 12), *rc::gen::inRange(0, 9),
                            *rc::gen::arbitrary<std::uint32_t>());
      weighted.push_back({*rc::gen::inRange(1U, 4U), scratch.write(std::to_string(file), text)});
      repeated.insert(repeated.begin(), weighted.back().weight, {1, weighted.back().path});
    }
    RC_ASSERT(merge(weighted) == merge(repeated));
  }));
}

TEST_F(Bolt, BoltReadsTheSumOfWhatItsInstrumentationWrote) {
  scratch.write("main.c", R"(
    __attribute__((noinline)) int work(int x) { return x % 3 ? x : -x; }
    int main(void) { volatile int sum = 0; for (int i = 0; i < 100; ++i) sum += work(i); })");
  run({llvm_tool(19, "clang"), "-O1", "main.c", "-Wl,--emit-relocs", "-o", "app"});
  const fs::path bolt = llvm_tool(19, "llvm-bolt");
  const fs::path raw = scratch / "raw.fdata";
  run({bolt, "app", "-instrument", "-instrumentation-file=" + raw.string(), "-o", "counting"});
  run({scratch / "counting"});
  merge({{7, raw}});
  EXPECT_THAT(run({bolt, "app", "-data=merged", "-print-cfg", "-print-only=work", "-o", "fast"}),
              HasSubstr("Exec Count  : 700"));
}

} // namespace
} // namespace pgo_build::test

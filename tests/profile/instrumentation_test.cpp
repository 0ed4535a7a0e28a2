// Instrumentation profiles, from the real clang and through the real llvm-profdata.
#include "fixture.hpp"

namespace pgo_build::test {
namespace {

/// A function with one counter, and one indirect call that reaches `target` each time.
std::string caller_text(const std::string& target, std::uint64_t count) {
  return fmt::format(":ir\ncaller\n7\n1\n{1}\n1\n0\n1\n1\n{0}:{1}\n\n{0}\n9\n1\n{1}\n", target,
                     count);
}

class Instrumentation : public ProfileTest {
protected:
  /// A program that calls the static function `work`, through a pointer, as often as it is told.
  void build(const Strings& flags, int version = 19) {
    scratch.write("main.c", R"(
      int atoi(const char*);
      static int work(int x) { return x + 1; }
      int (*volatile call)(int) = work;
      int main(int argc, char** argv) {
        for (int i = atoi(argv[1]); i > 0; --i) call(i);
      })");
    Strings args{llvm_tool(version, "clang"), "-O1", "main.c", "-o", "app"};
    append(args, flags);
    run(args);
  }

  fs::path train(const std::string& name, int calls, const std::string& pattern = "") {
    run({scratch / "app", std::to_string(calls)}, {{"LLVM_PROFILE_FILE", pattern + name}});
    return scratch / name;
  }
};

TEST_F(Instrumentation, WeightsRawFilesAndFoldsThemIntoARunningSum) {
  build({"-fprofile-generate"});
  const fs::path ten = train("ten", 10);
  const fs::path thousand = train("thousand", 1000);
  EXPECT_EQ(counts(ten).at("main.c;work"), 10);
  const std::string at_once = merge({{1, ten}, {3, thousand}});
  EXPECT_EQ(counts(merged).at("main.c;work"), 3010);
  merge({{3, thousand}});
  EXPECT_EQ(merge({{1, merged}, {1, ten}}), at_once);

  const ProfileSummary summary = summarize_profile(merged, tools);
  EXPECT_EQ(std::tie(summary.kind, summary.flavor, summary.encoding, summary.version),
            std::tuple("instrumentation", "IR", "indexed", 12));
  EXPECT_EQ(summary.functions, 2);
  EXPECT_EQ(summary.max_count, 3010);
}

TEST_F(Instrumentation, WeightsCallTargetsThatOnlyALaterInputHas) {
  const fs::path rare = scratch.write("rare", caller_text("rare", 10));
  const fs::path common = scratch.write("common", caller_text("common", 100));
  for (const int version : {19, 22}) {
    tools.llvm_profdata = llvm_tool(version, "llvm-profdata");
    EXPECT_THAT(merge({{6, rare}, {10, common}}, true), HasSubstr("\ncommon:1000\nrare:60\n"));
  }
}

TEST_F(Instrumentation, GivesTheSameBytesInAnyOrder) {
  std::vector<WeightedInput> inputs;
  inputs.reserve(4);
  for (int hash = 0; hash < 4; ++hash) // These hashes collide in the tool's table.
    inputs.push_back(
        {1, scratch.write(std::to_string(hash), caller_text(fmt::format("f{}", hash), 5) +
                                                    fmt::format("main\n{}\n1\n1\n", hash * 64))});
  EXPECT_EQ(merge(inputs), merge({inputs.rbegin(), inputs.rend()}));
}

TEST_F(Instrumentation, KeepsContextSensitiveRecordsApart) {
  build({"-fprofile-generate"});
  merge({{1, train("first", 10)}});
  build({"-fprofile-use=merged", "-fcs-profile-generate"});
  merge({{1, merged}, {2, train("second", 100)}});
  std::map<bool, std::uint64_t> loop;
  for_each_function(merged, tools, [&](const FunctionCounts& function) {
    if (function.name == "main")
      loop[function.context_sensitive] = function.max;
  });
  EXPECT_THAT(loop, ElementsAre(Pair(false, 10), Pair(true, testing::Ge(198))));
  EXPECT_GE(summarize_profile(merged, tools).context_sensitive_count, 200);
  EXPECT_THAT(run({tools.llvm_profdata, "show", "--showcs", merged}), HasSubstr("functions: 2"));
}

TEST_F(Instrumentation, ReadsContinuousModeFiles) {
  build({"-fprofile-generate", "-mllvm", "-runtime-counter-relocation", "-mllvm", "-disable-vp"});
  merge({{2, train("continuous", 21, "%c")}});
  EXPECT_EQ(counts(merged).at("main.c;work"), 42);
}

TEST_F(Instrumentation, NeverMixesFrontEndWithIr) {
  build({"-fprofile-instr-generate"});
  merge({{2, train("front", 4)}});
  EXPECT_EQ(summarize_profile(merged, tools).flavor, "front-end");
  EXPECT_EQ(counts(merged).at("main.c:work"), 8);
  EXPECT_THAT(refusal({{1, merged}, {1, scratch.write("ir", caller_text("f", 1))}}),
              AllOf(HasSubstr("merged: front-end instr"), HasSubstr("ir: IR instr")));
}

TEST_F(Instrumentation, NamesTheCutFileAmongMany) {
  build({"-fprofile-generate"});
  const fs::path raw = train("raw", 3);
  for (const std::string& whole : {read_file(raw), merge({{1, raw}})})
    for (const std::size_t size : {std::size_t{0}, std::size_t{20}, whole.size() / 2,
                                   whole.size() - 30, whole.size() - 8, whole.size() - 1})
      EXPECT_THAT(refusal({{1, raw}, {1, scratch.write("cut", whole.substr(0, size))}, {1, raw}}),
                  HasSubstr("/cut is damaged"))
          << size << " of " << whole.size();
  EXPECT_THAT(refusal({{1, scratch.write("text", ":ir\nf\n1\n1\n12")}}), HasSubstr("cut short"));
  EXPECT_THAT(refusal({{1, scratch.write("text", ":ir\nf\n1\n2\n12\n")}}), HasSubstr("damaged"));
}

TEST_F(Instrumentation, RefusesOverflowAndMismatchByName) {
  const fs::path small = scratch.write("small", caller_text("f", 1));
  const fs::path large = scratch.write("large", caller_text("f", 1000));
  EXPECT_THAT(refusal({{1, small}, {1'000'000'000'000'000'000, large}}),
              HasSubstr("overflow with " + large.string() + " at weight 1000000000000000000"));
  EXPECT_THAT(refusal({{1, small}, {1, scratch.write("other", ":ir\nf\n9\n2\n1\n1\n")}}),
              HasSubstr("other does not match"));
}

TEST_F(Instrumentation, SaysHowToConvertAProfileThatIsTooNew) {
  const fs::path text = scratch.write("text", caller_text("f", 1));
  run({llvm_tool(22, "llvm-profdata"), "merge", text, "-o", "new"});
  EXPECT_THAT(refusal({{1, scratch / "new"}}),
              AllOf(HasSubstr("version 13, which is too new"), HasSubstr("merge --text")));
}

TEST_F(Instrumentation, TellsAWholeProfileOfLlvm23FromOneThatIsCutShort) {
  const fs::path text = scratch.write("text", caller_text("f", 1));
  run({llvm_tool(22, "llvm-profdata"), "merge", text, "-o", "new"});
  std::string bytes = read_file(scratch / "new");
  bytes[8] = 14;
  EXPECT_THAT(refusal({{1, scratch.write("whole", bytes)}}),
              HasSubstr("version 14, which is too new"));
  EXPECT_THAT(refusal({{1, scratch.write("cut", bytes.substr(0, bytes.size() - 16))}}),
              HasSubstr("cut short"));
}

TEST_F(Instrumentation, MergesTenThousandFilesInAFewProcesses) {
  const fs::path file = scratch.write("one", caller_text("f", 1));
  std::vector<WeightedInput> inputs;
  inputs.reserve(10'000);
  for (std::uint64_t index = 0; index < 10'000; ++index)
    inputs.push_back({1 + (index % 2), file});
  merge(inputs);
  EXPECT_LE(runner.commands, 3);
  EXPECT_EQ(counts(merged).at("f"), 15'000);
}

TEST_F(Instrumentation, RenamesStaticFunctionsAndCallTargets) {
  const fs::path input =
      scratch.write("in", caller_text("/old/a.c;work", 5) + "/old/b.c;f\n1\n1\n2\n");
  rename_source_files(input, merged, {{"/old/a.c", "/new/a.c"}}, tools);
  EXPECT_EQ(counts(merged), (Counts{{"/new/a.c;work", 5}, {"/old/b.c;f", 2}, {"caller", 5}}));
  EXPECT_THAT(merge({{1, merged}}, true), HasSubstr("\n/new/a.c;work:5\n"));
}

} // namespace
} // namespace pgo_build::test

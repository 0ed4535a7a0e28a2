// GCC's profiles, written and read by the real gcc.
#include "fixture.hpp"

namespace pgo_build::test {
namespace {

class Gcc : public ProfileTest {
protected:
  Gcc() {
    scratch.write("main.c", R"(
      int atoi(const char*);
      volatile int sink;
      int rare(int x) { return sink = x ^ 1111; }
      int common(int x) { return sink = x ^ 2222; }
      int (*volatile call)(int);
      int main(int argc, char** argv) {
        call = argc > 2 ? rare : common;
        for (int i = atoi(argv[1]); i > 0; --i) call(i % 3 + 1);
      })");
    run({"gcc", "-O2", "-fprofile-generate", "-c", "main.c"});
    run({"gcc", "-fprofile-generate", "main.o", "-o", "app"});
  }

  fs::path train(const std::string& folder, const Strings& args) {
    Strings command{scratch / "app"};
    append(command, args);
    run(command, {{"GCOV_PREFIX", scratch / folder}, {"GCOV_PREFIX_STRIP", "99"}});
    return scratch / folder;
  }

  std::string merged_object(const std::vector<WeightedInput>& inputs) {
    merge(inputs);
    return read_file(merged / "main.gcda");
  }
};

TEST_F(Gcc, AWeightEqualsThatManyRunsOfTheProgram) {
  const fs::path rare = train("rare", {"10", "rare"});
  const fs::path common = train("common", {"1000"});
  for (int repeat = 0; repeat < 3; ++repeat)
    train("all", {"1000"});
  const fs::path all = train("all", {"10", "rare"});
  EXPECT_EQ(merged_object({{1, rare}, {3, common / "main.gcda"}}), merged_object({{1, all}}));
  EXPECT_THAT(run({"gcov-dump", "-l", merged / "main.gcda"}),
              AllOf(HasSubstr("runs=4"), HasSubstr("0: 3010 2 ")));
  const ProfileSummary summary = summarize_profile(merged, tools);
  EXPECT_EQ(std::tie(summary.kind, summary.version, summary.functions, summary.max_count),
            std::tuple("gcc", 12, 3, 3010));
}

TEST_F(Gcc, TheWeightsDecideWhichCallGccInlines) {
  const fs::path rare = train("rare", {"1000", "rare"});
  const fs::path common = train("common", {"1000"});
  const auto main_code = [&](std::uint64_t rare_weight, std::uint64_t common_weight) {
    scratch.write("main.gcda", merged_object({{rare_weight, rare}, {common_weight, common}}));
    run({"gcc", "-O2", "-fprofile-use", "-Werror", "-S", "main.c"});
    const std::string code = read_file(scratch / "main.s");
    const std::size_t start = code.find("\nmain:");
    return code.substr(start, code.find(".size\tmain") - start);
  };
  EXPECT_THAT(main_code(1, 99), AllOf(HasSubstr("$2222"), Not(HasSubstr("$1111"))));
  EXPECT_THAT(main_code(99, 1), AllOf(HasSubstr("$1111"), Not(HasSubstr("$2222"))));
}

TEST_F(Gcc, RefusesByName) {
  const fs::path good = train("good", {"10"});
  const std::string whole = read_file(good / "main.gcda");
  for (std::size_t size = 0; size < whole.size(); ++size)
    ASSERT_THAT(refusal({{1, good}, {1, scratch.write("cut/main.gcda", whole.substr(0, size))}}),
                HasSubstr("cut/main.gcda is "))
        << size;
  EXPECT_THAT(refusal({{1'000'000'000'000'000'000, good}}), HasSubstr("overflow"));
  EXPECT_THAT(refusal({{1, good}}, true), HasSubstr("no text form"));
  std::string changed = whole;
  ++changed[48]; // The first function's checksum of its control flow.
  EXPECT_THAT(refusal({{1, good}, {1, scratch.write("other/main.gcda", changed)}}),
              HasSubstr("other/main.gcda does not match"));
}

TEST_F(Gcc, ReadsAmongOtherFilesButNeverReplacesThem) {
  const fs::path folder = train("build", {"10"});
  const fs::path notes = scratch.write("build/notes.txt", "mine");
  EXPECT_EQ(profile_kind(folder), "gcc");
  EXPECT_THROW(merge_profiles({{2, folder}}, folder, tools), Error);
  EXPECT_EQ(read_file(notes), "mine");
}

} // namespace
} // namespace pgo_build::test

// What holds for every kind: weights, paths, the output, and what `profile show` prints.
#include "fixture.hpp"
#include "pgo_build/support/json.hpp"

namespace pgo_build::test {
namespace {

using ProfileInputs = ProfileTest;

constexpr std::array<std::string_view, 3> five_counts_of_f{":ir\nf\n1\n1\n5\n", "f:5:1\n 1: 5\n",
                                                           "1 f 0 1 f 8 0 5\n"};

TEST(ProfileWeights, AreWholeAndPositive) {
  for (const char* text : {"", "0", "-1", "+1", "1.5", "1e3", " 1", "0x10", "18446744073709551616"})
    EXPECT_THROW(parse_weight(text), Error) << text;
  for (const char* text : {"file", "3", "3,", ",file", "0,file"})
    EXPECT_THROW(parse_weighted_input(text), Error) << text;
  const WeightedInput input = parse_weighted_input("12,a,b");
  EXPECT_EQ(std::tie(input.weight, input.path), std::tuple(12, "a,b"));
}

TEST_F(ProfileInputs, AnyPathWorks) {
  merged = scratch / "-out, put\n";
  for (const std::string_view contents : five_counts_of_f) {
    std::vector<WeightedInput> inputs;
    for (const char* name : {"2,a", " b c ", "d\ne", "-f", "-", "#g", "@h"})
      inputs.push_back({2, fs::relative(scratch.write(fs::path("in") / name, contents))});
    inputs.push_back({1, scratch / "in"});
    merge(inputs);
    EXPECT_EQ(counts(merged), (Counts{{"f", 105}}));
  }
}

TEST_F(ProfileInputs, ARefusalNamesTheFileAndLeavesTheOutputAlone) {
  const fs::path good = scratch.write("good", five_counts_of_f[0]);
  const auto with = [&](const fs::path& other) { return refusal({{1, good}, {1, other}}); };
  EXPECT_THAT(with(scratch / "absent"), HasSubstr("absent: No such file"));
  EXPECT_THAT(with(scratch.write("empty", "")), HasSubstr("empty is damaged"));
  EXPECT_THAT(with(scratch.write("prose", "Dear reader\n")), HasSubstr("prose is not a profile"));
  EXPECT_THAT(with(scratch.write("other", five_counts_of_f[1])),
              HasSubstr("other: sample profile"));
  fs::create_directory(scratch / "bare");
  EXPECT_THAT(with(scratch / "bare"), HasSubstr("bare holds no profile"));
  EXPECT_THAT(refusal({}), HasSubstr("no profile was given"));

  const std::string before = merge({{1, good}});
  EXPECT_THROW(merge({{1, merged}, {std::uint64_t{1} << 63U, good}}), Error);
  EXPECT_EQ(read_file(merged), before);
  EXPECT_THROW(merge_profiles({{1, good}}, scratch / "bare", tools), Error);

  tools.llvm_profdata.clear();
  EXPECT_THAT(with(good), HasSubstr("llvm-profdata is needed"));
}

TEST_F(ProfileInputs, ShowListsTheTwentyHottest) {
  std::string text = ":ir\n";
  for (int index = 1; index <= 25; ++index)
    text += fmt::format("f{0}\n1\n2\n{0}\n{0}\n", index);
  merge({{1, scratch.write("text", text)}});
  const Json json = parse_json(show_profile(merged, tools, true));
  EXPECT_EQ(json["version"], 1);
  EXPECT_EQ(json["kind"], "instrumentation");
  EXPECT_EQ(json["format_version"], 12);
  EXPECT_EQ(json["functions"], 25);
  EXPECT_EQ(json["total_count"], 650);
  EXPECT_EQ(json["hottest"].size(), 20);
  EXPECT_EQ(json["hottest"][0]["name"], "f25");
  EXPECT_EQ(json["hottest"][19]["count"], 12);
  EXPECT_THAT(show_profile(merged, tools, false),
              AllOf(HasSubstr("instrumentation (IR)\n"), HasSubstr("\n  50    7.7%  f25\n")));
}

} // namespace
} // namespace pgo_build::test

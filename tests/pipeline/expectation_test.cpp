// The regular expressions of `expect`.
#include "pgo_build/pipeline/expectation.hpp"
#include "pipeline/refusal.hpp"

#include <array>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <regex>

namespace pgo_build::test {
namespace {

TEST(Expectation, ReadsPatternsAsPeopleWriteThem) {
  struct Case {
    const char* pattern;
    const char* match;
    const char* mismatch;
  };
  const std::vector<Case> cases = {{"^42$", "42", "142"},
                                   {"^ok$", "ok\r", "ok "},
                                   {"^a|b$", "xb", "xa"},
                                   {R"(\d+\s\w+)", "got 12 a_b", "dd sw"},
                                   {R"(^\D\S\W$)", "a1 ", "11 "},
                                   {R"(^[\d.]+$)", "1.5", "d"},
                                   {R"(^[\w-]+$)", "a-b_c", "a b"},
                                   {R"(^[^\]\\a-c]$)", "d", "]"},
                                   {R"(^[a\-z[]+$)", "a-[", "b"},
                                   {"^[[:upper:]]{2,3}$", "ABC", "ABCD"},
                                   {R"(\bok\b)", "is ok.", "token"},
                                   {R"((?:ab)+?c\.\t)", "ababc.\t", "ababcx\t"},
                                   {R"({"n": \d{2}})", R"({"n": 12})", R"({"n": 1})"},
                                   {R"(\<a\/\>)", "<a/>", "a/"},
                                   {"é$", "\xff é", "e"}};
  for (const Case& one : cases) {
    EXPECT_TRUE(Expectation(one.pattern).matches(one.match)) << one.pattern;
    EXPECT_FALSE(Expectation(one.pattern).matches(one.mismatch)) << one.pattern;
  }
  EXPECT_TRUE(Expectation("a.b").matches({"\0a\0b", 4}));
}

TEST(Expectation, KeepsItsMeaningWhereRe2HasAnother) {
  const std::vector<std::array<const char*, 3>> matches_and_mismatches = {
      {"^a{,2}$", "aa", "a{,2}"},  {"^a{02}$", "aa", "a{02}"},
      {"^a{,}{}$", "a{,}{}", "a"}, {R"(^\s[\s]$)", "\v\v", "ab"},
      {R"(^\S)", "a", "\v"},       {R"(a$\r)", "a\r", "a\rb"},
      {"a$", "a\r", "a\r\r"},      {R"(^[^\r]+$)", "a\r", "\r"},
      {"^a[^\n]$", "a\r", "a"},    {"a\n|b", "b", "a\r"},
      {"^$", "\r", "a\r"},         {"^..$", "é", "e"},
      {"\\\xe9", "\xe9", "e"},     {"é|è", "è", "e"},
      {"k|[kK]", "K", "a"},        {"^[:alpha:]$", ":", "b"}};
  for (const auto& [pattern, match, mismatch] : matches_and_mismatches) {
    EXPECT_TRUE(Expectation(pattern).matches(match)) << pattern;
    EXPECT_FALSE(Expectation(pattern).matches(mismatch)) << pattern;
  }
  EXPECT_FALSE(Expectation("[[:cntrl:]]").matches({"\0", 1}));
}

TEST(Expectation, RefusesWhatItWouldMisread) {
  for (const char* pattern : {"(a", "a)", "[a", "a\\", "*a", "a**", "[z-a]", "a{2,1}", "(a)\\1",
                              "(?=a)", "\\pL", "[[:dig:]]", "[[:digit]]", "(?i)a", "\\x41"})
    EXPECT_THAT(refusal_of([&] { return Expectation(pattern); }),
                testing::HasSubstr("is no valid regular expression"))
        << pattern;
}

TEST(Expectation, RefusesAPatternPastTheLimit) {
  for (const std::string& pattern :
       Strings{"(a{100}){100}", "a{99999999999999999999}", std::string(100'001, '(')})
    EXPECT_THAT(refusal_of([&] { return Expectation(pattern); }),
                testing::HasSubstr("limit of 1000"));
}

RC_GTEST_PROP(Expectation, AgreesWithTheStandardLibraryOnShortLines, ()) {
  const auto one_of = [](const Strings& choices) { return *rc::gen::elementOf(choices); };
  const auto count = [&] { return one_of({"", "", "*", "+", "?", "{2}", "{0,2}", "{2,}", "+?"}); };
  const auto item = [&] {
    return one_of({"a", "b", ".", "[^a]", "\\d", "\\W", "[a-b]"}) + count();
  };
  const auto edge = [&] { return one_of({"", "", "^", "$", "\\b", "\\B"}); };
  const Strings parts = {edge(), item(), "(", item(), item(), "|b", edge(), ")", count(), edge()};
  const std::string pattern = join(parts, "");
  const std::regex oracle(pattern);
  for (int i = 0; i < 20; ++i) {
    const auto line =
        *rc::gen::container<std::string>(1 + (i % 6), rc::gen::elementOf(std::string("aab1 ")));
    RC_ASSERT(Expectation(pattern).matches(line) == std::regex_search(line, oracle));
  }
}

TEST(Expectation, CopesWithAMegabyteLine) {
  const std::string line(std::size_t{1} << 20U, 'a');
  EXPECT_FALSE(Expectation("(a+)+c").matches(line));
  EXPECT_TRUE(Expectation("^(a|b)*c").matches(line + "c"));
}

} // namespace
} // namespace pgo_build::test

#include "harness/scratch.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/support/utf8.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace pgo_build::test {
namespace {

rc::Gen<std::string> awkward_word() {
  return rc::gen::container<std::string>(
      rc::gen::elementOf(std::string("ab \t\n'\"\\$`;,%*?#~=&|(){}<>!\xc3\xa9")));
}

RC_GTEST_PROP(Quote, SplittingUndoesJoining, ()) {
  const auto words = *rc::gen::container<Strings>(awkward_word());
  RC_ASSERT(shell_split(shell_join(words)) == words);
}

RC_GTEST_PROP(Quote, TheRealShellReadsAWordBack, ()) {
  const std::string word = *awkward_word();
  RC_ASSERT(output_of({.args = {"sh", "-c", "printf %s " + shell_quote(word)}}) == word);
}

TEST(Utf8, ReadsOneCharacterAndRefusesWhatRfc3629Does) {
  EXPECT_EQ(first_utf8_character("€uro").code, U'€');
  EXPECT_EQ(first_utf8_character("€uro").bytes, 3U);
  EXPECT_EQ(first_utf8_character("\xf4\x8f\xbf\xbf").bytes, 4U);
  // Nothing, a stray byte, a cut character, two overlong forms, a surrogate, and past U+10FFFF.
  for (const char* bad :
       {"", "\x80", "\xe2\x82", "\xc0\x80", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf4\x90\x80\x80"})
    EXPECT_EQ(first_utf8_character(bad).bytes, 0U) << to_hex(bad);
}

RC_GTEST_PROP(LineSplitter, GivesTheSameLinesHoweverTheBytesArrive, ()) {
  const std::string text = *awkward_word() + "\n";
  const auto cut = *rc::gen::inRange<std::size_t>(0, text.size());
  std::string joined;
  LineSplitter lines([&](std::string_view line) { joined.append(line) += '\n'; });
  lines.feed(text.substr(0, cut));
  lines.feed(text.substr(cut));
  lines.finish();
  RC_ASSERT(joined == text);
}

TEST(Text, FindsTheNearestWord) {
  EXPECT_EQ(nearest("trian", {"targets", "train", "check"}), "train");
  EXPECT_EQ(nearest("x", {}), "");
}

TEST(Text, ParsesOnlyWholeUnsignedNumbers) {
  EXPECT_EQ(parse_unsigned("18446744073709551615"), UINT64_MAX);
  for (const char* text : {"", "-1", "1.5", " 1", "18446744073709551616"})
    EXPECT_EQ(parse_unsigned(text), std::nullopt) << text;
}

} // namespace
} // namespace pgo_build::test

// Each row of the table of options, against the reader that its patch is for.
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/pipeline/reader.hpp"
#include "pgo_build/tune/choices.hpp"
#include "tune/subject.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(TuneOptions, EachCandidateIsAPipelineOfItsOwn) {
  const TuneSubject subject = open_subject();
  const SearchSpace space(tune_options(subject), {"all"});
  const BuildSettings usual = space.apply(space.changes().front(), space.release);
  std::set<std::string> texts{space.patched(subject.document, space.release).text()};
  for (const Change& change : space.changes()) {
    const Document document = space.patched(subject.document, space.apply(change, usual));
    EXPECT_THAT(read_pipeline(document, pgo_mode_names()).targets, ElementsAre("app"));
    EXPECT_TRUE(texts.insert(document.text()).second) << change.name << " changes nothing";
  }
}

TEST(TuneOptions, TheirWordsOfConsentAreThoseThatAFileMayHold) {
  Strings words;
  for (const TuneOption& option : tune_options(open_subject()))
    if (!option.consent.empty())
      words.push_back(option.consent);
  words.emplace_back("all");
  EXPECT_EQ(words, tune_allow_names());
}

TEST(TuneOptions, AKeyOrAFlagOfTheUsersStatesOne) {
  TuneSubject subject = open_subject();
  subject.document.keys.update({{"bolt", "OFF"}, {"static_cxx", false}});
  subject.flags = {"-flto", "-pie"};
  EXPECT_THAT(SearchSpace(tune_options(subject), {}).stated,
              ElementsAre(Pair("bolt", "off"), Pair("lto", "project"), Pair("non_pie", "off"),
                          Pair("static_cxx", "off")));
}

} // namespace
} // namespace pgo_build::test

// What a faulty pipeline file is told.
#include "harness/scratch.hpp"
#include "pipeline/refusal.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <sys/stat.h>

namespace pgo_build::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using Refusals = std::vector<std::pair<std::string, std::string>>;

TEST(Refusal, GivesThePlaceThePathAndTheNearestKey) {
  const std::string message = refusal_of_text(
      "\xef\xbb\xbf{\"targets\": [\"app\"],\r\n\"train\": [{\"shell\": \"é\", \"wieght\": 2}]}");
  EXPECT_THAT(message, StartsWith(R"(p.json:2:26: train[0].wieght: unknown key "wieght")"));
  EXPECT_THAT(message, HasSubstr(R"(fix: did you mean "weight"?)"));
}

RC_GTEST_PROP(Refusal, FindsThePlaceAfterAnyBlanksAndComments, ()) {
  const Strings fillers = {" ", "\t", "\n", "\r\n", "/* \"a\": 1, */", "/*/*/", "// ] /*\n"};
  std::string text;
  for (const char* token : {"{", R"("version")", ":", "1", ",", R"("targets")", ":"})
    text += token + join(*rc::gen::container<Strings>(rc::gen::elementOf(fillers)), "");
  const std::string place = std::to_string(std::ranges::count(text, '\n') + 1) + ":" +
                            std::to_string(text.size() - text.rfind('\n'));
  RC_ASSERT(refusal_of_text(text + "7}").starts_with("p.json:" + place + ": targets: expected"));
}

TEST(Refusal, OfTheText) {
  using namespace std::string_literals;
  const Refusals refusals = {
      {" // nothing", "p.json:1:1: the file is empty"},
      {"[]", "expected an object, found a list"},
      {"{\"a\": [1, /**/\n]}", "p.json:1:9: a trailing comma"},
      {R"({"a": 1,})", "p.json:1:8: a trailing comma"},
      {R"({"a": 1 "b": 2})", "p.json:1:9: invalid JSON: unexpected string literal"},
      {R"({"a": "\d"})", "p.json:1:9: invalid JSON: invalid string"},
      {R"({"a": 1e999})", "invalid JSON: number overflow"},
      {"{} /*", "invalid JSON: invalid comment"},
      {R"({"a": [{"b": 1, "b": 2}]})",
       "p.json:1:17: a[0].b: duplicate key \"b\"\n  the first is at p.json:1:9"},
      {"\xff\xfe{\0}\0"s, "UTF-16"},
      {"\0{\0}"s, "UTF-16"},
      {"{}\0"s, "p.json:1:3: the file holds a NUL byte"},
      {"{} // caf\xe9", "p.json:1:10: the byte 0xe9 is not valid UTF-8"},
      {"\"\xed\xa0\x80\"", "not valid UTF-8"},
      {R"({"a": "\u0000"})", R"(p.json:1:7: "\u0000" holds a NUL character)"},
      {std::string(100'000, '['), "p.json:1:33: nesting deeper than the limit of 32"},
      {"[" + join(Strings(500'000, "1"), ",") + "]", "limit of 500000 values"},
      {R"({"train": []})", R"(the key "targets" is missing)"},
      {R"({"targets": ["a"]})", R"(the key "train" is missing)"},
      {R"({"targets": [], "train": []})", "targets: the list is empty"},
      {R"({"novel": 1, "version": 2})", "fix: upgrade pgo-build"}};
  for (const auto& [text, message] : refusals)
    EXPECT_THAT(refusal_of_text(text), HasSubstr(message));
}

TEST(Refusal, OfTopLevelKeys) {
  const Refusals refusals = {
      {R"("version": "1")", "version: expected an integer"},
      {R"("bolt": "instrumented")", R"(did you mean "instrument"?)"},
      {R"("bolt": true)", R"(bolt: expected one of "off", "instrument")"},
      {R"("continuous": "yes")", R"(expected true or false, found the string "yes")"},
      {R"("helpers": ["a", "-j9"])", R"(helpers[1]: the target "-j9" begins with "-")"},
      {R"("install": "all")", "true, false or a list of targets"},
      {R"("stages": {"stage1": {}})", "only an LLVM pipeline has a stage1"},
      {R"("stages": {"optimised": {}})", R"(did you mean "optimized"?)"},
      {R"("cmake": {"targets": []})", "cmake.targets: unknown key"},
      {R"("cmake": {"defines": {"A": null}})", "cmake.defines.A: expected a string, a boolean"},
      {R"("cmake": {"defines": {"-DA": 1}})", "without -D"},
      {R"("cmake": {"defines": {"A:BOL": 1}})", R"(did you mean "BOOL"?)"},
      {R"("cmake": {"defines": {"A": 1, "A:BOOL": 1}})", "duplicate definition"},
      {R"("cmake": {"cflags": ["-I${build}"]})", "a placeholder outside a workload"},
      {R"("cmake": {"caches": ["${source}/a"]})", "a placeholder outside a workload"},
      {R"("benchmark": [{"profile": ["p"]}])", R"("profile" has no meaning in "benchmark")"},
      {R"("check": [{"ctest": [], "only": "pgo"}])", R"("only" has no meaning in "check")"},
      {R"("check": [{"ctest": [], "weight": 2}])", R"("weight" has no meaning in "check")"}};
  for (const auto& [members, message] : refusals)
    EXPECT_THAT(refusal_of_text(file_with(members)), HasSubstr(message));
}

TEST(Refusal, OfWorkloads) {
  const Refusals refusals = {
      {R"("app")", "train[0]: expected an object"},
      {"{}", "nothing to run"},
      {R"({"run": ["a"], "shell": "b"})", R"(both "run" and "shell")"},
      {R"({"run": "a b"})", R"("shell" takes a whole line)"},
      {R"({"run": []})", "train[0].run: the list is empty"},
      {R"({"run": ["a", 1]})", "train[0].run[1]: expected a string, found 1"},
      {R"({"run": ["${sorce}"]})", R"(p.json:1:41: train[0].run[0]: unknown placeholder)"},
      {R"({"shell": "`${source}`"})", "train[0].shell: ${source} cannot be quoted"},
      {R"({"shell": "a", "env": {"B": "${work"}})", "train[0].env.B: unclosed placeholder"},
      {R"({"shell": "a", "env": {"B=": ""}})", "not the name of a variable"},
      {R"({"shell": "a", "expect": "(a"})", R"(train[0].expect: "(a" is no valid regular)"},
      {R"({"shell": "a", "weight": 0})", "expected an integer from 1"},
      {R"({"shell": "a", "weight": 1.5})", "expected an integer from 1"},
      {R"({"shell": "a", "weight": 1e30})", "expected an integer from 1"},
      {R"({"shell": "a", "timeout": -1})", "expected a number above 0"},
      {R"({"shell": "a", "name": "\n"})", "control character"},
      {R"({"shell": "a", "name": "n"}, {"shell": "b", "name": "n"})", "train[1].name: duplicate"},
      {R"({"shell": "a", "service": {}})", R"(train[0].service: the key "run" is missing)"},
      {R"({"profile": ["p"], "service": {"run": ["a"]}})", R"(for a "profile" workload)"},
      {R"({"ctest": [], "cwd": "a"})", R"(for a "ctest" workload)"},
      {R"({"build": {"replay": []}})", "nothing to build"},
      {R"({"build": {"replay": [{"under": "a"}], "targets": []}})", R"(needs "source")"}};
  for (const auto& [workload, message] : refusals)
    EXPECT_THAT(refusal_of_text(file_training(workload)), HasSubstr(message));
}

TEST(Refusal, OfWhatIsNoSmallFile) {
  const Scratch scratch;
  const auto refusal = [](const fs::path& file) {
    return refusal_of([&] { load_document(file, {}); });
  };
  ASSERT_EQ(::mkfifo((scratch / "fifo").c_str(), 0600), 0);
  fs::resize_file(scratch.write("huge", ""), std::uintmax_t{1} << 32U);
  EXPECT_THAT(refusal(scratch / "fifo"), HasSubstr("not a regular file"));
  EXPECT_THAT(refusal("/dev/zero"), HasSubstr("not a regular file"));
  EXPECT_THAT(refusal(scratch.path()), HasSubstr("not a regular file"));
  EXPECT_THAT(refusal(scratch / "huge"), HasSubstr("limit of 4 MiB"));
  EXPECT_THAT(refusal(scratch / "absent"), HasSubstr("No such file"));
}

} // namespace
} // namespace pgo_build::test

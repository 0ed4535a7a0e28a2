// Placeholders, with the real /bin/sh as the judge of their quoting.
#include "harness/scratch.hpp"
#include "pgo_build/pipeline/placeholders.hpp"
#include "pipeline/refusal.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace pgo_build::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Placeholders with_source(const std::string& source) {
  return {[](const std::string& name) { return "/bin/" + name; }, source, "/b", "/w", "2"};
}

std::string shell_output(const std::string& line, const std::string& source) {
  return output_of({.args = {"/bin/sh", "-c", expand_for_shell(line, with_source(source))}});
}

std::string any_text_of(const std::string& letters) {
  return *rc::gen::scale(0.2, rc::gen::container<std::string>(rc::gen::elementOf(letters)));
}

const char* const shell_letters = "/aE2 \t'\"\\$`;%*?#~=&|(){}<>!\xc3\xa9";

RC_GTEST_PROP(Placeholders, TheShellReadsAValueBackWhereverItStands, ()) {
  const std::string value = any_text_of(std::string(shell_letters) + "\n");
  // Each prints the value and a dot. "@" stands for the placeholder.
  const Strings commands = {R"(printf %s. @)",
                            R"(printf %s. '@')",
                            R"(printf %s. "@")",
                            R"(e=; printf %s. "$e@"$e)",
                            R"(e=; printf %s. $e@)",
                            R"(printf %s. @</dev/null)",
                            R"(v=@; printf %s. "$v")",
                            R"x(printf %s "$(printf %s. @)")x",
                            R"x(printf %s "$( (:); printf %s "$(printf %s. "@")")")x",
                            R"x(printf %s. "$(: ')')`: '"'`$${e:+"'"}@")x",
                            R"(: \' "\"" a#b $((1 << (2))); printf %s. @)",
                            "# it's @\nprintf %s. @",
                            ": <<-A <<'B'\n\t'\n\tA\n$(\"\nB\nprintf %s. @",
                            "case a in a) printf %s. @;; esac"};
  const std::string line = replace_all(join(commands, "\n"), "@", "${source}");
  RC_ASSERT(shell_output(line, value) == join(Strings(commands.size(), value + "."), ""));
}

RC_GTEST_PROP(Placeholders, AHereDocumentHoldsAValueAsItIs, ()) {
  const std::string value = any_text_of(shell_letters);
  const std::string line = "e=; cat <<E; cat <<'F'\n@\n'$e@\"$(printf %s @)\nE\n$(@\nF\n";
  RC_ASSERT(shell_output(replace_all(line, "@", "${source}"), value) ==
            replace_all("@\n'@\"@\n$(@\n", "@", value));
}

RC_GTEST_PROP(Placeholders, EscapedTextComesBackUnchanged, ()) {
  const std::string text = any_text_of("${}a");
  RC_ASSERT(expand(replace_all(text, "${", "$${"), with_source("")) == text);
}

TEST(Placeholders, ExpandOnce) {
  EXPECT_EQ(expand("${target:a::b} ${source} ${build}${work} -j${jobs} $HOME $${x}",
                   with_source("${work}")),
            "/bin/a::b ${work} /b/w -j2 $HOME ${x}");
}

TEST(Placeholders, JobsIsANumberButNoDescriptor) {
  EXPECT_EQ(shell_output("echo $((${jobs} * 3)) ${jobs}>&1", ""), "6 2\n");
}

TEST(Placeholders, AreRefusedWhereNoQuotingIsSafe) {
  const std::map<std::string, std::string> refusals = {
      {"${sorce}", "did you mean ${source}?"},
      {"${HOME}", "write $${"},
      {"${target:}", "unknown placeholder"},
      {"${source ${work}", "unclosed placeholder"},
      {"`cat ${work}`", "write $(COMMAND)"},
      {"\\${work}", "after a backslash"},
      {"$((${work}))", "only ${jobs}"},
      {"$${A:-${work}}", "the shell's own"},
      {"$'a' ${work}", "shells read differently"},
      {"\"$(case a in a) echo ${work};; esac)\"", "case"},
      {"cat <<${work}", "delimiter"},
      {"cat <<'/w'\n${work}\n/w", "would end the here-document"},
      {"cat <<E\n${source}\nE", "holds a newline"},
      {join(Strings(100, "$("), " "), "limit of 64"}};
  for (const auto& refusal : refusals)
    EXPECT_THAT(refusal_of([&] { expand_for_shell(refusal.first, with_source("a\nb")); }),
                HasSubstr(refusal.second));
}

TEST(Placeholders, WordsThatMayNameFilesHaveAStarForEachSubstitution) {
  const ShellLine line = expand_shell_line(
      R"x(${target:a} "${source}/x y"<in|b\ c *.txt $V/w d/$f_1.c "$(cat e)" >in.out 2>> log # f)x",
      with_source("/s $*"));
  EXPECT_THAT(line.words,
              ElementsAre("/bin/a", "/s $*/x y", "in", "b c", "*.txt", "d/*.c", "cat", "e", "2"));
  EXPECT_THAT(line.redirected, ElementsAre("in.out", "log"));
}

TEST(Placeholders, AreFoundAnywhereInAWorkload) {
  const Pipeline pipeline = parse_text(file_training(R"(
    {"run": ["${target:a}", "${target:a}", "$${no}"], "env": {"A": "${jobs}"}, "cwd": "${build}",
     "stdin": "${source}", "inputs": ["${work}"], "service": {"run": ["s"], "stop": ["${target:b}"]}},
    {"build": {"source": "${source}", "defines": {"CC": "${target:c}"},
               "replay": [{"under": "a", "flags": ["${work}"]}]}})"));
  const WorkloadUses first = uses_of(pipeline.train.at(0));
  EXPECT_THAT(first.targets, ElementsAre("a", "b"));
  EXPECT_TRUE(first.tree && first.jobs && !first.bin);
  const WorkloadUses second = uses_of(pipeline.train.at(1));
  EXPECT_THAT(second.targets, ElementsAre("c"));
  EXPECT_FALSE(second.tree || second.jobs);
}

} // namespace
} // namespace pgo_build::test

// The man page, the completions and docs/command-line.md keep up with --help.
#include "harness/project.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Strings all_commands{"",       "profile merge", "profile show", "profile diff",
                           "doctor", "init",          "unpack"};

Strings flags_of(const std::string& command, const std::string& help_flag = "--help-all") {
  Command help{.args = {built_program("pgo-build")}};
  append(help.args, split(command + " " + help_flag, ' '));
  Strings flags;
  for (const std::string& line : split(output_of(help), '\n'))
    if (line.starts_with("  -"))
      append(flags, split(split(line, ' ')[0], ','));
  EXPECT_THAT(flags, testing::Contains("--help"));
  return flags;
}

/// The names by which links reach a page's headings.
Strings anchors_of(const fs::path& page) {
  Strings anchors;
  for_each_line(page, [&](std::string_view line) {
    if (!line.starts_with('#'))
      return;
    std::string name = to_lower(line.substr(line.find(' ') + 1));
    std::erase_if(name, [](char letter) { return contains("`/.,:'?", {&letter, 1}); });
    anchors.push_back(replace_all(name, " ", "-"));
  });
  return anchors;
}

/// What bash offers for the last of these words, which follow the program's name.
Strings bash_offers(const Strings& words) {
  Command command{.args = {"bash", "-c",
                           R"(source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_pgo_build "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\n' "${COMPREPLY[@]}")",
                           checkout_path("packaging/completion.bash"), built_program("pgo-build")},
                  .cwd = checkout_path("examples")};
  append(command.args, words);
  return split(output_of(command), '\n');
}

/// What an interactive zsh makes of each of these lines and a tab.
Strings zsh_completes(const Strings& lines) {
  const Scratch scratch;
  fs::copy_file(checkout_path("packaging/completion.zsh"), scratch / "_pgo-build");
  fs::create_symlink(built_program("pgo-build"), scratch / "pgo-build");
  // Control-T writes the line down, and clears it.
  scratch.write(".zshrc", "path+=($PWD); fpath+=($PWD); bindkey -e\n"
                          "keep() { print -r -- $BUFFER >>lines; BUFFER= }\n"
                          "zle -N keep; autoload compinit; compinit -u -D\n"
                          "bindkey '^T' keep; PS1=ready\n");
  std::string keys;
  for (const std::string& line : lines)
    keys += "pgo-build " + line + "\t\x14";
  output_of({.args = {"zsh", "-fc",
                      R"(zmodload zsh/zpty; zpty shell zsh -d; zpty -r shell seen '*ready*'
zpty -w shell "$1 exit"; zpty -r shell; true)",
                      "zsh", keys},
             .cwd = scratch.path(),
             .env = {{"ZDOTDIR", scratch.path()}, {"TERM", "xterm"}}});
  Strings completed;
  for_each_line(scratch / "lines",
                [&](std::string_view line) { completed.emplace_back(trim(line)); });
  return completed;
}

TEST(Reference, TheManualAndTheManPageNameEveryFlag) {
  const std::string manual = read_file(checkout_path("docs/command-line.md"));
  const Captured page =
      capture({.args = {"man", "--warnings", "-l", PGO_BUILD_BINARY_DIR "/packaging/pgo-build.1"},
               .env = {{"LC_ALL", "C"}}});
  EXPECT_EQ(page.err, "");
  for (const std::string& command : all_commands) {
    EXPECT_THAT(manual, HasSubstr("pgo-build " + command));
    EXPECT_THAT(page.out, HasSubstr("pgo-build " + command));
    for (const std::string& flag : flags_of(command)) {
      EXPECT_TRUE(contains(manual, "`" + flag + "`") || contains(manual, "`" + flag + " "))
          << "docs/command-line.md lacks " << flag;
      EXPECT_TRUE(contains(page.out, flag)) << "the man page lacks " << flag;
    }
  }
}

TEST(Reference, TheShortHelpHasTheCommonFlagsAndLeadsToTheRest) {
  const Strings common = flags_of("", "--help");
  EXPECT_THAT(common, testing::IsSupersetOf({"--train", "-D", "-j", "--bolt", "--help-all"}));
  EXPECT_THAT(common, testing::IsSubsetOf(flags_of("")));
  EXPECT_THAT(common, testing::Not(testing::Contains("--plain-link")));
  EXPECT_EQ(flags_of("init", "--help"), flags_of("init"));
}

TEST(Reference, EveryLinkOfTheManualLeadsToAFileAndAHeading) {
  Paths pages = files_under(checkout_path("docs"));
  for (const char* name : {"README.md", "CHANGELOG.md", "CONTRIBUTING.md", "benchmarks/README.md",
                           "examples/ci/README.md", "src/parse_cache/README.md"})
    pages.push_back(checkout_path(name));
  std::erase_if(pages, [](const fs::path& page) { return page.extension() != ".md"; });
  for (const fs::path& page : pages) {
    const std::string text = read_file(page);
    for (std::size_t at = 0; (at = text.find("](", at)) != std::string::npos; ++at) {
      const std::string link = text.substr(at + 2, text.find(')', at) - at - 2);
      const std::size_t hash = link.find('#');
      const fs::path file = hash == 0 ? page : page.parent_path() / link.substr(0, hash);
      ASSERT_TRUE(fs::exists(file)) << page << ": " << link;
      if (hash != std::string::npos) {
        EXPECT_THAT(anchors_of(file), testing::Contains(link.substr(hash + 1))) << page;
      }
    }
  }
}

TEST(Reference, BashCompletesFlagsCommandsAndValues) {
  for (const std::string& command : all_commands)
    EXPECT_EQ(bash_offers(split(command + " -", ' ')), flags_of(command));
  EXPECT_THAT(bash_offers({"do"}), ElementsAre("doctor"));
  EXPECT_THAT(bash_offers({"profile", ""}), ElementsAre("merge", "show", "diff"));
  EXPECT_THAT(bash_offers({"--lto", ""}), ElementsAre("thin", "full", "off"));
  EXPECT_THAT(bash_offers({"--bolt", "=", "l"}), ElementsAre("lbr"));
  EXPECT_THAT(bash_offers({"--source-dir", "inter"}), ElementsAre("interpreter"));
  EXPECT_THAT(bash_offers({"--package", ""}), ElementsAre()); // Bash then offers files.
}

TEST(Reference, ZshCompletesFlagsCommandsAndValues) {
  EXPECT_THAT(zsh_completes({"--no-pa", "doc", "--pgo=con", "--bolt ins", "profile mer",
                             "profile show --js"}),
              ElementsAre("pgo-build --no-parse-cache", "pgo-build doctor",
                          "pgo-build --pgo=contextual", "pgo-build --bolt instrument",
                          "pgo-build profile merge", "pgo-build profile show --json"));
}

} // namespace
} // namespace pgo_build::test

// The man page, the completions and docs/command-line.md keep up with --help.
#include "harness/project.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Strings all_commands{"",       "profile merge", "profile show", "profile diff",
                           "doctor", "init",          "unpack"};

Strings flags_of(const std::string& command) {
  Command help{.args = {built_program("pgo-build")}};
  append(help.args, split(command + " --help", ' '));
  Strings flags;
  for (const std::string& line : split(output_of(help), '\n'))
    if (line.starts_with("  -"))
      append(flags, split(split(line, ' ')[0], ','));
  EXPECT_THAT(flags, testing::Contains("--help"));
  return flags;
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

/// What an interactive zsh shows after each of these lines and a tab.
std::string zsh_shows(const Strings& lines) {
  const Scratch scratch;
  fs::copy_file(checkout_path("packaging/completion.zsh"), scratch / "_pgo-build");
  fs::create_symlink(built_program("pgo-build"), scratch / "pgo-build");
  scratch.write(".zshrc", "path+=($PWD); fpath+=($PWD); LISTMAX=1000; bindkey -e\n"
                          "autoload compinit; compinit -u -D; PS1=ready\n");
  std::string keys;
  for (const std::string& line : lines)
    keys += "pgo-build " + line + "\t\x15"; // Control-U clears the line.
  return output_of({.args = {"zsh", "-fc",
                             R"(zmodload zsh/zpty; zpty shell zsh -d; zpty -r shell seen '*ready*'
zpty -w shell "$1 exit"; zpty -r shell; true)",
                             "zsh", keys},
                    .cwd = scratch.path(),
                    .env = {{"ZDOTDIR", scratch.path()}, {"TERM", "xterm"}}});
}

TEST(Reference, TheManualAndTheManPageNameEveryFlag) {
  const std::string manual =
      read_file(checkout_path("docs/command-line.md")) + read_file(checkout_path("docs/bolt.md"));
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
  const std::string shown =
      zsh_shows({"--no-p", "doc", "--pgo=con", "--bolt ins", "profile mer", "profile show --js"});
  for (const char* word : {"arse-cache", "tor", "textual", "trument", "merge", "--json"})
    EXPECT_THAT(shown, HasSubstr(word));
}

} // namespace
} // namespace pgo_build::test

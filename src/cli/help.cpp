#include "pgo_build/cli/help.hpp"

#include "pgo_build/support/text.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>
#include <map>

namespace pgo_build {
namespace {

const Strings common_flags =
    split("help help-all pipeline out-dir target train compiler cmake-extra-arg input llvm-dir pgo "
          "lto use-profile export bolt benchmark measure tune package jobs fresh dry-run verbose",
          ' ');

constexpr const char* help_examples = R"(
Examples:
  pgo-build --target app --train '${target:app} a.txt' --benchmark '${target:app} b.txt'
  pgo-build init && pgo-build --lto=thin --bolt=auto
  pgo-build --llvm-dir llvm-project --bolt=auto
)";

std::string help_entry(const std::string& name, const std::string& description) {
  constexpr std::size_t column = 36;
  return name.size() + 2 <= column
             ? fmt::format("  {:<{}}{}\n", name, column, description)
             : fmt::format("  {}\n  {:<{}}{}\n", name, "", column, description);
}

std::string spelling_of(const CLI::Option& option) {
  Strings names;
  for (const std::string& name : option.get_snames())
    names.push_back("-" + name);
  for (const std::string& name : option.get_lnames())
    names.push_back("--" + name);
  std::string text = names.empty() ? option.get_name(true) : join(names, ",");
  if (option.get_items_expected_max() > 0)
    text += " " + option.get_type_name();
  return text;
}

} // namespace

std::string help_text(const CLI::App& command, const std::string& name, bool all) {
  const bool is_short = !all && command.get_parent() == nullptr;
  std::string usage = name + " [OPTIONS]";
  Strings headings;
  std::map<std::string, std::string> entries;
  const auto list = [&](const std::string& heading, const std::string& entry) {
    append_new(headings, {heading});
    entries[heading] += entry;
  };
  for (const CLI::Option* option : command.get_options()) {
    if (is_short && !contains(common_flags, option->get_single_name()))
      continue;
    const bool positional = !option->nonpositional();
    if (positional)
      usage += fmt::format(" [{}{}]", option->get_name(true),
                           option->get_expected_max() > 1 ? "..." : "");
    const std::string group = option->get_group() == "OPTIONS" ? "Options" : option->get_group();
    list(positional ? "Positionals" : group,
         help_entry(spelling_of(*option), option->get_description()));
  }
  for (const CLI::App* inner : command.get_subcommands(nullptr))
    list("Subcommands", help_entry(inner->get_name(), inner->get_description()));
  if (entries.contains("Subcommands"))
    usage += command.get_require_subcommand_min() > 0 ? " SUBCOMMAND" : " [SUBCOMMAND]";
  std::string text = fmt::format("{}\nUsage: {}\n", command.get_description(), usage);
  for (const std::string& heading : headings)
    text += fmt::format("\n{}:\n{}", heading, entries[heading]);
  return is_short ? text + help_examples : text;
}

} // namespace pgo_build

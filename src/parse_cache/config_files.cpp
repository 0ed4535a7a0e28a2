#include "pgo_build/parse_cache/config_files.hpp"

#include "pgo_build/parse_cache/varying_macros.hpp"
#include "pgo_build/support/flag_kinds.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

void add_config_file(const fs::path& file, Configuration& configuration) {
  if (contains(configuration.files, file.native()))
    return;
  configuration.files.push_back(file);
  std::string text;
  for (const std::string& line : split(read_file(file), '\n'))
    if (!trim(line).starts_with('#'))
      text += line + "\n";
  text = replace_all(replace_all(text, "\\\r\n", ""), "\\\n", "");
  for (const std::string& written : split_response_file(text)) {
    const std::string word = replace_all(written, "<CFGDIR>", file.parent_path().native());
    if (word.starts_with('@'))
      add_config_file((file.parent_path() / word.substr(1)).lexically_normal(), configuration);
    else
      configuration.words.push_back(word);
  }
}

/// clang passes on a word that starts with $ only when it links.
bool is_for_the_linker(const std::string& word) {
  constexpr std::string_view starts[] = {
      "$",           "-Wl,",         "-L",   "-fuse-ld=", "-rtlib=",     "--rtlib=",
      "-unwindlib=", "--unwindlib=", "-pie", "--ld-path", "-static-lib", "-frtlib-add-rpath"};
  return std::ranges::any_of(starts, [&](std::string_view s) { return word.starts_with(s); });
}

/// The key is made from the command line alone, so it cannot allow for these.
bool would_change_the_key(const Flag& flag, const Compile& compile) {
  const auto maps = std::ranges::count_if(
      compile.flags, [](const Flag& given) { return contains(given.name, "-prefix-map="); });
  return flag.name == "-fno-rtti" || names_this_processor(flag.name) ||
         contains(flag.name, "-prefix-map=") || flag.name.starts_with("-include") ||
         flag.name.starts_with("--config") || (flag.name.starts_with("-g") && maps > 1);
}

} // namespace

Configuration read_configuration(const Strings& files) {
  Configuration configuration;
  for (const std::string& file : files)
    add_config_file(file, configuration);
  return configuration;
}

bool configuration_suits_halves(const Strings& files, const Compile& compile) {
  const Strings words = read_configuration(files).words;
  for (std::span<const std::string> rest = words; !rest.empty();) {
    const Flag flag = read_flag(rest);
    rest = rest.subspan(flag.words.size());
    const bool shared = flag.role == FlagRole::Shared || flag.role == FlagRole::SearchPath;
    if (shared ? would_change_the_key(flag, compile) : !is_for_the_linker(flag.name))
      return false;
  }
  return !flags_mention_varying_macro(words);
}

std::string configuration_state(const Strings& files, const Strings& folders) {
  Strings state;
  for (const std::string& file : files)
    state.push_back(hash_file(file) + file);
  for (const std::string& folder : folders)
    for (const std::string& name : names_in(folder))
      if (name.ends_with(".cfg"))
        state.push_back(fs::path(folder) / name);
  std::ranges::sort(state);
  return join(state, "\n");
}

} // namespace pgo_build

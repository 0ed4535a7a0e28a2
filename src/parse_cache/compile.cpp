#include "pgo_build/parse_cache/compile.hpp"

#include "pgo_build/support/command.hpp"

#include <algorithm>
#include <unistd.h>

namespace pgo_build {
namespace {

bool is_readable_file(const fs::path& file) {
  return ::access(file.c_str(), R_OK) == 0 && fs::is_regular_file(file);
}

/// A response file that is missing, or that names itself, stays as it is for clang to report.
void expand_response_files(const Strings& words, Strings& open_files, Strings& expanded) {
  for (const std::string& word : words) {
    if (!word.starts_with('@') || contains(open_files, word) || !is_readable_file(word.substr(1))) {
      expanded.push_back(word);
      continue;
    }
    open_files.push_back(word);
    expand_response_files(split_response_file(read_file(word.substr(1))), open_files, expanded);
    open_files.pop_back();
  }
}

/// An indexed profile starts with 8 bytes of magic, then a version. Its bit 56 means IR level, and
/// bit 57 context-sensitive counts.
void read_profile_header(Compile& compile) {
  const std::string head = is_readable_file(compile.profile) ? read_head(compile.profile, 16) : "";
  if (head.size() < 16 || !head.starts_with("\xfflprofi\x81")) {
    compile.profile_use = ProfileUse::Unreadable;
    return;
  }
  compile.profile_use = (head[15] & 1) != 0 ? ProfileUse::Ir : ProfileUse::FrontEnd;
  compile.profile_is_context_sensitive = (head[15] & 2) != 0;
}

void note_profile(const std::string& word, Compile& compile) {
  const std::size_t equals = word.find('=');
  const std::string name = word.substr(0, equals);
  if (name == "-fno-profile-use" || name == "-fno-profile-instr-use")
    compile.profile.clear();
  if (name != "-fprofile-use" && name != "-fprofile-instr-use")
    return;
  const fs::path path = equals == std::string::npos ? "" : word.substr(equals + 1);
  std::error_code ignored;
  compile.profile =
      path.empty() || fs::is_directory(path, ignored) ? path / "default.profdata" : path;
}

void note_flag(const Flag& flag, Compile& compile) {
  if (flag.role == FlagRole::Source)
    compile.source = flag.name;
  else if (flag.name == "-o")
    compile.object = flag.value;
  else if (flag.name == "-MF")
    compile.depfile = flag.value;
  else if (flag.name == "-include-pch")
    compile.precompiled_header = flag.value;
  else if (flag.name == "-fno-lto")
    compile.lto.clear();
  else if (flag.role == FlagRole::Lto)
    compile.lto = flag.name == "-flto=thin" ? "thin" : "full";
  else
    note_profile(flag.name, compile);
}

std::string language_of(const Compile& compile) {
  std::string language;
  for (const Flag& flag : compile.flags) {
    if (flag.role == FlagRole::Source)
      break;
    if (flag.role == FlagRole::Language)
      language = flag.value;
  }
  if (!language.empty())
    return language;
  const std::string extension = fs::path(compile.source).extension();
  if (extension == ".c")
    return "c";
  return contains(Strings{".cpp", ".cc", ".cxx", ".c++", ".C"}, extension) ? "c++" : "";
}

/// The driver turns `-include x.h` into x.h.pch or x.h.gch by itself, if there is one.
bool implies_precompiled_header(const Flag& flag) {
  return flag.words.front() == "-include" && (::access((flag.value + ".pch").c_str(), F_OK) == 0 ||
                                              ::access((flag.value + ".gch").c_str(), F_OK) == 0);
}

/// One source, one object, and a depfile asked for as CMake does or not at all.
bool has_usual_shape(const Compile& compile) {
  const auto count = [&](std::string_view name) {
    return std::ranges::count(compile.flags, name, &Flag::name);
  };
  return std::ranges::count(compile.flags, FlagRole::Source, &Flag::role) == 1 && count("-c") > 0 &&
         count("-o") == 1 && compile.object != "-" && compile.depfile != "-" && count("-MD") <= 1 &&
         count("-MF") == count("-MD") && count("-MT") == count("-MD") &&
         count("-include-pch") <= 1 && !compile.source.starts_with('@');
}

std::string flag_obstacle(const Flag& flag) {
  return "flag:" +
         flag.name.substr(0, std::min<std::size_t>(flag.name.find_first_of("=,/ \n"), 40));
}

} // namespace

const Flag* Compile::last(std::string_view prefix) const {
  const auto found = std::find_if(flags.rbegin(), flags.rend(),
                                  [&](const Flag& flag) { return flag.name.starts_with(prefix); });
  return found == flags.rend() ? nullptr : &*found;
}

bool Compile::instruments() const {
  return last("-fprofile-generate") != nullptr || last("-fprofile-instrument=") != nullptr;
}

Strings Compile::words(std::initializer_list<FlagRole> roles) const {
  Strings chosen;
  for (const Flag& flag : flags)
    if (std::ranges::find(roles, flag.role) != roles.end())
      append(chosen, flag.words);
  return chosen;
}

Strings Compile::command() const {
  Strings all{compiler};
  append(all, args);
  return all;
}

Strings with_response_files_expanded(const Strings& words) {
  Strings expanded;
  Strings open_files;
  expand_response_files(words, open_files, expanded);
  return expanded;
}

Compile read_compile(const Strings& command) {
  Compile compile{.compiler = command.at(0), .args = {command.begin() + 1, command.end()}};
  const Strings expanded = with_response_files_expanded(compile.args);
  for (std::span<const std::string> rest = expanded; !rest.empty();) {
    const Flag& flag = compile.flags.emplace_back(read_flag(rest));
    rest = rest.subspan(flag.words.size());
    note_flag(flag, compile);
  }
  compile.precompiles = language_of(compile) == "c++-header";
  if (!compile.profile.empty())
    read_profile_header(compile);
  return compile;
}

std::string obstacle_to_halves(const Compile& compile) {
  if (compile.precompiles || compile.last("-emit-pch") != nullptr)
    return "precompiled-header";
  if (const std::string language = language_of(compile); language != "c++")
    return language == "c" ? "c-source" : "other-language";
  return obstacle_in_flags(compile);
}

std::string obstacle_in_flags(const Compile& compile) {
  if (std::ranges::any_of(compile.flags, implies_precompiled_header))
    return "precompiled-header";
  const auto unknown = std::ranges::find(compile.flags, FlagRole::Unknown, &Flag::role);
  if (unknown != compile.flags.end())
    return flag_obstacle(*unknown);
  if (!has_usual_shape(compile) || !environment("CCC_OVERRIDE_OPTIONS").empty())
    return "unusual-command";
  if (compile.profile_use == ProfileUse::FrontEnd)
    return "front-end-profile";
  return compile.profile_use == ProfileUse::Unreadable ? "unreadable-profile" : "";
}

Strings split_response_file(std::string_view text) {
  Strings words(1);
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '\\' && i + 1 < text.size())
      words.back() += text[++i];
    else if (quote == 0 && (letter == '\'' || letter == '"'))
      quote = letter;
    else if (quote != 0 && letter == quote)
      quote = 0;
    else if (quote == 0 && contains(" \t\r\n", text.substr(i, 1)))
      words.emplace_back();
    else
      words.back() += letter;
  }
  std::erase(words, "");
  return words;
}

} // namespace pgo_build

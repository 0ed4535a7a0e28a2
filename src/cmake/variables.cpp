#include "pgo_build/cmake/variables.hpp"

#include "pgo_build/support/error.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/support/runner.hpp"

#include <fmt/format.h>

namespace pgo_build {

bool cmake_truth(std::string_view value) {
  const std::string word = to_lower(value);
  return !contains({"", "0", "off", "no", "false", "n", "ignore", "notfound"}, word) &&
         !word.ends_with("-notfound");
}

std::string cmake_option_words(const Strings& words) {
  Strings escaped;
  for (const std::string& word : words) {
    std::string& text = escaped.emplace_back(word.empty() ? "\"\"" : "");
    for (const char letter : word) {
      const bool opens_expression = letter == '<' && text.ends_with('$');
      if (opens_expression || contains(" \t\n\"'\\", std::string_view(&letter, 1)))
        text += '\\';
      text += letter;
    }
  }
  return join(escaped, " ");
}

void require_cmake_path(const fs::path& folder, const std::string& role, Generator generator,
                        std::string_view also_refused) {
  static const std::map<char, std::string_view> names{
      {';', "a semicolon"},    {'"', "a double quote"}, {'\\', "a backslash"},
      {'\n', "a line break"},  {'|', "a vertical bar"}, {'#', "a hash sign"},
      {':', "a colon"},        {'$', "a dollar sign"},  {'`', "a backquote"},
      {'\'', "a single quote"}};
  // With each of these in a source or a build folder, CMake 3.25 fails to configure a one-file
  // project, or writes build files that fail or that never come up to date.
  const std::string refused =
      fmt::format(";\"\\\n{}{}", generator == Generator::Ninja ? "|" : "#:", also_refused);
  const std::size_t at = folder.string().find_first_of(refused);
  if (at == std::string::npos)
    return;
  const char letter = folder.string()[at];
  throw bad_input(fmt::format("the {} {} holds {} ({}), which CMake cannot take in its path", role,
                              folder.string(), names.at(letter), letter),
                  "rename the folder, or use another");
}

std::string cached_value(const fs::path& build, const std::string& name) {
  std::string value;
  for_each_line(build / "CMakeCache.txt", [&](std::string_view line) {
    if (line.starts_with(name + ":") && contains(line, "="))
      value = line.substr(line.find('=') + 1);
  });
  return value;
}

Strings stage_words_in(const fs::path& build, const std::string& name) {
  return shell_split(cached_value(build, "PGO_BUILD_" + name));
}

InitialCache read_initial_cache(const fs::path& file, const fs::path& source) {
  if (!fs::is_regular_file(file))
    throw bad_input("the CMake cache " + file.string() + " does not exist",
                    "correct \"caches\" in the pipeline file");
  const TemporaryFolder answers;
  write_file(answers.path() / "read.cmake", R"(
    cmake_minimum_required(VERSION 3.20)
    include("${PGO_BUILD_CACHE}")
    get_cmake_property(names CACHE_VARIABLES)
    list(FILTER names EXCLUDE REGEX "^PGO_BUILD_CACHE$|/")
    foreach(name IN LISTS names)
      file(WRITE "${CMAKE_CURRENT_LIST_DIR}/values/${name}" "$CACHE{${name}}")
    endforeach())");
  const Captured result = capture(
      {.args = {"cmake", "-DPGO_BUILD_CACHE=" + file.string(), "-P", answers.path() / "read.cmake"},
       .cwd = source});
  if (!result.status.ok())
    throw bad_input("CMake cannot read the cache " + file.string(), "correct the file",
                    split(result.err, '\n'));
  InitialCache cache{.file = file};
  for (const fs::path& answer : files_under(answers.path() / "values"))
    cache.values[answer.filename()] = read_file(answer);
  return cache;
}

} // namespace pgo_build

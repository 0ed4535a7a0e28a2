#include "pgo_build/build/survey.hpp"

#include "pgo_build/support/runner.hpp"

#include <algorithm>

namespace pgo_build {

bool has_testing_word(const std::string& text) {
  std::string spaced;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalpha(byte) == 0 ||
        (std::isupper(byte) != 0 && !spaced.empty() && std::islower(spaced.back()) != 0))
      spaced += ' ';
    if (std::isalpha(byte) != 0)
      spaced += letter;
  }
  return std::ranges::any_of(split(to_lower(spaced), ' '), [](const std::string& word) {
    return word.starts_with("test") || word.starts_with("unittest") ||
           contains(Strings{"gtest", "gmock", "googletest", "doctest", "catch"}, word);
  });
}

Strings Survey::names(const std::function<bool(const SurveyedTarget&)>& fits) const {
  Strings found;
  for (const SurveyedTarget& target : targets)
    if (fits(target))
      found.push_back(target.name);
  return found;
}

Strings Survey::working_alone(const Strings& programs, const Strings& emulator) const {
  constexpr Seconds time_to_build(120);
  constexpr Seconds time_to_run(30);
  if (programs.empty() || Runner().run(build(programs), {.timeout = time_to_build}).timed_out)
    return programs;
  return names([&](const SurveyedTarget& target) {
    if (!contains(programs, target.name) || !fs::exists(target.file))
      return false;
    const TemporaryFolder scratch;
    Command command{.args = emulator, .cwd = scratch.path()};
    command.args.push_back(target.file);
    return Runner().run(command, {.timeout = time_to_run}).ok();
  });
}

} // namespace pgo_build

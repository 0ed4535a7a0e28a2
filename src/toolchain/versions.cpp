#include "pgo_build/toolchain/versions.hpp"

#include "pgo_build/support/runner.hpp"
#include "pgo_build/support/version.hpp"

#include <fmt/format.h>
#include <map>

namespace pgo_build {
namespace {

struct LeastVersion {
  std::string version;
  std::string option; ///< That names another copy.
};

const std::map<std::string, LeastVersion>& least_versions() {
  static const std::map<std::string, LeastVersion> versions{
      {"cmake", {"3.21"}}, // Install rules in the File API
      {"meson", {"0.63"}}, // meson-test-prereq
      {"ninja", {"1.10"}},
      {"make", {"4.0"}},
      {"gcc", {"12", "--compiler"}},   // The format of .gcda files
      {"clang", {"18", "--compiler"}}, // FILE;NAME for a static function in a profile
      {"ld.lld", {"18"}},
      {"llvm-profdata", {"18"}},
      {"llvm-bolt", {"18", "--llvm-bolt"}}}; // cdsort
  return versions;
}

} // namespace

std::string printed_version(const fs::path& program) {
  const std::string text = capture({.args = {program, "--version"}}).out;
  for (const std::string& word : split(replace_all(text, "\n", " "), ' '))
    if (std::string number = word.substr(0, word.find_first_not_of("0123456789."));
        contains(number, "."))
      return number;
  return "";
}

std::string least_version(const std::string& tool) {
  return least_versions().contains(tool) ? least_versions().at(tool).version : "";
}

bool is_too_old(const std::string& tool, const std::string& version) {
  return !version.empty() && later_version(version, least_version(tool)) != version;
}

Error too_old(const std::string& tool, const std::string& version, const fs::path& program) {
  const LeastVersion& least = least_versions().at(tool);
  return bad_input(
      fmt::format("{} {} is too old: pgo-build needs {} or later", tool, version, least.version),
      least.option.empty() ? "install a newer one, and put it first on PATH"
                           : "install a newer one, and name it with " + least.option,
      {"it is " + program.string()});
}

} // namespace pgo_build

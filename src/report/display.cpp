// Names and figures as people read them, the same in every rendering.
#include "pgo_build/report/display.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <memory>

namespace pgo_build {
namespace {

struct Character {
  char32_t code = 0;
  std::size_t bytes = 0; ///< 0 if the text does not start with valid UTF-8.
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes == 0)
    return {lead, 1};
  if (bytes == 1 || bytes > 4 || bytes > text.size())
    return {};
  char32_t code = lead & (0x7FU >> bytes);
  for (const unsigned char next : text.substr(1, bytes - 1)) {
    if (std::countl_one(next) != 1)
      return {};
    code = (code << 6U) | (next & 0x3FU);
  }
  constexpr std::array<char32_t, 5> smallest = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < smallest.at(bytes) || code > 0x10FFFF || surrogate)
    return {};
  return {code, bytes};
}

bool steers_display(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
  const bool direction = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return control || direction;
}

/// Terminals disagree on widths, so this errs on the wide side: no wide character precedes U+1100.
std::size_t most_columns(char32_t code) { return code < 0x1100 ? 1 : 2; }

} // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const Character character = first_character(text);
    const std::string_view bytes = text.substr(0, std::max<std::size_t>(character.bytes, 1));
    if (bytes == "\t") {
      shown += ' ';
    } else if (character.bytes != 0 && !steers_display(character.code)) {
      shown += bytes;
    } else {
      for (const unsigned char byte : bytes)
        shown += fmt::format("\\x{:02x}", byte);
    }
    text.remove_prefix(bytes.size());
  }
  return shown;
}

std::string printable_lines(std::string_view text) {
  Strings lines = split(text, '\n');
  for (std::string& line : lines)
    line = printable(line);
  return join(lines, "\n");
}

std::string fit_columns(std::string_view text, std::size_t columns) {
  std::string shown = printable(text);
  const std::string dots(std::min<std::size_t>(columns, 3), '.');
  std::size_t used = 0;
  std::size_t cut = 0;
  for (std::size_t at = 0; at < shown.size();) {
    const Character character = first_character(std::string_view(shown).substr(at));
    used += most_columns(character.code);
    if (used > columns)
      return shown.substr(0, cut) + dots;
    at += character.bytes;
    if (used + dots.size() <= columns)
      cut = at;
  }
  return shown;
}

std::string show_duration(double seconds) {
  if (seconds < 9.95)
    return fmt::format("{:.1f}s", seconds);
  const long long whole = std::llround(seconds);
  if (whole < 60)
    return fmt::format("{}s", whole);
  if (whole < 3600)
    return fmt::format("{}m {:02}s", whole / 60, whole % 60);
  return fmt::format("{}h {:02}m", whole / 3600, whole / 60 % 60);
}

std::string show_size(std::uint64_t bytes) {
  if (bytes < 1024)
    return fmt::format("{} B", bytes);
  auto size = static_cast<double>(bytes);
  for (const char* unit : {"KiB", "MiB", "GiB"}) {
    size /= 1024;
    if (size < 1023.95)
      return fmt::format("{:.1f} {}", size, unit);
  }
  return fmt::format("{:.1f} TiB", size / 1024);
}

std::string show_count(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3; at -= 3)
    digits.insert(at - 3, ",");
  return digits;
}

std::string show_share(double share) {
  if (share <= 0)
    return "0%";
  if (share >= 1)
    return "100%";
  if (share < 0.001)
    return "<0.1%";
  return fmt::format("{:.1f}%", std::min(share * 100, 99.9));
}

std::string show_ratio(double ratio) { return fmt::format("{:.2f}x", ratio); }

std::string show_interval(const RunReport::Speedup& speedup) {
  return show_ratio(speedup.low) + " to " + show_ratio(speedup.high);
}

std::string show_status(StepStatus status) {
  switch (status) {
  case StepStatus::Ran:
    return "ran";
  case StepStatus::Cached:
    return "cached";
  case StepStatus::Failed:
    return "failed";
  case StepStatus::Skipped:
    break;
  }
  return "skipped";
}

FunctionName read_function_name(const std::string& profile_name) {
  FunctionName function{.name = profile_name};
  if (const std::size_t end = profile_name.rfind(';'); end != std::string::npos)
    function = {profile_name.substr(end + 1), profile_name.substr(0, end)};
  // The demangler also reads bare types, and would turn a C function named "f" into "float".
  if (function.name.starts_with("_Z")) {
    const std::unique_ptr<char, decltype(&std::free)> demangled(
        abi::__cxa_demangle(function.name.c_str(), nullptr, nullptr, nullptr), &std::free);
    if (demangled)
      function.name = demangled.get();
  }
  return function;
}

} // namespace pgo_build

// Names and figures as people read them, the same in every rendering.
#include "pgo_build/report/display.hpp"

#include "pgo_build/support/utf8.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>

namespace pgo_build {
namespace {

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
    const Utf8Character character = first_utf8_character(text);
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
    const Utf8Character character = first_utf8_character(std::string_view(shown).substr(at));
    used += most_columns(character.code);
    if (used > columns)
      return shown.substr(0, cut) + dots;
    at += character.bytes;
    if (used + dots.size() <= columns)
      cut = at;
  }
  return shown;
}

std::string fit_function_name(std::string_view name, std::size_t columns) {
  constexpr int deepest_shown = 8;
  std::string shown(name);
  for (int limit = deepest_shown; limit > 0 && shown.size() > columns; --limit) {
    shown.clear();
    int depth = 0;
    for (const char letter : name) {
      const bool closes = letter == '>' && depth > 0;
      depth -= closes ? 1 : 0;
      if (depth < limit)
        shown += letter;
      if (letter == '<' && !shown.ends_with("operator<") && !shown.ends_with("operator<<") &&
          ++depth == limit)
        shown += "...";
    }
  }
  return fit_columns(shown, columns);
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

Strings show_timing(const std::optional<Timing>& timing) {
  if (!timing)
    return Strings(3);
  const auto show = [](double seconds) {
    return seconds < 0.99995 ? fmt::format("{:.1f} ms", seconds * 1000)
                             : fmt::format("{:.2f} s", seconds);
  };
  const std::uint64_t memory = timing->max_rss_bytes;
  return {show(timing->wall_seconds), memory > 0 ? show(timing->cpu_seconds) : "",
          memory > 0 ? show_size(memory) : ""};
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

double fraction_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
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

std::string show_ratio(double ratio) {
  const bool near_one = ratio != 1 && std::abs(ratio - 1) < 0.005;
  return fmt::format("{:.{}f}x", ratio, near_one ? 3 : 2);
}

std::string show_interval(const Interval& speedup) {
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

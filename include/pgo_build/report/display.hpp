// Names and figures as people read them, the same in every rendering.
#pragma once

#include "pgo_build/report/run_report.hpp"

namespace pgo_build {

/// One line of valid UTF-8 that cannot steer a terminal. A tab becomes a space; any other control
/// character, a change of writing direction and an invalid byte are spelled out, as in `\x1b`.
std::string printable(std::string_view text);
/// The same for each line of `text`, keeping the line breaks.
std::string printable_lines(std::string_view text);
/// `printable(text)`, ending in "..." if it had to be cut to fit `columns` on a terminal.
std::string fit_columns(std::string_view text, std::size_t columns);

/// Leaves out template arguments first, the innermost before the others, so that the function's own
/// name stays.
std::string fit_function_name(std::string_view name, std::size_t columns);

/// Such as "0.4s", "12s", "3m 05s" or "2h 31m".
std::string show_duration(double seconds);
/// The wall time, the CPU time and the memory, such as "12.3 ms"; three blanks if unknown.
Strings show_timing(const std::optional<Timing>& timing);
/// Such as "812 B" or "1.4 MiB".
std::string show_size(std::uint64_t bytes);
/// Such as "1,204,000".
std::string show_count(std::uint64_t count);
/// 0 if `whole` is.
double fraction_of(std::uint64_t part, std::uint64_t whole);
/// Such as "93.0%". Only all is "100%", and only nothing is "0%".
std::string show_share(double share);
/// Such as "1.31x", or "1.004x" where two digits would hide the difference.
std::string show_ratio(double ratio);
/// Such as "1.28x to 1.34x".
std::string show_interval(const Interval& speedup);
/// "ran", "cached", "failed" or "skipped".
std::string show_status(StepStatus status);

struct FunctionName {
  std::string name; ///< Demangled, if it was mangled.
  std::string file; ///< Empty unless the function is static.
};
FunctionName read_function_name(const std::string& profile_name);

} // namespace pgo_build

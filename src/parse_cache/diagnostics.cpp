#include "pgo_build/parse_cache/diagnostics.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// A coloured caret line is reset after its newline, so the next line starts with that code.
struct StderrLine {
  std::string_view colour;
  std::string_view text; ///< With its newline.
};

std::vector<StderrLine> stderr_lines(std::string_view errors) {
  constexpr std::string_view reset = "\x1b[0m";
  std::vector<StderrLine> lines;
  while (!errors.empty()) {
    const std::size_t end = std::min(errors.find('\n'), errors.size() - 1) + 1;
    std::size_t start = 0;
    while (errors.substr(start).starts_with(reset))
      start += reset.size();
    lines.push_back({errors.substr(0, start), errors.substr(start, end - start)});
    errors.remove_prefix(end);
  }
  return lines;
}

/// The text between `before`, which starts the line, and the last `after`.
std::optional<std::string_view> enclosed(std::string_view line, std::string_view before,
                                         std::string_view after) {
  if (!line.starts_with(before))
    return std::nullopt;
  line.remove_prefix(before.size());
  const std::size_t end = line.rfind(after);
  return end == std::string_view::npos ? std::nullopt : std::optional(line.substr(0, end));
}

/// Reads "Funcname=F, Hash=H in building FILE".
bool read_trace_line(std::string_view line, TracedOutput& output) {
  const std::string_view fields = enclosed(line, "Funcname=", "\n").value_or("");
  constexpr std::string_view hash_label = ", Hash=";
  constexpr std::string_view file_label = " in building ";
  const std::size_t hash_at = fields.find(hash_label);
  const std::size_t file_at = fields.find(file_label, hash_at);
  if (file_at == std::string_view::npos)
    return false;
  const auto hash = parse_unsigned(fields.substr(0, file_at).substr(hash_at + hash_label.size()));
  if (!hash)
    return false;
  output.functions.push_back({*hash, std::string(fields.substr(0, hash_at))});
  output.module = fields.substr(file_at + file_label.size());
  return true;
}

/// The number in "2 warnings generated."
std::optional<std::uint64_t> warning_total(std::string_view line) {
  if (!line.ends_with(" warning generated.\n") && !line.ends_with(" warnings generated.\n"))
    return std::nullopt;
  return parse_unsigned(line.substr(0, line.find(' ')));
}

void read_preamble_line(const StderrLine& line, VerboseOutput& output) {
  for (const char* start : {"ignoring nonexistent directory \"", "ignoring duplicate directory \""})
    if (const auto folder = enclosed(line.text, start, "\""))
      output.search_folders.emplace_back(*folder);
  for (const char* start : {"InstalledDir: ", "System configuration file directory: ",
                            "User configuration file directory: "})
    if (const auto folder = enclosed(line.text, start, "\n"))
      output.config_folders.emplace_back(*folder);
  if (const auto folder = enclosed(line.text, "Selected GCC installation: ", "\n"))
    output.gcc_installation = *folder;
  else if (const auto file = enclosed(line.text, "Configuration file: ", "\n"))
    output.config_files.emplace_back(*file);
  // Warnings about flags come this early. The line that starts with a blank is the cc1 command.
  else if (contains(line.text, "warning: ") && !line.text.starts_with(' '))
    output.messages.append(line.colour).append(line.text);
}

} // namespace

TracedOutput separate_trace(std::string_view errors) {
  TracedOutput output;
  for (const auto& [colour, text] : stderr_lines(errors)) {
    output.messages += colour;
    if (!read_trace_line(text, output))
      output.messages += text;
  }
  return output;
}

std::optional<VerboseOutput> separate_verbose(std::string_view errors) {
  constexpr std::string_view list_end = "End of search list.\n";
  const std::size_t list_at = errors.find("#include \"...\" search starts here:\n");
  const std::size_t end_at = errors.find(list_end, list_at);
  if (end_at == std::string_view::npos)
    return std::nullopt;
  VerboseOutput output;
  for (const StderrLine& line : stderr_lines(errors.substr(0, list_at)))
    read_preamble_line(line, output);
  for (const std::string& line : split(errors.substr(list_at, end_at - list_at), '\n'))
    if (line.starts_with(' '))
      output.search_folders.push_back(line.substr(1));
  output.messages += errors.substr(end_at + list_end.size());
  return output;
}

std::optional<std::string> join_diagnostics(std::string_view first, std::string_view second,
                                            const std::string& bitcode_name,
                                            const std::string& source) {
  std::string joined;
  std::uint64_t warnings = 0;
  for (const auto& [colour, text] : stderr_lines(first)) {
    const auto total = warning_total(text);
    warnings += total.value_or(0);
    joined.append(colour).append(total ? "" : text);
  }
  for (const auto& [colour, text] : stderr_lines(second)) {
    joined += colour;
    if (const auto total = warning_total(text))
      warnings += *total;
    else if (text.starts_with("Funcname="))
      joined += text;
    else if (contains(text, "[-Wbackend-plugin]") && contains(text, bitcode_name + ": "))
      joined += replace_all(text, bitcode_name, source);
    else
      return std::nullopt;
  }
  if (warnings > 0)
    joined +=
        std::to_string(warnings) + (warnings == 1 ? " warning" : " warnings") + " generated.\n";
  return joined;
}

} // namespace pgo_build

// Reads and edits the records of an instrumentation profile in text form.
#include "pgo_build/profile/instrumentation_text.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

constexpr std::string_view hash_comment = "# Func Hash:";

/// "TARGET:COUNT", in the value profile of a call or of a size.
bool is_value_line(const std::string& line) {
  return !line.ends_with(':') && line.find(':') != std::string::npos;
}

std::uint64_t value_count(const std::string& line) {
  return parse_unsigned(std::string_view(line).substr(line.rfind(':') + 1)).value_or(0);
}

/// A path ends at ';', or at ':' in a front-end profile, and may hold either character itself.
void rename_file_in(std::string& text, const std::map<std::string, std::string>& new_paths) {
  for (std::size_t end = text.find_first_of(";:"); end != std::string::npos;
       end = text.find_first_of(";:", end + 1)) {
    if (const auto found = new_paths.find(text.substr(0, end)); found != new_paths.end()) {
      text.replace(0, end, found->second);
      return;
    }
  }
}

} // namespace

FunctionCounts InstrumentationRecord::counts(bool ir_level) const {
  constexpr std::size_t first_counter = 4; // After the hash, the size and two comments.
  constexpr std::uint64_t context_sensitive_bit = std::uint64_t{1} << 60;
  FunctionCounts function{name, lines.empty() ? 0 : parse_unsigned(lines[0]).value_or(0)};
  function.context_sensitive = ir_level && (function.hash & context_sensitive_bit) != 0;
  for (std::size_t index = first_counter; index < lines.size(); ++index) {
    const std::optional<std::uint64_t> count = parse_unsigned(lines[index]);
    if (!count)
      break;
    add_counter(function, *count);
    function.blocks.push_back(*count);
  }
  return function;
}

void InstrumentationRecord::rename_files(const std::map<std::string, std::string>& new_paths) {
  if (new_paths.empty())
    return;
  rename_file_in(name, new_paths);
  for (std::string& line : lines)
    if (is_value_line(line))
      rename_file_in(line, new_paths);
}

void InstrumentationRecord::sort_values() {
  for (auto site = lines.begin(); site != lines.end();) {
    site = std::find_if(site, lines.end(), is_value_line);
    const auto end = std::find_if_not(site, lines.end(), is_value_line);
    std::sort(site, end, [](const std::string& left, const std::string& right) {
      return value_count(left) != value_count(right) ? value_count(left) > value_count(right)
                                                     : left < right;
    });
    site = end;
  }
}

std::string InstrumentationRecord::to_text() const {
  std::string text = name + "\n";
  text.append(hash_comment) += '\n';
  for (const std::string& line : lines)
    text.append(line) += '\n';
  return text;
}

void InstrumentationTextReader::add_line(std::string_view line) {
  Strings& lines = record_.lines;
  if (line != hash_comment || lines.empty()) {
    // Text has names for virtual tables only if every earlier merge was asked to keep them.
    lossless_ = lossless_ && !line.starts_with("# ValueKind = IPVK_VTableTarget");
    lines.emplace_back(line);
    return;
  }
  std::string name = std::move(lines.back());
  lines.pop_back();
  const bool whole_name = lines.empty() || lines.back().empty() || lines.back().starts_with(':');
  lossless_ = lossless_ && whole_name && !name.starts_with('#') && !name.starts_with(':');
  finish();
  in_header_ = false;
  record_.name = std::move(name);
}

void InstrumentationTextReader::finish() {
  if (in_header_)
    std::ranges::for_each(record_.lines, on_header);
  else
    on_record(record_);
  record_.lines.clear();
}

} // namespace pgo_build

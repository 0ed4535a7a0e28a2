#include "pgo_build/bolt/samples_fit.hpp"

#include <charconv>

namespace pgo_build {
namespace {

struct SampledFunction {
  std::map<std::uint64_t, std::uint64_t> unplaced; ///< Counts by offset.
  bool in_file = false;
};

std::uint64_t hex_at_start(std::string_view text) {
  text = trim(text);
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, 16);
  return number;
}

/// Lines are "TYPE NAME OFFSET COUNT", and a static function's name goes on after a "/".
std::map<std::string, SampledFunction> sampled_functions(const fs::path& profile) {
  std::map<std::string, SampledFunction> functions;
  for_each_line(profile, [&](std::string_view line) {
    if (const Strings words = split(line, ' '); words.size() == 4)
      functions[words[1].substr(0, words[1].find('/'))].unplaced[hex_at_start(words[2])] +=
          parse_unsigned(words[3]).value_or(0);
  });
  return functions;
}

} // namespace

double share_on_instructions(const fs::path& profile, const fs::path& file, Runner& runner) {
  if (!read_head(profile, 16).starts_with("no_lbr"))
    return 1;
  std::map<std::string, SampledFunction> functions = sampled_functions(profile);
  SampledFunction* current = nullptr;
  std::uint64_t start = 0;
  double placed = 0;
  // "ADDRESS <NAME>:" opens a function, and each instruction is " ADDRESS: ...".
  LineSplitter listing([&](std::string_view line) {
    if (const std::size_t name = line.find(" <") + 2; line.ends_with(">:") && name > 1) {
      const auto found = functions.find(std::string(line.substr(name, line.size() - name - 2)));
      current = found == functions.end() ? nullptr : &found->second;
      start = hex_at_start(line);
    } else if (current != nullptr) {
      current->in_file = true;
      if (const auto sample = current->unplaced.extract(hex_at_start(line) - start))
        placed += static_cast<double>(sample.mapped());
    }
  });
  runner.check({.args = {"objdump", "--disassemble", "--no-show-raw-insn", file}},
               "install binutils",
               {.on_stdout = [&](std::string_view bytes) { listing.feed(bytes); }});
  double total = placed;
  for (const auto& [name, function] : functions)
    for (const auto& [offset, count] : function.unplaced)
      total += function.in_file ? static_cast<double>(count) : 0;
  return total > 0 ? placed / total : 1;
}

} // namespace pgo_build

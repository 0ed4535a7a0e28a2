// LLVM's sample profiles: text and binary.
#include "pgo_build/profile/profdata.hpp"

namespace pgo_build {
namespace {

/// "NAME:TOTAL:HEAD", which opens a function. The name may hold colons too.
std::optional<FunctionCounts> parse_sample_heading(std::string_view line) {
  const std::size_t second = line.rfind(':');
  if (second == std::string_view::npos || second == 0 || line.starts_with(' '))
    return std::nullopt;
  const std::size_t first = line.rfind(':', second - 1);
  if (first == std::string_view::npos || first == 0)
    return std::nullopt;
  const auto total = parse_unsigned(line.substr(first + 1, second - first - 1));
  if (!total || !parse_unsigned(line.substr(second + 1)))
    return std::nullopt;
  return FunctionCounts{.name = std::string(line.substr(0, first)),
                        .count = *total,
                        .context_sensitive = line.starts_with('[')};
}

/// " LINE: SAMPLES [TARGET:CALLS]...", or a note such as " !CFGChecksum: HASH".
void add_sample_line(FunctionCounts& function, std::string_view line) {
  const Strings words = split(line, ' ');
  const std::uint64_t number = words.size() < 2 ? 0 : parse_unsigned(words[1]).value_or(0);
  if (line.starts_with(" !CFGChecksum:"))
    function.hash = number;
  else if (!trim(line).starts_with('!'))
    function.max = std::max(function.max, number);
}

/// The tool reads past the end of a file whose last section is cut, and accepts what it finds.
void check_sections_are_whole(const ProfileFile& file) {
  constexpr std::size_t table = 18;      // After the magic, the version and the number of sections.
  constexpr std::size_t entry_size = 32; // A type, flags, an offset and a size.
  const std::string head = read_head(file.path, 4096);
  if (!head.starts_with('\x84') || head.size() < table)
    return; // The old layout has no sections.
  const std::uint64_t sections = little_endian(head.substr(table - 8, 8));
  const std::uint64_t size = fs::file_size(file.path);
  for (std::size_t index = 0; index < sections; ++index) {
    const std::size_t entry = table + (index * entry_size);
    if (entry + entry_size > head.size() ||
        saturating_sum(little_endian(head.substr(entry + 16, 8)),
                       little_endian(head.substr(entry + 24, 8))) > size)
      throw damaged_profile(file.path, {"it is cut short: a section ends past its end"});
  }
}

void merge_samples(const ProfileFiles& files, const Strings& options, const ProfileTools& tools,
                   const LineSink& on_output = nullptr) {
  for (const ProfileFile& file : files)
    if (file.format.encoding == "binary")
      check_sections_are_whole(file);
  run_profdata_merge(files, options, tools, on_output);
}

class SampleProfiles final : public ProfileKind {
public:
  SampleProfiles() : ProfileKind({.name = "sample", .has_text_form = true}) {}

  [[nodiscard]] std::optional<ProfileFormat> identify(std::string_view head) const override {
    // "SPROF42" and a byte for the layout as a LEB128 number of nine bytes, then the version.
    constexpr std::string_view magic = "\xd0\xb1\xf4\xc9\x94\xa8\x53";
    if (head.size() > 9 && head.substr(2).starts_with(magic))
      return ProfileFormat{.encoding = "binary", .version = static_cast<unsigned char>(head[9])};
    const Strings lines = first_statements(head, 1);
    if (!lines.empty() && parse_sample_heading(lines[0]))
      return ProfileFormat{.encoding = "text"};
    return std::nullopt;
  }

  void for_each_function(const ProfileFiles& files, const ProfileTools& tools,
                         const FunctionSink& sink) const override {
    std::optional<FunctionCounts> function;
    merge_samples(files, {"--sample", "--text", "--output=-"}, tools, [&](std::string_view line) {
      std::optional<FunctionCounts> next = parse_sample_heading(line);
      if (function && next)
        sink(*function);
      if (next)
        function = std::move(next);
      else if (function)
        add_sample_line(*function, line);
    });
    if (function)
      sink(*function);
  }

  void merge(const ProfileFiles& files, const fs::path& output, const ProfileTools& tools,
             bool text) const override {
    merge_samples(
        files, {"--sample", text ? "--text" : "--extbinary", "--output=" + output.string()}, tools);
  }
};

} // namespace

const ProfileKind& sample_profiles() {
  static const SampleProfiles kind;
  return kind;
}

} // namespace pgo_build

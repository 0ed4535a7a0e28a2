// LLVM's instrumentation profiles: raw, indexed and text.
#include "pgo_build/profile/instrumentation_text.hpp"
#include "pgo_build/profile/profdata.hpp"

#include <algorithm>
#include <fstream>
#include <numeric>

namespace pgo_build {
namespace {

// Flags in the upper half of a binary profile's version.
constexpr std::uint64_t loop_entries_flag = std::uint64_t{1} << 55;
constexpr std::uint64_t ir_flag = std::uint64_t{1} << 56;
constexpr std::uint64_t entry_first_flag = std::uint64_t{1} << 58;
constexpr std::uint64_t byte_coverage_flag = std::uint64_t{1} << 60;
/// Entry-only coverage and heap profiles, of which the text form says nothing.
constexpr std::uint64_t binary_only_flags = std::uint64_t{3} << 61;

ProfileFormat instrumentation_format(const std::string& encoding, std::uint64_t version) {
  Strings variant;
  for (const auto& [flag, name] : {std::pair{entry_first_flag, "entry_first"},
                                   std::pair{loop_entries_flag, "instrument_loop_entries"},
                                   std::pair{byte_coverage_flag, "single_byte_coverage"}})
    if ((version & flag) != 0)
      variant.emplace_back(name);
  return {(version & ir_flag) != 0 ? "IR" : "front-end", encoding,
          static_cast<std::uint32_t>(version), join(variant, ", ")};
}

std::optional<ProfileFormat> identify_instrumentation_text(std::string_view head) {
  static const std::map<std::string, std::uint64_t> headers{
      {":fe", 0},
      {":ir", ir_flag},
      {":csir", ir_flag},
      {":entry_first", entry_first_flag},
      {":not_entry_first", 0},
      {":instrument_loop_entries", loop_entries_flag},
      {":single_byte_coverage", byte_coverage_flag},
      {":temporal_prof_traces", 0}};
  const Strings lines = first_statements(head, headers.size());
  std::uint64_t flags = 0;
  std::size_t next = 0;
  for (; next < lines.size() && headers.contains(to_lower(lines[next])); ++next)
    flags |= headers.at(to_lower(lines[next]));
  // A front-end profile needs no header: a name, a hash and the number of counters come first.
  const bool record = lines.size() > 3 &&
                      (parse_unsigned(lines[1]) || lines[1].starts_with("0x")) &&
                      parse_unsigned(lines[2]);
  if (next == 0 && !record)
    return std::nullopt;
  return instrumentation_format("text", flags);
}

/// The tool follows an indexed file's offsets unchecked, and misses a cut in the last sections.
void check_index_is_whole(const ProfileFile& file) {
  std::ifstream stream(file.path, std::ios::binary);
  const auto word_at = [&](std::uint64_t offset) {
    std::string bytes(8, '\0');
    if (!stream.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), 8))
      throw damaged_profile(file.path, {"it is cut short: its header points past its end"});
    return little_endian(bytes);
  };
  const std::uint64_t table = word_at(32);
  word_at(table + 8 + (8 * word_at(table))); // The last bucket of the hash table.
  // Build ids and names of virtual tables: the header points at a size, which that many bytes
  // follow.
  for (const auto& [since_version, field] : {std::pair{9U, 48U}, std::pair{12U, 64U}})
    if (file.format.version >= since_version)
      word_at(word_at(field) + word_at(word_at(field)));
}

void merge_instrumentation(const ProfileFiles& files, const Strings& options,
                           const ProfileTools& tools, const LineSink& on_output = nullptr) {
  constexpr unsigned newest_known_index = 14;
  for (const ProfileFile& file : files)
    if (file.format.encoding == "indexed" && file.format.version <= newest_known_index)
      check_index_is_whole(file);
  run_profdata_merge(files, options, tools, on_output);
}

void read_as_text(const ProfileFiles& files, const ProfileTools& tools,
                  InstrumentationTextReader& reader) {
  merge_instrumentation(files, {"--text", "--output=-"}, tools,
                        [&](std::string_view line) { reader.add_line(line); });
  reader.finish();
}

bool has_binary_only_data(const ProfileFile& file) {
  return file.format.encoding != "text" &&
         (little_endian(read_head(file.path, 16).substr(8)) & binary_only_flags) != 0;
}

/// Writes the sum as text in one fixed order. False if the text does not hold all of it.
bool write_sorted_text(const ProfileFiles& files, const fs::path& output, const ProfileTools& tools,
                       const std::map<std::string, std::string>& new_paths = {}) {
  std::ofstream stream(output, std::ios::binary);
  if (files.front().format.flavor != "IR")
    stream << ":fe\n"; // Otherwise a profile without functions would be an empty file.
  InstrumentationTextReader reader;
  reader.on_header = [&](std::string_view line) { stream << line << '\n'; };
  reader.on_record = [&](InstrumentationRecord& record) {
    record.rename_files(new_paths);
    record.sort_values();
    stream << record.to_text();
  };
  read_as_text(files, tools, reader);
  if (!stream.flush())
    throw system_failure("cannot write " + output.string());
  return reader.lossless() && std::ranges::none_of(files, has_binary_only_data);
}

/// llvm-profdata forgets the weight of a call target or a size that is new to a function it has
/// already met, so it weights only its first input correctly. This returns inputs with the same sum
/// of which only the first has a weight, by Horner's rule: a merge for each bit of the weights.
ProfileFiles with_one_weight(const ProfileFiles& files, const fs::path& folder,
                             const ProfileTools& tools) {
  std::uint64_t common = 0;
  for (const ProfileFile& file : files)
    common = std::gcd(common, file.weight);
  ProfileFiles terms;
  const auto multiply = [&](std::uint64_t factor) {
    // Only an index is sure to hold each function once.
    if (terms.size() > 1 || terms.front().format.encoding != "indexed") {
      const fs::path sum = folder / "sum";
      merge_instrumentation(terms, {"--output=" + sum.string() + ".new"}, tools);
      fs::rename(sum.string() + ".new", sum);
      terms = {{sum, {}, 1, {files.front().format.flavor, "indexed"}}};
    }
    terms.front().weight *= factor; // Never more than the largest weight.
  };
  for (int bit = 63; bit >= 0; --bit) {
    if (!terms.empty())
      multiply(2);
    for (const ProfileFile& file : files)
      if ((((file.weight / common) >> bit) & 1U) != 0)
        terms.push_back({file.path, file.name, 1, file.format});
  }
  if (common > 1)
    multiply(common);
  return terms;
}

class InstrumentationProfiles final : public ProfileKind {
public:
  InstrumentationProfiles() : ProfileKind({.name = "instrumentation", .has_text_form = true}) {}

  [[nodiscard]] std::optional<ProfileFormat> identify(std::string_view head) const override {
    if (head.size() < 16)
      return identify_instrumentation_text(head);
    const std::string_view magic = head.substr(0, 8);
    const std::uint64_t version = little_endian(head.substr(8, 8));
    if (magic == "\xfflprofi\x81")
      return instrumentation_format("indexed", version);
    // A raw file has its machine's byte order, and a capital R if that has 32-bit pointers.
    if (magic == "\x81rforpl\xff" || magic == "\x81Rforpl\xff")
      return instrumentation_format("raw", version);
    if (magic == "\xfflprofr\x81" || magic == "\xfflprofR\x81")
      return instrumentation_format("raw", __builtin_bswap64(version));
    return identify_instrumentation_text(head);
  }

  void for_each_function(const ProfileFiles& files, const ProfileTools& tools,
                         const FunctionSink& sink) const override {
    const bool ir_level = files.front().format.flavor == "IR";
    InstrumentationTextReader reader;
    reader.on_record = [&](const InstrumentationRecord& record) { sink(record.counts(ir_level)); };
    read_as_text(files, tools, reader);
  }

  void merge(const ProfileFiles& files, const fs::path& output, const ProfileTools& tools,
             bool text) const override {
    try {
      write_sum(with_one_weight(files, output.parent_path(), tools), output, tools, text);
    } catch (const Error& error) {
      if (error.kind != Error::Kind::Overflow)
        throw;
      // The error names a partial sum. The tool's own weighting finds the input, if it can.
      merge_instrumentation(files, {"--output=" + output.string()}, tools);
      throw overflowing_profile(*std::ranges::max_element(files, {}, &ProfileFile::weight));
    }
  }

private:
  /// An index keeps the order in which records arrived, so it is made from sorted text.
  static void write_sum(const ProfileFiles& terms, const fs::path& output,
                        const ProfileTools& tools, bool text) {
    const fs::path sorted = text ? output : output.parent_path() / "sorted";
    const bool lossless = write_sorted_text(terms, sorted, tools);
    const ProfileFiles in_order{{sorted}};
    if (!text)
      run_profdata_merge(lossless ? in_order : terms, {"--output=" + output.string()}, tools);
  }
};

} // namespace

const ProfileKind& instrumentation_profiles() {
  static const InstrumentationProfiles kind;
  return kind;
}

std::set<std::string> profiled_source_files(const fs::path& profile, const ProfileTools& tools) {
  std::set<std::string> paths;
  for_each_function(profile, tools, [&](const FunctionCounts& function) {
    if (const std::size_t end = function.name.rfind(';'); end != std::string::npos)
      paths.insert(function.name.substr(0, end));
  });
  return paths;
}

void rename_source_files(const fs::path& input, const fs::path& output,
                         const std::map<std::string, std::string>& new_paths,
                         const ProfileTools& tools) {
  const ProfileSet set = identify_profiles({{1, input}});
  if (set.kind != &instrumentation_profiles())
    throw bad_input(input.string() + " is a " + set.kind->traits.name + " profile",
                    "give an instrumentation profile: only those hold source paths");
  const TemporaryFolder scratch;
  const fs::path text = scratch.path() / "text";
  const fs::path indexed = scratch.path() / "indexed";
  write_sorted_text(set.files, text, tools, new_paths);
  run_profdata_merge({{text}}, {"--output=" + indexed.string()}, tools);
  publish_copy(indexed, output);
}

} // namespace pgo_build

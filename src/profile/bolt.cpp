// BOLT's fdata files. merge-fdata has no weights and no fixed order, and LLVM 19's cannot merge
// profiles without branch stacks, so they are summed here.
#include "pgo_build/profile/kind.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>
#include <charconv>
#include <deque>
#include <fmt/format.h>
#include <fstream>
#include <set>
#include <unordered_map>

namespace pgo_build {
namespace {

constexpr std::string_view bolted_header = "boltedcollection";
constexpr std::string_view no_lbr_header = "no_lbr";

/// Takes the next word off `line`. A backslash keeps a space in a name.
std::string_view take_fdata_word(std::string_view& line) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  // Names are most of a profile's bytes, and almost none has a backslash.
  std::size_t end = std::min(line.find(' '), line.size());
  end = std::min(line.substr(0, end).find('\\'), end);
  while (end < line.size() && line[end] != ' ')
    end += line[end] == '\\' ? 2 : 1;
  const std::string_view word = line.substr(0, end);
  line.remove_prefix(word.size());
  return word;
}

std::optional<std::uint64_t> parse_fdata_offset(std::string_view word) {
  std::uint64_t offset = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), offset, 16);
  return error == std::errc() && stop == word.data() + word.size() ? std::optional(offset)
                                                                   : std::nullopt;
}

/// A branch has two places and two counts, a memory access two and one, a sample one and one.
struct FdataLine {
  struct Place {
    char type = 0; ///< '0' outside any symbol, '1' in a global one, '2' in a local; +3 for memory.
    std::string_view name;
    std::uint64_t offset = 0;
  };
  std::array<Place, 2> places;
  std::uint64_t mispredicted = 0;
  std::uint64_t count = 0;

  static bool is_memory(char type) { return type >= '3'; }

  static std::optional<FdataLine> parse(std::string_view text, bool lbr) {
    FdataLine line;
    const bool memory = !text.empty() && is_memory(text[0]);
    for (std::size_t index = 0; index < (lbr || memory ? 2U : 1U); ++index) {
      const std::string_view type = take_fdata_word(text);
      const std::string_view name = take_fdata_word(text);
      const std::optional<std::uint64_t> offset = parse_fdata_offset(take_fdata_word(text));
      if (type.size() != 1 || !contains(memory ? "345" : "012", type) || !offset)
        return std::nullopt;
      line.places[index] = {type[0], name, *offset};
    }
    const std::optional<std::uint64_t> mispredicted =
        lbr && !memory ? parse_unsigned(take_fdata_word(text)) : 0;
    const std::optional<std::uint64_t> count = parse_unsigned(take_fdata_word(text));
    if (!mispredicted || !count || !trim(text).empty())
      return std::nullopt;
    line.mispredicted = *mispredicted;
    line.count = *count;
    return line;
  }
};

bool is_no_lbr_header(std::string_view line) { return take_fdata_word(line) == no_lbr_header; }

/// Names are long and repeat on many lines, so each is held once.
class FdataSum {
public:
  explicit FdataSum(const ProfileFiles& files)
      : lbr_(files.front().format.flavor == "LBR"), bolted_(!files.front().format.variant.empty()) {
    for (const ProfileFile& file : files)
      reading(file, [&] {
        std::size_t number = 0;
        for_each_line(file.path, [&](std::string_view line) { add(line, ++number, file.weight); });
      });
  }

  /// A line counts for the function that it starts in, or else for the one that it reaches.
  void for_each_function(const FunctionSink& sink) const {
    std::map<std::string_view, FunctionCounts> functions;
    for (const auto& [key, counts] : lines_) {
      std::uint64_t count = counts.count;
      for (std::size_t index = 0; index < 2; ++index)
        if (key.types[index] == '1' || key.types[index] == '2')
          add_counter(functions[names_[key.names[index]]], std::exchange(count, 0));
    }
    for (const auto& [name, function] : functions)
      sink({.name = std::string(name), .count = function.count, .max = function.max});
  }

  void write(std::ostream& stream) const {
    if (bolted_)
      stream << bolted_header << '\n';
    if (!lbr_)
      stream << no_lbr_header << (events_.empty() ? "" : " ")
             << join({events_.begin(), events_.end()}, " ") << '\n';
    std::vector<const Lines::value_type*> sorted;
    sorted.reserve(lines_.size());
    for (const Lines::value_type& line : lines_)
      sorted.push_back(&line);
    const std::vector<std::uint32_t> ranks = name_ranks();
    std::ranges::sort(sorted, {}, [&](const auto* line) { return position(line->first, ranks); });
    for (const auto* line : sorted) {
      const auto& [key, counts] = *line;
      for (std::size_t index = 0; index < 2 && key.types[index] != 0; ++index)
        stream << fmt::format("{} {} {:x} ", key.types[index], names_[key.names[index]],
                              key.offsets[index]);
      if (lbr_ && !FdataLine::is_memory(key.types[0]))
        stream << counts.mispredicted << ' ';
      stream << counts.count << '\n';
    }
  }

private:
  struct Key {
    std::array<std::uint64_t, 2> offsets;
    std::array<std::uint32_t, 2> names;
    std::array<char, 2> types;
    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    std::size_t operator()(const Key& key) const noexcept {
      return hash_number({reinterpret_cast<const char*>(&key), offsetof(Key, types)});
    }
  };
  struct Counts {
    std::uint64_t mispredicted = 0;
    std::uint64_t count = 0;
  };
  using Lines = std::unordered_map<Key, Counts, KeyHash>;
  using Position = std::tuple<bool, std::uint32_t, std::uint64_t, std::uint32_t, std::uint64_t,
                              std::array<char, 2>>;

  /// BOLT stops reading branches at the first memory access, so those come last.
  static Position position(const Key& key, const std::vector<std::uint32_t>& ranks) {
    return {FdataLine::is_memory(key.types[0]),
            ranks[key.names[0]],
            key.offsets[0],
            ranks[key.names[1]],
            key.offsets[1],
            key.types};
  }

  /// Each name's place in alphabetical order, by its number.
  [[nodiscard]] std::vector<std::uint32_t> name_ranks() const {
    std::vector<std::uint32_t> ranks(names_.size());
    std::uint32_t rank = 0;
    for (const auto& [name, number] :
         std::map<std::string_view, std::uint32_t>(numbers_.begin(), numbers_.end()))
      ranks[number] = rank++;
    return ranks;
  }

  std::uint32_t intern(std::string_view name) {
    if (!names_.empty() && names_[latest_] == name) // A function's lines come together.
      return latest_;
    if (const auto found = numbers_.find(name); found != numbers_.end())
      return latest_ = found->second;
    latest_ = static_cast<std::uint32_t>(names_.size());
    numbers_.emplace(names_.emplace_back(name), latest_);
    return latest_;
  }

  void add(std::string_view text, std::size_t number, std::uint64_t weight) {
    if (text.empty() || (bolted_ && text == bolted_header))
      return;
    if (!lbr_ && is_no_lbr_header(text)) {
      for (const std::string& event :
           split(text.substr(text.find(no_lbr_header) + no_lbr_header.size()), ' '))
        events_.insert(event);
      return;
    }
    const std::optional<FdataLine> line = FdataLine::parse(text, lbr_);
    if (!line)
      throw MalformedProfile(
          fmt::format("line {} is no record of BOLT's: {}", number, text.substr(0, 200)));
    const auto& [from, to] = line->places;
    Counts& counts = lines_[{
        {from.offset, to.offset}, {intern(from.name), intern(to.name)}, {from.type, to.type}}];
    constexpr std::uint64_t limit = std::numeric_limits<std::int64_t>::max(); // As BOLT reads them.
    add_weighted(counts.mispredicted, line->mispredicted, weight, limit);
    add_weighted(counts.count, line->count, weight, limit);
  }

  bool lbr_;
  bool bolted_;
  std::set<std::string> events_;
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, std::uint32_t> numbers_;
  std::uint32_t latest_ = 0;
  Lines lines_;
};

class BoltProfiles final : public ProfileKind {
public:
  BoltProfiles() : ProfileKind({.name = "bolt", .has_text_form = true}) {}

  [[nodiscard]] std::optional<ProfileFormat> identify(std::string_view head) const override {
    const Strings lines = first_statements(head, 2);
    const bool bolted = contains(lines, bolted_header);
    const bool lbr = std::ranges::none_of(lines, is_no_lbr_header);
    if (lbr && !bolted && (lines.empty() || !FdataLine::parse(lines[0], true)))
      return std::nullopt;
    return ProfileFormat{.flavor = lbr ? "LBR" : "no-LBR",
                         .encoding = "text",
                         .variant = bolted ? "of a binary that BOLT had rewritten" : ""};
  }

  void for_each_function(const ProfileFiles& files, const ProfileTools& /*tools*/,
                         const FunctionSink& sink) const override {
    FdataSum(files).for_each_function(sink);
  }

  void merge(const ProfileFiles& files, const fs::path& output, const ProfileTools& /*tools*/,
             bool /*text*/) const override {
    std::ofstream stream(output, std::ios::binary);
    FdataSum(files).write(stream);
    if (!stream.flush())
      throw system_failure("cannot write " + output.string());
  }
};

} // namespace

const ProfileKind& bolt_profiles() {
  static const BoltProfiles kind;
  return kind;
}

} // namespace pgo_build

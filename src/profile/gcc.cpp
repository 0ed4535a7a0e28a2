// GCC's .gcda files. `gcov-tool merge -w` crashes on value profiles in GCC 12, and the tool takes
// two folders at a time, so they are summed here.
#include "pgo_build/profile/kind.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr std::string_view gcda_magic = "adcg";
constexpr unsigned oldest_gcc = 12; // Earlier files measure their records in words.

enum GcdaTag : std::uint32_t {
  GcdaEnd = 0,
  GcdaFunction = 0x01000000,
  GcdaArcs = 0x01a10000,
  GcdaCommonValues = 0x01a70000,
  GcdaCallTargets = 0x01a90000,
  GcdaAlignments = 0x01ad0000,
  GcdaFirstRun = 0x01af0000,
  GcdaPaths = 0x01b30000, ///< The last kind of counter.
  GcdaSummary = 0xa1000000,
};

class GcdaBytes {
public:
  explicit GcdaBytes(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::size_t size) {
    if (size > rest_.size())
      throw MalformedProfile("it ends in the middle of a record");
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }
  std::uint32_t word() { return static_cast<std::uint32_t>(little_endian(take(4))); }
  std::uint64_t counter() { return little_endian(take(8)); }
  [[nodiscard]] bool empty() const { return rest_.empty(); }

private:
  std::string_view rest_;
};

void put_gcda(std::string& bytes, std::initializer_list<std::uint64_t> numbers, int size) {
  for (const std::uint64_t number : numbers)
    for (int index = 0; index < size; ++index)
      bytes += static_cast<char>(number >> (8 * index));
}

void add_gcda_count(std::uint64_t& sum, std::uint64_t count, std::uint64_t weight) {
  add_weighted(sum, count, weight, std::numeric_limits<std::int64_t>::max());
}

/// The most common values at one place. On disk, a negative total says that some were dropped.
struct GcdaValueSite {
  std::uint64_t total = 0;
  bool incomplete = false;
  std::map<std::uint64_t, std::uint64_t> counts;

  void add(GcdaBytes& record, std::uint64_t weight) {
    const std::uint64_t stored = record.counter();
    const bool negative = static_cast<std::int64_t>(stored) < 0;
    incomplete = incomplete || negative;
    add_gcda_count(total, negative ? -stored : stored, weight);
    for (std::uint64_t left = record.counter(); left > 0; --left) {
      std::uint64_t& count = counts[record.counter()];
      add_gcda_count(count, record.counter(), weight);
    }
  }

  void write(std::string& bytes) const {
    constexpr std::size_t most = 32; // As many as GCC's runtime tracks.
    std::vector<std::pair<std::uint64_t, std::uint64_t>> kept(counts.begin(), counts.end());
    std::ranges::sort(kept, std::greater(),
                      [](const auto& pair) { return std::pair(pair.second, pair.first); });
    kept.resize(std::min(kept.size(), most));
    put_gcda(bytes, {incomplete || kept.size() < counts.size() ? -total : total, kept.size()}, 8);
    for (const auto& [value, count] : kept)
      put_gcda(bytes, {value, count}, 8);
  }
};

/// One function's counters of one kind. A record of zeros is stored as its negated length alone.
struct GcdaCounters {
  std::optional<std::size_t> size;
  std::vector<std::uint64_t> values; ///< Empty while all are zero.
  std::vector<GcdaValueSite> sites;

  void add(std::uint32_t tag, GcdaBytes& file, std::uint64_t weight) {
    const std::uint32_t length = file.word();
    const bool by_site = tag == GcdaCommonValues || tag == GcdaCallTargets;
    std::size_t index = 0;
    if (static_cast<std::int32_t>(length) < 0)
      index = -length / (by_site ? 16 : 8);
    else
      for (GcdaBytes record(file.take(length)); !record.empty(); ++index)
        by_site ? grown_to(sites, index).add(record, weight)
                : combine(tag, grown_to(values, index), record.counter(), weight);
    if (size.value_or(index) != index)
      throw MalformedProfile("a function has another number of counters than in other inputs");
    size = index;
  }

  void write(std::uint32_t tag, std::string& bytes) const {
    std::string record;
    for (const std::uint64_t value : values)
      put_gcda(record, {value}, 8);
    for (const GcdaValueSite& site : sites)
      site.write(record);
    const std::size_t unit = tag == GcdaCommonValues || tag == GcdaCallTargets ? 16 : 8;
    put_gcda(bytes, {tag, record.empty() ? -(size.value_or(0) * unit) : record.size()}, 4);
    bytes += record;
  }

private:
  template <typename Item> static Item& grown_to(std::vector<Item>& items, std::size_t index) {
    items.resize(std::max(items.size(), index + 1));
    return items[index];
  }

  static void combine(std::uint32_t tag, std::uint64_t& sum, std::uint64_t value,
                      std::uint64_t weight) {
    if (tag == GcdaFirstRun) // A place in the order of first calls, or 0.
      sum = sum == 0 || value == 0 ? sum + value : std::min(sum, value);
    else if (tag >= GcdaAlignments) // Sets of bits.
      sum |= value;
    else
      add_gcda_count(sum, value, weight);
  }
};

/// The sum of the profiles of one object file.
class GcdaSum {
public:
  explicit GcdaSum(const ProfileFiles& files) {
    for (const ProfileFile& file : files) {
      if (file.format.version < oldest_gcc)
        throw bad_input(
            fmt::format("{} was written by GCC {}", file.path.string(), file.format.version),
            fmt::format("collect the profile with GCC {} or later", oldest_gcc));
      reading(file, [&] { add(read_file(file.path), file); });
    }
  }

  /// The file knows a function only by a number.
  void for_each_function(const fs::path& name, const FunctionSink& sink) const {
    for (const auto& [number, function] : functions_) {
      FunctionCounts counts{fmt::format("{};{}", name.string(), number), function.flow_checksum};
      if (const auto arcs = function.counters.find(GcdaArcs); arcs != function.counters.end())
        counts.blocks = arcs->second.values;
      for (const std::uint64_t count : counts.blocks)
        add_counter(counts, count);
      sink(counts);
    }
  }

  [[nodiscard]] std::string bytes() const {
    // GCC scales its idea of "hot" by the second number, so it must not wrap.
    constexpr std::uint64_t largest = std::numeric_limits<std::uint32_t>::max();
    std::string bytes = header_;
    put_gcda(bytes, {GcdaSummary, 8, std::min(runs_, largest), std::min(sum_of_maxima_, largest)},
             4);
    for (const auto& [number, function] : functions_) {
      put_gcda(bytes, {GcdaFunction, 12, number, function.line_checksum, function.flow_checksum},
               4);
      for (const auto& [tag, counters] : function.counters)
        counters.write(tag, bytes);
    }
    put_gcda(bytes, {GcdaEnd}, 4);
    return bytes;
  }

private:
  struct Function {
    std::uint32_t line_checksum = 0;
    std::uint32_t flow_checksum = 0;
    std::map<std::uint32_t, GcdaCounters> counters;
  };

  void add(std::string_view contents, const ProfileFile& file) {
    GcdaBytes bytes(contents);
    // The header has a stamp of the compile, which -fprofile-use does not check.
    header_ = std::max(header_, std::string(bytes.take(16)));
    Function* function = nullptr;
    while (const std::uint32_t tag = bytes.word()) {
      if (tag == GcdaFunction)
        function = add_function(GcdaBytes(bytes.take(bytes.word())), file);
      else if (tag == GcdaSummary)
        add_summary(GcdaBytes(bytes.take(bytes.word())), file.weight);
      else if (function != nullptr && tag >= GcdaArcs && tag <= GcdaPaths)
        function->counters[tag].add(tag, bytes, file.weight);
      else
        throw MalformedProfile(fmt::format("it has an unexpected record, {:#010x}", tag));
    }
    if (!bytes.empty())
      throw MalformedProfile("bytes follow its end");
  }

  void add_summary(GcdaBytes record, std::uint64_t weight) {
    add_weighted(runs_, record.word(), weight);
    add_weighted(sum_of_maxima_, record.word(), weight);
  }

  Function* add_function(GcdaBytes record, const ProfileFile& file) {
    if (record.empty())
      return nullptr; // The linker chose another object's copy.
    const std::uint32_t number = record.word();
    const Function found{record.word(), record.word()};
    Function& function = functions_.try_emplace(number, found).first->second;
    if (function.flow_checksum != found.flow_checksum)
      throw bad_input("the profile " + file.path.string() + " does not match the other inputs",
                      "merge profiles of the same sources, built with the same flags",
                      {fmt::format("function {} has other control flow", number)});
    function.line_checksum = std::min(function.line_checksum, found.line_checksum);
    return &function;
  }

  std::string header_;
  std::uint64_t runs_ = 0;
  std::uint64_t sum_of_maxima_ = 0;
  std::map<std::uint32_t, Function> functions_;
};

std::map<fs::path, ProfileFiles> by_object(const ProfileFiles& files) {
  std::map<fs::path, ProfileFiles> objects;
  for (const ProfileFile& file : files)
    objects[file.name].push_back(file);
  return objects;
}

class GccProfiles final : public ProfileKind {
public:
  GccProfiles() : ProfileKind({.name = "gcc", .member_extension = ".gcda"}) {}

  [[nodiscard]] std::optional<ProfileFormat> identify(std::string_view head) const override {
    // GCC 12.2 is "B22*", backwards.
    if (head.size() < 8 || !head.starts_with(gcda_magic) || head[7] < 'A' || head[6] < '0')
      return std::nullopt;
    const auto major = static_cast<unsigned>(((head[7] - 'A') * 10) + (head[6] - '0'));
    return ProfileFormat{
        .encoding = "binary", .version = major, .variant = fmt::format("GCC {}", major)};
  }

  void for_each_function(const ProfileFiles& files, const ProfileTools& /*tools*/,
                         const FunctionSink& sink) const override {
    for (const auto& [name, parts] : by_object(files))
      GcdaSum(parts).for_each_function(name, sink);
  }

  void merge(const ProfileFiles& files, const fs::path& output, const ProfileTools& /*tools*/,
             bool /*text*/) const override {
    for (const auto& [name, parts] : by_object(files))
      write_file(output / name, GcdaSum(parts).bytes());
  }
};

} // namespace

const ProfileKind& gcc_profiles() {
  static const GccProfiles kind;
  return kind;
}

} // namespace pgo_build

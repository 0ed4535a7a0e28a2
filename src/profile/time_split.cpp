#include "pgo_build/profile/time_split.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace pgo_build {
namespace {

constexpr std::uint64_t sample_page_size = 4096;
constexpr const char* libc_name = "libc.so.6";

/// By the names of glibc, libstdc++, jemalloc, mimalloc and tcmalloc.
bool is_allocator_function(std::string_view symbol) {
  constexpr std::array starts{"_Znw",    "_Zna",         "_Zdl", "_Zda", "_int_",
                              "tcache_", "unlink_chunk", "je_",  "mi_",  "_mi_"};
  constexpr std::array names{"malloc",         "calloc",        "realloc",
                             "free",           "cfree",         "memalign",
                             "posix_memalign", "aligned_alloc", "malloc_consolidate",
                             "sysmalloc"};
  symbol = symbol.substr(0, symbol.find_first_of("@."));
  for (const std::string_view alias : {"__GI_", "__libc_"})
    if (symbol.starts_with(alias))
      symbol.remove_prefix(alias.size());
  return std::ranges::find(names, symbol) != names.end() ||
         std::ranges::any_of(starts, [&](const char* start) { return symbol.starts_with(start); });
}

} // namespace

void TimeSplit::add_line(std::string_view line) {
  line = trim(line);
  const std::size_t symbol_start = line.find(' ');
  const std::size_t file_start = line.find(" (");
  if (file_start == std::string_view::npos || file_start == symbol_start || !line.ends_with(')'))
    return;
  const std::uint64_t address =
      std::strtoull(std::string(line.substr(0, symbol_start)).c_str(), nullptr, 16);
  const std::string_view symbol = trim(line.substr(symbol_start, file_start - symbol_start));
  const fs::path file = line.substr(file_start + 2, line.size() - file_start - 3);
  const std::string name = file.filename();
  ++total_;
  if (is_within(file, tree_))
    return;
  if ((address >> 63U) != 0) {
    ++outside_["the kernel"];
  } else if (is_allocator_function(symbol) || contains(name, "malloc")) {
    ++outside_[allocator_place];
    if (name == libc_name)
      allocator_pages_.insert(address / sample_page_size);
  } else if (name == libc_name && symbol == "[unknown]") {
    ++nameless_in_libc_[address / sample_page_size];
  } else {
    ++outside_[name.starts_with("perf-") || name == "[unknown]" ? "generated code" : name];
  }
}

std::map<std::string, std::uint64_t> TimeSplit::outside() const {
  // A stripped glibc has no names for the inner functions of its allocator, which lie just before
  // malloc and free.
  constexpr std::uint64_t pages_before = 5;
  std::map<std::string, std::uint64_t> places = outside_;
  for (const auto& [page, count] : nameless_in_libc_) {
    const auto next = allocator_pages_.lower_bound(page);
    places[next != allocator_pages_.end() && *next - page <= pages_before ? allocator_place
                                                                          : libc_name] += count;
  }
  return places;
}

} // namespace pgo_build

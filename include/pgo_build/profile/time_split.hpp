// Sorts perf's samples by where they fell: in the build's own code, or where PGO cannot reach.
#pragma once

#include "pgo_build/support/files.hpp"

#include <map>

namespace pgo_build {

inline constexpr const char* allocator_place = "the allocator";

class TimeSplit {
public:
  /// The programs and libraries below `tree` are the build's own.
  explicit TimeSplit(fs::path tree) : tree_(std::move(tree)) {}

  /// A line of `perf script -F ip,sym,dso --no-demangle`.
  void add_line(std::string_view line);

  [[nodiscard]] std::uint64_t total() const { return total_; }
  /// The samples in "the allocator", "the kernel" and each other file, by its name.
  [[nodiscard]] std::map<std::string, std::uint64_t> outside() const;

private:
  fs::path tree_;
  std::uint64_t total_ = 0;
  std::map<std::string, std::uint64_t> outside_;
  /// By page of the C library: the samples without a symbol, and where malloc and free were seen.
  std::map<std::uint64_t, std::uint64_t> nameless_in_libc_;
  std::set<std::uint64_t> allocator_pages_;
};

} // namespace pgo_build

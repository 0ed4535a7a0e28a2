// A sum of contextual profiles in memory, and LLVM's CTXP format 4.
#pragma once

#include "pgo_build/profile/bitstream.hpp"

namespace pgo_build {

/// A recursive program makes trees of any depth, so this one is a table and nothing recurses on it.
class ContextTree {
public:
  static constexpr std::string_view magic = "CTXP";
  static constexpr unsigned version = 4;
  /// The parents of the roots, and of the functions that ran under no root.
  static constexpr std::uint64_t roots = 0;
  static constexpr std::uint64_t outside_roots = 1;
  /// The call site of what ran under a root but was not called by instrumented code.
  static constexpr std::int64_t unhandled = -1;

  struct Place {
    std::uint64_t parent = 0;
    std::int64_t callsite = 0;
    std::uint64_t guid = 0;
    auto operator<=>(const Place&) const = default;
  };
  struct Context {
    std::uint64_t id = 0;           ///< What its callees have as their parent.
    Numbers counters;               ///< The first counts entries.
    std::uint64_t root_entries = 0; ///< Also those of threads that found the root taken.
  };
  using Contexts = std::map<Place, Context>;
  struct Range {
    Contexts::const_iterator first, last;
    [[nodiscard]] auto begin() const { return first; }
    [[nodiscard]] auto end() const { return last; }
    [[nodiscard]] bool empty() const { return first == last; }
  };

  explicit ContextTree(const ProfileFiles& files);

  [[nodiscard]] std::string bytes() const;
  [[nodiscard]] Range children(std::uint64_t parent) const;
  /// The function's name if it is known, and its GUID otherwise.
  [[nodiscard]] std::string name_of(std::uint64_t guid) const;

  Contexts contexts;
  std::map<std::uint64_t, std::string> names;
};

/// The version that a CTXP file declares within `head`; 0 if it declares none.
unsigned contextual_version(std::string_view head);

} // namespace pgo_build

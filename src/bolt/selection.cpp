#include "pgo_build/bolt/selection.hpp"

#include "pgo_build/pgo/symbols.hpp"
#include "pgo_build/support/elf.hpp"

#include <fmt/format.h>

namespace pgo_build {

BoltSelection::BoltSelection(const fs::path& counters, const ProfileTools& tools) {
  std::vector<std::uint64_t> ran; // Static functions of several files may share a key.
  for_each_function(counters, tools, [&](const FunctionCounts& function) {
    if (function.count == 0)
      never_ran_.insert(symbol_key(function.name));
    else
      ran.push_back(symbol_key(function.name));
  });
  for (const std::uint64_t key : ran)
    never_ran_.erase(key);
}

std::string BoltSelection::list_for(const fs::path& file) const {
  std::map<std::string, unsigned> seen;
  std::string list;
  for_each_function_symbol(file, [&](std::string_view name) {
    // BOLT numbers the local symbols of one name from 1.
    if (!never_ran_.contains(symbol_key(name)))
      list += fmt::format("{0}\n{0}/{1}\n", name, ++seen[std::string(name)]);
  });
  return list;
}

} // namespace pgo_build

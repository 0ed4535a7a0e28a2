// Sets the dates in a build tree, so that a new checkout of the same sources recompiles nothing.
#pragma once

#include "pgo_build/build/dependencies.hpp"

namespace pgo_build {

/// A file's mtime in nanoseconds; 0 if it does not exist.
std::int64_t date_of(const fs::path& file);
void set_date(const fs::path& file, std::int64_t date);

/// False for a file outside `tree`, and for one that a link only makes appear in it.
bool belongs_to_tree(const fs::path& file, const fs::path& tree);

/// Moves the tree's files to the present, in their order, and ninja's records with them. Outputs
/// that were out of date with a file outside the tree are deleted; for that, a file in `old_dates`
/// counts by its date there.
void move_dates_forward(const Dependencies& graph, const OutFolder& out,
                        const std::map<std::string, std::int64_t>& old_dates);

} // namespace pgo_build

// Which files, folders and globs a workload names.
#pragma once

#include "pgo_build/workload/bound_workload.hpp"

#include <set>

namespace pgo_build {

/// Absolute. Most do not exist, since any word might be a file's name. One with a wildcard that is
/// no file's name is a glob.
std::set<fs::path> named_paths(const BoundWorkload& bound, const OutFolder& out);

/// The parts of an argument that could be a path: itself, and the FILE of --in=FILE, -fFILE, @FILE,
/// and FILE:FILE.
Strings possible_paths(const std::string& word);

} // namespace pgo_build

// Changes that a makefile's commands need, in a tree that holds a copy of the source.
#pragma once

#include "pgo_build/journal/journal.hpp"

namespace pgo_build {

/// Spells each absolute path into the tree from `folder`. A profile names a function after the path
/// of its file, and GCC a profile after that of its object, so every stage must spell them alike.
Strings with_relative_paths(Strings command, const fs::path& folder, const Journal& journal);

struct ListingCompile {
  Strings args;
  fs::path depfile; ///< As the command names it.
};

/// The compile in the one form that writes a whole depfile: -MD -MT TARGET -MF FILE. That is the
/// project's file if it asks for one, and else `otherwise`.
ListingCompile listing_its_inputs(const Strings& command, const std::string& object,
                                  const fs::path& otherwise);

/// Link flags with which `output` finds the tree's shared libraries, and never those that an
/// earlier run shipped. They leave room for the path that it needs once it is installed.
Strings run_path_flags(const Strings& link, const fs::path& folder, const fs::path& output,
                       const Journal& journal);

} // namespace pgo_build

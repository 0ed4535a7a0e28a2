// The assembler reads the file of an .incbin directive, and no depfile names it.
#pragma once

#include "pgo_build/buildsys/dependencies.hpp"

namespace pgo_build {

using RuleList = std::vector<const Dependencies::Rule*>;

/// The compiles with that directive in a source or a header.
RuleList find_embedding_compiles(const Dependencies& graph);

/// The files outside the source folder and the tree that a string names in those compiles' own
/// sources or definitions.
std::set<fs::path> files_named_by(const RuleList& compiles, const Dependencies& graph,
                                  const fs::path& source);

} // namespace pgo_build

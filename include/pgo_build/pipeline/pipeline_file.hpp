// Where documents come from. Every fault is bad input that gives the file, the place and the fix.
#pragma once

#include "pgo_build/pipeline/document.hpp"

namespace pgo_build {

/// `pgo_modes` are the values that "pgo" may have.
Document load_document(const fs::path& file, const Strings& pgo_modes);

/// `origin` names the text in errors; relative paths start at `folder`.
Document parse_document(std::string_view text, const std::string& origin, const fs::path& folder,
                        const Strings& pgo_modes);

/// The names of the pipelines that are compiled into the program, such as "llvm".
Strings builtin_pipeline_names();
Document builtin_document(const std::string& name, const fs::path& base);

} // namespace pgo_build

// Reading a pipeline file. Every fault is bad input that gives the file, the place and the fix.
#pragma once

#include "pgo_build/pipeline/pipeline.hpp"

namespace pgo_build {

Pipeline read_pipeline(const fs::path& file);

/// `origin` names the text in errors; relative paths start at `base`.
Pipeline parse_pipeline(std::string_view text, const std::string& origin, const fs::path& base);

/// The names of the pipelines that are compiled into the program, such as "llvm".
Strings builtin_pipeline_names();
Pipeline builtin_pipeline(const std::string& name, const fs::path& base);

} // namespace pgo_build

// The one reader: from a pipeline's keys to typed values.
#pragma once

#include "pgo_build/pipeline/document.hpp"
#include "pgo_build/pipeline/field.hpp"

namespace pgo_build {

/// `pgo_modes` are the values that "pgo" may have. Since a file is checked as it is loaded, a fault
/// is blamed on the command line.
Pipeline read_pipeline(const Document& document, const Strings& pgo_modes);

/// For a file in `folder`, whose faults have a line and a column.
Pipeline read_pipeline(const Field& root, const fs::path& folder, const Strings& pgo_modes);

/// Without "kind", the key of the project's settings tells it.
std::optional<ProjectKind>
kind_by_settings(const std::function<bool(const std::string& key)>& has_key);

} // namespace pgo_build

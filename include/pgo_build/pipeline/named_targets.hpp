// The targets that a workload names.
#pragma once

#include "pgo_build/pipeline/placeholders.hpp"

namespace pgo_build {

/// The NAME of each ${target:NAME} anywhere in it.
inline Strings targets_named_by(const Workload& workload) {
  constexpr std::string_view prefix = "target:";
  Strings names;
  for (const std::string& placeholder : placeholders_in(workload))
    if (placeholder.starts_with(prefix))
      names.push_back(placeholder.substr(prefix.size()));
  return names;
}

} // namespace pgo_build

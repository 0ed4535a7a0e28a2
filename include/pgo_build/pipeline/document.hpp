// A pipeline as JSON. Flags and --tune change it, and only then is it read as a Pipeline.
#pragma once

#include "pgo_build/support/json.hpp"

namespace pgo_build {

using Keys = nlohmann::ordered_json;

struct Document {
  Keys keys = Keys::object();
  fs::path base; ///< Where its relative paths start.

  [[nodiscard]] bool has(const std::string& key) const { return keys.contains(key); }
  /// How the document spells a path of the command line: relative if it lies below `base`, so that
  /// a checkout may move.
  [[nodiscard]] std::string spell(const fs::path& path) const;
  /// A pipeline file, for the folder `base`. Each key and each workload has a line.
  [[nodiscard]] std::string text() const;
};

} // namespace pgo_build

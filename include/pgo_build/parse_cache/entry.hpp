// One stored parse, and its bytes.
#pragma once

#include "pgo_build/parse_cache/inputs.hpp"

namespace pgo_build {

struct ParseEntry {
  std::string build_folder; ///< What its paths and messages call the build folder; may be empty.
  ParseInputs inputs;
  std::string obstacle; ///< If set, the parse found that the source must be compiled directly.
  std::string messages;
  std::string bitcode;
};

std::string encode_entry(std::string_view key, const ParseEntry& entry);
/// Empty if the bytes are damaged, of a later version, or those of another key.
std::optional<ParseEntry> decode_entry(std::string_view key, std::string_view bytes);

/// Rewrites paths and messages as a parse in another build folder would have given them.
void move_entry(ParseEntry& entry, const std::string& build_folder);

} // namespace pgo_build

// Compares what the preprocessor prints with and without some headers in front of a source.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pgo_build {

/// Equal for two outputs of `clang -E` that differ only in the order of whole headers. It differs
/// if a macro changes a line, or a header moves out of a namespace or the reach of a pragma.
std::uint64_t digest_in_any_order(std::string_view preprocessed);

/// A hash of the part that -include put in front of the source, with the paths of its files.
std::string digest_of_forced_includes(std::string_view preprocessed);

} // namespace pgo_build

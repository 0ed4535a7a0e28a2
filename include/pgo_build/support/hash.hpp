// Fingerprints of contents: 128 bits of XXH3, as 32 hexadecimal digits.
#pragma once

#include "pgo_build/support/files.hpp"

#include <memory>

struct XXH3_state_s;

namespace pgo_build {

class Hasher {
public:
  Hasher();
  void add(std::string_view bytes);
  /// Adds a labelled value such that no two sequences of fields give the same bytes.
  void add_field(std::string_view label, std::string_view value);
  [[nodiscard]] std::string digest() const;

private:
  std::shared_ptr<XXH3_state_s> state_;
};

std::string hash_text(std::string_view text);
std::string hash_file(const fs::path& file);
/// A 64-bit hash, for keeping many long names in little memory.
std::uint64_t hash_number(std::string_view text, std::uint64_t seed = 0);

} // namespace pgo_build

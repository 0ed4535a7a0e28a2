#include "pgo_build/support/hash.hpp"

#include <xxhash.h>

namespace pgo_build {

Hasher::Hasher() : state_(XXH3_createState(), XXH3_freeState) { XXH3_128bits_reset(state_.get()); }

void Hasher::add(std::string_view bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

void Hasher::add_field(std::string_view label, std::string_view value) {
  for (const std::string_view part : {label, value}) {
    add(std::to_string(part.size()) + ":");
    add(part);
  }
}

std::string Hasher::digest() const {
  XXH128_canonical_t bytes;
  XXH128_canonicalFromHash(&bytes, XXH3_128bits_digest(state_.get()));
  return to_hex({reinterpret_cast<const char*>(bytes.digest), sizeof bytes.digest});
}

std::string hash_text(std::string_view text) {
  Hasher hasher;
  hasher.add(text);
  return hasher.digest();
}

std::string hash_file(const fs::path& file) {
  Hasher hasher;
  for_each_block(file, [&](std::string_view block) { hasher.add(block); });
  return hasher.digest();
}

std::uint64_t hash_number(std::string_view text, std::uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

} // namespace pgo_build

// LLVM's number for a function: the first eight bytes of the MD5 of its name.
#include "pgo_build/profile/contextual.hpp"
#include "pgo_build/profile/kind.hpp"

#include <array>
#include <md5.h>

namespace pgo_build {

std::uint64_t function_guid(std::string_view name) {
  MD5_CTX state;
  std::array<std::uint8_t, MD5_DIGEST_LENGTH> digest{};
  MD5Init(&state);
  MD5Update(&state, reinterpret_cast<const std::uint8_t*>(name.data()), name.size());
  MD5Final(digest.data(), &state);
  return little_endian(std::string(digest.begin(), digest.begin() + 8));
}

} // namespace pgo_build

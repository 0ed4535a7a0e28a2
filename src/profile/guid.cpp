// LLVM's number for a function: the first eight bytes of the MD5 of its name (RFC 1321).
#include "pgo_build/profile/contextual.hpp"
#include "pgo_build/profile/kind.hpp"

#include <bit>
#include <cmath>

namespace pgo_build {
namespace {

using Md5State = std::array<std::uint32_t, 4>;

void add_md5_block(Md5State& state, std::string_view block) {
  static const auto sines = [] {
    std::array<std::uint32_t, 64> table{};
    for (unsigned step = 0; step < table.size(); ++step)
      table[step] = static_cast<std::uint32_t>(std::ldexp(std::abs(std::sin(step + 1.0)), 32));
    return table;
  }();
  constexpr std::array rotations{7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  auto [a, b, c, d] = state;
  for (std::size_t step = 0; step < sines.size(); ++step) {
    const std::size_t round = step / 16;
    const std::array mixes{(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
    const std::array words{step, (5 * step) + 1, (3 * step) + 5, 7 * step};
    const auto word =
        static_cast<std::uint32_t>(little_endian(block.substr(4 * (words[round] % 16), 4)));
    const std::uint32_t sum = a + mixes[round] + sines[step] + word;
    a = std::exchange(d, std::exchange(c, b));
    b += std::rotl(sum, rotations[(4 * round) + (step % 4)]);
  }
  state = {state[0] + a, state[1] + b, state[2] + c, state[3] + d};
}

} // namespace

std::uint64_t function_guid(std::string_view name) {
  std::string message = std::string(name) + '\x80';
  message.resize(((name.size() + 8) / 64 * 64) + 56);
  for (unsigned shift = 0; shift < 64; shift += 8)
    message += static_cast<char>((std::uint64_t{name.size()} * 8) >> shift);
  Md5State state{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  for (std::size_t start = 0; start < message.size(); start += 64)
    add_md5_block(state, std::string_view(message).substr(start, 64));
  return state[0] | (std::uint64_t{state[1]} << 32U);
}

} // namespace pgo_build

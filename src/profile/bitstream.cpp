// Blocks and records, packed in bits from the least significant up.
#include "pgo_build/profile/bitstream.hpp"

namespace pgo_build {
namespace {

enum BitstreamCode : std::uint8_t { EndBlockCode = 0, EnterBlockCode = 1, PlainRecordCode = 3 };
constexpr unsigned plain_code_width = 2;
constexpr unsigned operand_width = 6;

} // namespace

std::uint64_t BitstreamReader::fixed(std::uint64_t width) {
  if (width > (bytes_.size() * 8) - position_)
    throw MalformedProfile("it is cut short");
  std::uint64_t value = 0;
  for (std::uint64_t bit = 0; bit < width; ++bit, ++position_) {
    const std::uint64_t byte = static_cast<unsigned char>(bytes_[position_ / 8]);
    value |= ((byte >> (position_ % 8)) & 1U) << bit;
  }
  return value;
}

std::uint64_t BitstreamReader::variable(unsigned width) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += width - 1) {
    value |= fixed(width - 1) << shift;
    if (fixed(1) == 0)
      return value;
  }
  throw MalformedProfile("a number has more than 64 bits");
}

BitstreamReader::Entry BitstreamReader::next() {
  const std::uint64_t code = fixed(open_.empty() ? plain_code_width : open_.back().code_width);
  if (code == EnterBlockCode) {
    const std::uint64_t id = variable(8);
    const std::uint64_t code_width = variable(4);
    align();
    const std::uint64_t size = fixed(32) * 32;
    if (code_width > 32 || position_ + size > bytes_.size() * 8)
      throw MalformedProfile("it is cut short: a block ends past its end");
    open_.push_back({code_width, position_ + size});
    return {Entry::Block, id};
  }
  if (code == PlainRecordCode && !open_.empty()) {
    Entry record{Entry::Record, variable(operand_width)};
    for (std::uint64_t left = variable(operand_width); left > 0; --left)
      record.values.push_back(variable(operand_width));
    return record;
  }
  align();
  if (code != EndBlockCode || open_.empty() || open_.back().end != position_)
    throw MalformedProfile("a block does not end where it says");
  open_.pop_back();
  return {};
}

void BitstreamReader::skip_block() {
  position_ = open_.back().end;
  open_.pop_back();
}

void BitstreamWriter::fixed(std::uint64_t value, unsigned width) {
  for (unsigned bit = 0; bit < width; ++bit, ++position_) {
    if (position_ % 8 == 0)
      bytes_ += '\0';
    bytes_.back() = static_cast<char>(static_cast<unsigned char>(bytes_.back()) |
                                      (((value >> bit) & 1U) << (position_ % 8)));
  }
}

void BitstreamWriter::variable(std::uint64_t value, unsigned width) {
  do {
    fixed(value, width - 1);
    value >>= width - 1;
    fixed(value != 0 ? 1 : 0, 1);
  } while (value != 0);
}

void BitstreamWriter::enter_block(std::uint64_t id) {
  fixed(EnterBlockCode, plain_code_width);
  variable(id, 8);
  variable(plain_code_width, 4);
  align();
  fixed(0, 32); // The size, which `end_block` fills in.
  starts_.push_back(bytes_.size());
}

void BitstreamWriter::record(std::uint64_t id, const Numbers& values) {
  fixed(PlainRecordCode, plain_code_width);
  variable(id, operand_width);
  variable(values.size(), operand_width);
  for (const std::uint64_t value : values)
    variable(value, operand_width);
}

void BitstreamWriter::end_block() {
  fixed(EndBlockCode, plain_code_width);
  align();
  const std::size_t words = (bytes_.size() - starts_.back()) / 4;
  for (std::size_t index = 0; index < 4; ++index)
    bytes_[starts_.back() - 4 + index] = static_cast<char>(words >> (8 * index));
  starts_.pop_back();
}

} // namespace pgo_build

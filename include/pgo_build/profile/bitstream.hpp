// The part of LLVM's bitstream container that contextual profiles use: no abbreviations.
#pragma once

#include "pgo_build/profile/kind.hpp"

namespace pgo_build {

using Numbers = std::vector<std::uint64_t>;

/// Throws MalformedProfile.
class BitstreamReader {
public:
  struct Entry {
    enum Type : std::uint8_t { End, Block, Record } type = End;
    std::uint64_t id = 0;
    Numbers values; ///< Of a record.
  };

  /// `bytes` start after the magic number, and must outlive the reader.
  explicit BitstreamReader(std::string_view bytes) : bytes_(bytes) {}

  /// True after the last outermost block.
  [[nodiscard]] bool done() const { return open_.empty() && position_ == bytes_.size() * 8; }
  /// A block is entered, and its entries follow.
  Entry next();
  /// Leaves the innermost block without reading it.
  void skip_block();

private:
  struct OpenBlock {
    std::uint64_t code_width;
    std::uint64_t end;
  };

  std::uint64_t fixed(std::uint64_t width);
  std::uint64_t variable(unsigned width);
  void align() { fixed(-position_ % 32); }

  std::string_view bytes_;
  std::uint64_t position_ = 0; ///< In bits.
  std::vector<OpenBlock> open_;
};

class BitstreamWriter {
public:
  void enter_block(std::uint64_t id);
  void record(std::uint64_t id, const Numbers& values);
  void end_block();
  /// Whole once every block has ended.
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

private:
  void fixed(std::uint64_t value, unsigned width);
  void variable(std::uint64_t value, unsigned width);
  void align() { fixed(0, -position_ % 32); }

  std::string bytes_;
  std::uint64_t position_ = 0;
  std::vector<std::size_t> starts_; ///< Of the open blocks' contents, in bytes.
};

} // namespace pgo_build

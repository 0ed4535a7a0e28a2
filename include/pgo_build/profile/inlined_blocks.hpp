// clang inlines small functions before it places counters, so their blocks count for the caller.
// This tells, from the IR with line tables, which function each counter's block came from.
#pragma once

#include "pgo_build/support/text.hpp"

#include <map>

namespace pgo_build {

class InlinedBlocks {
public:
  explicit InlinedBlocks(const std::string& symbol) : definition_("@" + symbol + "(") {}

  /// A line of the module, as `-mllvm -print-before=instrprof` prints it.
  void add_line(std::string_view line);
  /// The function that `symbol` called and that holds this counter's block; empty if it is its own.
  [[nodiscard]] std::string callee_at(std::size_t counter) const;

private:
  /// A piece of debug info. 0 stands for no such piece.
  struct Node {
    std::uint32_t scope = 0;
    std::uint32_t inlined_at = 0;
  };

  void add_instruction(std::string_view line);
  void add_node(std::string_view line);
  [[nodiscard]] Node node(std::uint32_t number) const {
    return number < nodes_.size() ? nodes_[number] : Node();
  }

  std::string definition_;
  bool inside_ = false;
  std::vector<std::size_t> counters_of_block_;
  std::map<std::size_t, std::uint32_t> locations_; ///< Of the end of each counter's block.
  std::vector<Node> nodes_;
  std::map<std::uint32_t, std::string> functions_;
};

} // namespace pgo_build

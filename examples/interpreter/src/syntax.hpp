// A parsed script: trees in which every name has become an index.
#pragma once

#include "value.hpp"

#include <algorithm>

namespace pebble {

/// The comments list a node's children.
enum class Op : std::uint8_t {
  Constant,
  Variable,
  MakeList,    ///< The items.
  Item,        ///< A list or string, an index.
  Call,        ///< The arguments.
  CallBuiltin, ///< The arguments.
  Not,         ///< The operand.
  And,         ///< Left, right; and so on up to GreaterEqual.
  Or,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  SetVariable, ///< The value.
  SetItem,     ///< A list, an index, the value.
  Block,       ///< The statements.
  If,          ///< The condition, a block, perhaps an alternative.
  While,       ///< The condition, a block.
  For,         ///< The start, the end, a block.
  Break,
  Return, ///< The value.
};

struct Node {
  Op op = Op::Block;
  int line = 0;
  int height = 1;        ///< Of the tree that starts here.
  std::size_t index = 0; ///< Of the variable, function or builtin.
  Value constant;
  std::vector<Node> children;
};

/// Trees are read and walked by recursion, so their height has a limit.
constexpr int max_nesting = 200;

inline void check_nesting(int depth, int line) {
  if (depth > max_nesting)
    throw ScriptError(line, "nested more than " + std::to_string(max_nesting) + " deep");
}

inline void adopt(Node& parent, Node child) {
  parent.height = std::max(parent.height, child.height + 1);
  check_nesting(parent.height, child.line);
  parent.children.push_back(std::move(child));
}

template <typename... Children> Node make_node(Op op, int line, Children... children) {
  Node node;
  node.op = op;
  node.line = line;
  (adopt(node, std::move(children)), ...);
  return node;
}

inline Node make_constant(Value value, int line) {
  Node node = make_node(Op::Constant, line);
  node.constant = std::move(value);
  return node;
}

struct Function {
  std::string name;
  std::size_t parameters = 0;
  std::size_t variables = 0; ///< The parameters come first among them.
  Node body;
};

struct Program {
  std::vector<Function> functions;
  Function main; ///< The statements outside any function.
};

} // namespace pebble

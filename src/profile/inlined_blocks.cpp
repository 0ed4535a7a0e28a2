#include "pgo_build/profile/inlined_blocks.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// What follows the last `label` in the line, up to one of `ends`.
std::string_view ir_field(std::string_view line, std::string_view label, const char* ends) {
  const std::size_t at = line.rfind(label);
  if (at == std::string_view::npos)
    return {};
  line.remove_prefix(at + label.size());
  return line.substr(0, line.find_first_of(ends));
}

std::uint32_t ir_number(std::string_view line, std::string_view label) {
  return static_cast<std::uint32_t>(parse_unsigned(ir_field(line, label, ",) ")).value_or(0));
}

} // namespace

void InlinedBlocks::add_line(std::string_view line) {
  if (line.starts_with("define "))
    inside_ = contains(line, definition_);
  else if (line.starts_with('!'))
    add_node(line);
  else if (!line.starts_with(' '))
    counters_of_block_.clear();
  else if (inside_)
    add_instruction(line);
}

void InlinedBlocks::add_instruction(std::string_view line) {
  if (contains(line, "@llvm.instrprof.increment"))
    counters_of_block_.push_back(ir_number(line, ", i32 "));
  // A block may start in a small helper, but it ends with a branch of the function that owns it.
  if (const std::uint32_t location = ir_number(line, "!dbg !"); location != 0)
    for (const std::size_t counter : counters_of_block_)
      locations_[counter] = location;
}

void InlinedBlocks::add_node(std::string_view line) {
  const std::uint32_t number = ir_number(line.substr(0, line.find(' ')), "!");
  if (contains(line, "!DISubprogram(")) {
    const std::string_view symbol = ir_field(line, "linkageName: \"", "\"");
    functions_[number] = symbol.empty() ? ir_field(line, "name: \"", "\"") : symbol;
  } else if (contains(line, "!DILocation(") || contains(line, "!DILexicalBlock")) {
    nodes_.resize(std::max<std::size_t>(nodes_.size(), number + 1));
    nodes_[number] = {ir_number(line, "scope: !"), ir_number(line, "inlinedAt: !")};
  }
}

std::string InlinedBlocks::callee_at(std::size_t counter) const {
  const auto found = locations_.find(counter);
  std::uint32_t scope = 0;
  for (Node at = node(found == locations_.end() ? 0 : found->second); at.inlined_at != 0;
       at = node(at.inlined_at))
    scope = at.scope;
  while (scope != 0 && !functions_.contains(scope))
    scope = node(scope).scope;
  return scope == 0 ? "" : functions_.at(scope);
}

} // namespace pgo_build

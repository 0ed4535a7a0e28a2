// Recursive descent for statements, precedence climbing for expressions.
#include "parser.hpp"

#include "builtins.hpp"
#include "token_reader.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

namespace pebble {
namespace {

struct Infix {
  std::string_view symbol;
  Op op;
  int precedence;
};

constexpr int comparison_precedence = 3;
constexpr int prefix_precedence = 6;
constexpr std::array<Infix, 13> infixes = {{
    {"or", Op::Or, 1},
    {"and", Op::And, 2},
    {"==", Op::Equal, comparison_precedence},
    {"!=", Op::NotEqual, comparison_precedence},
    {"<", Op::Less, comparison_precedence},
    {"<=", Op::LessEqual, comparison_precedence},
    {">", Op::Greater, comparison_precedence},
    {">=", Op::GreaterEqual, comparison_precedence},
    {"+", Op::Add, 4},
    {"-", Op::Subtract, 4},
    {"*", Op::Multiply, 5},
    {"/", Op::Divide, 5},
    {"%", Op::Remainder, 5},
}};

Integer read_integer(const Token& token) {
  const std::string digits(token.text);
  const char* const last = digits.data() + digits.size();
  Integer number = 0;
  const auto [end, error] = std::from_chars(digits.data(), last, number);
  if (error != std::errc() || end != last)
    throw ScriptError(token.line, token.describe() + " is not a 64-bit integer");
  return number;
}

template <typename Named>
std::optional<std::size_t> find_named(const std::vector<Named>& list, std::string_view name) {
  for (std::size_t index = 0; index < list.size(); ++index)
    if (list[index].name == name)
      return index;
  return std::nullopt;
}

class Parser : TokenReader {
public:
  explicit Parser(std::string_view script) : TokenReader(script) {}

  Program program() {
    while (peek().kind != Token::Kind::End) {
      if (accept("fn"))
        function();
      else
        adopt(program_.main.body, statement());
    }
    program_.main.variables = scope_.most;
    return std::move(program_);
  }

private:
  struct Scope {
    std::vector<std::string_view> names; ///< The variables in sight, by index.
    std::size_t most = 0;
    int loops = 0;
  };

  std::size_t declare(const Token& variable) {
    scope_.names.push_back(variable.text);
    scope_.most = std::max(scope_.most, scope_.names.size());
    return scope_.names.size() - 1;
  }

  void function() {
    const Token title = name();
    if (find_named(program_.functions, title.text) || find_named(builtins(), title.text))
      throw ScriptError(title.line, title.describe() + " is already defined");
    Scope outer;
    std::swap(outer, scope_);
    expect("(");
    commas_until(")", [&] { declare(name()); });
    // Listed before its body is read, so that it can call itself.
    program_.functions.push_back({std::string(title.text), scope_.names.size(), 0, {}});
    program_.functions.back().body = block();
    program_.functions.back().variables = scope_.most;
    std::swap(outer, scope_);
  }

  Node block() {
    Node node = make_node(Op::Block, peek().line);
    const std::size_t in_sight = scope_.names.size();
    expect("{");
    while (!accept("}")) {
      if (peek().kind == Token::Kind::End)
        expected("'}'");
      adopt(node, statement());
    }
    scope_.names.resize(in_sight);
    return node;
  }

  Node statement() {
    check_nesting(++depth_, peek().line);
    Node node;
    if (sees("if")) {
      node = conditional();
    } else if (sees("while") || sees("for")) {
      node = loop();
    } else {
      node = simple_statement();
      expect(";");
    }
    --depth_;
    return node;
  }

  Node conditional() {
    Node node = make_node(Op::If, take().line);
    adopt(node, expression());
    adopt(node, block());
    if (accept("else"))
      adopt(node, sees("if") ? statement() : block());
    return node;
  }

  Node loop() {
    const Token keyword = take();
    Node node = make_node(keyword.text == "for" ? Op::For : Op::While, keyword.line);
    const std::size_t in_sight = scope_.names.size();
    if (node.op == Op::For) {
      const Token counter = name();
      expect("in");
      adopt(node, expression());
      expect("..");
      adopt(node, expression());
      node.index = declare(counter);
    } else {
      adopt(node, expression());
    }
    ++scope_.loops;
    adopt(node, block());
    --scope_.loops;
    scope_.names.resize(in_sight);
    return node;
  }

  Node simple_statement() {
    const int line = peek().line;
    if (accept("return"))
      return make_node(Op::Return, line, sees(";") ? make_constant(Nil(), line) : expression());
    if (accept("break")) {
      if (scope_.loops == 0)
        throw ScriptError(line, "'break' is outside any loop");
      return make_node(Op::Break, line);
    }
    if (!accept("let"))
      return assignment();
    const Token variable = name();
    expect("=");
    Node node = make_node(Op::SetVariable, line, expression());
    node.index = declare(variable);
    return node;
  }

  Node assignment() {
    Node node = expression();
    if (!accept("="))
      return node;
    if (node.op != Op::Variable && node.op != Op::Item)
      throw ScriptError(node.line, "only a variable or an item can be assigned to");
    node.op = node.op == Op::Variable ? Op::SetVariable : Op::SetItem;
    adopt(node, expression());
    return node;
  }

  [[nodiscard]] const Infix* infix(int weakest) const {
    for (const Infix& candidate : infixes)
      if (candidate.precedence >= weakest && sees(candidate.symbol))
        return &candidate;
    return nullptr;
  }

  Node expression(int weakest = 0) {
    check_nesting(++depth_, peek().line);
    Node left = operand();
    while (const Infix* found = infix(weakest)) {
      const int line = take().line;
      left = make_node(found->op, line, std::move(left), expression(found->precedence + 1));
    }
    --depth_;
    return left;
  }

  Node operand() {
    const int line = peek().line;
    if (accept("not"))
      return make_node(Op::Not, line, expression(comparison_precedence));
    if (accept("-"))
      return make_node(Op::Subtract, line, make_constant(Integer{0}, line),
                       expression(prefix_precedence));
    Node node = primary();
    while (accept("[")) {
      node = make_node(Op::Item, line, std::move(node), expression());
      expect("]");
    }
    return node;
  }

  Node primary() {
    if (accept("(")) {
      Node inner = expression();
      expect(")");
      return inner;
    }
    if (accept("["))
      return sequence(Op::MakeList, peek().line, "]");
    if (peek().kind != Token::Kind::Name)
      return literal();
    const Token token = name();
    return accept("(") ? call(token) : variable(token);
  }

  Node literal() {
    const Token token = peek();
    Value value;
    if (token.kind == Token::Kind::Number)
      value = read_integer(token);
    else if (token.kind == Token::Kind::String)
      value = make_string(std::string(token.text));
    else if (sees("true") || sees("false"))
      value = sees("true");
    else if (!sees("nil"))
      expected("an expression");
    take();
    return make_constant(std::move(value), token.line);
  }

  Node sequence(Op op, int line, const char* close) {
    Node node = make_node(op, line);
    commas_until(close, [&] { adopt(node, expression()); });
    return node;
  }

  [[nodiscard]] Node variable(const Token& token) const {
    const auto found = std::find(scope_.names.rbegin(), scope_.names.rend(), token.text);
    if (found == scope_.names.rend())
      throw ScriptError(token.line, "unknown variable " + token.describe());
    Node node = make_node(Op::Variable, token.line);
    node.index = scope_.names.rend() - found - 1;
    return node;
  }

  Node call(const Token& token) {
    const auto builtin = find_named(builtins(), token.text);
    const auto index = builtin ? builtin : find_named(program_.functions, token.text);
    if (!index)
      throw ScriptError(token.line, "unknown function " + token.describe());
    Node node = sequence(builtin ? Op::CallBuiltin : Op::Call, token.line, ")");
    node.index = *index;
    const std::size_t wanted =
        builtin ? builtins()[*index].parameters : program_.functions[*index].parameters;
    if (node.children.size() != wanted)
      throw ScriptError(token.line, "wrong number of arguments: " + token.describe() + " takes " +
                                        std::to_string(wanted));
    return node;
  }

  int depth_ = 0;
  Scope scope_;
  Program program_;
};

} // namespace

Program parse(std::string_view script) { return Parser(script).program(); }

} // namespace pebble

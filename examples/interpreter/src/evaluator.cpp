// Runs a program by walking its trees.
#include "evaluator.hpp"

#include "builtins.hpp"
#include "operators.hpp"

#include <utility>

namespace pebble {
namespace {

/// Each call is charged the height of its function's tree, which bounds the native stack.
constexpr int max_height = 5000;

enum class Flow : std::uint8_t { Next, Break, Return };

class Evaluator {
public:
  explicit Evaluator(const Program& program) : program_(program) {}

  /// The arguments are the top of the stack, from `frame` on.
  Value run(const Function& function, std::size_t frame, int line) {
    height_ += function.body.height;
    if (height_ > max_height)
      throw ScriptError(line, "calls are nested too deeply");
    stack_.resize(frame + function.variables);
    const std::size_t caller = std::exchange(frame_, frame);
    const Flow flow = execute(function.body);
    frame_ = caller;
    stack_.resize(frame);
    height_ -= function.body.height;
    return flow == Flow::Return ? std::move(returned_) : Value();
  }

private:
  Value& variable(const Node& node) { return stack_[frame_ + node.index]; }
  bool holds(const Node& node) { return as<bool>(evaluate(node), node.line); }

  Value evaluate(const Node& node) {
    if (node.op == Op::Variable)
      return variable(node);
    if (node.op == Op::Constant)
      return node.constant;
    return compute(node);
  }

  /// Kept apart, or every variable and constant would pay for this function's large frame.
  [[gnu::noinline]] Value compute(const Node& node) {
    switch (node.op) {
    case Op::MakeList:
      return make_list(node);
    case Op::Call:
      return run(program_.functions[node.index], push_arguments(node), node.line);
    case Op::CallBuiltin:
      return call_builtin(node);
    case Op::Not:
      return !holds(node.children[0]);
    case Op::And:
      return holds(node.children[0]) && holds(node.children[1]);
    case Op::Or:
      return holds(node.children[0]) || holds(node.children[1]);
    default:
      const Value left = evaluate(node.children[0]);
      const Value right = evaluate(node.children[1]);
      return node.op == Op::Item ? item(left, right, node.line)
                                 : apply(node.op, left, right, node.line);
    }
  }

  Value make_list(const Node& node) {
    auto list = std::make_shared<List>();
    list->items.reserve(node.children.size());
    for (const Node& child : node.children)
      list->items.push_back(evaluate(child));
    return list;
  }

  std::size_t push_arguments(const Node& node) {
    const std::size_t first = stack_.size();
    for (const Node& argument : node.children)
      stack_.push_back(evaluate(argument));
    return first;
  }

  Value call_builtin(const Node& node) {
    const std::size_t first = push_arguments(node);
    Value result = builtins()[node.index].run(stack_.data() + first, node.line);
    stack_.resize(first);
    return result;
  }

  Flow execute(const Node& node) {
    switch (node.op) {
    case Op::Block:
      return run_block(node);
    case Op::If:
      if (holds(node.children[0]))
        return execute(node.children[1]);
      return node.children.size() > 2 ? execute(node.children[2]) : Flow::Next;
    case Op::While:
      return run_while(node);
    case Op::For:
      return run_for(node);
    case Op::Break:
      return Flow::Break;
    case Op::Return:
      returned_ = evaluate(node.children[0]);
      return Flow::Return;
    case Op::SetVariable:
      // The right side comes first, so a call in it may move the stack.
      variable(node) = evaluate(node.children[0]);
      return Flow::Next;
    case Op::SetItem:
      set_item(node);
      return Flow::Next;
    default:
      evaluate(node);
      return Flow::Next;
    }
  }

  void set_item(const Node& node) {
    const Value list = evaluate(node.children[0]);
    const Value index = evaluate(node.children[1]);
    list_item(list, index, node.line) = evaluate(node.children[2]);
  }

  Flow run_block(const Node& node) {
    for (const Node& statement : node.children)
      if (const Flow flow = execute(statement); flow != Flow::Next)
        return flow;
    return Flow::Next;
  }

  Flow run_while(const Node& node) {
    Flow flow = Flow::Next;
    while (flow == Flow::Next && holds(node.children[0]))
      flow = run_block(node.children[1]);
    return flow == Flow::Break ? Flow::Next : flow;
  }

  Flow run_for(const Node& node) {
    const Integer start = as<Integer>(evaluate(node.children[0]), node.line);
    const Integer end = as<Integer>(evaluate(node.children[1]), node.line);
    Flow flow = Flow::Next;
    for (Integer counter = start; flow == Flow::Next && counter < end; ++counter) {
      variable(node) = counter;
      flow = run_block(node.children[2]);
    }
    return flow == Flow::Break ? Flow::Next : flow;
  }

  const Program& program_;
  std::vector<Value> stack_;
  std::size_t frame_ = 0; ///< Where the running function's variables start.
  int height_ = 0;
  Value returned_;
};

} // namespace
} // namespace pebble

bool pebble_evaluate(const pebble::Program& program, pebble::ScriptError& error) {
  // An exception that left a contextual root would skip the code that closes its context.
  try {
    pebble::Evaluator(program).run(program.main, 0, 1);
    return true;
  } catch (const pebble::ScriptError& caught) {
    error = caught;
    return false;
  }
}

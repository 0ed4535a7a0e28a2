// Searching a line by following every path through a pattern at once, in one pass.
#include "pgo_build/pipeline/expectation.hpp"

#include "pgo_build/pipeline/pattern.hpp"

namespace pgo_build {
namespace {

class LineSearch {
public:
  LineSearch(const Pattern& pattern, std::string_view line)
      : pattern_(pattern), line_(line), seen_at_(pattern.size(), std::string_view::npos) {}

  bool run() {
    for (; at_ <= line_.size(); ++at_) {
      pending_.push_back(0);
      while (!pending_.empty()) {
        const std::size_t state = pending_.back();
        pending_.pop_back();
        if (state == pattern_.size())
          return true;
        if (seen_at_[state] != at_)
          visit(state);
      }
      pending_.swap(after_byte_);
    }
    return false;
  }

private:
  using Kind = PatternState::Kind;

  /// False for a place outside the line.
  [[nodiscard]] bool holds(std::size_t place, const ByteSet& bytes) const {
    return place < line_.size() && bytes[static_cast<unsigned char>(line_[place])];
  }

  [[nodiscard]] bool lets_through(Kind kind) const {
    switch (kind) {
    case Kind::LineStart:
      return at_ == 0;
    case Kind::LineEnd:
      return at_ == line_.size() || line_.substr(at_) == "\r";
    case Kind::WordEdge:
    case Kind::NoWordEdge:
      return (holds(at_ - 1, word_bytes()) != holds(at_, word_bytes())) == (kind == Kind::WordEdge);
    default:
      return kind == Kind::Fork;
    }
  }

  void visit(std::size_t index) {
    seen_at_[index] = at_;
    const PatternState& state = pattern_[index];
    if (state.kind == Kind::Jump || state.kind == Kind::Fork)
      pending_.push_back(index + static_cast<std::size_t>(state.distance));
    if (holds(at_, state.bytes))
      after_byte_.push_back(index + 1);
    else if (lets_through(state.kind))
      pending_.push_back(index + 1);
  }

  const Pattern& pattern_;
  std::string_view line_;
  std::size_t at_ = 0;
  std::vector<std::size_t> seen_at_; ///< For each state, where in the line it was last visited.
  std::vector<std::size_t> pending_;
  std::vector<std::size_t> after_byte_;
};

} // namespace

struct Expectation::Compiled {
  Pattern pattern;
};

Expectation::Expectation(const std::string& pattern)
    : compiled_(std::make_shared<const Compiled>(Compiled{compile_pattern(pattern)})) {}

bool Expectation::matches(std::string_view line) const {
  return LineSearch(compiled_->pattern, line).run();
}

} // namespace pgo_build

#include "pgo_build/ship/test_results.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

std::uint64_t first_number(std::string_view text) {
  text = trim(text);
  return parse_unsigned(text.substr(0, text.find(' '))).value_or(0);
}

/// lit's kinds of result that fail a run.
bool is_lit_failure(std::string_view kind) {
  return contains(Strings{"Failed", "Unresolved", "Timed Out", "Unexpectedly Passed"}, kind);
}

} // namespace

void TestResults::read(std::string_view line) {
  if (list_ != List::None && (line.starts_with("  ") || line.starts_with('\t'))) {
    read_item(trim(line));
    return;
  }
  list_ = List::None;
  constexpr std::string_view ctest_failed = "% tests passed, ";
  constexpr std::string_view ctest_total = " failed out of ";
  if (line.ends_with("):") && is_lit_failure(line.substr(0, line.find(" Tests (")))) {
    list_ = List::LitFailures;
  } else if (line.starts_with("Total Discovered Tests: ")) {
    list_ = List::LitCounts;
    summarized = true;
  } else if (line.starts_with("The following tests FAILED:")) {
    list_ = List::CtestFailures;
  } else if (line.starts_with("The following tests did not run:")) {
    list_ = List::CtestNotRun;
  } else if (line.starts_with("No tests were found!!!")) {
    summarized = true;
  } else if (contains(line, ctest_failed) && contains(line, ctest_total)) {
    passed += first_number(line.substr(line.find(ctest_total) + ctest_total.size())) -
              first_number(line.substr(line.find(ctest_failed) + ctest_failed.size()));
    summarized = true;
  }
}

void TestResults::read_item(std::string_view item) {
  if (list_ == List::LitFailures) {
    failed.emplace_back(item);
  } else if (const std::size_t dash = item.find(" - "); list_ == List::LitCounts) {
    // Such as "Passed     : 3018 (97.95%)".
    const std::size_t colon = std::min(item.find(':'), item.size());
    const std::string_view kind = trim(item.substr(0, colon));
    if (colon < item.size() && !is_lit_failure(kind))
      (kind.starts_with("Passed") ? passed : not_run) += first_number(item.substr(colon + 1));
  } else if (list_ == List::CtestFailures && dash != std::string_view::npos) {
    failed.emplace_back(item.substr(dash + 3)); // "2 - name (Failed)"
  } else if (list_ == List::CtestNotRun) {
    ++not_run;
    // ctest counts a skipped test as passed, and leaves a disabled one out.
    passed -= item.ends_with("(Skipped)") && passed > 0 ? 1 : 0;
  }
}

} // namespace pgo_build

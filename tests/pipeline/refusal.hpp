// How the tests of this folder look at a refusal.
#pragma once

#include "pgo_build/pipeline/pipeline_file.hpp"
#include "pgo_build/pipeline/reader.hpp"
#include "pgo_build/support/error.hpp"

namespace pgo_build::test {

/// The message of the bad input that `action` throws. Anything else gives a text that says so.
template <typename Action> std::string refusal_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code == ExitCode::BadInput && !error.fix.empty() ? error.render()
                                                                  : "no bad input with a fix";
  }
  return "accepted";
}

inline Pipeline parse_text(std::string_view text) {
  const Strings modes{"ir", "cs", "sample", "contextual", "none"};
  return read_pipeline(parse_document(text, "p.json", "/base", modes), modes);
}

inline std::string refusal_of_text(std::string_view text) {
  return refusal_of([&] { parse_text(text); });
}

/// A valid file but for `members`.
inline std::string file_with(const std::string& members) {
  return R"({"targets": ["app"], "train": [], )" + members + "}";
}

/// A valid file but for `workloads`.
inline std::string file_training(const std::string& workloads) {
  return R"({"targets": ["app"], "train": [)" + workloads + "]}";
}

} // namespace pgo_build::test

// Reports for the renderers' tests.
#pragma once

#include "pgo_build/report/run_report.hpp"

namespace pgo_build::test {

StepResult ran_step(const std::string& id, const Strings& after, double start, double wall);

/// A finished run with something in every field.
RunReport full_report();
/// The same, but `step` fails at the end, and nothing ships.
RunReport report_failing(const std::string& step, const Error& error);

/// `full_report()` with `text` in every place that a user or a tool fills.
RunReport report_naming(const std::string& text);

} // namespace pgo_build::test

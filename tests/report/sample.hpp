// Reports for the renderers' tests.
#pragma once

#include "pgo_build/report/run_report.hpp"

namespace pgo_build::test {

StepResult ran_step(const std::string& id, const Strings& after, double start, double wall);

/// A finished run with something in every field.
RunReport full_report();

/// `full_report()` with `text` in every place that a user or a tool fills.
RunReport report_naming(const std::string& text);

} // namespace pgo_build::test

// The outcome of a run in a sentence and a table, before any markup.
#pragma once

#include "pgo_build/report/run_report.hpp"

namespace pgo_build {

/// Such as "Shipped pgo, 1.31x as fast as the baseline". It claims no more than the interval shows.
std::string headline(const RunReport& report);

/// Rows of printable cells, the headings first. A column that no variant fills is left out.
std::vector<Strings> variant_rows(const RunReport& report);

} // namespace pgo_build

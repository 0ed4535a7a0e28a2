// From a request's document to the pipeline that its plan follows.
#pragma once

#include "pgo_build/plan/request.hpp"

namespace pgo_build {

/// Adds to a pipeline that was just read what depends on the rest of the request: the source's
/// path, the LTO that its PGO mode needs, and the benchmarks that no key names.
void complete_pipeline(Request& request);

/// The same request for another document.
Request with_document(Request request, Document document);

} // namespace pgo_build

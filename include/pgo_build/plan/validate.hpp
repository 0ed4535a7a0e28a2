// Refuses flags and pipeline fields that contradict each other or name what is not there.
#pragma once

#include "pgo_build/plan/request.hpp"

namespace pgo_build {

void validate(const Request& request);

/// The files and folders that the request reads, as far as they are known before any build.
Paths inputs_of(const Request& request);

} // namespace pgo_build

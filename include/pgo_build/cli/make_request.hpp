// Chooses the pipeline that the flags mean, and applies the flags to it.
#pragma once

#include "pgo_build/cli/arguments.hpp"

namespace pgo_build {

Request make_request(const BuildArguments& given);

/// The out folder as far as the flags alone tell it.
fs::path out_folder_of(const BuildArguments& given);

} // namespace pgo_build

// Chooses the pipeline that the flags mean, and applies the flags to it.
#pragma once

#include "pgo_build/cli/arguments.hpp"

namespace pgo_build {

Request make_request(const BuildArguments& given);

/// The out folder as far as the flags alone tell it.
fs::path out_folder_of(const BuildArguments& given);

/// NAME=VALUE, -DNAME=VALUE, NAME:TYPE=VALUE or a bare NAME; the last of a name wins.
Definitions parse_definitions(const Strings& arguments, const std::string& flag);

} // namespace pgo_build

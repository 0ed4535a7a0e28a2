// The flags of `pgo-build init`, and the project that it is for.
#pragma once

#include "pgo_build/cli/flags.hpp"

namespace pgo_build {

void add_init_flags(FlagTable& flags, InitArguments& given);

/// The folder of the project's top build file: `folder`, or one below it.
fs::path find_top_folder(const fs::path& folder);

} // namespace pgo_build

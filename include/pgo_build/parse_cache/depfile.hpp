// Dependency files, spelled and wrapped as clang does it.
#pragma once

#include "pgo_build/support/text.hpp"

namespace pgo_build {

/// The prerequisites of a depfile's one rule, whose target holds no blank.
Strings read_depfile(std::string_view text);

/// `target` is written as it is, like the value of -MT.
std::string format_depfile(std::string_view target, const Strings& files);

} // namespace pgo_build

// Macros whose value differs between stages or between moments, and so cannot be in a shared parse.
#pragma once

#include "pgo_build/support/text.hpp"

namespace pgo_build {

/// A header after which any mention of such a macro is an error.
std::string poison_header();

/// True if clang's errors say that poison_header() caught one.
bool reports_poison(std::string_view errors);

/// Poison does not reach a macro that was defined before it, as those of -D are.
bool flags_mention_varying_macro(const Strings& args);

} // namespace pgo_build

#include "pgo_build/parse_cache/varying_macros.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

constexpr std::string_view varying_macros =
    "__DATE__ __TIME__ __TIMESTAMP__ __LLVM_INSTR_PROFILE_GENERATE __LLVM_INSTR_PROFILE_USE";

} // namespace

std::string poison_header() {
  return "#pragma clang diagnostic push\n"
         "#pragma clang diagnostic ignored \"-Weverything\"\n"
         "#pragma GCC poison " +
         std::string(varying_macros) + "\n#pragma clang diagnostic pop\n";
}

bool reports_poison(std::string_view errors) { return contains(errors, "a poisoned identifier"); }

bool flags_mention_varying_macro(const Strings& args) {
  const std::string text = join(args, " ");
  return std::ranges::any_of(split(varying_macros, ' '),
                             [&](const std::string& macro) { return contains(text, macro); });
}

} // namespace pgo_build

// Reading and extending LLVM's CMake variables.
#pragma once

#include "pgo_build/cmake/invocation.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/toolchain/lto_mode.hpp"

namespace pgo_build {

inline std::string text_of(const CmakeInvocation& invocation, const std::string& name) {
  return invocation.value(name).value_or("");
}

inline bool is_on(const CmakeInvocation& invocation, const std::string& name) {
  return cmake_truth(text_of(invocation, name));
}

/// Set, and false. A variable that is not set is neither on nor off.
inline bool is_off(const CmakeInvocation& invocation, const std::string& name) {
  return invocation.value(name) && !is_on(invocation, name);
}

inline Strings list_of(const CmakeInvocation& invocation, const std::string& name) {
  return split(text_of(invocation, name), ';');
}

/// Adds to a list, after what the user put there.
inline void extend_list(CmakeInvocation& invocation, const std::string& name,
                        const Strings& items) {
  Strings list = list_of(invocation, name);
  append_new(list, items);
  if (!items.empty() && !contains(list, "all"))
    invocation.add_flag(name, join(list, ";"));
}

inline LtoMode lto_of(const CmakeInvocation& invocation) {
  if (to_lower(text_of(invocation, "LLVM_ENABLE_LTO")) == "thin")
    return LtoMode::Thin;
  return is_on(invocation, "LLVM_ENABLE_LTO") ? LtoMode::Full : LtoMode::Off;
}

} // namespace pgo_build

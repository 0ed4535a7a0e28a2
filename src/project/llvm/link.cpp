#include "pgo_build/project/llvm/link.hpp"

#include "pgo_build/project/llvm/variables.hpp"
#include "pgo_build/toolchain/flags.hpp"

#include <boost/algorithm/string/case_conv.hpp>

namespace pgo_build {

std::string linker_of(const CmakeInvocation& invocation) {
  return is_on(invocation, "LLVM_USE_LINKER") ? text_of(invocation, "LLVM_USE_LINKER") : "lld";
}

void link_for_speed(CmakeInvocation& invocation, const fs::path& heap_object, bool does_lto) {
  // Configure probes do not get a build type's link flags. compiler-rt's probes for other
  // architectures would fail on the object, and their runtimes be left out.
  const std::string variable =
      "CMAKE_EXE_LINKER_FLAGS_" +
      boost::to_upper_copy(invocation.value("CMAKE_BUILD_TYPE").value_or(""));
  const bool chose_pie = contains(
      invocation.program_ldflags() + " " + invocation.value(variable).value_or("") + " ", "-pie ");

  Strings flags{heap_object};
  if (!chose_pie && contains(linker_of(invocation), "lld")) {
    const Flags fixed = fixed_address_flags();
    append(flags, fixed.link);
    if (does_lto)
      append(flags, fixed.lto_link);
  }
  invocation.extend_flags(variable, flags);
}

void link_small_tools_quickly(CmakeInvocation& invocation, const Strings& products) {
  Strings names{"llvm-ar",       "llvm-nm",      "llvm-objcopy",   "llvm-objdump",
                "llvm-profdata", "llvm-readobj", "llvm-symbolizer"};
  std::erase_if(names, [&](const std::string& name) { return contains(products, name); });
  if (contains(linker_of(invocation), "lld"))
    invocation.add_default("PGO_BUILD_QUICK_LINKS", join(names, ";"));
}

} // namespace pgo_build

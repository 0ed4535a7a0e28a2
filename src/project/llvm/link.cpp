#include "pgo_build/project/llvm/link.hpp"

#include "pgo_build/project/llvm/variables.hpp"
#include "pgo_build/toolchain/flags.hpp"

#include <boost/algorithm/string/case_conv.hpp>

namespace pgo_build {
namespace {

/// Configure probes do not get a build type's link flags. compiler-rt's probes for other
/// architectures would fail on an object among them, and their runtimes be left out.
std::string program_flags_variable(const CmakeInvocation& invocation) {
  return "CMAKE_EXE_LINKER_FLAGS_" + boost::to_upper_copy(text_of(invocation, "CMAKE_BUILD_TYPE"));
}

} // namespace

std::string linker_of(const CmakeInvocation& invocation) {
  return is_on(invocation, "LLVM_USE_LINKER") ? text_of(invocation, "LLVM_USE_LINKER") : "lld";
}

void link_for_speed(CmakeInvocation& invocation, const Paths& objects) {
  Strings flags(objects.begin(), objects.end());
  // The kernel maps a huge page only where the address is aligned like the offset in the file.
  flags.emplace_back("-Wl,-z,max-page-size=2097152");
  invocation.extend_flags(program_flags_variable(invocation), flags);
}

void choose_addresses(CmakeInvocation& invocation, bool fixed) {
  const Flags flags = fixed_address_flags();
  if (fixed)
    invocation.extend_flags(program_flags_variable(invocation), flags.link);
  // A PIE's link gets these too, so that the two share their ThinLTO cache.
  if (does_lto(lto_of(invocation)) && !is_off(invocation, "LLVM_ENABLE_PIC"))
    invocation.extend_flags(program_flags_variable(invocation), flags.lto_link);
}

void link_small_tools_quickly(CmakeInvocation& invocation, const Strings& products) {
  Strings names{"llvm-ar",       "llvm-nm",      "llvm-objcopy",   "llvm-objdump",
                "llvm-profdata", "llvm-readobj", "llvm-symbolizer"};
  std::erase_if(names, [&](const std::string& name) { return contains(products, name); });
  if (contains(linker_of(invocation), "lld"))
    invocation.add_default("PGO_BUILD_QUICK_LINKS", join(names, ";"));
}

} // namespace pgo_build

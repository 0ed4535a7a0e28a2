#include "pgo_build/project/llvm/backends.hpp"

#include "pgo_build/project/llvm/variables.hpp"

#include <algorithm>
#include <array>
#include <fnmatch.h>
#include <sys/utsname.h>

namespace pgo_build {
namespace {

struct Backend {
  const char* name;
  const char* processors; ///< Patterns for the first part of a triple.
  const char* flags;
};

// With -S go those whose assembler is not LLVM's, or fails on this code. AVR fails at -O0.
constexpr std::array known_backends{
    Backend{"AArch64", "aarch64* arm64*", "--target=aarch64-linux-gnu"},
    Backend{"AMDGPU", "amdgcn r600", "--target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib"},
    Backend{"ARM", "arm* thumb*", "--target=armv7a-linux-gnueabihf"},
    Backend{"AVR", "avr", "--target=avr -mmcu=atmega2560 -Os"},
    Backend{"BPF", "bpf*", "--target=bpf"},
    Backend{"Hexagon", "hexagon", "--target=hexagon"},
    Backend{"Lanai", "lanai", "--target=lanai"},
    Backend{"LoongArch", "loongarch*", "--target=loongarch64-linux-gnu"},
    Backend{"M68k", "m68k", "--target=m68k-linux-gnu"},
    Backend{"MSP430", "msp430", "--target=msp430"},
    Backend{"Mips", "mips*", "--target=mips64el-linux-gnuabi64"},
    Backend{"NVPTX", "nvptx*", "--target=nvptx64-nvidia-cuda -march=sm_70 -S"},
    Backend{"PowerPC", "powerpc* ppc*", "--target=powerpc64le-linux-gnu"},
    Backend{"RISCV", "riscv*", "--target=riscv64-linux-gnu"},
    Backend{"SPIRV", "spirv*", "--target=spirv64 -fintegrated-objemitter"},
    Backend{"Sparc", "sparc*", "--target=sparcv9-linux-gnu"},
    Backend{"SystemZ", "s390x systemz", "--target=s390x-linux-gnu"},
    Backend{"VE", "ve", "--target=ve-linux-gnu"},
    Backend{"WebAssembly", "wasm*", "--target=wasm32"},
    Backend{"X86", "x86_64* amd64 i?86", "--target=x86_64-linux-gnu"},
    Backend{"XCore", "xcore", "--target=xcore -S"},
    Backend{"Xtensa", "xtensa", "--target=xtensa -S"}};

} // namespace

std::string backend_of(const std::string& triple) {
  const std::string processor = triple.substr(0, triple.find('-'));
  for (const Backend& backend : known_backends)
    for (const std::string& pattern : split(backend.processors, ' '))
      if (::fnmatch(pattern.c_str(), processor.c_str(), 0) == 0)
        return backend.name;
  return "";
}

std::string host_triple() {
  utsname system{};
  ::uname(&system);
  return std::string(system.machine) + "-unknown-linux-gnu";
}

bool is_native(const std::string& triple) {
  const std::string host = host_triple();
  return triple.starts_with(host.substr(0, host.find('-') + 1)) && triple.ends_with("linux-gnu");
}

Strings shipped_backends(const LlvmSetup& setup) {
  Strings chosen = split(setup.user.value("LLVM_TARGETS_TO_BUILD").value_or("all"), ';');
  append(chosen, list_of(setup.user, "LLVM_EXPERIMENTAL_TARGETS_TO_BUILD"));
  Strings names;
  for (const std::string& name : chosen)
    if (name == "Native" || name == "host")
      append_new(names, {backend_of(host_triple())});
    else if (name != "all")
      append_new(names, {name});
  if (setup.user.value("LLVM_TARGETS_TO_BUILD").value_or("all") == "all") {
    append_new(names, setup.tree.listed("LLVM_ALL_TARGETS"));
    append_new(names, {backend_of(host_triple())});
  }
  if (text_of(setup.user, "LLVM_EXPERIMENTAL_TARGETS_TO_BUILD") == "all")
    append_new(names, setup.tree.listed("LLVM_ALL_EXPERIMENTAL_TARGETS"));
  return names;
}

Strings flags_to_reach(const std::string& backend) {
  const auto* found = std::ranges::find(known_backends, backend, &Backend::name);
  return found == known_backends.end() ? Strings() : split(found->flags, ' ');
}

} // namespace pgo_build

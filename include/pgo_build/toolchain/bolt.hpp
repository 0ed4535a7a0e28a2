// llvm-bolt: where it is, and how its version spells things.
#pragma once

#include "pgo_build/toolchain/flags.hpp"

namespace pgo_build {

struct Bolt {
  fs::path program; ///< Empty if none is installed.
  unsigned major = 0;

  /// What the instrumenting call needs beside the program; empty if all is there.
  [[nodiscard]] fs::path missing_runtime() const;
  /// The flag for samples without branch stacks.
  [[nodiscard]] std::string plain_samples_flag() const;
};

/// `chosen` if it is given, else the one beside the compiler, else on PATH, else the newest.
Bolt find_bolt(const std::string& chosen, const Toolchain& toolchain);

/// What a build needs so that BOLT can rewrite it. Eager binding lets BOLT bypass the PLT, but
/// stops a plugin with unresolved symbols from loading.
Flags bolt_input_flags(const Toolchain& toolchain, bool eager_binding);

/// What llvm-bolt writes, before it takes its input's place.
inline constexpr const char* bolt_output_name = "rewritten";
inline constexpr const char* default_stale_threshold = "-stale-threshold=10";

/// The defaults of the optimizing call. `large` is for a program of a compiler's size.
Strings bolt_optimize_defaults(bool large);

/// `defaults`, without those that `chosen` names too, and then `chosen`.
Strings override_options(const Strings& defaults, const Strings& chosen);

/// llvm-strip or llvm-objcopy, which are safe after BOLT as GNU's are not; empty if there is none.
fs::path find_llvm_binutil(const std::string& name, const Toolchain& toolchain);

} // namespace pgo_build

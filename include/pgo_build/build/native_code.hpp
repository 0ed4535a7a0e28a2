// Turns the bitcode that LTO leaves in archives and objects into code that any linker takes.
#pragma once

#include "pgo_build/engine/step_context.hpp"
#include "pgo_build/toolchain/toolchain.hpp"

namespace pgo_build {

/// True for a ".o" file of bitcode, or an archive with such a member.
bool holds_bitcode(const fs::path& file);

struct NativeCompiler {
  Toolchain toolchain;
  Strings contextual; ///< The link flags of the contextual profile that the files were built for.
  std::string jobs;
};

/// Replaces the file if it holds bitcode. It may use `scratch`, a folder on the same disk.
void make_native(const fs::path& file, const NativeCompiler& compiler, const fs::path& scratch,
                 StepContext& context);

/// Replaces `file` by an archive that holds the members of `from` themselves, as native code.
void repack_archive(const fs::path& from, const fs::path& file, const NativeCompiler& compiler,
                    const fs::path& scratch, StepContext& context);

} // namespace pgo_build

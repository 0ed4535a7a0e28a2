// What clang prints on standard error, taken apart and put together.
#pragma once

#include "pgo_build/support/text.hpp"

namespace pgo_build {

/// A function that the compiler looked up in the profile.
struct TracedFunction {
  std::uint64_t hash = 0;
  std::string name;
};

/// The output of a compile with -pgo-trace-func-hash.
struct TracedOutput {
  std::string messages; ///< Everything but the trace.
  std::string module;   ///< The source's name; empty if there is no function.
  std::vector<TracedFunction> functions;
};
TracedOutput separate_trace(std::string_view errors);

/// The output of a parse with -v.
struct VerboseOutput {
  std::string messages;   ///< What it prints without -v.
  Strings search_folders; ///< In order, after any that clang left out as missing or repeated.
  std::string gcc_installation;
  Strings config_files;
  Strings config_folders; ///< Where clang looks for those.
};
/// Empty if the output has no search list.
std::optional<VerboseOutput> separate_verbose(std::string_view errors);

/// What one compile would have printed, given what its halves did. The second half knew the source
/// as `bitcode_name`. Empty if it printed more than the trace and warnings about the profile.
std::optional<std::string> join_diagnostics(std::string_view first, std::string_view second,
                                            const std::string& bitcode_name,
                                            const std::string& source);

} // namespace pgo_build

// How each compiler spells what a stage asks of it.
#pragma once

#include "pgo_build/toolchain/lto_mode.hpp"
#include "pgo_build/toolchain/toolchain.hpp"

namespace pgo_build {

struct Flags {
  Strings compile;
  Strings link;
  Strings lto_link; ///< For the links that do LTO, and fatal in some that do not.
  fs::path strip;   ///< If it is given, it replaces the project's strip.
  std::map<std::string, Strings> link_of; ///< Further link flags of single targets.

  Flags& add(const Flags& more);
};

struct CounterOptions {
  bool continuous = false;
  bool atomic = false;
  bool partial_training = false;
};

enum class Counters : std::uint8_t { None, Plain, ContextSensitive };

/// Keeps the build folder's path out of objects, so that stages share their parses, and out folders
/// their results.
Flags prefix_map_flags(const Toolchain& toolchain, const fs::path& tree);
/// Keeps debug info in the linked file. Split off, it would stay behind in a tree that the next run
/// rewrites, and gdb 13 crashes on a .dwp package of DWARF 5.
Flags whole_debug_info_flags(const Toolchain& toolchain);

/// Turns counters on. `tree` is the stage's build folder.
Flags instrument_flags(const Toolchain& toolchain, Counters counters, const fs::path& tree);
/// Goes with `instrument_flags`, or with a project's own spelling of them.
Flags counter_tuning_flags(const Toolchain& toolchain, const CounterOptions& options);

/// Reads counters' profile. `tree` is the stage's build folder.
Flags profile_use_flags(const Toolchain& toolchain, const fs::path& profile, const fs::path& tree);
/// Goes with `profile_use_flags`, or with a project's own spelling of them.
Flags profile_tuning_flags(const Toolchain& toolchain, const CounterOptions& options);

/// For the build that perf samples, and for the one that reads the samples.
Flags sampled_build_flags();
Flags sample_use_flags(const fs::path& profile);

bool reads_contextual_profiles(const Toolchain& toolchain);
/// `runtime` is the collector's object, then compiler-rt's library.
Flags contextual_instrument_flags(const Strings& roots, const Paths& runtime);
Flags contextual_use_flags(const fs::path& profile);

/// ThinLTO keeps its results in `cache`, a relative path.
Flags lto_flags(const Toolchain& toolchain, LtoMode mode, const std::string& cache);
/// Makes lld's ThinLTO cache miss when `key` changes. Its keys leave out a context-sensitive
/// profile, which only the linker reads.
Flags lto_cache_key_flags(const std::string& key);
/// Those of a link's flags that `contextual_use_flags` added.
Strings contextual_link_flags_in(const Strings& link_flags);
/// Keeps a shipped archive usable by any linker, whoever turned LTO on.
Flags native_archive_flags(const Toolchain& toolchain);
/// Links a program at a fixed address with lld, so that it starts without relocating itself.
Flags fixed_address_flags();
/// The link flag that bounds LTO's threads.
std::string lto_jobs_flag(const Toolchain& toolchain, unsigned jobs);

/// True for a flag that one of the functions above adds to a compile.
bool is_stage_flag(std::string_view flag);

} // namespace pgo_build

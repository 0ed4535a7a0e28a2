// One call of llvm-bolt that rewrites a file.
#pragma once

#include "pgo_build/engine/action.hpp"
#include "pgo_build/toolchain/bolt.hpp"

namespace pgo_build {

/// Programs and shared libraries by target name.
using BoltFiles = std::map<std::string, fs::path>;

/// The name of a target's profile, in bolt_profile/ and in a workload's output.
std::string bolt_profile_name(const std::string& target);

/// Beside a profile, its form with a hash of each block, which BOLT can match to changed code.
inline fs::path with_block_hashes(fs::path profile) { return profile.replace_extension(".yaml"); }

/// Where an instrumented target writes, before any ".PID.fdata". Each target has its own folder.
fs::path bolt_raw_file(const fs::path& raw, const std::string& target);

/// Refuses a file that BOLT would fail on, or silently do little for.
void require_bolt_input(const std::string& target, const fs::path& file);

/// Moves what BOLT made of `input` to `place`, mended where BOLT is known to break it.
void take_bolt_output(const fs::path& output, const fs::path& input, const fs::path& place);

/// Runs the call, again without each function that BOLT says it cannot move. Warns of those,
/// and returns them. `on_line` sees the output of every attempt.
Strings call_bolt(Command command, const std::string& target, const std::string& fix,
                  StepContext& context, const LineSink& on_line = {});

} // namespace pgo_build

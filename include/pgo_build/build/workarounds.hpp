// Changes to single targets' flags, made in a configured tree through caches/stage-flags.cmake.
#pragma once

#include "pgo_build/cmake/invocation.hpp"
#include "pgo_build/engine/step_context.hpp"

namespace pgo_build {

/// The configure step runs again if this file of a tree is gone.
inline constexpr const char* configured_marker_name = ".pgo-build-settings";
/// The file of a tree that describes the changes that were kept. It goes whenever the cache does.
inline constexpr const char* workarounds_name = ".pgo-build-ways-round";

/// Those descriptions, as warnings.
Strings workarounds(const fs::path& tree);

/// The arguments that let a new cache keep those changes.
Strings workaround_definitions(const fs::path& tree);

/// Runs a command for what it shows, and logs only how it ended.
bool run_experiment(const Command& command, StepContext& context, const LineSink& listen = {});

/// Each change returns false if CMake refuses it. Unless `keep` follows, the next run undoes it.
class TargetFlags {
public:
  TargetFlags(fs::path tree, StepContext& context);

  /// What the stage gives every target. Empty for a project whose targets cannot differ, as LLVM.
  [[nodiscard]] const Strings& stage_words() const { return stage_words_; }

  bool leave_out(const Strings& words, const Strings& targets);
  /// The same for the flags of counters or a profile, which a link keeps if its libraries need
  /// them.
  bool uninstrument(const Strings& words, const Strings& targets);
  /// False too if the target has such words already.
  bool link_last(const Strings& words, const std::string& target);
  /// Of the words that only these targets' links get, takes away all but `words`.
  bool keep_in_links(const Strings& words, const Strings& targets);
  void keep(const std::string& description) const;

private:
  /// The definition that adds to a variable's words.
  [[nodiscard]] std::string extended(const std::string& name, const Strings& more) const;
  bool define(const Strings& definitions);

  fs::path tree_;
  StepContext& context_;
  Strings stage_words_;
};

} // namespace pgo_build

// Changes to single targets' flags, made in a configured tree.
#pragma once

#include "pgo_build/engine/step_context.hpp"

namespace pgo_build {

/// The configure step runs again if this file of a tree is gone.
inline constexpr const char* configured_marker_name = ".pgo-build-settings";
/// The file of a tree that describes the changes that were kept.
inline constexpr const char* workarounds_name = ".pgo-build-ways-round";

/// Those descriptions, as warnings.
Strings workarounds(const fs::path& tree);

/// Runs a command for what it shows, and logs only how it ended.
bool run_experiment(const Command& command, StepContext& context, const LineSink& listen = {});

/// Each change returns false if it cannot be made, as none can unless the build system says so.
/// Unless `keep` follows, the next run undoes it.
class TargetFlags {
public:
  explicit TargetFlags(fs::path tree) : tree_(std::move(tree)) {}
  virtual ~TargetFlags() = default;

  /// What the stage gives every target. Empty for a project whose targets cannot differ, as LLVM.
  [[nodiscard]] virtual Strings stage_words() const { return {}; }

  virtual bool leave_out(const Strings& /*words*/, const Strings& /*targets*/) { return false; }
  /// The same for the flags of counters or a profile, which a link keeps if its libraries need
  /// them.
  virtual bool uninstrument(const Strings& /*words*/, const Strings& /*targets*/) { return false; }
  /// False too if the target has such words already.
  virtual bool link_last(const Strings& /*words*/, const std::string& /*target*/) { return false; }
  /// Of the words that only these targets' links get, takes away all but `words`.
  virtual bool keep_in_links(const Strings& /*words*/, const Strings& /*targets*/) { return false; }
  void keep(const std::string& description) const;

protected:
  fs::path tree_;
};

} // namespace pgo_build

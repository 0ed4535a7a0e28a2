// Keeps a file's debug info right through BOLT, or stops the run.
#pragma once

#include "pgo_build/engine/step_context.hpp"
#include "pgo_build/plan/request.hpp"
#include "pgo_build/support/dwarf.hpp"

namespace pgo_build {

inline constexpr const char* without_debug_info = "-update-debug-sections=0";

inline bool wants_debug_info(const Request& request) {
  return !request.ship.strip && !contains(request.pipeline.bolt_args, without_debug_info);
}

struct DebugSettings {
  fs::path llvm_objcopy; ///< Empty if there is none.
  fs::path tree;         ///< Where the build left its .dwo files.
  fs::path dwo_folder;   ///< Gets the rewritten ones.
  bool by_gcc = false;
  bool is_wanted = true; ///< False if it is stripped anyway, or the user gave it up.
};

class DebugInfo {
public:
  /// Replaces `file` by a copy with its debug info uncompressed, which BOLT cannot do itself.
  DebugInfo(DebugSettings settings, fs::path file, std::string name, StepContext& context);

  /// Adapts the optimizing call, whose paths are relative to its folder.
  void adapt(Command& command);
  /// After a failed call: makes it leave the debug info out. False if there is none to blame.
  bool give_up(Command& command);
  /// For once `file` is BOLT's output. `separate` are shipped files with its debug info alone.
  void finish(Strings separate) const;

private:
  void convert(const std::string& option) const;

  DebugSettings settings_;
  fs::path file_;
  std::string name_;
  StepContext& context_;
  DwarfInfo dwarf_;
  bool was_compressed_;
  std::string why_lost_;
};

} // namespace pgo_build

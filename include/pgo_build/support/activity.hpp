// Whether a command only computes, one thing at a time. Then its CPU time is what its user would
// wait on a quiet machine, however busy this one is.
#pragma once

namespace pgo_build {

/// Counts looks at a process and all below it.
struct Activity {
  unsigned looks = 0;
  unsigned asleep = 0;   ///< No thread ran or waited for a processor.
  unsigned parallel = 0; ///< Several did.
  unsigned unreaped = 0; ///< A process had ended, and its parent had not yet waited for it.

  void look_at(int pid);
  void add(const Activity& other);
  [[nodiscard]] bool only_computes() const;
};

} // namespace pgo_build

// What the recorders of clang's and GCC's counters share: their side of caches/profile_runtime.c.
#pragma once

#include "pgo_build/build/stage.hpp"
#include "pgo_build/build/support_object.hpp"
#include "pgo_build/workload/train.hpp"

namespace pgo_build {

SupportObject add_counter_runtime(Plan& plan);
/// A stage whose programs count, and are linked with `runtime`.
Stage counting_stage(const Plan& plan, StageSpec spec, Counters counters,
                     const SupportObject& runtime);

class CountsRecorder : public Recorder {
public:
  CountsRecorder(const Plan& plan, BoundWorkload bound, fs::path raw)
      : plan_(plan), bound_(std::move(bound)), raw_(std::move(raw)), as_seen_(raw_) {}

  [[nodiscard]] Command wrap(Command command, std::size_t index) const override;
  void begin(StepContext& context) override;
  Error explain(Error error, StepContext& context) override;
  [[nodiscard]] std::string advice() const override;

protected:
  /// The processes that did not write their counts.
  struct Lost {
    unsigned sudden = 0;   ///< They ended without running exit handlers.
    unsigned shut_out = 0; ///< They could no longer write to the folder.
  };

  /// Tells the compiler's profile runtime to write into `folder`.
  virtual void add_variables(Environment& env, const fs::path& folder) const = 0;

  /// By the build id of the program or library. With GCC that is empty.
  [[nodiscard]] std::map<std::string, Lost> lost_processes() const;
  /// `of` is " of NAME", or empty.
  void warn_of(const Lost& lost, const std::string& of, StepContext& context) const;
  /// What to do about a process that ends by _exit or a signal, unless "continuous" is set.
  [[nodiscard]] std::string sudden_exit_advice() const;

  const Plan& plan_;
  BoundWorkload bound_;
  fs::path raw_; ///< The workload's own folder for raw profiles.

private:
  fs::path as_seen_;
  std::optional<TemporaryFolder> link_folder_;
  Descriptor open_folder_;
};

/// The ID of a file that the runtime named "idID-...".
std::string module_of(const fs::path& file);

} // namespace pgo_build

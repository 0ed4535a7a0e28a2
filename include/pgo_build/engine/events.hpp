// What the engine tells the outside. It prints nothing itself.
#pragma once

#include "pgo_build/support/command.hpp"
#include "pgo_build/support/error.hpp"

namespace pgo_build {

enum class StepStatus : std::uint8_t { Ran, Cached, Failed, Skipped };

/// What a step used over one run or several.
struct Cost {
  double wall_seconds = 0;
  Usage usage;

  void add(const Cost& other) {
    wall_seconds += other.wall_seconds;
    usage.add(other.usage);
  }
};

struct StepResult {
  std::string id;
  Strings after; ///< The steps that it had to wait for.
  StepStatus status = StepStatus::Skipped;
  std::string reason;       ///< Why it ran, did not need to, failed or was skipped.
  double start_seconds = 0; ///< Since the run began.
  double wall_seconds = 0;
  Usage usage;
  Cost spent; ///< On its present result, or towards the next one, in this run and earlier ones.
  bool has_built = false; ///< It is a build, and found work.
  fs::path log;
  Strings warnings;           ///< A cached step repeats those of the run that it stands for.
  std::optional<Error> error; ///< Set if it failed.
};

/// Calls arrive from several threads, but one at a time. A step that is found to be current is
/// finished without being started.
class Observer {
public:
  virtual ~Observer() = default;
  virtual void run_started(std::size_t /*steps*/) {}
  virtual void step_started(const std::string& /*id*/, const std::string& /*reason*/) {}
  virtual void command_started(const std::string& /*id*/, const Command& /*command*/) {}
  virtual void output(const std::string& /*id*/, std::string_view /*line*/) {}
  /// Such as ninja's counter.
  virtual void progress(const std::string& /*id*/, std::uint64_t /*done*/,
                        std::uint64_t /*total*/) {}
  /// The share of its time that a step has behind it, where its counter would mislead.
  virtual void share_done(const std::string& /*id*/, double /*share*/) {}
  virtual void step_finished(const StepResult& /*result*/) {}
};

} // namespace pgo_build

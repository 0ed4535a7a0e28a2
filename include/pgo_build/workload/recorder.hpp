// A way to turn a workload's run into a profile.
#pragma once

#include "pgo_build/engine/action.hpp"
#include "pgo_build/plan/candidate.hpp"

namespace pgo_build {

/// The base class records nothing, which is what checks and benchmarks want.
class Recorder {
public:
  virtual ~Recorder() = default;

  /// The command, changed so that it is recorded. Each command of a workload has its own `index`.
  [[nodiscard]] virtual Command wrap(Command command, std::size_t /*index*/) const {
    return command;
  }
  /// What `finish` would run.
  [[nodiscard]] virtual Commands preview(const fs::path& /*output*/) const { return {}; }
  [[nodiscard]] virtual bool wants_fixed_addresses() const { return false; }
  [[nodiscard]] virtual bool watches_activity() const { return false; }
  [[nodiscard]] virtual Demand demand() const { return Demand::OneJob; }

  virtual void begin(StepContext& /*context*/) {}
  /// Drops what a command wrote although `wrap` was not applied to it, as a configure's probes do.
  virtual void forget(StepContext& /*context*/) {}
  /// Sees each line that the workload prints.
  virtual void read(std::string_view /*line*/) {}
  /// Called now and then while a recorded command runs.
  virtual void watch(StepContext& /*context*/, const Process& /*process*/) {}
  virtual void before_stopping_service() {}

  /// Writes the profiles into the empty folder `output`, or nothing if there is no profile.
  virtual Trained finish(StepContext& /*context*/, const fs::path& /*output*/) { return {}; }
  /// May find out that the recording itself made the workload fail, and say so.
  virtual Error explain(Error failure, StepContext& /*context*/) { return failure; }
  /// What to do about a workload that wrote no profile.
  [[nodiscard]] virtual std::string advice() const { return ""; }
};

/// The name of the one profile that a recorder for PGO writes.
inline constexpr const char* workload_profile_name = "profile";

} // namespace pgo_build

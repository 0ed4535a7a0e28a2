// What a step does, and what it is given to do it with.
#pragma once

#include "pgo_build/engine/events.hpp"
#include "pgo_build/engine/inputs.hpp"
#include "pgo_build/support/json.hpp"
#include "pgo_build/support/runner.hpp"

namespace pgo_build {

using Commands = std::vector<Command>;

/// Runs a step's commands: into its log, with their cost added up and their children marked.
class StepContext : public Runner {
public:
  StepContext(std::string id, const fs::path& log, std::string mark, Observer& observer,
              FileHashes& hashes);

  ExitStatus run(const Command& command, const RunOptions& options) override;
  /// Starts a command that runs beside others. The caller polls it, and calls `account` at its end.
  std::unique_ptr<Process> start(const Command& command, LineSink on_line, bool fixed_addresses);
  void account(const ExitStatus& status) override { usage_.add(status.usage); }
  /// Ends what this step's commands left running, and returns their names.
  Strings end_leftovers(Seconds patience) const;

  void log(std::string_view line);
  /// Logs and shows a line that a command printed, unless it is noise.
  void output(std::string_view line);
  void progress(std::uint64_t done, std::uint64_t total);
  void warn(std::string warning);

  [[nodiscard]] FileHashes& hashes() const { return hashes_; }
  [[nodiscard]] const Usage& usage() const { return usage_; }
  [[nodiscard]] const Strings& warnings() const { return warnings_; }

  /// The facts of this step's last run if its inputs are unchanged since, else an empty object.
  Json previous = Json::object();
  /// Keeps commands and their output out of the log, for a step that repeats them many times.
  bool quiet = false;

private:
  Command announce(const Command& command);
  LineSink logging(LineSink sink);

  std::string id_;
  fs::path log_path_;
  Descriptor log_;
  std::string mark_;
  Observer& observer_;
  FileHashes& hashes_;
  Usage usage_;
  Strings warnings_;
};

struct Outcome {
  Json facts = Json::object(); ///< What later steps and the report may know.
  Paths outputs;               ///< The step reruns if the contents of one change.
  Paths markers;               ///< The step reruns if one disappears.
  std::string digest;          ///< Whatever else of the result matters to the steps that need it.
  bool idle = false;           ///< The build tool found nothing to do.
  std::string reason;          ///< Why the build tool had work.
};

/// How much of the machine a step takes.
enum class Demand : std::uint8_t { OneJob, WholeMachine };

class Action {
public:
  virtual ~Action() = default;

  /// What `run` would run, for a dry run. Touches no file that a step creates.
  [[nodiscard]] virtual Commands preview() const = 0;
  virtual void describe(Inputs& inputs) const { inputs.commands(preview()); }
  /// Does the work, and checks what it made.
  virtual Outcome run(StepContext& context) = 0;

  [[nodiscard]] virtual Demand demand() const { return Demand::OneJob; }
  /// True if only a build tool can tell whether there is work, so that `run` is always called.
  [[nodiscard]] virtual bool asks_build_tool() const { return false; }
  /// The files that the build tool tracks, for telling that later without the tool's own records.
  [[nodiscard]] virtual Paths tracked_sources() const { return {}; }
};

} // namespace pgo_build

// What a running step is given: its log, its commands, and the out folder.
#pragma once

#include "pgo_build/engine/events.hpp"
#include "pgo_build/engine/file_hashes.hpp"
#include "pgo_build/engine/out_folder.hpp"
#include "pgo_build/support/json.hpp"
#include "pgo_build/support/runner.hpp"

namespace pgo_build {

/// Runs a step's commands: into its log, with their cost added up and their children marked.
class StepContext : public Runner {
public:
  StepContext(std::string id, const OutFolder& out, Observer& observer, FileHashes& hashes);

  StepContext(const StepContext&) = delete;
  StepContext& operator=(const StepContext&) = delete;
  ~StepContext() override;

  ExitStatus run(const Command& command, const RunOptions& options) override;
  /// Starts a command that runs beside others. The caller polls it, and calls `account` at its end.
  std::unique_ptr<Process> start(const Command& command, const RunOptions& options);
  void account(const ExitStatus& status) override {
    Runner::account(status);
    usage_.add(status.usage);
  }
  /// Ends what this step's commands left running, and returns their names.
  Strings end_leftovers(Seconds patience) const;

  /// Past a size limit, the log keeps only the last lines.
  void log(std::string_view line);
  /// Logs and shows a line that a command printed, unless it is noise.
  void output(std::string_view line);
  void progress(std::uint64_t done, std::uint64_t total);
  void share_done(double share) { observer_.share_done(id_, share); }
  void warn(std::string warning);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const OutFolder& out() const { return out_; }
  [[nodiscard]] FileHashes& hashes() const { return hashes_; }
  [[nodiscard]] const Usage& usage() const { return usage_; }
  [[nodiscard]] const Strings& warnings() const { return warnings_; }

  /// The result of this step's last run if its inputs are unchanged since, else an empty object.
  Json previous = Json::object();
  /// Keeps commands and their output out of the log, for a step that repeats them many times.
  bool quiet = false;
  /// Set if files that the step described as inputs changed while it ran: true if the step itself
  /// wrote them all. They are then described again, as they are now.
  std::optional<bool> wrote_changed_inputs;

private:
  Command announce(const Command& command);
  LineSink logging(LineSink sink);

  std::string id_;
  const OutFolder& out_;
  fs::path log_path_;
  Descriptor log_;
  std::uint64_t logged_bytes_ = 0;
  std::string log_tail_;
  std::string mark_;
  Observer& observer_;
  FileHashes& hashes_;
  Usage usage_;
  Strings warnings_;
};

} // namespace pgo_build

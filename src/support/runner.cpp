#include "pgo_build/support/runner.hpp"

#include "pgo_build/support/error.hpp"
#include "pgo_build/support/interrupt.hpp"

#include <csignal>

#include <algorithm>
#include <ctime>

namespace pgo_build {

namespace {

thread_local double commands_cpu_seconds = 0;

} // namespace

double cpu_seconds_of_thread() {
  timespec own{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
  return commands_cpu_seconds + static_cast<double>(own.tv_sec) +
         (static_cast<double>(own.tv_nsec) / 1e9);
}

void Runner::account(const ExitStatus& status) { commands_cpu_seconds += status.usage.cpu_seconds; }

ExitStatus Runner::run(const Command& command, const RunOptions& options) {
  throw_if_interrupted();
  LineSplitter lines(options.on_line ? options.on_line : [](std::string_view) {});
  const ByteSink to_lines = [&](std::string_view bytes) { lines.feed(bytes); };
  Process process(command, {.on_output = options.on_stdout ? options.on_stdout : to_lines,
                            .on_error = options.on_stdout ? to_lines : nullptr,
                            .fixed_addresses = options.fixed_addresses,
                            .silent = options.silent});
  const Stopwatch running;
  bool timed_out = false;
  if (options.on_tick) // At once too, so that the caller gets to know even a short process.
    options.on_tick(process);
  // A look takes the command's processor for a moment, so a long run gets fewer.
  const auto pause = [&] {
    return options.activity == nullptr
               ? Seconds(0.1)
               : std::clamp(running.elapsed() / 20, Seconds(0.004), Seconds(0.1));
  };
  while (!process.wait_for(pause())) {
    if (options.activity != nullptr)
      options.activity->look_at(process.pid());
    timed_out = options.timeout && running.elapsed() > *options.timeout;
    if (timed_out || interrupt_signal() != 0) {
      process.stop(Seconds(2));
      process.signal_group(SIGKILL);
      break;
    }
    if (options.on_tick)
      options.on_tick(process);
  }
  account(process.status());
  lines.finish();
  throw_if_interrupted();
  ExitStatus status = process.status();
  status.timed_out = timed_out;
  return status;
}

void Runner::check(const Command& command, const std::string& fix, RunOptions options) {
  OutputTail tail;
  options.on_line = [this, &tail, inner = std::move(options.on_line)](std::string_view line) {
    if (!is_noise(line))
      tail.add(line);
    if (inner)
      inner(line);
  };
  const ExitStatus status = run(command, options);
  if (!status.ok())
    throw tail.error(fs::path(command.args.at(0)).filename().string() + " " + status.describe(),
                     fix, command, status);
}

void OutputTail::add(std::string_view line) {
  constexpr std::size_t kept_lines = 25;
  constexpr std::size_t kept_width = 400;
  const std::string_view start = line.substr(0, 8 * kept_width);
  disk_full_ = disk_full_ || contains(start, "No space left on device") ||
               contains(start, "Disk quota exceeded");
  killed_ = killed_ || trim(start).ends_with("Killed") || contains(start, "Killed signal") ||
            contains(start, "signal 9") || contains(start, "out of memory") ||
            contains(start, "Cannot allocate memory");
  if (lines_.size() == kept_lines)
    lines_.erase(lines_.begin());
  lines_.push_back(std::string(line.substr(0, kept_width)) +
                   (line.size() > kept_width ? "..." : ""));
  if (first_error_.empty() && (contains(start, "error: ") || start.starts_with("CMake Error")))
    first_error_ = lines_.back();
}

Strings OutputTail::evidence(const Command& command) const {
  Strings evidence{"command: " + command.to_log()};
  if (!command.cwd.empty())
    evidence.push_back("in: " + command.cwd.string());
  if (!first_error_.empty() && !contains(lines_, first_error_))
    evidence.push_back("first error: " + first_error_);
  for (const std::string& line : lines_)
    evidence.push_back("| " + line);
  return evidence;
}

bool OutputTail::ran_out_of_memory(const ExitStatus& status) const {
  return killed_ || (status.signal == SIGKILL && !status.timed_out);
}

std::string OutputTail::advice(const ExitStatus& status, const std::string& otherwise) const {
  if (disk_full_)
    return "the disk is full: free some space or add --low-disk, and run the same command again";
  if (ran_out_of_memory(status))
    return "a process was killed, which usually means that memory ran out: "
           "run the same command again with a lower -j";
  return otherwise;
}

Error OutputTail::error(const std::string& cause, const std::string& fix, const Command& command,
                        const ExitStatus& status) const {
  Error error = failure(cause, advice(status, fix), evidence(command));
  if (status.timed_out)
    error.kind = Error::Kind::TimedOut;
  else
    error.kind = disk_full_ || ran_out_of_memory(status) ? Error::Kind::OutOfRoom
                                                         : Error::Kind::CommandFailed;
  return error;
}

Captured capture(const Command& command) {
  Captured captured;
  captured.status = Runner().run(
      command, {.on_line = [&](std::string_view line) { captured.err.append(line) += '\n'; },
                .on_stdout = [&](std::string_view bytes) { captured.out += bytes; }});
  return captured;
}

} // namespace pgo_build

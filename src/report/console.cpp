// Engine events as lines on standard error, and on a terminal a status line below them.
#include "pgo_build/report/console.hpp"

#include "pgo_build/report/display.hpp"
#include "pgo_build/report/progress.hpp"

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

namespace pgo_build {
namespace {

/// The parameters of ANSI's "select graphic rendition".
enum class Ink : std::uint8_t { Bold = 1, Faint = 2, Red = 31, Green = 32, Yellow = 33, Cyan = 36 };

constexpr std::string_view erase_line = "\r\x1b[K";
/// Less would be shown as "0.0s".
constexpr Seconds no_time{0.05};

/// Asked at each redraw, since a window can be resized.
std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

spdlog::level::level_enum lowest_level(Verbosity verbosity) {
  if (verbosity == Verbosity::Quiet)
    return spdlog::level::warn;
  return verbosity == Verbosity::Verbose ? spdlog::level::debug : spdlog::level::info;
}

class StderrConsole final : public Console {
public:
  explicit StderrConsole(Verbosity verbosity) {
    // No end of line, because the status line has none.
    log_.set_formatter(
        std::make_unique<spdlog::pattern_formatter>("%v", spdlog::pattern_time_type::utc, ""));
    log_.set_level(lowest_level(verbosity));
    if (verbosity != Verbosity::Quiet)
      ticker_ = std::jthread([this](const std::stop_token& stop) { tick_until(stop); });
  }

  ~StderrConsole() override {
    ticker_ = {};
    if (!status_.empty())
      log_.log(spdlog::level::info, erase_line);
  }

  void note(std::string_view text) override {
    const std::scoped_lock lock(mutex_);
    print(spdlog::level::info, printable_lines(text));
  }

  void warning(std::string_view text) override {
    const std::scoped_lock lock(mutex_);
    warn_once(text);
  }

  void error(const Error& error) override {
    const std::scoped_lock lock(mutex_);
    print(spdlog::level::err, paint(Ink::Red, "error: ") + printable_lines(error.render()));
  }

  void run_started(std::size_t steps) override {
    const std::scoped_lock lock(mutex_);
    steps_ = steps;
    finished_ = 0;
    current_ = 0;
  }

  void step_started(const std::string& id, const std::string& reason) override {
    const std::scoped_lock lock(mutex_);
    progress_.start(id, clock_.elapsed());
    const std::string line = step_line(Ink::Cyan, "start", id, because(reason));
    if (terminal_ || log_.should_log(spdlog::level::debug))
      print(spdlog::level::info, line);
    else
      held_back_.push_back({id, line, clock_.elapsed()});
  }

  void command_started(const std::string& id, const Command& command) override {
    const std::string place = command.cwd.empty() ? "" : " in " + command.cwd.string();
    output(id, "Running `" + command.to_log() + "`" + place);
  }

  void output(const std::string& id, std::string_view line) override {
    if (!log_.should_log(spdlog::level::debug))
      return;
    if (line.ends_with('\r'))
      line.remove_suffix(1);
    const std::scoped_lock lock(mutex_);
    print(spdlog::level::debug, paint(Ink::Faint, printable(id) + "| ") + printable(line));
  }

  void progress(const std::string& id, std::uint64_t done, std::uint64_t total) override {
    const std::scoped_lock lock(mutex_);
    progress_.count(id, done, total, clock_.elapsed());
  }

  void share_done(const std::string& id, double share) override {
    const std::scoped_lock lock(mutex_);
    progress_.weigh(id, share);
  }

  void step_finished(const StepResult& result) override {
    const std::scoped_lock lock(mutex_);
    ++finished_;
    current_ += result.status == StepStatus::Cached ? 1 : 0;
    const bool has_failed = result.status == StepStatus::Failed;
    bool eventful = progress_.finish(result.id) || has_failed;
    if (const auto held = std::ranges::find(held_back_, result.id, &HeldBack::id);
        held != held_back_.end()) {
      eventful = has_failed || !result.warnings.empty() || Seconds(result.wall_seconds) >= no_time;
      if (eventful)
        print(spdlog::level::info, held->line);
      held_back_.erase(held);
    }
    print(eventful ? spdlog::level::info : spdlog::level::debug, outcome_line(result));
    for (const std::string& text : result.warnings)
      warn_once(text);
    if (finished_ == steps_ && current_ > 0)
      print(spdlog::level::info, fmt::format("Up to date: {} of {} steps", current_, steps_));
  }

private:
  /// A log gets a step's first line only once the step has taken some time.
  struct HeldBack {
    std::string id;
    std::string line;
    Seconds since;
  };

  static std::string because(const std::string& reason) {
    return reason.empty() ? "" : ": " + reason;
  }

  [[nodiscard]] std::string paint(Ink ink, const std::string& text) const {
    return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(ink), text) : text;
  }

  [[nodiscard]] std::string step_line(Ink ink, std::string_view verb, const std::string& id,
                                      const std::string& detail) const {
    return paint(ink, fmt::format("{:<8}", verb)) + paint(Ink::Bold, printable(id)) +
           printable(detail);
  }

  [[nodiscard]] std::string outcome_line(const StepResult& result) const {
    const std::string time = show_duration(result.wall_seconds);
    if (result.status == StepStatus::Ran)
      return step_line(Ink::Green, "done", result.id, " in " + time);
    if (result.status == StepStatus::Failed && !result.error)
      return step_line(Ink::Yellow, "stopped", result.id, " after " + time);
    if (result.status == StepStatus::Failed)
      return step_line(Ink::Red, "failed", result.id, " after " + time);
    return step_line(Ink::Faint, show_status(result.status), result.id, because(result.reason));
  }

  [[nodiscard]] std::string progress_line() const {
    return fmt::format("[{}/{}] {}", finished_, steps_, progress_.describe(clock_.elapsed()));
  }

  [[nodiscard]] std::string status_line() const {
    if (!terminal_ || progress_.idle() || !log_.should_log(spdlog::level::info))
      return "";
    // Some terminals wrap as soon as the last column is written.
    return fit_columns(progress_line(), terminal_columns() - 1);
  }

  void warn_once(std::string_view text) {
    if (warned_.emplace(text).second)
      print(spdlog::level::warn, paint(Ink::Yellow, "warning: ") + printable_lines(text));
  }

  /// Puts a line above the status line, in one write so that nothing flickers.
  void print(spdlog::level::level_enum level, const std::string& line) {
    if (!log_.should_log(level))
      return;
    const std::string_view erase = status_.empty() ? "" : erase_line;
    status_ = status_line();
    log_.log(level, "{}{}\n{}", erase, line, status_);
  }

  /// A link or a training run can be silent for minutes, so progress follows a clock of its own.
  void tick_until(const std::stop_token& stop) {
    std::condition_variable_any stopped;
    std::unique_lock lock(mutex_);
    while (!stopped.wait_for(lock, stop, Seconds(0.1), [&] { return stop.stop_requested(); })) {
      while (!held_back_.empty() && clock_.elapsed() - held_back_.front().since >= no_time) {
        print(spdlog::level::info, held_back_.front().line);
        held_back_.erase(held_back_.begin());
      }
      if (!terminal_ && progress_.due_in_log(clock_.elapsed()))
        print(spdlog::level::info, printable(progress_line()));
      if (std::string line = status_line(); line != status_) {
        status_ = std::move(line);
        log_.info("{}{}", erase_line, status_);
      }
    }
  }

  bool terminal_ = isatty(STDERR_FILENO) == 1 && environment("TERM") != "dumb";
  bool colour_ = terminal_ && environment("NO_COLOR").empty();
  spdlog::logger log_{"pgo-build", std::make_shared<spdlog::sinks::stderr_sink_st>()};
  Stopwatch clock_;

  std::mutex mutex_; ///< Guards what follows, and the writes of `log_`.
  Progress progress_;
  std::vector<HeldBack> held_back_; ///< The oldest first.
  std::string status_;              ///< What the terminal's last line shows now.
  std::set<std::string, std::less<>> warned_;
  std::size_t steps_ = 0;
  std::size_t finished_ = 0;
  std::size_t current_ = 0;
  std::jthread ticker_;
};

} // namespace

std::unique_ptr<Console> make_console(Verbosity verbosity) {
  return std::make_unique<StderrConsole>(verbosity);
}

} // namespace pgo_build

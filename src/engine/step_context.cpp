#include "pgo_build/engine/step_context.hpp"

#include "pgo_build/support/descendants.hpp"

#include <fcntl.h>

namespace pgo_build {
namespace {

constexpr std::uint64_t log_head_bytes = std::uint64_t{32} << 20;
constexpr std::size_t log_tail_bytes = std::size_t{1} << 20;

} // namespace

StepContext::StepContext(std::string id, const OutFolder& out, Observer& observer,
                         FileHashes& hashes)
    : id_(std::move(id)), out_(out), log_path_(out.log_of(id_)), mark_(out.mark(id_)),
      observer_(observer), hashes_(hashes) {
  fs::create_directories(log_path_.parent_path());
  log_ = Descriptor(log_path_, O_WRONLY | O_CREAT | O_TRUNC);
}

StepContext::~StepContext() {
  try {
    log_.write(log_tail_, log_path_);
  } catch (const std::exception&) { // The step has its result already.
    return;
  }
}

Command StepContext::announce(const Command& command) {
  if (!quiet) {
    log("$ " + command.to_log() + (command.cwd.empty() ? "" : "  # in " + command.cwd.string()));
    observer_.command_started(id_, command);
  }
  Command marked = command;
  marked.env[owner_variable] = mark_;
  return marked;
}

LineSink StepContext::logging(LineSink sink) {
  return [this, sink = std::move(sink)](std::string_view line) {
    output(line);
    if (sink)
      sink(line);
  };
}

ExitStatus StepContext::run(const Command& command, const RunOptions& options) {
  RunOptions logged = options;
  logged.on_line = logging(options.on_line);
  return Runner::run(announce(command), logged);
}

std::unique_ptr<Process> StepContext::start(const Command& command, const RunOptions& options) {
  auto feed = [lines = LineSplitter(logging(options.on_line))](std::string_view bytes) mutable {
    lines.feed(bytes);
  };
  return std::make_unique<Process>(announce(command),
                                   ProcessOptions{.on_output = feed,
                                                  .fixed_addresses = options.fixed_addresses,
                                                  .silent = options.silent});
}

Strings StepContext::end_leftovers(Seconds patience) const {
  return end_descendants(mark_, patience);
}

void StepContext::log(std::string_view line) {
  if (logged_bytes_ < log_head_bytes) {
    logged_bytes_ += line.size() + 1;
    const char* end = logged_bytes_ < log_head_bytes
                          ? "\n"
                          : "\n[The log is at its size limit, and may skip lines here.]\n";
    log_.write(std::string(line) + end, log_path_);
    return;
  }
  log_tail_.append(line) += '\n';
  if (log_tail_.size() > 2 * log_tail_bytes)
    log_tail_.erase(0, log_tail_.size() - log_tail_bytes);
}

void StepContext::output(std::string_view line) {
  if (quiet || is_noise(line))
    return;
  log(line);
  observer_.output(id_, line);
}

void StepContext::progress(std::uint64_t done, std::uint64_t total) {
  observer_.progress(id_, done, total);
}

void StepContext::warn(std::string warning) {
  if (contains(warnings_, warning))
    return;
  log("warning: " + warning);
  warnings_.push_back(std::move(warning));
}

} // namespace pgo_build

#include "pgo_build/pgo/counts_recorder.hpp"

#include "pgo_build/pgo/review.hpp"
#include "pgo_build/pgo/training.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

namespace pgo_build {

SupportObject add_counter_runtime(Plan& plan) {
  return add_support_object(plan, training_runtime_step, "profile_runtime.c");
}

Stage counting_stage(const Plan& plan, StageSpec spec, Counters counters,
                     const SupportObject& runtime) {
  const Toolchain& compiler = plan.tools.compiler;
  spec.counters = counters;
  spec.flags.add(counter_tuning_flags(compiler, counter_options(plan)));
  spec.flags.link.push_back(runtime.file);
  for (const std::string& function :
       compiler.is_clang() ? Strings{"__llvm_profile_dump", "__llvm_profile_write_file",
                                     "__llvm_profile_set_filename"}
                           : Strings{"__gcov_dump"})
    spec.flags.link.push_back("-Wl,--wrap=" + function);
  return {.spec = std::move(spec), .needs = {runtime.step}, .linked_objects = {runtime.file}};
}

std::string module_of(const fs::path& file) {
  const std::string name = file.filename();
  return name.substr(2, name.find('-') - 2);
}

Command CountsRecorder::wrap(Command command, std::size_t /*index*/) const {
  command.env["PGO_BUILD_PROFILE_DIR"] = as_seen_;
  add_variables(command.env, as_seen_);
  // A process without those variables reads them from /proc/PID/fd/DESCRIPTOR.
  command.recording = (static_cast<std::uint64_t>(::getpid()) << 32U) |
                      static_cast<std::uint32_t>(open_folder_.get());
  return command;
}

void CountsRecorder::begin(StepContext& context) {
  context.out().make_empty(raw_);
  if (contains(raw_.string(), "%")) { // Both runtimes would expand it, and have no escape.
    as_seen_ = link_folder_.emplace().path() / "raw";
    fs::create_directory_symlink(raw_, as_seen_);
  }
  open_folder_ = Descriptor(raw_, O_PATH);
  std::string variables;
  for (const auto& [name, value] : wrap({}, 0).env)
    variables += fmt::format("{}={}{}", name, value, '\0');
  write_file(raw_ / "pgo-build-variables", variables);
}

Error CountsRecorder::explain(Error error, StepContext& context) {
  return blame_counters(plan_, bound_, *this, std::move(error), context);
}

std::map<std::string, CountsRecorder::Lost> CountsRecorder::lost_processes() const {
  std::map<std::string, Lost> by_module;
  for (const fs::path& file : files_under(raw_)) {
    if (file.extension() != ".running")
      continue;
    Lost& lost = by_module[module_of(file)];
    ++(read_file(file) == "\1" ? lost.shut_out : lost.sudden);
  }
  return by_module;
}

void CountsRecorder::warn_of(const Lost& lost, const std::string& of, StepContext& context) const {
  const auto warn = [&](unsigned count, const char* cause, const std::string& fix) {
    if (count != 0)
      context.warn(fmt::format("{} lost the counts of {} process{}{} that {}; to keep them, {}",
                               bound_.title(), count, count == 1 ? "" : "es", of, cause, fix));
  };
  warn(lost.sudden, "ended without running exit handlers (_exit, exec, or a signal)",
       sudden_exit_advice());
  warn(lost.shut_out, "dropped privileges (setuid or chroot) and could not write",
       "train as an ordinary user, or with the program's own switch for that turned off");
}

std::string CountsRecorder::sudden_exit_advice() const {
  if (!plan_.tools.compiler.is_clang())
    return "end by exit(), or call __gcov_dump() first; only clang has a \"continuous\" mode";
  return "set \"continuous\": true in the pipeline file";
}

std::string CountsRecorder::advice() const {
  std::string text = "run an instrumented program of this build, through ${target:NAME}, as the "
                     "user who runs pgo-build";
  if (!plan_.request.pipeline.continuous)
    text += "; if it ends by _exit or a signal, " + sudden_exit_advice();
  return text;
}

} // namespace pgo_build

#include "pgo_build/support/process.hpp"

#include "pgo_build/support/confinement.hpp"
#include "pgo_build/support/error.hpp"

#include <algorithm>
#include <boost/version.hpp>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// Included singly, these headers need no compiled Boost library.
#if BOOST_VERSION >= 108600
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
namespace bp = boost::process;
#endif

namespace pgo_build {
namespace {

Strings environment_block(const Environment& added) {
  Strings block;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!added.contains(std::string(text.substr(0, text.find('=')))))
      block.emplace_back(text);
  }
  for (const auto& [name, value] : added)
    block.emplace_back(name).append("=").append(value);
  return block;
}

std::vector<char*> c_strings(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings)
    pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

fs::path locate_program(const Command& command) {
  const std::string& name = command.args.at(0);
  const auto path = command.env.find("PATH");
  fs::path program = find_program(contains(name, "/") ? (command.cwd / name).string() : name,
                                  path == command.env.end() ? environment("PATH") : path->second);
  if (program.empty())
    throw failure("cannot run " + name + ": there is no such executable file",
                  "install it, or correct its name and permissions");
  return program;
}

/// Runs between fork and exec, so it makes only system calls.
void prepare_child(const std::array<int, 3>& streams, int folder, bool fixed_addresses,
                   std::uint64_t recording) {
  ::setpgid(0, 0);
  // If the parent is killed outright, SIGTERM still lets ninja end its compilers.
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  for (const int signal : {SIGINT, SIGTERM, SIGPIPE, SIGIO})
    std::signal(signal, SIG_DFL);
  if (fixed_addresses)
    ::personality(static_cast<unsigned long>(::personality(0xffffffff)) | ADDR_NO_RANDOMIZE);
  if (rlimit limit{}; recording != 0 && ::getrlimit(RLIMIT_LOCKS, &limit) == 0) {
    limit.rlim_cur = recording;
    ::setrlimit(RLIMIT_LOCKS, &limit);
  }
  for (int stream = 0; stream < 3; ++stream)
    ::dup2(streams[static_cast<std::size_t>(stream)], stream);
  if (::fchdir(folder) != 0)
    ::_exit(127);
  ::close_range(3, ~0U, CLOSE_RANGE_CLOEXEC);
}

} // namespace

Process::Process(const Command& command, ProcessOptions options)
    : sinks_{std::move(options.on_output), std::move(options.on_error)} {
  const Descriptor folder(command.cwd.empty() ? "." : command.cwd, O_PATH | O_DIRECTORY);
  const Descriptor input(command.stdin_file.empty() ? "/dev/null" : command.stdin_file, O_RDONLY);
  const fs::path program = locate_program(command);

  std::array<Descriptor, 2> write_ends;
  for (std::size_t i = 0; i < (sinks_[1] ? 2U : 1U); ++i) {
    if (options.silent) {
      write_ends[i] = Descriptor("/dev/null", O_WRONLY);
      continue;
    }
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
      throw system_failure("cannot create a pipe");
    pipes_[i] = Descriptor(ends[0]);
    write_ends[i] = Descriptor(ends[1]);
  }
  const std::array streams{input.get(), write_ends[0].get(), write_ends[sinks_[1] ? 1 : 0].get()};

  // Boost's own `args` rewrites words that hold quotes, so the executor gets the arrays directly.
  Strings args = command.args;
  if (contains(args[0], "/"))
    args[0] = program;
  Strings block = environment_block(command.env);
  std::vector<char*> argv = c_strings(args);
  std::vector<char*> envp = c_strings(block);
  const Confinement confinement(command.writable);
  std::error_code error;
  stopwatch_ = {};
  bp::child child(bp::exe = program.string(), error, bp::extend::on_exec_setup([&](auto& executor) {
                    executor.cmd_line = argv.data();
                    executor.env = envp.data();
                    if (!confinement.enter())
                      ::_exit(127);
                    prepare_child(streams, folder.get(), options.fixed_addresses,
                                  command.recording);
                  }));
  child.detach();
  if (error)
    throw failure("cannot run " + program.string() + ": " + error.message(),
                  "check that it is a program for this machine, or a script with a #! line");
  pid_ = child.id();
  exit_event_ = Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0)));
}

Process::~Process() {
  if (ended_)
    return;
  signal_group(SIGKILL);
  reap(0);
}

void Process::signal_group(int signal) const { ::kill(-pid_, signal); }

bool Process::deliver_output(int timeout_ms) {
  std::array<pollfd, 3> events{{{pipes_[0].get(), POLLIN, 0},
                                {pipes_[1].get(), POLLIN, 0},
                                {ended_ ? -1 : exit_event_.get(), POLLIN, 0}}};
  ::poll(events.data(), events.size(), timeout_ms);
  bool delivered = false;
  for (std::size_t i = 0; i < pipes_.size(); ++i) {
    if (events[i].revents == 0)
      continue;
    std::array<char, 65536> block;
    const ssize_t size = ::read(pipes_[i].get(), block.data(), block.size());
    if (size == 0)
      pipes_[i] = Descriptor();
    if (size > 0 && sinks_[i])
      sinks_[i]({block.data(), static_cast<std::size_t>(size)});
    delivered = delivered || size > 0;
  }
  return delivered;
}

bool Process::reap(int flags) {
  int raw = 0;
  rusage used{};
  if (::wait4(pid_, &raw, flags, &used) != pid_)
    return false;
  const auto seconds = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
  };
  status_ = {.code = WIFEXITED(raw) ? WEXITSTATUS(raw) : 0,
             .signal = WIFSIGNALED(raw) ? WTERMSIG(raw) : 0,
             .wall_seconds = stopwatch_.elapsed().count(),
             .usage = {seconds(used.ru_utime) + seconds(used.ru_stime),
                       static_cast<std::uint64_t>(used.ru_maxrss) * 1024}};
  ended_ = true;
  return true;
}

bool Process::wait_for(Seconds limit) {
  const Stopwatch waited;
  while (!ended_ && !reap(WNOHANG)) {
    const Seconds left = limit - waited.elapsed();
    deliver_output(static_cast<int>(std::clamp(left.count() * 1000, 0.0, 50.0)));
    if (left <= Seconds(0))
      return false;
  }
  // What the process wrote fits its pipes. Anything more comes from children that outlived it.
  for (int block = 0; block < 32 && deliver_output(0); ++block) {
  }
  return true;
}

void Process::stop(Seconds grace) {
  signal_group(SIGTERM);
  signal_group(SIGCONT);
  if (wait_for(grace))
    return;
  signal_group(SIGKILL);
  wait_for(std::chrono::hours(24));
}

} // namespace pgo_build

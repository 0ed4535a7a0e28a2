#include "pgo_build/parse_cache/child.hpp"

#include "pgo_build/support/error.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace pgo_build {

std::string InheritedFile::path() const { return "/proc/self/fd/" + std::to_string(file_.get()); }

MemoryFile::MemoryFile(std::string_view contents)
    : InheritedFile(Descriptor(::memfd_create("pgo-build-cc", 0))) {
  if (file_.get() < 0)
    throw system_failure("cannot create a file in memory");
  file_.write(contents, "a file in memory");
}

int start_forked(const std::function<int()>& work) {
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child < 0)
    throw system_failure("cannot start a process");
  if (child == 0) {
    // make signals its own children, not their group.
    ::prctl(PR_SET_PDEATHSIG, SIGTERM);
    ::_exit(::getppid() == parent ? reporting_errors(work) : 127);
  }
  return child;
}

int run_forked(const std::function<int()>& work) {
  const pid_t child = start_forked(work);
  int status = 0;
  while (::waitpid(child, &status, 0) < 0)
    if (errno != EINTR)
      throw system_failure("cannot wait for a process");
  return status;
}

int reporting_errors(const std::function<int()>& work) {
  try {
    return work();
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    print_errors("pgo-build-cc: error: " + error.render() + "\n");
    return static_cast<int>(error.code);
  }
}

ChildResult run_child(const Strings& command, const MemoryFile* output) {
  const MemoryFile errors;
  const int status = run_forked([&]() -> int {
    ::dup2(errors.descriptor(), STDERR_FILENO);
    if (output != nullptr)
      ::dup2(output->descriptor(), STDOUT_FILENO);
    become(command);
  });
  return {status, errors.contents()};
}

void become(const Strings& command) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (const std::string& word : command)
    argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  ::execvp(argv[0], argv.data());
  const std::string cause = std::strerror(errno);
  print_errors("pgo-build-cc: error: cannot run " + command.front() + ": " + cause +
               "\n  fix: install it, or correct its name and permissions\n");
  ::_exit(127);
}

int exit_code_like(const ChildResult& child) {
  if (!WIFSIGNALED(child.wait_status))
    return WEXITSTATUS(child.wait_status);
  const int signal = WTERMSIG(child.wait_status);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  return 128 + signal;
}

void tune_compilers_allocator() {
  ::setenv("GLIBC_TUNABLES",
           "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:glibc.malloc.tcache_count=1000",
           0);
}

void print_errors(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

} // namespace pgo_build

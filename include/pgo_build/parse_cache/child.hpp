// Running a compiler. Unlike a Process it stays in this process group, which is what ninja signals.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

/// An open file that children inherit. They can read it even if its name is gone.
class InheritedFile {
public:
  /// `file` was opened without O_CLOEXEC.
  explicit InheritedFile(Descriptor file) : file_(std::move(file)) {}

  [[nodiscard]] int descriptor() const { return file_.get(); }
  /// Its name in this process and in children.
  [[nodiscard]] std::string path() const;
  [[nodiscard]] std::string contents() const { return read_file(path()); }

protected:
  Descriptor file_;
};

/// One that needs no disk. A killed compile leaves nothing behind.
class MemoryFile : public InheritedFile {
public:
  explicit MemoryFile(std::string_view contents = {});
};

struct ChildResult {
  int wait_status = 0; ///< From waitpid; 0 is success.
  std::string errors;  ///< Standard error.
};

/// Does `work` in a child, which exits with what that returns. Gives the child's id.
int start_forked(const std::function<int()>& work);
/// Waits for that child, and gives its status from waitpid.
int run_forked(const std::function<int()>& work);

/// What `work` returns; or, once it has printed what that threw, the error's exit code.
int reporting_errors(const std::function<int()>& work);

/// Waits for the command. Its standard output goes to `output`, or else to ours.
ChildResult run_child(const Strings& command, const MemoryFile* output = nullptr);

/// Replaces this process. If that fails, says why and exits with 127, as a shell does.
[[noreturn]] void become(const Strings& command);

/// The child's exit code. If a signal ended it, the same signal ends this process.
int exit_code_like(const ChildResult& child);

void print_errors(std::string_view text);

/// For the compilers that this process starts, unless the user has set GLIBC_TUNABLES. They
/// allocate many small objects, and take about 5% less time with huge pages and larger thread
/// caches. A ThinLTO link would take 5% more.
void tune_compilers_allocator();

} // namespace pgo_build

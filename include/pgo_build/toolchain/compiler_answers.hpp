// What compilers say of themselves. Several steps of each stage ask, and each question costs a
// start of the compiler.
#pragma once

#include "pgo_build/toolchain/toolchain.hpp"

#include <mutex>

namespace pgo_build {

/// Asks again only once a compiler has been built or replaced.
class CompilerAnswers {
public:
  /// As `compiler_files`.
  Paths files_of(const Toolchain& toolchain);
  /// The commands that a driver would run for a program. The last is the link.
  Strings planned_commands(const fs::path& driver);

private:
  std::mutex mutex_;
  std::map<std::tuple<fs::path, fs::path, fs::file_time_type>, Paths> files_;
  std::map<std::pair<fs::path, fs::file_time_type>, Strings> commands_;
};

} // namespace pgo_build

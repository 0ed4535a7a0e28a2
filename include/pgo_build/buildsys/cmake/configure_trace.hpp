// What CMake's trace tells of a configure.
#pragma once

#include "pgo_build/support/files.hpp"

#include <optional>

namespace pgo_build {

struct ConfigureTrace {
  struct Call {
    std::string command; ///< In lower case.
    Strings args;
    fs::path file; ///< Where it stands.
  };

  /// Arguments that make CMake write its trace.
  static Strings arguments(const fs::path& trace);
  /// Empty if there is no such file.
  static ConfigureTrace read(const fs::path& trace, const fs::path& source, const fs::path& tree);

  std::vector<Call> reads;       ///< The calls that may read a path among their arguments.
  std::set<std::string> written; ///< The files in the tree that the project's code made.
  std::string program;           ///< One that the project's code ran, and that may read anything.
  /// The SOURCE_DATE_EPOCH under which string(TIMESTAMP) gives what it gave; unset if not called.
  std::optional<std::int64_t> clock;
};

} // namespace pgo_build

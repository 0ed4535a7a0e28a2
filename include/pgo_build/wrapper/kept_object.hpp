// A tree that is built from nothing after each change keeps a copy of each object, so that a
// makefile decides what is made, and the contents of the inputs whether it is compiled again.
#pragma once

#include "pgo_build/wrapper/jobs.hpp"

#include <chrono>

namespace pgo_build {

class KeptObject {
public:
  /// The job is a compile in the form of `listing_its_inputs`.
  KeptObject(const Job& job, const Journal& journal);

  /// Writes the object and its depfile, if the command is the one that made the copy and the
  /// preprocessor finds the same files with the same contents.
  [[nodiscard]] bool restore() const;
  /// After a compile that succeeded.
  void keep() const;

private:
  /// Empty if the depfile does not tell all that was read, or a file changed since the start.
  [[nodiscard]] std::string hash_inputs() const;

  const Job& job_;
  fs::path copy_;
  std::string command_hash_;
  std::chrono::system_clock::time_point started_ = std::chrono::system_clock::now();
};

} // namespace pgo_build

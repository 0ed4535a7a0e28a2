// The labelled description of what a step depends on: its fingerprint, and the reason for a rerun.
#pragma once

#include "pgo_build/engine/file_hashes.hpp"
#include "pgo_build/engine/out_folder.hpp"
#include "pgo_build/support/command.hpp"

namespace pgo_build {

using Description = std::map<std::string, std::string>;

class Inputs {
public:
  struct Sources {
    FileHashes& hashes;
    const OutFolder& out; ///< A folder's contents leave out what pgo-build itself writes.
    /// For a file that was deleted to save disk, the value that the step last recorded. Optional.
    std::function<std::optional<std::string>(const std::string& label, const fs::path&)> remembered;
  };

  explicit Inputs(Sources sources) : sources_(std::move(sources)) {}

  /// A label completes the sentence "... changed".
  void value(const std::string& label, const std::string& value);
  /// A value that means nothing to a reader.
  void digest(const std::string& label, const std::string& hash);
  void commands(const std::vector<Command>& commands);
  /// The contents of a file or folder, labelled by its path.
  void file(const fs::path& path);
  void files(const std::string& label, const Paths& paths);
  /// `hash` gives the value of something at `path`, or nothing if it does not count. For what
  /// --low-disk has deleted, the last value stands.
  void found_at(const fs::path& path, const std::function<std::string(FileHashes&)>& hash);

  [[nodiscard]] const OutFolder& out() const { return sources_.out; }
  [[nodiscard]] const Description& description() const { return description_; }

private:
  Sources sources_;
  Description description_;
};

/// What differs, in a few words; empty if nothing does.
std::string explain_change(const Description& before, const Description& now);

} // namespace pgo_build

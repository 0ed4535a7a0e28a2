// The labelled description of what a step depends on: its fingerprint, and the reason for a rerun.
#pragma once

#include "pgo_build/engine/file_hashes.hpp"
#include "pgo_build/support/command.hpp"

namespace pgo_build {

using Description = std::map<std::string, std::string>;

class Inputs {
public:
  struct Sources {
    FileHashes& hashes;
    /// True for what a folder's contents leave out, because pgo-build itself writes it.
    std::function<bool(const fs::path&)> is_ours;
    /// For a file that was deleted to save disk, the value that the step last recorded.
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
  /// A word that may name a file, which the step may read or may write. If it is a file, its
  /// contents count as they are once the step has run.
  void mentioned_file(const fs::path& path);

  /// Reads the mentioned files again.
  void refresh();
  [[nodiscard]] const Description& description() const { return description_; }

private:
  Sources sources_;
  Description description_;
  Paths mentioned_;
};

/// What differs, in a few words; empty if nothing does.
std::string explain_change(const Description& before, const Description& now);

} // namespace pgo_build

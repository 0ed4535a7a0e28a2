// The out folder: locked for a run, and the only code that deletes in it.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

/// Where pgo-build keeps its state and intermediate files, inside the out folder.
inline constexpr const char* private_folder_name = ".pgo-build";
/// The file that shows a build folder to be pgo-build's. It is empty while the folder holds nothing
/// valid; a configure writes into it what the tree is built with.
inline constexpr const char* tree_marker_name = ".pgo-build-tree";

class OutFolder {
public:
  /// Creates and locks the folder, and ends the processes of a run that was killed in it. `inputs`
  /// are the files and folders that the run was given.
  explicit OutFolder(fs::path root, const Paths& inputs = {});
  OutFolder(const OutFolder&) = delete;
  OutFolder& operator=(const OutFolder&) = delete;
  ~OutFolder();

  /// Takes these top-level names for pgo-build. One that holds someone else's data is bad input.
  void claim(const Strings& names) const;
  /// The same for build folders. An earlier claim holds only while the folder is still one.
  void claim_trees(const Strings& names) const;
  /// Forgets every step, and deletes pgo-build's build folders. Those among `trees` go even if
  /// something else configured them. `kept` is an entry of the private folder that stays.
  void start_over(const Strings& trees, const std::string& kept) const;

  /// Deletes a file or a folder of pgo-build's, read-only or not, and drops the claim on its name.
  /// The run's inputs and mount points stay. A top-level link or mount point is only emptied.
  void discard(const fs::path& path) const;
  /// Makes a folder exist, with nothing of what it held.
  void make_empty(const fs::path& folder) const;
  /// True for a folder that is absent, or that `discard` has begun on.
  static bool is_discarded(const fs::path& folder);

  /// True for the entries that pgo-build writes, and everything below them.
  [[nodiscard]] bool is_ours(const fs::path& path) const;

  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] fs::path private_folder() const { return root_ / private_folder_name; }
  [[nodiscard]] fs::path log_of(const std::string& step) const;
  /// What the processes of a step carry in their environment; without a step, the common prefix.
  [[nodiscard]] std::string mark(const std::string& step = "") const;
  /// Gives something of the user's a name that ends in ".old".
  static void move_aside(const fs::path& path);

private:
  [[nodiscard]] fs::path claims() const { return private_folder() / "owned"; }
  [[nodiscard]] bool holds_input(const fs::path& folder) const;
  void remove_entry(const fs::path& path) const;
  void remove_contents(const fs::path& folder) const;
  void drop_unused_claims() const;
  void write_gitignore() const;

  fs::path root_;
  Paths inputs_; ///< Those that lie inside.
  Descriptor lock_;
};

/// A file name for any text. Plain names stay as they are, and different texts get different names.
std::string safe_file_name(const std::string& text);

} // namespace pgo_build

// The out folder: locked for a run, and aware of which of its entries pgo-build created.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

/// Where pgo-build keeps its state and intermediate files, inside the out folder.
inline constexpr const char* private_folder_name = ".pgo-build";

class OutFolder {
public:
  /// Creates and locks the folder, and ends the processes of a run that was killed in it.
  explicit OutFolder(fs::path root);
  OutFolder(const OutFolder&) = delete;
  OutFolder& operator=(const OutFolder&) = delete;
  ~OutFolder();

  /// Takes these top-level names for pgo-build. One that holds someone else's data is bad input.
  void claim(const Strings& names);
  /// Forgets every step, and deletes these build folders, even if something else configured them.
  /// `kept` is an entry of the private folder that stays.
  void start_over(const Strings& trees, const std::string& kept);

  /// True for the entries that pgo-build writes, and everything below them.
  [[nodiscard]] bool is_ours(const fs::path& path) const;

  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] fs::path private_folder() const { return root_ / private_folder_name; }
  [[nodiscard]] fs::path log_of(const std::string& step) const;
  /// What the processes of a step carry in their environment; without a step, the common prefix.
  [[nodiscard]] std::string mark(const std::string& step = "") const;

private:
  [[nodiscard]] fs::path claims() const { return private_folder() / "owned"; }
  void write_gitignore() const;

  fs::path root_;
  Descriptor lock_;
};

/// A file name for any text. Plain names stay as they are, and different texts get different names.
std::string safe_file_name(const std::string& text);

} // namespace pgo_build

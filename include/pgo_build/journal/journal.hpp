// What pgo-build-cc compiled and linked in a tree: one entry for each output.
#pragma once

#include "pgo_build/support/files.hpp"

#include <optional>

namespace pgo_build {

/// The folder in a tree that holds pgo-build-cc's settings and its journal.
inline constexpr const char* wrapper_folder_name = ".pgo-build-wrapper";

enum class JobKind : std::uint8_t { Compile, Link };

struct JournalEntry {
  JobKind kind = JobKind::Compile;
  bool succeeded = false;   ///< False while it runs, too.
  bool is_external = false; ///< It came by the compiler's name, not through a launcher.
  std::string target;       ///< Empty unless CMake named it.
  fs::path directory;
  fs::path source; ///< Empty for a link.
  fs::path output;
  Strings launcher; ///< The user's or the project's own, such as ccache.
  Strings args;     ///< The compiler and all that it was given.
  Strings added;    ///< Those of `args` that come from the stage.

  /// `args` for running it once more, without overwriting its depfile.
  [[nodiscard]] Strings args_without_depfile() const;
  bool operator==(const JournalEntry&) const = default;
};

/// Each output has files of its own, so writers need no lock. Paths are absolute.
class Journal {
public:
  explicit Journal(const fs::path& tree);

  void write(const JournalEntry& entry) const;
  /// Before and after its command runs. The first also forgets the former depfile.
  void begin(const JournalEntry& entry) const;
  void mark_succeeded(const fs::path& output) const;
  /// Nothing if there is no entry, or it is damaged or of another version.
  [[nodiscard]] std::optional<JournalEntry> find(const fs::path& output) const;
  /// In no particular order. The output of an entry may be gone.
  void for_each(const std::function<void(JournalEntry)>& visit) const;
  /// The compiles whose source's path holds `part`, ordered by object. Their objects exist, unless
  /// a makefile has deleted them as intermediate files.
  [[nodiscard]] std::vector<JournalEntry> compiles(const std::string& part = "") const;

  /// Changes with each command that really runs.
  [[nodiscard]] fs::file_time_type last_written() const;
  /// The object of the first compile that ended after that time; empty if there is none.
  [[nodiscard]] fs::path first_compiled_after(fs::file_time_type time) const;

  /// Its date is that of the command's end.
  [[nodiscard]] fs::path entry_file(const fs::path& output) const;
  /// Where the depfile of the command is kept, if it wrote one.
  [[nodiscard]] fs::path depfile_of(const fs::path& output) const;
  /// A path below the tree relative to it, also if the tree is a symbolic link; any other as it is.
  [[nodiscard]] fs::path shortened(const fs::path& path) const;
  /// A path below the tree as this journal's tree spells it.
  [[nodiscard]] fs::path respelled(const fs::path& path) const;
  [[nodiscard]] fs::path folder() const { return tree_ / wrapper_folder_name / "journal"; }
  /// Copies of objects, which outlive the rest of a tree that is built from nothing.
  [[nodiscard]] fs::path kept_objects() const { return tree_ / wrapper_folder_name / "kept"; }

private:
  [[nodiscard]] std::optional<JournalEntry> read(const fs::path& file) const;

  fs::path tree_;
  fs::path real_tree_;
};

} // namespace pgo_build

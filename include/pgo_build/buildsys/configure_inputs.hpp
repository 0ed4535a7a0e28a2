// What a configure read beyond its command line, and whether any of that changed.
#pragma once

#include "pgo_build/buildsys/cmake/configure_trace.hpp"
#include "pgo_build/buildsys/compiler_setup.hpp"
#include "pgo_build/buildsys/observations.hpp"

namespace pgo_build {

/// The whole source folder counts, since any file of it may be read or globbed. What lies outside
/// it is learnt from CMake's File API and from its trace.
class ConfigureInputs {
public:
  struct Place {
    fs::path store; ///< Outside the tree, so that it outlives --low-disk.
    SourceFolder source;
    fs::path followed_branches; ///< See fetched.hpp.
    CompilerSetup setup;
  };

  /// Must come before the configure.
  ConfigureInputs(Place place, FileHashes& hashes);

  /// Empty if nothing changed since the last `record`.
  [[nodiscard]] std::string find_change() const;
  /// A program that the last configure ran, and whose inputs are unknown; empty if there is none.
  [[nodiscard]] std::string unlisted_program() const;
  /// True if such a program would now get other environment variables.
  [[nodiscard]] bool has_other_environment() const;
  /// Makes string(TIMESTAMP) give what it gave last time, and `record` keep that time.
  Environment keep_clock();

  /// Each compares with what an earlier run recorded.
  [[nodiscard]] bool has_same_source() const;
  [[nodiscard]] bool has_same_result(const std::string& result) const;

  /// The files that the last configure wrote, that this one did not, and that are still there.
  [[nodiscard]] Strings no_longer_written(const ConfigureTrace& trace) const;
  /// Notes files that a configure writes only into an empty tree, which thus are no leftovers.
  void note_written_once(const Strings& files, const ConfigureTrace& trace);
  /// Notes what the custom commands make. Returns what they made last time, and no longer do.
  Strings note_generated(const std::set<std::string>& files, const ConfigureTrace& trace);

  /// `result` stands for what the configure made.
  void record(const fs::path& tree, const ConfigureTrace& trace, const std::string& result);
  /// For a script, which may read any environment variable. `named` are the files that its
  /// arguments may name.
  void record_without_trace(const Paths& named, const Paths& search_folders);

private:
  [[nodiscard]] std::string look(const std::string& kind, const std::string& subject) const;
  [[nodiscard]] bool was(const std::string& kind, const std::string& subject,
                         const std::string& value) const;
  [[nodiscard]] Strings known_subjects(const std::string& kind) const;
  void watch(const std::string& kind, const std::string& subject);
  void watch_path(const std::string& kind, const fs::path& path);
  void watch_traced(const std::string& command, const Strings& args, const fs::path& folder);
  /// `path` is a word of `args[i]`.
  void watch_argument(const std::string& command, const Strings& args, std::size_t i,
                      const fs::path& path);
  void watch_search_folders(Paths folders, Strings prefixes);
  void watch_source_and_compiler();

  Place place_;
  FileHashes& hashes_;
  std::int64_t began_;
  SourceVersion source_;
  std::string git_;
  std::optional<Observations> known_;
  Observations now_;
};

} // namespace pgo_build

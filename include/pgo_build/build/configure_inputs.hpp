// What a configure read beyond its command line, and whether any of that changed.
#pragma once

#include "pgo_build/build/compiler_setup.hpp"
#include "pgo_build/build/observations.hpp"

namespace pgo_build {

/// The whole source folder counts, since any file of it may be read or globbed. What lies outside
/// it is learnt from CMake's File API and from its trace.
class ConfigureInputs {
public:
  struct Place {
    fs::path store; ///< Outside the tree, so that it outlives --low-disk.
    fs::path source;
    Paths ignored; ///< Files in the source folder that only pgo-build reads or writes.
    CompilerSetup setup;
  };

  /// Must come before the configure.
  ConfigureInputs(Place place, FileHashes& hashes);

  /// Empty if nothing changed since the last `record`.
  [[nodiscard]] std::string find_change() const;

  /// Each compares with what an earlier run recorded.
  [[nodiscard]] bool has_same_source() const;
  [[nodiscard]] bool has_same_result(const std::string& result) const;

  /// Arguments that make CMake write its trace.
  static Strings trace_arguments(const fs::path& trace);
  /// The trace may be absent. `result` stands for what the configure made.
  void record(const fs::path& tree, const fs::path& trace, const std::string& result);

private:
  [[nodiscard]] std::string look(const std::string& kind, const std::string& subject) const;
  [[nodiscard]] bool was(const std::string& kind, const std::string& subject,
                         const std::string& value) const;
  void watch(const std::string& kind, const std::string& subject);
  void watch_path(const std::string& kind, const fs::path& path);
  void watch_traced(const std::string& command, const Strings& args, const fs::path& folder);
  /// `path` is a word of `args[i]`.
  void watch_argument(const std::string& command, const Strings& args, std::size_t i,
                      const fs::path& path);
  void watch_search_folders(const fs::path& tree);

  Place place_;
  FileHashes& hashes_;
  std::int64_t began_;
  SourceVersion source_;
  std::string git_;
  std::optional<Observations> known_;
  Observations now_;
};

} // namespace pgo_build

// Makes a build go by its inputs' contents, where ninja and make go by their dates.
#pragma once

#include "pgo_build/buildsys/compiler_setup.hpp"
#include "pgo_build/buildsys/dependencies.hpp"
#include "pgo_build/buildsys/observations.hpp"

namespace pgo_build {

/// Keeps a hash of each file that a tree's outputs were made from, and deletes the outputs of those
/// that changed. It never writes to a file outside the tree.
class BuildInputs {
public:
  struct Place {
    fs::path store; ///< Outside the tree, so that it outlives --low-disk.
    fs::path source;
    fs::path tree;
    std::optional<Generator> generator; ///< CMake's. Any other tree has only its journal.
    CompilerSetup setup;
  };

  BuildInputs(Place place, FileHashes& hashes);

  /// For a tree that --low-disk deleted: an input that changed since, or nothing.
  [[nodiscard]] std::string find_change();

  [[nodiscard]] LazyDependencies dependencies() const { return {place_.generator, place_.tree}; }

  /// Comes before the build tool. Returns a change that it found, if any.
  std::string before_build(LazyDependencies& dependencies, const OutFolder& out);
  /// In its place, for a tree that has just been made from nothing.
  void before_first_build();
  /// Where that leaves its vouchers for pgo-build-cc.
  [[nodiscard]] fs::path vouchers() const { return place_.store.string() + ".vouchers"; }
  /// A build may write a header, as an external project does, after the tool has passed over the
  /// objects that include it. Deletes those. True if the tool must thus run again.
  bool delete_overtaken(const OutFolder& out);
  /// One of these comes last. If a kill prevents that, the next `before_build` makes up for it.
  void after_build(bool did_work, LazyDependencies& dependencies, const OutFolder& out);
  /// Never throws: the build has its own error.
  void after_failed_build(const OutFolder& out);

private:
  /// By path, such as "main.c changed".
  using Changes = std::map<std::string, std::string>;
  using Setup = std::map<std::string, std::string>;
  struct Outdated {
    const Dependencies::Rule* rule = nullptr;
    std::string why;
  };

  [[nodiscard]] fs::path marker() const { return place_.store.string() + ".running"; }
  [[nodiscard]] std::string revision() const;
  [[nodiscard]] Changes compare(bool with_tree);
  [[nodiscard]] bool setup_differs(const std::string& part, const std::string& value);
  [[nodiscard]] bool is_left_to_tool(const std::string& path);
  [[nodiscard]] std::string why_outdated(const Dependencies& graph, const Dependencies::Rule& rule,
                                         const std::vector<const std::string*>& changes);
  [[nodiscard]] std::vector<Outdated> find_outdated(const Dependencies& graph,
                                                    const Changes& changes);
  void keep_dates_of_rewritten_files(const Changes& changes);
  [[nodiscard]] Setup setup_at(std::int64_t time) const;
  void record(const Dependencies& graph, bool was_killed, Setup setup);
  void record_file(const Dependencies::File& file, bool was_killed, Observations& now);

  Place place_;
  FileHashes& hashes_;
  bool is_damaged_ = false;
  Observations known_;
  std::map<std::string, std::string> at_start_; ///< The known files, as `compare` saw them.
  std::int64_t began_ = 0;
  bool must_record_ = false;
  bool recovered_ = false; ///< The last build was killed, at an unknown time.
};

} // namespace pgo_build

// The parts of a build whose inputs no tool lists: custom commands without a depfile, commands
// before and after a link, sources that use .incbin, and external projects.
#pragma once

#include "pgo_build/buildsys/dependencies.hpp"
#include "pgo_build/buildsys/observations.hpp"
#include "pgo_build/engine/step_context.hpp"

namespace pgo_build {

/// Has those parts done again when anything that they might read has changed.
class UnlistedInputs {
public:
  struct Place {
    fs::path store; ///< Outside the tree, so that it outlives --low-disk.
    SourceFolder source;
    fs::path tree;
    /// The checkout has all that the build reads, and no source embeds a file. True of LLVM.
    bool is_self_contained = false;
  };

  UnlistedInputs(Place place, FileHashes& hashes);

  /// For a tree that --low-disk deleted: something that changed since, or nothing.
  [[nodiscard]] std::string find_change();

  /// Comes before the build tool, which has `env`. Returns the change that leaves work, if any.
  std::string before_build(LazyDependencies& dependencies, const Environment& env,
                           StepContext& context);
  void after_build(bool did_work, LazyDependencies& dependencies);

private:
  [[nodiscard]] std::string known_change();
  std::string renew_external_projects(const std::string& change, const OutFolder& out);

  Place place_;
  FileHashes& hashes_;
  SourceVersion source_;
  std::int64_t began_;
  Observations known_;
};

} // namespace pgo_build

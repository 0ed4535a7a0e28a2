// What the user asked for: the pipeline, and the flags that have no key in it.
#pragma once

#include "pgo_build/cmake/invocation.hpp"
#include "pgo_build/pipeline/document.hpp"
#include "pgo_build/pipeline/pipeline.hpp"
#include "pgo_build/plan/options/bolt.hpp"
#include "pgo_build/plan/options/measure.hpp"
#include "pgo_build/plan/options/pgo.hpp"
#include "pgo_build/plan/options/project.hpp"
#include "pgo_build/plan/options/ship.hpp"
#include "pgo_build/plan/options/tune.hpp"

namespace pgo_build {

/// Paths are absolute; one that is empty was not given.
struct Request {
  Pipeline pipeline;
  Document document; ///< What `pipeline` was read from: the file, as the flags changed it.
  fs::path pipeline_file;
  fs::path source; ///< The folder of the project's top build file.
  fs::path out;
  fs::path cache_dir; ///< Holds the parse cache, in place of the out folder.
  Generator generator = Generator::Ninja;
  unsigned jobs = 1;       ///< On this machine.
  unsigned build_jobs = 1; ///< Of a stage's build: the same, except under --remote.
  bool jobs_given = false;
  bool dry_run = false; ///< Also for --graph.
  bool optimized_build = true;

  ProjectOptions project;
  PgoOptions pgo;
  BoltOptions bolt;
  MeasureOptions measure;
  ShipOptions ship;
  TuneOptions tune;

  [[nodiscard]] bool uses_pgo() const { return pipeline.pgo != no_pgo; }
  [[nodiscard]] bool trains_pgo() const { return uses_pgo() && pgo.use_profile.empty(); }
  /// Whether it is worth a step to say what of the benchmarks the profile misses.
  [[nodiscard]] bool reviews_benchmarks() const {
    return !pipeline.benchmark.empty() && pgo.is_reviewed && !measure.against_reference;
  }
  /// The budget for timing.
  [[nodiscard]] double benchmark_seconds() const { return pipeline.benchmark_seconds.value_or(60); }
};

/// The helpers that some workload may run, but none of this stage's. A program among them need not
/// be built there.
Strings idle_helpers(const Request& request, StageKind stage);

/// The pipeline's settings, joined with their entry in "stages" if a stage is given.
ProjectSettings settings_for(const Pipeline& pipeline, std::optional<StageKind> stage);

} // namespace pgo_build

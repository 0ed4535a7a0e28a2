// What the user asked for: the pipeline, with the flags that override or add to it.
#pragma once

#include "pgo_build/cmake/invocation.hpp"
#include "pgo_build/pipeline/pipeline.hpp"

namespace pgo_build {

/// Paths are absolute; one that is empty was not given.
struct Request {
  Pipeline pipeline;
  fs::path source; ///< The folder of the top CMakeLists.txt.
  fs::path out;
  Definitions extra_defines; ///< --cmake-extra-arg; they win over the pipeline's.
  Generator generator = Generator::Ninja;
  unsigned jobs = 1;
  bool jobs_given = false;
  bool dry_run = false; ///< Also for --graph.

  std::string compiler;
  Strings launcher;
  bool parse_cache = true;
  fs::path profile_output;
  fs::path use_profile;
  bool optimized_build = true;
  bool debug_info_in_training = false;
  bool plain_link = false;

  std::string llvm_bolt;
  bool bolt_optional = false;
  Strings bolt_products;
  fs::path use_bolt_profile;

  double benchmark_seconds = 60;
  std::optional<double> min_speedup;
  bool ship_best = false;
  bool strip = false;
  fs::path package;

  // For LLVM only.
  fs::path stage1_dir;
  bool full_training = false;
  Strings bolt_projects;
  Strings bolt_targets;
  Definitions bolt_defines;

  [[nodiscard]] bool trains_pgo() const {
    return pipeline.pgo != PgoMode::None && use_profile.empty();
  }
};

} // namespace pgo_build

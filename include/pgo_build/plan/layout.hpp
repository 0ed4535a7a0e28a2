// Where things go in the out folder.
#pragma once

#include "pgo_build/engine/out_folder.hpp"

namespace pgo_build {

struct Layout {
  fs::path out;
  fs::path cache_dir; ///< --cache-dir; may be empty.

  [[nodiscard]] fs::path tree(const std::string& stage) const { return out / stage; }
  [[nodiscard]] fs::path training_tree() const { return out / "instrumentation_run"; }
  [[nodiscard]] fs::path default_profile() const { return out / "pgo_profile.prof"; }
  [[nodiscard]] fs::path bolt_profile() const { return out / "bolt_profile"; }
  [[nodiscard]] fs::path final_folder() const { return out / "final"; }

  [[nodiscard]] fs::path hidden() const { return out / private_folder_name; }
  [[nodiscard]] fs::path cache_file(const std::string& name) const {
    return hidden() / "caches" / name;
  }
  /// A link to pgo-build-cc, so that moving the installed program changes no compile command.
  [[nodiscard]] fs::path launcher() const { return hidden() / "bin/pgo-build-cc"; }
  /// A response file, so that another -j changes no link command.
  [[nodiscard]] fs::path lto_jobs() const { return hidden() / "lto-jobs"; }
  /// That of a stage with ThinLTO, whose linker is lld. --remote changes no link command either.
  [[nodiscard]] fs::path thin_lto_jobs() const { return hidden() / "lto-jobs-thin"; }
  [[nodiscard]] fs::path remote_jobs() const { return hidden() / "remote"; }
  [[nodiscard]] fs::path parse_cache() const {
    return cache_dir.empty() ? hidden() / "parse-cache" : cache_dir;
  }
  /// Stage1's own parse cache, which lasts until it is built.
  [[nodiscard]] fs::path stage1_cache() const { return hidden() / "stage1-cache"; }
  [[nodiscard]] fs::path parse_counts() const { return hidden() / "parse-counts"; }
  [[nodiscard]] fs::path prefix(const std::string& name) const {
    return hidden() / "prefixes" / name;
  }
  /// Shared libraries from outside the project that ship with it.
  [[nodiscard]] fs::path libraries() const { return hidden() / "libraries"; }
  /// What FetchContent downloads, for all stages.
  [[nodiscard]] fs::path fetched() const { return hidden() / "fetched"; }
  [[nodiscard]] fs::path publishing() const { return hidden() / "publishing"; }
  /// What a step keeps, what it records on the way there, and its workload's ${work}.
  [[nodiscard]] fs::path result(const std::string& step) const { return of("results", step); }
  [[nodiscard]] fs::path raw(const std::string& step) const { return of("raw", step); }
  [[nodiscard]] fs::path work(const std::string& step) const { return of("work", step); }

private:
  [[nodiscard]] fs::path of(const char* kind, const std::string& step) const {
    return hidden() / kind / safe_file_name(step);
  }
};

} // namespace pgo_build

// One way to do PGO. Each has a file of its own, and a place in `all_schemes`.
#pragma once

#include "pgo_build/pgo/audit.hpp"
#include "pgo_build/pgo/training.hpp"

#include <functional>

namespace pgo_build {

/// Its functions have no default, so one that is left out does not compile.
struct PgoScheme {
  std::string name; ///< For --pgo. Schemes for different compilers may share one.
  CompilerFamily compiler = CompilerFamily::Clang;
  std::string profile_kind; ///< As the profile layer names it.
  /// Its profile has a counter for each block, so coverage and the share applied can be measured.
  bool counts_blocks = false;
  bool can_be_exported = true;
  LtoMode default_lto = LtoMode::Project;
  /// Refuses a request that it cannot serve, and asks for the tools that it needs.
  std::reference_wrapper<void(const Request& request, Tools& tools)> check;
  /// Adds the stages and the training that end in a profile.
  std::reference_wrapper<Profile(Plan& plan, const Training& training)> collect;
  /// Makes a stage read its copy of the profile.
  std::reference_wrapper<void(const Plan& plan, const Settings& settings, StageSpec& spec,
                              const fs::path& profile)>
      apply;
  /// Adds `step`, which finds out whether the tree's build used the profile.
  std::reference_wrapper<StepRef<Applied>(Plan& plan, const Step& step, const Tree& tree,
                                          const Profile& profile)>
      audit;
};

PgoScheme clang_counter_scheme();
PgoScheme gcc_scheme();
PgoScheme context_sensitive_scheme();
PgoScheme sample_scheme();
PgoScheme contextual_scheme();

/// In the order of --help. The first for a kind of profile reads stored ones.
inline const std::vector<PgoScheme>& all_schemes() {
  static const std::vector<PgoScheme> all{clang_counter_scheme(), gcc_scheme(),
                                          context_sensitive_scheme(), sample_scheme(),
                                          contextual_scheme()};
  return all;
}

/// The values of --pgo.
Strings pgo_mode_names();
/// The mode that reads a stored profile.
std::string pgo_mode_for(const fs::path& profile);
/// For what is the same with every compiler. `mode` is not `no_pgo`.
const PgoScheme& scheme_of_mode(const std::string& mode);
bool has_scheme(const std::string& mode, CompilerFamily compiler);
LtoMode default_lto_of(const std::string& mode);
/// A mode that the compiler cannot do is bad input.
const PgoScheme& scheme_for(const std::string& mode, const Toolchain& compiler);
inline const PgoScheme& scheme_for(const Plan& plan) {
  return scheme_for(plan.request.pipeline.pgo, plan.tools.compiler);
}

/// What the request asks for that GCC cannot do; empty if there is nothing.
std::string what_needs_clang(const Request& request);

} // namespace pgo_build

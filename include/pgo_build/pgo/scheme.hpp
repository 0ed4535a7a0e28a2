// One way to do PGO. Each has a file of its own, and a line in schemes.cpp.
#pragma once

#include "pgo_build/pgo/audit.hpp"
#include "pgo_build/pgo/training.hpp"

namespace pgo_build {

struct PgoScheme {
  std::string name; ///< For --pgo. Schemes for different compilers may share one.
  CompilerFamily compiler = CompilerFamily::Clang;
  std::string profile_kind; ///< As the profile layer names it.
  /// Its profile has a counter for each block, so coverage and the share applied can be measured.
  bool counts_blocks = false;
  bool can_be_exported = true;
  LtoMode default_lto = LtoMode::Project;
  /// Refuses a request that it cannot serve, and asks for the tools that it needs.
  void (*check)(const Request& request, Tools& tools) = nullptr;
  /// Adds the stages and the training that end in a profile.
  Profile (*collect)(Plan& plan, const Training& training) = nullptr;
  /// Makes a stage read its copy of the profile.
  void (*apply)(const Plan& plan, const Settings& settings, StageSpec& spec,
                const fs::path& profile) = nullptr;
  /// Adds `step`, which finds out whether the tree's build used the profile.
  StepRef<Applied> (*audit)(Plan& plan, const Step& step, const Tree& tree,
                            const Profile& profile) = nullptr;
};

PgoScheme clang_counter_scheme();
PgoScheme gcc_scheme();
PgoScheme context_sensitive_scheme();
PgoScheme sample_scheme();
PgoScheme contextual_scheme();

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

// What a stage needs, whichever build system makes it.
#pragma once

#include "pgo_build/build/build_system.hpp"
#include "pgo_build/build/profile_copy.hpp"
#include "pgo_build/buildsys/observations.hpp"

namespace pgo_build {

/// The folder of a tree that holds the scripts of caches/stage-tool.sh.
inline constexpr const char* tools_folder_name = "pgo-build-compilers";

Step configure_step(const Plan& plan, const Stage& stage);
Step build_step(const Plan& plan, const Tree& tree);

/// With what the earlier steps found out.
StageSpec completed_spec(const Plan& plan, const Stage& stage, const Results& results);
std::optional<ProfileCopy> profile_copy_of(const Plan& plan, const Stage& stage,
                                           const Results& results);

/// All that pgo-build-cc adds in a stage of a plain project.
Flags flags_of_stage(const Request& request, const Toolchain& compiler, const StageSpec& stage,
                     const fs::path& object_root);
/// The words among `flags` that write or read a profile, and are not the user's.
Strings profile_words(const Flags& flags, const ProjectSettings& own);

/// The line of those scripts that sets the variables, and then runs caches/stage-tool.sh.
std::string tool_script_line(const Request& request, const Tools& tools, StageKind stage,
                             const fs::path& tree, const fs::path& script);
/// The variables that turn the parse cache on.
Environment launcher_environment(const Plan& plan, const Tree& tree, StageKind stage,
                                 const Configured& configured);

/// `root`, without what only pgo-build reads or writes there.
SourceFolder source_folder_at(const fs::path& root, const Request& request);

/// The program that a target leaves although the model knows no file of it; empty if there is none.
using FindProgram = std::function<fs::path(const Target& target)>;

/// With `install`, also covers the targets of the project's install rules.
BuiltTree read_built_tree(const TreeModel& model, const Strings& targets, bool install,
                          const FindProgram& program_of = {});
/// Sets each target's size, and the exceptions. `maker` is blamed for a file that is missing.
void complete_built_tree(BuiltTree& built, const std::string& maker, const fs::path& tree);
std::string hash_results(const BuiltTree& built, FileHashes& hashes);

} // namespace pgo_build

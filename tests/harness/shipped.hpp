// Questions about what a run of pgo-build left in final/, and projects that several stories share.
#pragma once

#include "harness/matchers.hpp"

namespace pgo_build::test {

bool has_section(const fs::path& file, const std::string& name);
/// True if BOLT optimized the file, and did not instrument it.
bool is_bolted(const fs::path& file);
/// What a program prints for one argument.
std::string printed(const fs::path& program, const std::string& argument = "1000");
/// The instructions of a file, without addresses.
std::string instructions_of(const fs::path& file);

/// `pgo-build profile ARGS`.
Ran profile_command(const Strings& args);
/// The largest count of a function in a profile of any kind; 0 if it is not among the hottest.
std::uint64_t largest_count(const fs::path& profile, const std::string& function);

/// What `app 1000` prints, in a new Project and after `split_into_library`.
inline constexpr const char* sum_for_1000 = "333836500\n";
/// Moves `work` into work.c, which becomes the library `work` of this type. `more` is CMake code.
void split_into_library(const Project& project, const std::string& type, const std::string& more);
/// Makes `app` a program whose best layout depends on its input: `app N` takes the branch that
/// looks unlikely, and `app -N` the other one.
void write_lopsided_program(const Project& project);

/// Puts a perf on the project's PATH that records true branch stacks, by single-stepping.
void use_single_stepping_perf(Project& project);
/// Writes an executable shell script in the scratch folder.
fs::path write_script(const Project& project, const fs::path& name, const std::string& body);

} // namespace pgo_build::test

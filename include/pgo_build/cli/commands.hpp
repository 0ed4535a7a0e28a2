// One function for each thing that pgo-build can be asked to do. Each returns the exit code.
#pragma once

#include "pgo_build/cli/arguments.hpp"

namespace pgo_build {

int run_command(const BuildArguments& given);
int run_command(const MergeArguments& given);
int run_command(const ShowArguments& given);
int run_command(const DiffArguments& given);
int run_command(const InitArguments& given);
int run_command(const DoctorArguments& given);
int run_command(const UnpackArguments& given);

/// For a command that a signal or --time-limit stopped.
int exit_code_of_interrupt();

/// The program pgo-build-cc, which is installed beside this one.
inline fs::path installed_launcher() {
  return fs::read_symlink("/proc/self/exe").replace_filename("pgo-build-cc");
}

} // namespace pgo_build

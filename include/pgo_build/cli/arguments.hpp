// The command line, as typed.
#pragma once

#include "pgo_build/plan/request.hpp"
#include "pgo_build/project/llvm/options.hpp"
#include "pgo_build/report/console.hpp"

namespace pgo_build {

using Patch = std::function<void(Document&)>;

struct BuildArguments {
  Request request; ///< Without its pipeline and its source. Its out folder may be empty.
  LlvmOptions llvm;
  std::string llvm_flag; ///< One that was given, and that only LLVM takes.
  std::string pipeline;
  fs::path llvm_dir;
  fs::path source_dir;
  Strings targets;
  Strings train;
  Strings benchmark;
  Strings inputs; ///< Of those two.
  std::string kind;
  Definitions defines;
  Strings configure_args;
  Strings make_args;
  std::string emulator;
  std::vector<Patch>
      patches; ///< Of the other flags that have a key, in the order in which they came.

  std::string command; ///< The whole line, for the report.
  std::optional<double> time_limit;
  bool graph = false;
  bool fresh = false;
  bool low_disk = false;
  std::string until;
  Strings rerun;
  Verbosity verbosity = Verbosity::Normal;
};

struct MergeArguments {
  Strings weighted_inputs;
  Paths inputs;
  fs::path output;
  bool text = false;
  std::string compiler;
};

struct ShowArguments {
  fs::path file;
  bool json = false;
  std::string compiler;
};

struct DiffArguments {
  fs::path a;
  fs::path b;
  bool json = false;
  std::string compiler;
};

struct InitArguments {
  BuildArguments project;
  bool force = false;
};

struct DoctorArguments {};

struct UnpackArguments {
  fs::path folder;
};

/// --help or --version.
struct TextToPrint {
  std::string text;
};

using Arguments = std::variant<BuildArguments, MergeArguments, ShowArguments, DiffArguments,
                               InitArguments, DoctorArguments, UnpackArguments, TextToPrint>;

/// Bad usage is bad input.
Arguments parse_arguments(const Strings& words);

} // namespace pgo_build

// The command line, as typed.
#pragma once

#include "pgo_build/report/console.hpp"
#include "pgo_build/stages/request.hpp"

namespace pgo_build {

/// Strings are empty where a flag was not given.
struct BuildArguments {
  Request request; ///< Holds the flags that need no interpretation; its paths may be relative.
  std::string pipeline;
  fs::path llvm_dir;
  fs::path source_dir;
  Strings targets;
  Strings helpers;
  Strings train;
  Strings benchmark;
  Strings cmake_extra_args;
  bool use_make = false;
  std::string launcher;
  std::string pgo;
  std::string lto;
  std::string bolt;
  Strings bolt_args;
  Strings bolt_instrument_args;
  Strings bolt_cmake_args;
  std::string training;
  std::string ship;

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

struct InitArguments {
  fs::path source_dir = ".";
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

using Arguments = std::variant<BuildArguments, MergeArguments, ShowArguments, InitArguments,
                               DoctorArguments, UnpackArguments, TextToPrint>;

/// Bad usage is bad input.
Arguments parse_arguments(const Strings& words);

} // namespace pgo_build

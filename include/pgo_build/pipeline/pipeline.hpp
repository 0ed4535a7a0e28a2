// A pipeline as typed values. docs/pipeline-file.md describes each field.
#pragma once

#include "pgo_build/support/command.hpp"
#include "pgo_build/toolchain/lto_mode.hpp"

#include <set>
#include <variant>

namespace pgo_build {

enum class ProjectKind : std::uint8_t { Cmake, Llvm, Meson, Make };
/// The entries of "stages": what a build is for.
enum class StageKind : std::uint8_t { Stage1, Instrumented, Optimized, Baseline };
enum class BoltMode : std::uint8_t { Off, Instrument, Perf, Lbr, Auto };
/// What a benchmark's time is.
enum class Metric : std::uint8_t { Auto, Wall, Cpu };
enum class TrainOnly : std::uint8_t { Both, Pgo, Bolt };

/// Values as the build system spells them. For CMake, a key is NAME or NAME:TYPE.
using Definitions = std::map<std::string, std::string>;

struct ProjectSettings {
  Definitions defines;
  Paths caches; ///< Absolute.
  Strings cflags;
  Strings ldflags;
  Strings targets; ///< Only in a stage's settings.
  Strings configure_args;
  Strings build_args;
  Strings goals;
  std::string configure_script; ///< From the source folder.
};

struct RunWork {
  Strings args;
};
struct ShellWork {
  std::string line;
};
/// The project's own tests.
struct TestWork {
  Strings args;
};
struct ProfileWork {
  Strings paths;
};
/// Compiles, once more, some of the sources that the variant's own build tree holds objects of.
struct Replay {
  std::string under;     ///< A part of their paths, such as "clang/lib/Sema/".
  unsigned largest = 1;  ///< How many, by size.
  Strings flags;         ///< Added to each command.
  bool middling = false; ///< The larger half does not count. No pipeline file can say so.
};
struct BuildWork {
  std::string source; ///< Empty if there is only `replay`.
  Strings targets;
  Definitions defines;
  std::vector<Replay> replay;
};

struct Service {
  Strings run;
  Strings ready; ///< Empty: ready at once.
  Strings stop;  ///< Empty: SIGTERM.
};

/// Strings keep their placeholders. A path that is relative once they are expanded starts at
/// `base`.
struct Workload {
  std::string name; ///< Never empty, and unique within its list.
  std::variant<RunWork, ShellWork, TestWork, ProfileWork, BuildWork> work;
  fs::path base;
  std::uint64_t weight = 1;
  Environment env;
  std::string cwd; ///< Empty: a fresh scratch folder.
  std::string stdin_file;
  std::optional<std::string> expect;
  std::optional<bool> same_output; ///< Unset: it is compared if it repeats.
  TrainOnly only = TrainOnly::Both;
  std::optional<double> timeout_seconds;
  std::set<int> exit_codes{0}; ///< Those that mean success.
  bool allow_failure = false;
  Strings inputs;
  std::optional<Service> service;

  /// Tests and a build print their own progress, not the program's results.
  [[nodiscard]] bool compares_output() const {
    return same_output.value_or(std::holds_alternative<RunWork>(work) ||
                                std::holds_alternative<ShellWork>(work));
  }
};

inline constexpr const char* default_pgo = "ir";
inline constexpr const char* no_pgo = "none";

struct Pipeline {
  fs::path base; ///< Where relative paths started.
  ProjectKind kind = ProjectKind::Cmake;
  std::optional<fs::path> source; ///< Absolute; unset if the file does not say.
  Strings targets;
  Strings helpers;
  ProjectSettings settings;
  std::map<StageKind, ProjectSettings> stages;
  /// Unset: the project's install rules. Empty: none. Otherwise the targets that install.
  std::optional<Strings> install;
  Strings uninstrumented; ///< Targets that get no counters.
  std::string preset;
  fs::path toolchain; ///< A CMake toolchain file; absolute, or empty.
  Strings emulator;
  bool external_projects = false;
  bool stage1_auto = false; ///< An installed toolchain may stand in for LLVM's stage1.
  bool precompiled_headers = true;
  bool portable = false;
  fs::path sysroot;      ///< Absolute, or empty.
  fs::path prefix;       ///< Where the result will live; empty: in final/.
  std::string allocator; ///< Empty if the file does not say.
  std::string compiler;
  bool non_pie = false;
  bool static_cxx = false;
  Strings tune_allow;
  std::string pgo = default_pgo; ///< The name of a scheme of the pgo layer, or `no_pgo`.
  LtoMode lto = LtoMode::Project;
  BoltMode bolt = BoltMode::Off;
  Strings bolt_args;
  Strings bolt_instrument_args;
  Strings contextual_roots;
  bool continuous = false;
  bool atomic_counters = false;
  bool partial_training = false;
  std::vector<Workload> train;
  std::vector<Workload> benchmark;
  std::optional<double> benchmark_seconds;
  Metric metric = Metric::Auto;
  std::vector<Workload> check;
  Strings check_targets;
};

inline Strings cmake_type_names() { return {"BOOL", "FILEPATH", "PATH", "STRING", "INTERNAL"}; }

/// Each in the order of its enumeration.
inline Strings project_kind_names() { return {"cmake", "llvm", "meson", "make"}; }
inline Strings stage_kind_names() { return {"stage1", "instrumented", "optimized", "baseline"}; }
inline Strings lto_mode_names() { return {"project", "thin", "full", "off"}; }
inline Strings bolt_mode_names() { return {"off", "instrument", "perf", "lbr", "auto"}; }
inline Strings metric_names() { return {"auto", "wall", "cpu"}; }
inline Strings allocator_names() { return {"system", "huge-pages", "mimalloc", "jemalloc"}; }
inline Strings tune_allow_names() {
  return {"compiler", "allocator", "non-pie", "static-cxx", "cpu", "all"};
}

/// The key that holds the settings of that kind of project.
inline std::string settings_key(ProjectKind kind) {
  return kind == ProjectKind::Llvm ? "cmake"
                                   : project_kind_names().at(static_cast<std::size_t>(kind));
}

/// Modes by their names in files and flags, in any letter case. Another name is bad input.
LtoMode parse_lto_mode(std::string_view name);
BoltMode parse_bolt_mode(std::string_view name);
std::string to_string(LtoMode mode);
std::string to_string(BoltMode mode);

} // namespace pgo_build

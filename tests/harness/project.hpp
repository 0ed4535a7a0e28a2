// A small project in a scratch folder, and runs of the real pgo-build on it.
#pragma once

#include "harness/scratch.hpp"
#include "pgo_build/support/json.hpp"

NLOHMANN_JSON_NAMESPACE_BEGIN
/// For GoogleTest, whose own way of printing it takes seconds to compile in each test program.
void PrintTo(const json& value, std::ostream* out);
NLOHMANN_JSON_NAMESPACE_END

namespace pgo_build::test {

struct Ran {
  int exit_code = 0;
  std::string out;
  std::string err;
  Json report; ///< Null if the run wrote none.

  /// The report's entry for a step. Throws if there is none.
  [[nodiscard]] const Json& step(const std::string& id) const;
  [[nodiscard]] std::string status_of(const std::string& id) const { return step(id).at("status"); }
  [[nodiscard]] std::string reason_of(const std::string& id) const { return step(id).at("reason"); }
  /// The ids of the steps whose status is "ran".
  [[nodiscard]] Strings ran() const;
  /// Those but for the timing, which is repeated if the machine was busy.
  [[nodiscard]] Strings ran_untimed() const;
  /// The report's warnings, one a line.
  [[nodiscard]] std::string warnings() const;
};

enum class Builder : std::uint8_t { Cmake, Meson, Make };

class Project {
public:
  /// Starts as one program, `app N`, that calls its function `work` N times and prints a sum, with
  /// one workload, "loop", for N = 1000. It is built with that version of clang.
  explicit Project(int clang_version = 19, const std::string& folder_name = "source");
  explicit Project(Builder builder, int clang_version = 19);

  /// Writes a file of the project.
  void write(const fs::path& name, std::string_view contents) const;
  /// Replaces text that must be in a file of the project.
  void edit(const fs::path& name, std::string_view from, std::string_view to) const;
  /// Writes CMakeLists.txt: the usual first lines, then `body`.
  void cmake(const std::string& body, const std::string& languages = "C") const;
  /// Writes meson.build in the same way.
  void meson(const std::string& body, const std::string& languages = "'c'") const;
  /// Sets these top-level keys of pgo-build.json, given as a JSON object.
  void pipeline(const std::string& changes) const;

  /// pgo-build with this project's folders and compiler, then `args`, which may override them.
  [[nodiscard]] Command command(const Strings& args = {}) const;
  Ran run(const Strings& args = {}) const;
  /// Like `run`, but throws, with all that it printed, unless it exits 0.
  Ran succeed(const Strings& args = {}) const;

  /// The largest counter of a function in pgo_profile.prof; 0 if it is not there.
  [[nodiscard]] std::uint64_t count_of(const std::string& function) const;

  /// A file in a stage's build folder.
  [[nodiscard]] fs::path built(const std::string& stage, const fs::path& name = "app") const;

  Scratch scratch;
  Builder builder = Builder::Cmake;
  int clang_version;
  fs::path source;
  fs::path out;
  Environment env;
};

/// Runs any command of pgo-build; `out` is where its report will be, if anywhere.
Ran run_program(const Command& command, const fs::path& out = {});

} // namespace pgo_build::test

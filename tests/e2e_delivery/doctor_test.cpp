// pgo-build doctor, with all the tools and with few.
#include "harness/project.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::ContainsRegex;

/// Runs a command of pgo-build in a new project, with only these programs on PATH.
Ran run_with_only(const Strings& programs, const std::string& command) {
  const Project project;
  fs::remove(project.source / "pgo-build.json");
  for (const std::string& name : programs)
    fs::create_symlink(find_program(name), project.scratch / name);
  return run_program({.args = {built_program("pgo-build"), command},
                      .cwd = project.source,
                      .env = {{"PATH", project.scratch.path()}, {"CC", ""}}});
}

TEST(Doctor, ShowsVersionsAndModes) {
  const Ran ran =
      run_program({.args = {built_program("pgo-build"), "doctor"}, .env = {{"CC", ""}}});
  EXPECT_EQ(ran.exit_code, 0);
  EXPECT_THAT(ran.out, ContainsRegex("gcc +[0-9.]+ +/"));
  EXPECT_THAT(ran.out, ContainsRegex("llvm-bolt +19\\.[0-9.]+ +/usr/lib/llvm-19/bin/llvm-bolt"));
  for (const std::string mode : {"--pgo ir", "--pgo contextual", "--bolt perf", "--compiler gcc"})
    EXPECT_THAT(ran.out, ContainsRegex(mode + " +works"));
}

TEST(Doctor, NamesThePackageForWhatIsMissing) {
  const Ran ran = run_with_only({"cmake", "make", "ld"}, "doctor");
  EXPECT_EQ(ran.exit_code, 0);
  EXPECT_THAT(ran.out, ContainsRegex("ninja +missing +install ninja-build"));
  EXPECT_THAT(ran.out, ContainsRegex("--pgo ir +works"));
  EXPECT_THAT(ran.out, ContainsRegex("--bolt perf +no: [^\n]*\n +fix: [^\n]*linux-perf"));
  EXPECT_THAT(ran.out, ContainsRegex("--compiler gcc +no: "));
}

TEST(Doctor, FailsWhereNothingCanBeBuiltAndSoDoesInit) {
  const Ran doctor = run_with_only({}, "doctor");
  EXPECT_EQ(doctor.exit_code, 2);
  EXPECT_THAT(doctor.out, ContainsRegex("--pgo ir +no: cmake was not found"));
  const Ran init = run_with_only({"cmake"}, "init");
  EXPECT_EQ(init.exit_code, 2);
  EXPECT_THAT(init.err, ContainsRegex("install ninja-build or make"));
}

} // namespace
} // namespace pgo_build::test

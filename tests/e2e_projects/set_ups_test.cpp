// Presets, the choice of the compiler, external projects, and targets without counters.
#include "harness/matchers.hpp"
#include "harness/shipped.hpp"

namespace pgo_build::test {
namespace {

/// A run without the harness's --compiler.
Ran run_unaided(const Project& project, const Strings& args) {
  Command command = project.command(args);
  command.args.erase(command.args.begin() + 5, command.args.begin() + 7);
  return run_program(command, project.out);
}

TEST(Preset, GivesItsCompilerVariablesAndEnvironmentButYieldsToFlags) {
  const Project project;
  project.cmake(R"(add_executable(app main.c)
target_compile_definitions(app PRIVATE WORDS="${FIRST}-${SECOND}-$ENV{THIRD}"))");
  project.write("main.c", "#include <stdio.h>\nint main(void) { return puts(WORDS) < 0; }\n");
  project.write("CMakePresets.json", R"({"version": 3, "configurePresets": [{"name": "release",
    "binaryDir": "unused", "environment": {"CC": "gcc", "THIRD": "${presetName}"},
    "cacheVariables": {"FIRST": "preset", "SECOND": "preset"}}]})");
  EXPECT_TRUE(ends_with(project.run({"--dry-run"}), 0, {"--preset", "release"}));
  EXPECT_TRUE(ends_with(project.run({"--preset=relaese"}), 2, {"did you mean \"release\""}));

  const Ran ran = run_unaided(project, {"--preset=release", "-DSECOND=flag"});
  ASSERT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_TRUE(mentions(to_line(ran.report.at("compiler")), {"gcc"}));
  EXPECT_EQ(printed(project.out / "final/bin/app"), "preset-flag-release\n");
  EXPECT_FALSE(fs::exists(project.source / "unused"));
}

TEST(Tools, ThatAreTooOldOrContradictTheToolchainFileAreRefusedAtOnce) {
  Project project;
  project.write("gcc.cmake", "set(CMAKE_C_COMPILER gcc)\n");
  EXPECT_TRUE(ends_with(project.run({"--toolchain", project.source / "gcc.cmake"}), 2,
                        {"--compiler", "chooses gcc"}));
  const fs::path old = write_script(project, "old/clang", "echo 'clang version 14.0.6'");
  EXPECT_TRUE(ends_with(project.run({"--compiler", old}), 2, {"clang 14.0.6 is too old", "18"}));
  write_script(project, "old/ninja", "echo 1.9.0");
  project.env["PATH"] = old.parent_path().string() + ":" + environment("PATH");
  EXPECT_TRUE(ends_with(project.run(), 2, {"ninja 1.9.0 is too old"}));
  EXPECT_FALSE(fs::exists(project.out / "instrumented"));
}

TEST(ExternalProjects, OfCmakeAndMakeAreTrainedAndRebuiltForANewProfile) {
  const Project project;
  project.write("main.c", R"(#include <stdlib.h>
int by_cmake(int), by_make(int);
int main(int argc, char **argv) {
  for (int left = atoi(argv[1]); left > 0; --left)
    by_cmake(argv[1][0] == '1' ? by_make(left) : left);
})");
  project.write("a/a.c", "int by_cmake(int n) { return n * 3; }\n");
  project.write("a/CMakeLists.txt",
                "cmake_minimum_required(VERSION 3.20)\nproject(a C)\nadd_library(a a.c)\n");
  project.write("b/b.c", "int by_make(int n) { return n * 5; }\n");
  project.write("b/Makefile", "CC = gcc\nCFLAGS = -O2\nlibb.a: b.o\n\tar rcs $@ b.o\n");
  project.cmake(R"(include(ExternalProject)
ExternalProject_Add(a SOURCE_DIR ${CMAKE_SOURCE_DIR}/a BINARY_DIR a-build INSTALL_COMMAND ""
  CMAKE_ARGS -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_C_FLAGS=-O2
  BUILD_BYPRODUCTS a-build/liba.a)
ExternalProject_Add(b URL ${CMAKE_SOURCE_DIR}/b SOURCE_DIR b-copy BUILD_IN_SOURCE ON
  CONFIGURE_COMMAND "" BUILD_COMMAND make INSTALL_COMMAND "" BUILD_BYPRODUCTS b-copy/libb.a)
add_executable(app main.c)
add_dependencies(app a b)
target_link_libraries(app ${CMAKE_BINARY_DIR}/a-build/liba.a ${CMAKE_BINARY_DIR}/b-copy/libb.a))");
  project.succeed({"--external-projects"});
  EXPECT_EQ(project.count_of("by_cmake"), 1000U);
  EXPECT_EQ(project.count_of("by_make"), 1000U);
  const auto sections = [&] {
    return output_of({.args = {"objdump", "-h", project.out / "optimized/b-copy/libb.a"}});
  };
  EXPECT_TRUE(mentions(sections(), {".text.hot"}));

  project.edit("pgo-build.json", "1000", "2000");
  project.succeed({"--external-projects"});
  EXPECT_TRUE(mentions(sections(), {".text.unlikely"}));
}

TEST(ExternalProjects, MayCompileAndLinkInOneCommand) {
  const Project project;
  project.write("inner/main.c", read_file(project.source / "main.c"));
  project.write("inner/Makefile", "app: main.c\n\t$(CC) -O2 -Werror -oapp main.c -lm\n");
  project.cmake(R"(include(ExternalProject)
ExternalProject_Add(inner URL ${CMAKE_SOURCE_DIR}/inner SOURCE_DIR made BUILD_IN_SOURCE ON
  CONFIGURE_COMMAND "" BUILD_COMMAND make INSTALL_COMMAND "")
install(PROGRAMS ${CMAKE_BINARY_DIR}/made/app DESTINATION bin))");
  project.pipeline(R"({"targets": ["inner"], "external_projects": true,
                       "train": [{"shell": "${build}/made/app 1000"}]})");
  EXPECT_EQ(project.succeed().report["profile_applied"], 1.0);
  EXPECT_EQ(project.succeed({"--compiler=gcc"}).report["profile_applied"], 1.0);
}

TEST(ExternalProjects, ThatAreAllOfASuperbuildShipWhatItInstalls) {
  const Project project;
  project.write("inner/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(inner C)
add_executable(app ../main.c))");
  project.cmake(R"(include(ExternalProject)
ExternalProject_Add(inner SOURCE_DIR ${CMAKE_SOURCE_DIR}/inner BINARY_DIR made INSTALL_COMMAND ""
  CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release)
install(PROGRAMS ${CMAKE_BINARY_DIR}/made/app DESTINATION bin))");
  Command init{.args = {project.command().args[0], "init", "--force", "--train",
                        "${build}/made/app 1000", "--benchmark", "${build}/made/app 2000"},
               .cwd = project.source};
  EXPECT_TRUE(ends_with(run_program(init), 2, {"--external-projects"}));
  init.args.emplace_back("--external-projects");
  ASSERT_EQ(run_program(init).exit_code, 0);

  const Ran ran = project.succeed({"--lto=thin", "--bolt=auto", "--benchmark-time=0.1"});
  EXPECT_EQ(project.count_of("work"), 1000U);
  EXPECT_EQ(project.succeed({"--compiler=gcc", "--benchmark-time=0.1"}).report["profile_applied"],
            1.0);
  EXPECT_EQ(ran.report["shipped"], "pgo");
  EXPECT_EQ(printed(ran.report["artifacts"].at("app").get<std::string>()), sum_for_1000);
  EXPECT_TRUE(ends_with(project.run({"--tune"}), 1, {"in a superbuild"}));
}

TEST(Uninstrumented, TargetsGetNoCountersAndA32BitProgramGetsItsOwnRuntime) {
  const Project project;
  project.write("bare.c", "void _start(void) { for (;;) {} }\n");
  split_into_library(project, "STATIC", R"(add_executable(bare bare.c)
target_link_options(bare PRIVATE -nostdlib -static)
add_dependencies(app bare)
target_compile_options(work PUBLIC -m32)
target_link_options(work INTERFACE -m32))");
  EXPECT_TRUE(ends_with(project.run({"--uninstrumented=bar"}), 2, {"did you mean \"bare\""}));
  project.succeed({"--uninstrumented=bare", "--uninstrumented=work"});
  EXPECT_EQ(project.count_of("work"), 0U);
  EXPECT_GE(project.count_of("main"), 999U);
  EXPECT_TRUE(
      mentions(output_of({.args = {"readelf", "-h", project.out / "final/bin/app"}}), {"ELF32"}));
}

constexpr const char* for_arm = R"(set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CROSSCOMPILING_EMULATOR no-such-emulator)
)";
constexpr const char* qemu = "qemu-aarch64 -L /usr/aarch64-linux-gnu";

std::string printed_on_arm(const Project& project) {
  Command command{.args = split(qemu, ' ')};
  append(command.args, {project.out / "final/bin/app", "1000"});
  return output_of(command);
}

TEST(CrossBuild, WithGccIsTrainedAndTestedUnderTheEmulator) {
  const Project project;
  project.cmake("add_executable(app main.c)\nenable_testing()\nadd_test(NAME t COMMAND app 9)");
  project.write("arm.cmake", std::string(for_arm) + "set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)");
  project.pipeline(R"({"toolchain": "arm.cmake", "check": [{"ctest": []}]})");
  EXPECT_TRUE(ends_with(run_unaided(project, {}), 2, {"no-such-emulator"}));
  EXPECT_TRUE(ends_with(run_unaided(project, {"--emulator", qemu, "--bolt=perf"}), 2,
                        {"--bolt=perf", "aarch64"}));
  const Ran ran = run_unaided(project, {"--emulator", qemu, "--bolt=auto", "--strip"});
  ASSERT_TRUE(ends_with(ran, 0, {"without BOLT"}));
  EXPECT_GT(ran.report.at("profile_applied"), 0.99);
  EXPECT_EQ(printed_on_arm(project), sum_for_1000);
}

TEST(CrossBuild, WithClangTakesAProfileFromThisMachine) {
  const Project project;
  const fs::path profile = project.scratch / "native.prof";
  project.succeed({"--no-optimized-build", "--profile-output", profile});
  project.write("arm.cmake",
                std::string(for_arm) + "set(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)");
  project.pipeline(R"({"toolchain": "arm.cmake"})");
  const Ran ran = project.succeed({"--use-profile", profile, "--lto=thin"});
  EXPECT_GT(ran.report.at("profile_applied"), 0.99);
  EXPECT_EQ(printed_on_arm(project), sum_for_1000);
}

} // namespace
} // namespace pgo_build::test

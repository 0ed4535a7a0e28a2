// Presets and toolchain files, as the real CMake reads them.
#include "harness/scratch.hpp"
#include "pgo_build/cmake/compiler_choice.hpp"
#include "pgo_build/cmake/presets.hpp"
#include "pgo_build/support/error.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(Presets, AreResolvedWithoutTheirFolderOrGenerator) {
  const Scratch scratch;
  scratch.write("base.json", R"({"version": 4, "configurePresets": [{"name": "base",
    "hidden": true, "generator": "Unix Makefiles", "binaryDir": "${sourceDir}/unused",
    "environment": {"WORD": "of ${presetName}"}, "cacheVariables": {"GONE": "1", "ON": true}}]})");
  scratch.write("CMakePresets.json", R"({"version": 4, "include": ["base.json"],
    "configurePresets": [{"name": "fast", "inherits": "base", "displayName": "a \"name\"",
      "cacheVariables": {"GONE": null, "TEXT": "$env{WORD}=\"x\";\ny", "VOID": ""}}]})");
  EXPECT_THAT(preset_names(scratch.path()), ElementsAre("fast"));
  const Preset preset = read_preset(scratch.path(), "fast");
  EXPECT_THAT(preset.variables, ElementsAre(Pair("ON:BOOL", "TRUE"),
                                            Pair("TEXT", "of fast=\"x\";\ny"), Pair("VOID", "")));
  EXPECT_THAT(preset.environment, ElementsAre(Pair("WORD", "of fast")));
  EXPECT_FALSE(fs::exists(scratch / "unused"));
  EXPECT_THROW(read_preset(scratch.path(), "base"), Error);
}

TEST(CompilerChoice, IsThatOfAToolchainFileWhichTheProjectNames) {
  const Scratch scratch;
  scratch.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
    set(CMAKE_TOOLCHAIN_FILE ${CMAKE_SOURCE_DIR}/arm.cmake)
    project(p C)
    file(WRITE ${CMAKE_SOURCE_DIR}/went-on ""))");
  scratch.write("arm.cmake", R"(set(CMAKE_SYSTEM_NAME Linux)
    set(CMAKE_C_COMPILER my-cc -m32)
    set(CMAKE_C_COMPILER_TARGET arm)
    set(CMAKE_CROSSCOMPILING_EMULATOR run "a b"))");
  CmakeInvocation invocation(Generator::Ninja, scratch.path(), scratch / "build");
  invocation.add_flag("CMAKE_C_COMPILER", "overridden");
  invocation.add_flag("CMAKE_C_FLAGS", "-g");
  const CompilerChoice choice = choose_compiler(invocation);
  EXPECT_EQ(choice.cc, "my-cc");
  EXPECT_THAT(choice.flags, ElementsAre("-m32", "--target=arm", "-g"));
  EXPECT_THAT(choice.emulator, ElementsAre("run", "a b"));
  EXPECT_TRUE(choice.names_system);
  EXPECT_FALSE(fs::exists(scratch / "went-on"));

  fs::remove(scratch / "arm.cmake");
  EXPECT_THROW(choose_compiler(invocation), Error);
}

} // namespace
} // namespace pgo_build::test

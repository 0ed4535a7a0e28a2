// What caches/stage-flags.cmake makes of the things that projects do, read from the journal.
#include "harness/scratch.hpp"
#include "pgo_build/cmake/invocation.hpp"
#include "pgo_build/journal/journal.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class StageFlags : public testing::Test {
protected:
  Captured configure(const std::string& body, const CacheValues& values,
                     const std::string& tree = "build") const {
    scratch_.write("source/main.c", "int main(void) { return 0; }\n");
    scratch_.write("source/CMakeLists.txt",
                   "cmake_minimum_required(VERSION 3.20)\nproject(p C)\n" + body + "\n");
    CmakeInvocation invocation(Generator::Ninja, scratch_ / "source", scratch_ / tree);
    invocation.add_flag("CMAKE_C_COMPILER", find_program("gcc"));
    invocation.add_flag("CMAKE_C_COMPILER_FORCED", "ON");
    invocation.add_flag("CMAKE_PROJECT_INCLUDE", checkout_path("caches/stage-flags.cmake"));
    invocation.add_flag("PGO_BUILD_LAUNCHER", built_program("pgo-build-cc").string() + ";--plain");
    for (const char* launcher : {"CMAKE_C_COMPILER_LAUNCHER", "CMAKE_C_LINKER_LAUNCHER"})
      invocation.add_flag(launcher, "true");
    for (const auto& [name, value] : values)
      invocation.add_flag("PGO_BUILD_" + name, value);
    return capture({.args = invocation.to_args()});
  }

  /// The command that makes a file of the tree.
  [[nodiscard]] std::string command_of(const std::string& file,
                                       const std::string& tree = "build") const {
    const Strings lines = split(
        output_of({.args = {"ninja", "-t", "commands", "-s", file}, .cwd = scratch_ / tree}), '\n');
    output_of({.args = {"sh", "-c", lines.at(0)}, .cwd = scratch_ / tree});
    return join(Journal(scratch_ / tree).find(scratch_ / tree / file).value().args, " ");
  }

  Scratch scratch_;
};

TEST_F(StageFlags, ComeAfterWhatLibrariesPassOnAndLeaveTheProjectItsPools) {
  const Captured result = configure(R"(set(CMAKE_JOB_POOLS heavy=1)
    add_library(options INTERFACE)
    add_library(my::options ALIAS options)
    target_compile_options(options INTERFACE -O1)
    target_link_options(options INTERFACE -flto)
    add_library(core STATIC main.c)
    target_link_libraries(core PUBLIC my::options)
    add_executable(app main.c)
    target_link_libraries(app core -fuse-ld=gold)
    set_property(TARGET app PROPERTY JOB_POOL_LINK heavy)
    add_executable(alone main.c)
    export(TARGETS core options FILE exported.cmake))",
                                    {{"COMPILE_OPTIONS", "-O3"},
                                     {"LINK_OPTIONS", "-fuse-ld=lld"},
                                     {"LTO_LINK_OPTIONS", "-flto=2"},
                                     {"LINK_JOBS", "3"}});
  ASSERT_EQ(result.err, "");
  EXPECT_THAT(command_of("CMakeFiles/app.dir/main.c.o"), ContainsRegex("-O1 .* -O3$"));
  EXPECT_THAT(command_of("CMakeFiles/core.dir/main.c.o"), ContainsRegex("-O1 .* -O3$"));
  EXPECT_THAT(command_of("app"), ContainsRegex("-flto .*-flto=2.*=gold +-fuse-ld=lld"));
  EXPECT_THAT(command_of("alone"), Not(HasSubstr("-flto")));
  EXPECT_THAT(read_file(scratch_ / "build/exported.cmake"), Not(HasSubstr("pgo_build")));
}

TEST_F(StageFlags, LeaveCountersAndSearchPathsToTheTargetsThatCanHaveThem) {
  const Captured result = configure(R"(add_library(shared SHARED main.c)
    add_library(archive STATIC main.c)
    add_library(fully INTERFACE)
    target_link_libraries(fully INTERFACE -static)
    add_executable(bare main.c)
    target_link_libraries(bare fully)
    add_executable(user main.c)
    target_link_libraries(user archive shared))",
                                    {{"COMPILE_OPTIONS", "-fprofile-generate -g -pipe"},
                                     {"LINK_OPTIONS", "-fprofile-generate"},
                                     {"PROFILE_OPTIONS", "-fprofile-generate"},
                                     {"UNINSTRUMENTED", "bare user"},
                                     {"WITHOUT_user", "-pipe"},
                                     {"LINK_LAST_user", "-lm"}});
  ASSERT_EQ(result.err, "");
  EXPECT_THAT(command_of("CMakeFiles/archive.dir/main.c.o"), HasSubstr("-fprofile-generate"));
  EXPECT_THAT(command_of("CMakeFiles/user.dir/main.c.o"), testing::EndsWith("main.c -g"));
  EXPECT_THAT(command_of("user"), ContainsRegex("-fprofile-generate.*ORIGIN.* -lm"));
  EXPECT_THAT(command_of("bare"), Not(ContainsRegex("-fprofile|ORIGIN")));
}

TEST_F(StageFlags, ChangeTheCommandsOfOnlyTheTargetsThatTheyAreFor) {
  const auto commands_under = [&](const CacheValues& values) {
    EXPECT_EQ(configure("add_executable(a main.c)\nadd_executable(b main.c)", values).err, "");
    return split(
        output_of({.args = {"ninja", "-t", "commands", "a", "b"}, .cwd = scratch_ / "build"}),
        '\n');
  };
  Strings former = commands_under({});
  // For each change: whether the compile and the link of a, then those of b, must run again.
  for (const auto& [name, expected] : {std::pair("COMPILE_OPTIONS", "1010"),
                                       {"LINK_OPTIONS", "0101"},
                                       {"LINK_LAST_b", "0001"},
                                       {"WITHOUT_a", "1100"}}) {
    const Strings now = commands_under({{name, "-g"}});
    std::string changed;
    for (std::size_t i = 0; i < now.size(); ++i)
      changed += now[i] == former.at(i) ? '0' : '1';
    EXPECT_EQ(changed, expected) << name;
    former = now;
  }
}

TEST_F(StageFlags, AreRefusedToACompilerThatTheProjectNamesLate) {
  EXPECT_THAT(configure("set(CMAKE_C_COMPILER clang-19)", {}).err, HasSubstr("--compiler"));
  EXPECT_EQ(configure("set(CMAKE_C_COMPILER cc)", {}).err, "");
}

TEST_F(StageFlags, LetStagesShareADownloadUntilItsDeclarationChanges) {
  scratch_.write("dep/CMakeLists.txt", "add_library(dep dep.c)");
  const auto pack = [&](const std::string& source) {
    scratch_.write("dep/dep.c", source);
    output_of({.args = {"tar", "cf", "dep.tar", "dep"}, .cwd = scratch_.path()});
  };
  const std::string body = R"(include(FetchContent)
    include(FetchContent)
    cmake_path(GET CMAKE_SOURCE_DIR PARENT_PATH top)
    FetchContent_Declare(Dep URL ${top}/dep.tar UPDATE_COMMAND ""
                         PATCH_COMMAND mktemp ${top}/downloads/XXXXXX)
    FetchContent_Declare(dep URL /the/first/wins.tar)
    FetchContent_MakeAvailable(Dep))";
  fs::create_directory(scratch_ / "downloads");
  const CacheValues shared{{"FETCH_DIR", scratch_ / "fetched"}};
  pack("int one;");
  for (const std::string tree : {"a", "b", "a"}) {
    ASSERT_TRUE(configure(body, shared, tree).status.ok());
    EXPECT_THAT(command_of("_deps/dep-build/CMakeFiles/dep.dir/dep.c.o", tree),
                HasSubstr("/fetched/dep-"));
  }
  EXPECT_EQ(files_under(scratch_ / "downloads").size(), 1U);
  pack("int two;");
  ASSERT_TRUE(configure(body, shared, "b").status.ok());
  EXPECT_EQ(read_file(scratch_ / "b/_deps/dep-src/dep.c"), "int two;");
}

} // namespace
} // namespace pgo_build::test

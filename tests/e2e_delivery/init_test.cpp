// pgo-build init, and runs of the file that it writes.
#include "harness/project.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Init : public testing::Test {
protected:
  Init() {
    fs::remove(project.source / "pgo-build.json");
    project.write("core.c", "int twice(int value) { return value * 2; }\n");
    project.write("use.c", "int twice(int);\nint main(void) { return twice(2) - 4; }\n");
  }

  [[nodiscard]] Ran init(const Strings& args = {}) const {
    Command command{.args = {built_program("pgo-build"), "init"},
                    .cwd = project.source,
                    .env = {{"CC", llvm_tool(19, "clang")}}};
    append(command.args, args);
    return run_program(command);
  }

  /// The file that init writes for this CMakeLists.txt.
  [[nodiscard]] Json written_for(const std::string& body) const {
    project.cmake(body);
    const Ran ran = init();
    EXPECT_EQ(ran.exit_code, 0) << ran.err;
    return read_json(project.source / "pgo-build.json");
  }

  Project project{19, "my \xC3\xA9 project"};
};

TEST_F(Init, RunsTheProgramsThatWorkWithoutArgumentsIfThereAreNoTests) {
  project.write("picky.c", "int main(int argc, char **argv) { return argc < 2; }\n");
  const Json file = written_for(R"(add_executable(latest-c++.v2 main.c)
add_executable(picky picky.c)
set_target_properties(latest-c++.v2 PROPERTIES OUTPUT_NAME "my app")
enable_testing()
add_test(NAME off COMMAND latest-c++.v2)
set_tests_properties(off PROPERTIES DISABLED ON))");
  EXPECT_THAT(file.at("targets"), ElementsAre("latest-c++.v2", "picky"));
  EXPECT_EQ(file.at("train").size(), 1U);
  EXPECT_FALSE(file.at("train").at(0).contains("allow_failure"));
  EXPECT_THAT(project.succeed().ran(), testing::Contains("train.run-latest-c++.v2"));
  EXPECT_TRUE(fs::exists(project.out / "final/bin/my app"));
}

TEST_F(Init, TrainsWithTestsAndKeepsInstalledTestsOutOfTheProduct) {
  const Json file = written_for(R"(add_library(core core.c)
add_executable(app main.c)
add_executable(latest main.c)
add_executable(CoreTest use.c)
target_link_libraries(CoreTest core)
install(TARGETS app latest CoreTest)
enable_testing()
add_test(NAME unit COMMAND CoreTest)
add_executable(unnamed main.c)
add_executable(broken EXCLUDE_FROM_ALL core.c)
add_test(NAME whole COMMAND sh -c "./unnamed && '$<TARGET_FILE:app>' 500"))");
  EXPECT_THAT(file.at("targets"), ElementsAre("app", "latest"));
  EXPECT_THAT(file.at("helpers"), UnorderedElementsAre("CoreTest", "core", "unnamed"));
  EXPECT_THAT(project.succeed().ran(), testing::Contains("train.tests"));
  EXPECT_GE(project.count_of("work"), 500U);
}

TEST_F(Init, TrainsALibraryWithTestsThatAreDiscovered) {
  // It answers as a GoogleTest program does, and compiles in a hundredth of the time.
  project.write("suite.c", R"(#include <stdio.h>
#include <string.h>
int twice(int);
int main(int argc, char **argv) {
  if (strcmp(argv[1], "--gtest_list_tests") == 0)
    return puts("Core.\n  Doubles") < 0;
  return twice(2) - 4;
})");
  const Json file = written_for(R"(add_library(core SHARED core.c)
add_executable(suite suite.c)
target_link_libraries(suite core)
enable_testing()
include(GoogleTest)
gtest_discover_tests(suite))");
  EXPECT_THAT(file.at("targets"), ElementsAre("core"));
  EXPECT_THAT(file.at("helpers"), ElementsAre("suite"));
  project.succeed();
  EXPECT_EQ(project.count_of("twice"), 1U);
}

TEST_F(Init, TrainsALibraryWithAProgramThatIsNotInstalled) {
  const Json file = written_for(R"(add_library(core core.c)
add_executable(demo use.c)
target_link_libraries(demo core)
install(TARGETS core))");
  EXPECT_THAT(file.at("helpers"), ElementsAre("demo"));
  project.succeed();
  EXPECT_EQ(project.count_of("twice"), 1U);
  EXPECT_TRUE(fs::exists(project.out / "final/lib/libcore.a"));
}

TEST_F(Init, SaysWhyItCannotWriteAFile) {
  const std::map<std::string, std::string> causes{
      {"add_library(core core.c)", "no test and no program to train with"},
      {"add_executable(app use.c)", "--train '${target:app} ARGS'"},
      {"add_library(core INTERFACE)", "no program or library"},
      {"message(FATAL_ERROR \"needs zlib\")", "needs zlib"}};
  for (const auto& [body, cause] : causes) {
    project.cmake(body);
    const Ran ran = init();
    EXPECT_NE(ran.exit_code, 0);
    EXPECT_THAT(ran.err, HasSubstr(cause));
    EXPECT_FALSE(fs::exists(project.source / "pgo-build.json"));
  }
  EXPECT_THAT(init({"--source-dir", "absent"}).err, HasSubstr("has no CMakeLists.txt"));
  EXPECT_THAT(init({"--source-dir", checkout_path("tests/fixtures/mini-llvm")}).err,
              HasSubstr("is an LLVM checkout"));
}

TEST_F(Init, FindsTheProjectInASubfolderAndWritesItsFlagsDown) {
  project.cmake(R"(if(NOT BACKEND)
  message(FATAL_ERROR "choose one")
endif()
add_library(core ../../core.c)
add_executable(tool ../../use.c)
install(TARGETS core))");
  project.write("build/cmake/CMakeLists.txt", read_file(project.source / "CMakeLists.txt"));
  fs::remove(project.source / "CMakeLists.txt");
  project.write("tests/CMakeLists.txt", "");
  EXPECT_THAT(init({"-DBACKEND=x", "--train", "${target:tol}"}).err, HasSubstr("\"tool\""));
  const Ran ran = init({"-DBACKEND=x", "--compiler=gcc", "--train",
                        "${cc} use.c ${target:core} ${link_flags} -o ${work}/use && ${work}/use"});
  EXPECT_THAT(ran.out, HasSubstr("no benchmark")) << ran.err;
  const fs::path out = project.source / "build/cmake/out";
  const Ran run = run_program({.args = {built_program("pgo-build")}, .cwd = project.source}, out);
  ASSERT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(to_line(run.report.at("compiler")), HasSubstr("gcc"));
  EXPECT_TRUE(fs::exists(out / "final/lib/libcore.a"));
  EXPECT_EQ(run_program({.args = {built_program("pgo-build"), "--lto=thin", "init", "--force"},
                         .cwd = project.source})
                .exit_code,
            2);
}

TEST_F(Init, ReplacesAFileOnlyIfForced) {
  project.write("pgo-build.json", "mine");
  EXPECT_EQ(init().exit_code, 2);
  EXPECT_EQ(read_file(project.source / "pgo-build.json"), "mine");
  EXPECT_EQ(init({"--force"}).exit_code, 0);
  EXPECT_THAT(read_json(project.source / "pgo-build.json").at("targets"), ElementsAre("app"));
}

} // namespace
} // namespace pgo_build::test

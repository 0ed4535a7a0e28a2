// Projects whose CMake code has ideas of its own.
#include "harness/matchers.hpp"

namespace pgo_build::test {
namespace {

void expect_optimized(const Project& project, const Ran& ran) {
  EXPECT_EQ(project.count_of("work"), 1000);
  EXPECT_EQ(ran.report["profile_applied"], 1.0);
  EXPECT_EQ(output_of({.args = {ran.report["artifacts"]["app"], "2"}}), "11\n");
}

TEST(Projects, KeepTheirOwnFlagsIncludeAndLauncher) {
  const Project project;
  project.write("launch.sh", "echo \"$*\" >> \"$0.log\"\nexec \"$@\"\n");
  project.write("extra.cmake", "add_compile_definitions(FROM_INCLUDE)");
  project.cmake(R"(set(CMAKE_C_FLAGS "-Wall -Werror")
                   set(CMAKE_C_FLAGS_RELEASE -O2)
                   set(CMAKE_EXE_LINKER_FLAGS "")
                   set(CMAKE_C_COMPILER_LAUNCHER sh ${CMAKE_SOURCE_DIR}/launch.sh)
                   add_executable(app main.c)
                   set_target_properties(app PROPERTIES COMPILE_OPTIONS -g LINK_OPTIONS -g))");
  project.pipeline(R"({"cmake": {"cflags": ["-mllvm", "-inline-threshold=99",
                                            "-mllvm", "-unroll-threshold=99"]}})");
  const Strings args{"--cmake-extra-arg",
                     "CMAKE_PROJECT_INCLUDE=" + (project.source / "extra.cmake").string()};
  expect_optimized(project, project.succeed(args));
  EXPECT_TRUE(mentions(read_file(project.source / "launch.sh.log"),
                       {"-DFROM_INCLUDE", "-fprofile-generate", "-fprofile-use",
                        "-mllvm -inline-threshold=99 -mllvm -unroll-threshold=99"}));

  project.edit("main.c", "unsigned total", "int spare; unsigned total");
  EXPECT_TRUE(ends_with(project.run(args), 1,
                        {"instrumented.build", "command: ", "unused variable 'spare'",
                         "logs/instrumented.build.log", "fix: "}));
}

TEST(Projects, MayTakeTheProjectIncludeAndPutTheirProgramsInTheSourceFolder) {
  const Project project;
  project.write("own.cmake", "set(SOURCES main.c)");
  project.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.5)
    set(CMAKE_PROJECT_INCLUDE ${CMAKE_SOURCE_DIR}/own.cmake)
    project(old C)
    set(EXECUTABLE_OUTPUT_PATH ${CMAKE_SOURCE_DIR}/bin)
    set(LIBRARY_OUTPUT_PATH ../lib)
    add_library(first STATIC part.c)
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/lib)
    add_library(second SHARED part.c)
    add_executable(app ${SOURCES})
    target_link_libraries(app first second))");
  project.write("part.c", "int part;");
  const Paths before = files_under(project.source);
  expect_optimized(project, project.succeed());
  EXPECT_EQ(files_under(project.source), before);
  EXPECT_FALSE(fs::exists(project.out / "lib"));
}

TEST(Projects, WithTheirOwnLtoShipArchivesThatGccLinks) {
  const Project project;
  project.cmake(R"(set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
                   add_library(core STATIC core.c)
                   add_executable(app main.c)
                   target_link_libraries(app core)
                   install(TARGETS app core))");
  const std::string definition =
      "__attribute__((noinline)) unsigned work(unsigned value) { return value * value + 3; }";
  project.write("core.c", definition);
  project.edit("main.c", definition, "unsigned work(unsigned);");
  const auto holds_bitcode = [&] {
    return read_head(project.out / "optimized/CMakeFiles/core.dir/core.c.o", 2) == "BC";
  };
  expect_optimized(project, project.succeed());
  EXPECT_TRUE(holds_bitcode());
  output_of({.args = {"gcc", "-fuse-ld=bfd", "-fno-use-linker-plugin", project.source / "main.c",
                      project.out / "final/lib/libcore.a", "-o", project.scratch / "user"}});
  EXPECT_EQ(output_of({.args = {project.scratch / "user", "2"}}), "11\n");

  expect_optimized(project, project.succeed({"--lto=off"}));
  EXPECT_FALSE(holds_bitcode());
}

TEST(Projects, LinkOneAtATimeWithThinLto) {
  const Project project;
  project.write("alone.sh", R"(mkdir "$0.lock" && sleep 0.2 && "$@" && rmdir "$0.lock")");
  project.cmake(R"(if(CMAKE_BINARY_DIR MATCHES "optimized$")
                     set(CMAKE_C_LINKER_LAUNCHER sh ${CMAKE_SOURCE_DIR}/alone.sh)
                   endif()
                   foreach(name app second third)
                     add_executable(${name} main.c)
                   endforeach())");
  project.pipeline(R"({"helpers": ["second", "third"]})");
  EXPECT_EQ(project.run({"--lto=thin", "-j4"}).exit_code, 0);
  EXPECT_THAT(read_file(project.out / "optimized/build.ninja") +
                  read_file(project.out / "optimized/CMakeFiles/rules.ninja"),
              testing::HasSubstr("alone.sh"));
}

TEST(Projects, NeedNoPipelineFileAndMayUseMake) {
  const Project project;
  fs::remove(project.source / "pgo-build.json");
  project.scratch.write("count", "1000");
  Strings args{"--target", "app", "--train", "xargs ${target:app} < count", "--use-make"};
  const Ran first = project.succeed(args);
  expect_optimized(project, first);
  const std::string out = project.out;
  EXPECT_EQ(first.out, "Final profile: " + out + "/pgo_profile.prof\nFinal build directory: " +
                           out + "/optimized\nFinal install directory: " + out + "/final\n");
  EXPECT_TRUE(fs::exists(project.out / "optimized/Makefile"));
  EXPECT_EQ(project.succeed(args).ran(), Strings());

  project.scratch.write("count", "700");
  project.succeed(args);
  EXPECT_EQ(project.count_of("work"), 700);
}

TEST(Projects, BadInputIsRefusedBeforeTheProjectIsCompiled) {
  const Project project;
  const std::vector<std::pair<Strings, Strings>> refusals{
      {{"--no-such-flag"}, {"--no-such-flag"}},
      {{"--compiler", "no-such-cc"}, {"no-such-cc", "fix: "}},
      {{"--launcher", "no-such-launcher"}, {"no-such-launcher", "fix: "}},
      {{"--until", "profile.marge"}, {"did you mean \"profile.merge\""}},
      {{"--until", "train.loop", "--rerun", "profile.merge"}, {"stops before"}},
      {{"--use-profile", "absent.prof"}, {"absent.prof does not exist"}},
      {{"--use-profile", project.source / "main.c"}, {"main.c", "profile"}},
      {{"--cmake-extra-arg=-Wdev"}, {"-Wdev is not a definition"}},
      {{"--train", "${target:ap}"}, {"did you mean \"app\""}},
      {{"--target", "apq", "--train", "true"}, {"no target \"apq\"", "did you mean \"app\""}}};
  for (const auto& [args, words] : refusals)
    EXPECT_TRUE(ends_with(project.run(args), 2, words));
  project.write("pgo-build.json", R"({"targets": ["app"], "trian": []})");
  const Ran misspelled = project.run();
  EXPECT_TRUE(ends_with(misspelled, 2, {"pgo-build.json", "trian", "train"}));
  EXPECT_EQ(misspelled.report["status"], "failed");
  EXPECT_FALSE(fs::exists(project.out / "instrumented/CMakeFiles/app.dir/main.c.o"));
}

TEST(Projects, ThatDoNotCompileGetAnErrorThatQuotesOnlyTheLog) {
  const Project project;
  project.write("main.c", "#error not finished\n");
  const Ran failed = project.run();
  ASSERT_TRUE(ends_with(failed, 1, {"instrumented.build", "error: not finished", "  | FAILED: "}));
  const std::string log = read_file(project.out / "logs/instrumented.build.log");
  constexpr std::string_view quote = "  | ";
  for (const std::string& line : split(failed.err, '\n'))
    if (line.starts_with(quote)) {
      EXPECT_TRUE(mentions(log, {line.substr(quote.size(), 80)}));
    }
}

TEST(Projects, ThatGlobTheOutFolderAreToldSo) {
  Project project;
  project.out = project.source / "out";
  project.cmake("file(GLOB_RECURSE sources *.c)\nadd_executable(app ${sources})");
  EXPECT_TRUE(ends_with(project.run(), 2, {"GLOB_RECURSE", "--out-dir outside"}));

  // Leaving out CMake's own files still lets one stage find what another generated.
  project.cmake(R"(file(GLOB_RECURSE sources *.c)
                   list(FILTER sources EXCLUDE REGEX "CMakeFiles|/\\.")
                   file(WRITE ${CMAKE_BINARY_DIR}/made.c "int made = 1;")
                   add_executable(app ${sources} made.c))");
  EXPECT_TRUE(ends_with(project.run(), 1, {"GLOB_RECURSE", "instrumented/made.c"}));
}

} // namespace
} // namespace pgo_build::test

// Steps whose inputs no tool lists run again, and what comes out the same rebuilds nothing.
#include "harness/matchers.hpp"
#include "pgo_build/journal/journal.hpp"

#include <fmt/format.h>
#include <thread>

namespace pgo_build::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

/// A program that prints the macro VALUE of value.h.
class Unlisted : public testing::TestWithParam<Strings> {
protected:
  Unlisted() {
    project.write("main.c", R"(#include <stdio.h>
                               #include <value.h>
                               int main(void) { puts(VALUE); })");
  }

  void cmake(const std::string& body) const {
    project.cmake("add_executable(app main.c)\n"
                  "target_include_directories(app PRIVATE ${CMAKE_BINARY_DIR} include)\n" +
                  body);
  }

  Ran build() const {
    Strings args = GetParam();
    append(args, {"--until", "instrumented.build"});
    return project.succeed(args);
  }

  [[nodiscard]] std::string printed(const fs::path& program = "instrumented/app") const {
    return std::string(trim(output_of({.args = {project.out / program}})));
  }

  void commit_to_dependency(const std::string& value) const {
    project.scratch.write("dep/value.h", fmt::format("#define VALUE \"{}\"\n", value));
    commit_all(project.scratch / "dep");
  }

  Project project;
};

TEST_P(Unlisted, TimeStampsRebuildNothingUntilSomethingElseChanges) {
  project.write("make.sh", R"sh(echo "#define VALUE \"$RELEASE $(date +%s%N)\"" >value.h
                                echo "#include \"stamp.h\"" >>value.h)sh");
  cmake(R"(add_custom_command(OUTPUT done COMMAND sh ${CMAKE_SOURCE_DIR}/make.sh COMMAND touch done)
           target_sources(app PRIVATE done)
           execute_process(COMMAND sh -c true)
           string(TIMESTAMP now %H:%M:%S)
           file(WRITE ${CMAKE_BINARY_DIR}/stamp.h "// ${now}"))");
  project.env["TZ"] = "XXX-3";
  project.env["RELEASE"] = "one";
  build();
  const std::string first = printed();
  std::this_thread::sleep_for(std::chrono::seconds(1)); // For the stamp to move on.
  EXPECT_THAT(build().ran(), IsEmpty());
  EXPECT_EQ(printed(), first);
  project.env["RELEASE"] = "two";
  build();
  EXPECT_THAT(printed(), testing::StartsWith("two "));
}

TEST_P(Unlisted, ATargetThatAlwaysRunsIsWorkOnlyByItsEffects) {
  project.write("include/value.h", "#define VALUE \"\"\n");
  cmake("add_custom_target(greet COMMAND echo hello COMMENT Greeting)\n"
        "add_dependencies(app greet)");
  build();
  EXPECT_THAT(build().ran(), IsEmpty());
  fs::remove(project.built("instrumented", "CMakeFiles/app.dir/main.c.o"));
  EXPECT_EQ(build().reason_of("instrumented.build"),
            "the build tool made CMakeFiles/app.dir/main.c.o again");
}

TEST_P(Unlisted, AFileThatACommandStartsToReadIsWatchedThoughNothingWasCompiled) {
  const fs::path first = project.scratch.write("first.h", "#define VALUE \"one\"\n");
  const fs::path second = project.scratch.write("second.h", read_file(first));
  const fs::path choice = project.scratch.write("choice", first.string());
  project.write("choose.sh", fmt::format("cmp -s {0} chosen || cp {0} chosen", choice.string()));
  project.write("make.sh", R"sh(echo "value.h: $(cat chosen)" >value.d
                                cmp -s $(cat chosen) value.h || cp $(cat chosen) value.h)sh");
  cmake(R"(add_custom_target(choose COMMAND sh ${CMAKE_SOURCE_DIR}/choose.sh BYPRODUCTS chosen)
           add_custom_command(OUTPUT value.h COMMAND sh ${CMAKE_SOURCE_DIR}/make.sh
                              DEPENDS chosen DEPFILE value.d)
           target_sources(app PRIVATE value.h)
           add_dependencies(app choose))");
  build();
  write_file(choice, second.string());
  build();
  const fs::file_time_type date = fs::last_write_time(second);
  write_file(second, "#define VALUE \"two\"\n");
  fs::last_write_time(second, date);
  build();
  EXPECT_EQ(printed(), "two");
}

TEST_P(Unlisted, ACommandThatNowFailsFailsTheBuild) {
  project.scratch.write("value.h", "#define VALUE \"one\"\n");
  project.write("make.sh", "cp " + (project.scratch / "value.h").string() + " .");
  cmake(R"(add_custom_command(OUTPUT value.h COMMAND sh ${CMAKE_SOURCE_DIR}/make.sh)
           target_sources(app PRIVATE value.h))");
  build();
  fs::remove(project.scratch / "value.h");
  EXPECT_TRUE(ends_with(project.run(GetParam()), 1, {"cp: cannot stat"}));
}

TEST_P(Unlisted, AnOutputOfAFormerCommandHidesNoSource) {
  project.write("value.in", "#define VALUE \"generated\"\n");
  cmake(R"(add_custom_command(OUTPUT value.h COMMAND cp ${CMAKE_SOURCE_DIR}/value.in value.h)
           target_sources(app PRIVATE value.h))");
  build();
  cmake("");
  project.write("include/value.h", "#define VALUE \"committed\"\n");
  build();
  EXPECT_EQ(printed(), "committed");
}

TEST_P(Unlisted, AFileThatIsWrittenOnlyOnceIsNoLeftover) {
  cmake(R"(if(NOT EXISTS ${CMAKE_BINARY_DIR}/unpacked)
             file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/unpacked)
             file(WRITE ${CMAKE_BINARY_DIR}/value.h "#define VALUE \"one\"")
           endif())");
  build();
  project.write("README", "1");
  build();
  project.write("README", "2");
  EXPECT_THAT(build().ran(), IsEmpty());
}

TEST_P(Unlisted, ACommandAfterTheLinkSeesAnEdit) {
  project.write("include/value.h", "#define VALUE \"\"\n");
  project.write("add.sh", R"(cat "${0%/*}/trailer" >>app)");
  cmake("add_custom_command(TARGET app POST_BUILD COMMAND sh ${CMAKE_SOURCE_DIR}/add.sh)");
  for (const std::string trailer : {"first", "second"}) {
    project.write("trailer", trailer);
    build();
    EXPECT_TRUE(read_file(project.out / "instrumented/app").ends_with(trailer));
  }
  EXPECT_THAT(build().ran(), IsEmpty());
}

TEST_P(Unlisted, AnExternalProjectWhoseMakefileForgetsItsHeadersIsBuiltAgain) {
  project.write("dep/Makefile", "value.h:\n\tcp value.in $@\n");
  cmake(R"(include(ExternalProject)
           ExternalProject_Add(dep URL ${CMAKE_SOURCE_DIR}/dep CONFIGURE_COMMAND ""
                               BUILD_IN_SOURCE ON BUILD_COMMAND make
                               INSTALL_COMMAND cp value.h ${CMAKE_BINARY_DIR})
           add_dependencies(app dep))");
  for (const std::string value : {"one", "two"}) {
    project.write("dep/value.in", fmt::format("#define VALUE \"{}\"\n", value));
    build();
    EXPECT_EQ(printed(), value);
  }
  EXPECT_THAT(build().ran(), IsEmpty());
}

TEST_P(Unlisted, ALinkToAProgramOfTheBuildIsNoInputThatChangedMeanwhile) {
  project.write("tool.c", R"(int puts(const char*);
                             int main(void) { puts("#define VALUE \"one\""); })");
  cmake(R"(add_executable(tool tool.c)
           file(CREATE_LINK tool ${CMAKE_BINARY_DIR}/alias SYMBOLIC)
           add_custom_command(OUTPUT value.h DEPENDS tool DEPFILE value.d
                              COMMAND ${CMAKE_BINARY_DIR}/alias > value.h
                              COMMAND echo "value.h: ${CMAKE_SOURCE_DIR}/tool.c" > value.d)
           target_sources(app PRIVATE value.h))");
  build();
  EXPECT_EQ(printed(), "one");
  EXPECT_THAT(build().ran(), IsEmpty());
}

// LLVM's runtimes need its builtins in this way.
TEST_P(Unlisted, AnExternalProjectThatIsConfiguredInEveryBuildIsNoWork) {
  project.write("include/value.h", "#define VALUE \"one\"\n");
  project.write("inner/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
      project(Inner NONE)
      file(WRITE ${CMAKE_BINARY_DIR}/own.json [])
      add_custom_command(OUTPUT ../compile_commands.json DEPENDS ${CMAKE_BINARY_DIR}/own.json
                         COMMAND touch ../compile_commands.json)
      add_custom_target(merge ALL DEPENDS ../compile_commands.json))");
  cmake(R"(include(ExternalProject)
           ExternalProject_Add(first SOURCE_DIR ${CMAKE_SOURCE_DIR}/inner BUILD_ALWAYS ON
                               CONFIGURE_COMMAND "" BUILD_COMMAND true INSTALL_COMMAND "")
           ExternalProject_Add(second SOURCE_DIR ${CMAKE_SOURCE_DIR}/inner BUILD_ALWAYS ON
                               DEPENDS first INSTALL_COMMAND "")
           add_dependencies(app second))");
  build();
  // LLVM does this in a build that makes a new clang.
  output_of({.args = {"touch", "second-prefix/src/second-stamp/second-mkdir"},
             .cwd = project.out / "instrumented"});
  EXPECT_THAT(build().ran(), IsEmpty());
  EXPECT_THAT(read_file(project.out / "logs/instrumented.build.log"),
              HasSubstr("Performing configure step for 'second'"));
}

INSTANTIATE_TEST_SUITE_P(With, Unlisted, testing::Values(Strings(), Strings{"--use-make"}),
                         [](const auto& way) { return way.param.empty() ? "Ninja" : "Make"; });

using WholeRun = Unlisted;

TEST_F(WholeRun, AFetchedBranchIsFollowedAndKeptWhenOutOfReach) {
  cmake(fmt::format(R"(include(FetchContent)
                       FetchContent_Declare(dep GIT_REPOSITORY {} GIT_TAG main)
                       FetchContent_MakeAvailable(dep)
                       target_include_directories(app PRIVATE ${{dep_SOURCE_DIR}}))",
                    (project.scratch / "dep").string()));
  for (const std::string value : {"one", "two"}) {
    commit_to_dependency(value);
    project.succeed();
    EXPECT_EQ(printed(), value);
    EXPECT_EQ(printed("final/bin/app"), value);
  }
  fs::remove_all(project.scratch / "dep");
  const Ran offline = project.succeed();
  EXPECT_THAT(offline.ran(), IsEmpty());
  EXPECT_THAT(offline.err, HasSubstr("The branch main of dep cannot be reached"));
}

TEST_F(WholeRun, AHeaderThatIsGeneratedAgainRecompilesOnlyIfItDiffers) {
  const fs::path script = project.scratch / "make.sh";
  cmake("add_custom_command(OUTPUT value.h COMMAND sh " + script.string() + R"( DEPFILE value.d)
         target_sources(app PRIVATE value.h))");
  const auto compiled_with = [&](const std::string& value, const std::string& comment) {
    write_file(script,
               fmt::format("echo '#define VALUE \"{}\"' >value.h; echo value.h: {} >value.d # {}",
                           value, (project.source / "main.c").string(), comment));
    fs::last_write_time(script, fs::last_write_time(project.source / "main.c"));
    project.succeed({"--until", "instrumented.build"});
    EXPECT_EQ(printed(), value);
    const Journal journal(project.out / "instrumented");
    return fs::last_write_time(journal.entry_file(journal.compiles().at(0).output));
  };
  const auto first = compiled_with("one", "");
  EXPECT_TRUE(compiled_with("one", "edited") == first);
  EXPECT_TRUE(compiled_with("two", "edited") != first);
}

TEST_F(WholeRun, ThinLtosCacheKeepsNoOldCopyOfAnEmbeddedFile) {
  project.write("include/value.h", R"(__asm__(".section .rodata\ntext: .incbin \"" FILE_NAME
                                              "\"\n.byte 0\n.text");
                                      extern const char text[];
                                      #define VALUE text)");
  project.write("other.c", "int main(void) {}");
  cmake(R"(target_compile_definitions(app PRIVATE FILE_NAME="${CMAKE_SOURCE_DIR}/text")
           add_executable(other other.c)
           add_dependencies(app other))");
  for (const std::string value : {"one", "two", "in a new checkout"}) {
    project.write("text", value);
    if (value == "in a new checkout")
      project.edit("CMakeLists.txt", "app", "app");
    project.succeed({"--lto=thin"});
    EXPECT_EQ(printed("final/bin/app"), value);
    EXPECT_EQ(contains(read_file(project.out / "logs/instrumented.build.log"), "executable other"),
              value == "one");
  }
}

} // namespace
} // namespace pgo_build::test

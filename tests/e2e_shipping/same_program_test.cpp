// What ships is the program that the user's own build would give.
#include "harness/any_builder.hpp"
#include "harness/matchers.hpp"
#include "harness/shipped.hpp"
#include "pgo_build/support/elf.hpp"

namespace pgo_build::test {
namespace {

using testing::HasSubstr;

constexpr const char* tells_its_profile = R"(#include <stdio.h>
  #ifndef __LLVM_INSTR_PROFILE_USE
  #define __LLVM_INSTR_PROFILE_USE 0
  #endif
  int main(void) { printf("first\nanswer %d\n", __LLVM_INSTR_PROFILE_USE); })";

TEST_P(AnyBuilder, AnotherAnswerDoesNotShipUntilItIsAccepted) {
  const Project project(GetParam());
  project.write("main.c", tells_its_profile);
  const Ran trained = project.run();
  EXPECT_TRUE(ends_with(trained, 3, {"printed:  answer 1"}));
  EXPECT_THAT(trained.err, HasSubstr("the cause is the profile"));
  EXPECT_TRUE(ends_with(
      project.run({"--benchmark=${target:app}", "--benchmark-time=0.1", "--no-rehearsal"}), 3,
      {"differs from that in the baseline"}));
  EXPECT_FALSE(fs::exists(project.out / "final"));
  project.pipeline(R"({"train": [{"run": ["${target:app}"], "same_output": false}]})");
  EXPECT_EQ(project.run().exit_code, 0);
}

TEST(SameProgram, AnExperimentFindsWhichChangeMadeTheDifference) {
  const Project project;
  project.write("main.c", R"(#include <stdio.h>
                             __attribute__((weak)) int mi_version(void);
                             int main(void) { printf("answer %d\n", mi_version != 0); })");
  const Strings all{"--allocator=mimalloc", "--lto=thin", "--non-pie"};
  EXPECT_TRUE(ends_with(project.run(all), 3, {"the cause is the allocator mimalloc"}));
  project.write("main.c", tells_its_profile);
  EXPECT_TRUE(ends_with(project.run(all), 3, {"the cause is the profile"}));
  project.write("main.c", R"(#include <elf.h>
                             #include <stdio.h>
                             extern Elf64_Ehdr __ehdr_start;
                             int main(void) { printf("answer %d\n", __ehdr_start.e_type); })");
  Strings timed = all;
  append(timed, {"--benchmark=${target:app}", "--benchmark-time=0.1"});
  EXPECT_TRUE(ends_with(project.run(timed), 3, {"the cause is the way of linking"}));
}

TEST(SameProgram, SplitDebugInfoIsInTheFileThatShips) {
  for (const char* compiler : {"gcc", "clang-22"}) {
    const Project project;
    project.cmake("add_executable(app main.c)\n"
                  "target_compile_options(app PRIVATE -Werror -g -gsplit-dwarf)\n"
                  "target_link_options(app PRIVATE -gsplit-dwarf)");
    project.succeed({"--compiler", compiler, "--lto=thin"});
    const std::string info = output_of(
        {.args = {llvm_tool(22, "llvm-dwarfdump"), "--debug-info", project.out / "final/bin/app"}});
    EXPECT_THAT(info, HasSubstr("DW_TAG_base_type")) << compiler;
  }
}

TEST(SameProgram, OneThatPrintsItsOwnPathAndAddressShips) {
  const Project project;
  project.write("main.c", R"(#include <stdio.h>
    int main(int n, char** v) { printf("%s %p %p " __TIME__ "\n", v[0], main, &n); })");
  EXPECT_EQ(project.run({"--measure", "--benchmark-time=0.1", "--non-pie"}).exit_code, 0);
}

TEST(SameProgram, TheCompilerIsCmakesUnlessASettingNeedsClang) {
  const Project project;
  const auto dry_run = [&](const std::string& flag) {
    return run_program(
        {.args = {"env", "-u", "CC", "-u", "CXX", built_program("pgo-build"), "--dry-run", flag},
         .cwd = project.source});
  };
  const Ran plain = dry_run("--pgo=ir");
  EXPECT_THAT(plain.out, HasSubstr("-DCMAKE_C_COMPILER=" + find_program("cc").string()));
  EXPECT_THAT(plain.out, HasSubstr("-fprofile-partial-training"));
  EXPECT_THAT(dry_run("--pgo=cs").err, testing::ContainsRegex("is clang .* cannot do --pgo cs"));
}

TEST(SameProgram, FlagsOverrideKeysOfTheProjectsFileAndLeaveItsGates) {
  const Project project;
  project.pipeline(R"({"check": [{"shell": "false"}]})");
  EXPECT_EQ(project.run({"--target=app", "--train=${target:app}"}).exit_code, 3);
}

TEST(SameProgram, StripSparesNotesAndDebugFilesAndALibraryKeepsItsBytes) {
  const Project project;
  project.write("idle.c", "int idle(void) { return 0; }\n");
  project.edit("main.c", "int main(",
               R"(__asm__(".pushsection .note.ours,\"\",@note\n.long 0,0,0\n.popsection");
    int main()");
  project.cmake(R"(add_executable(app main.c)
    target_compile_options(app PRIVATE -g)
    add_custom_command(TARGET app POST_BUILD COMMAND objcopy --only-keep-debug app app.debug)
    add_library(idle SHARED idle.c)
    install(TARGETS app idle)
    install(FILES ${CMAKE_BINARY_DIR}/app.debug DESTINATION bin))");
  project.succeed({"--pgo=none"});
  EXPECT_TRUE(read_file(project.out / "final/lib/libidle.so") ==
              read_file(project.out / "optimized/libidle.so"));
  project.succeed({"--pgo=none", "--strip"});
  EXPECT_FALSE(has_section(project.out / "final/bin/app", ".symtab"));
  EXPECT_TRUE(has_section(project.out / "final/bin/app", ".note.ours"));
  EXPECT_TRUE(has_section(project.out / "final/bin/app.debug", ".debug_line"));
}

TEST_P(AnyBuilder, ABoltedFileHasABuildIdOfItsOwn) {
  const Project project(GetParam());
  project.succeed({"--pgo=none", "--bolt=instrument"});
  const std::string before = read_elf(project.built("optimized")).build_id;
  const std::string after = read_elf(project.out / "final/bin/app").build_id;
  ASSERT_EQ(after.size(), before.size());
  EXPECT_NE(after.substr(0, 12), before.substr(0, 12));
}

TEST(SameProgram, BoltIsRefusedWhereItWouldOutdateAChecksum) {
  const Project project;
  project.cmake("add_executable(app main.c)\n"
                "add_custom_command(TARGET app POST_BUILD COMMAND sha256sum app > app.sum)");
  for (const char* tool : {"-j2", "--use-make"})
    EXPECT_TRUE(ends_with(project.run({"--bolt=instrument", tool}), 2, {"uses sha256sum"}));
}

TEST(SameProgram, AStagingPrefixAndAModeOfLinksChangeNothingInFinal) {
  Project project;
  project.cmake("add_executable(app main.c)\ninstall(TARGETS app)");
  project.env["CMAKE_INSTALL_MODE"] = "ABS_SYMLINK";
  project.succeed({"--pgo=none", "-DCMAKE_STAGING_PREFIX=" + (project.scratch / "stage").string()});
  EXPECT_EQ(files_under(project.out / "final"), Paths{project.out / "final/bin/app"});
  EXPECT_FALSE(fs::is_symlink(project.out / "final/bin/app"));
}

} // namespace
} // namespace pgo_build::test

// When a compile or a link fails, the error names its true cause, or the run takes a way round.
#include "harness/matchers.hpp"

namespace pgo_build::test {
namespace {

class Blame : public testing::Test {
protected:
  Ran build(Strings args = {}) const {
    append(args, {"--until", "instrumented.build"});
    return project.run(args);
  }

  Project project;
};

TEST_F(Blame, TheCountersAreLeftOutOfAHelperButNeverOutOfAProduct) {
  project.write("stub.c", "void (*volatile next)(void);\nvoid _start(void) { next(); }");
  project.write("picky.c",
                "#ifdef __LLVM_INSTR_PROFILE_GENERATE\n#error counted\n#endif\nint picky;");
  project.cmake(R"(add_executable(stub stub.c)
                   target_link_options(stub PRIVATE -nostdlib -static)
                   add_library(picky STATIC picky.c)
                   add_executable(app main.c)
                   target_link_options(app PRIVATE -nodefaultlibs)
                   target_link_libraries(app picky c)
                   add_dependencies(app stub))");
  const Strings clang{"--compiler", llvm_tool(22, "clang")};
  const Ran ran = build(clang);
  ASSERT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_TRUE(mentions(ran.warnings(), {"\"stub\" is built without", "\"picky\" is built without",
                                        "-fprofile-generate", "link of \"app\" needs"}));
  const Ran again = build(clang);
  EXPECT_EQ(again.ran(), Strings());
  EXPECT_EQ(again.warnings(), ran.warnings());

  project.cmake("add_executable(app stub.c)\ntarget_link_options(app PRIVATE -nostdlib -static)");
  const Ran product = build({"--compiler", "gcc", "--use-make"});
  EXPECT_TRUE(ends_with(product, 1, {"link of \"app\" fails only with the counters"}));
  EXPECT_FALSE(contains(product.err, "correct the error"));
}

TEST_F(Blame, TheProjectsOwnErrorIsCalledSo) {
  project.edit("main.c", "return 0;", "int absent(void); return absent();");
  EXPECT_TRUE(ends_with(build(), 1, {"absent", "fails without the counters", "correct the error"}));
  project.edit("main.c", "return absent();", "return absent(;");
  EXPECT_TRUE(ends_with(build(), 1, {"fails without the counters", "correct the error"}));
}

TEST_F(Blame, ACustomCommandThatTheCountersUpsetIsSeenThrough) {
  project.cmake(R"(add_executable(probe main.c)
                   add_custom_command(OUTPUT checked.h DEPENDS probe
                     COMMAND ! grep -q __llvm_prf $<TARGET_FILE:probe> COMMAND touch checked.h)
                   add_executable(app main.c checked.h))");
  const Ran ran = build({"--use-make"});
  ASSERT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_TRUE(mentions(ran.warnings(), {"checked.h fails", "\"probe\" is built without"}));
}

TEST_F(Blame, LtoIsNamedUnlessAFlagMendsItsLinker) {
  project.write("app.map", "{ global: main; only_in_other_builds; local: *; };");
  project.cmake(R"(add_executable(app main.c)
    target_link_options(app PRIVATE -Wl,--version-script=${CMAKE_SOURCE_DIR}/app.map ${MORE}))");
  const Ran ran = project.succeed({"--lto", "thin"});
  EXPECT_TRUE(mentions(ran.warnings(), {"--undefined-version", "lld"}));

  const Ran refused =
      project.run({"--lto", "thin", "--cmake-extra-arg", "MORE=-Wl,--hash-size=31"});
  EXPECT_TRUE(ends_with(refused, 1, {"fails only with LTO", "-fuse-ld=lld", "--lto=off"}));
}

TEST_F(Blame, OptionalBoltSurvivesALinkThatItsFlagsBreak) {
  project.write("link.sh", R"(case "$*" in *--emit-relocs*) echo no relocations; exit 1;; esac
                              exec "$@")");
  project.cmake(R"(set(CMAKE_C_LINKER_LAUNCHER sh ${CMAKE_SOURCE_DIR}/link.sh)
                   add_executable(app main.c))");
  EXPECT_TRUE(ends_with(project.run({"--bolt=instrument"}), 1,
                        {"fails only with the flags that BOLT needs", "add --bolt-optional"}));
  const Ran ran = project.succeed({"--bolt=instrument", "--bolt-optional"});
  EXPECT_TRUE(mentions(ran.warnings(), {"--emit-relocs"}));
  EXPECT_EQ(output_of({.args = {project.out / "final/bin/app", "1"}}), "4\n");
}

} // namespace
} // namespace pgo_build::test

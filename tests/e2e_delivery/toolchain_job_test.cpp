// scripts/toolchain-job, run as CI would: each job on a machine that has only what is carried over.
#include "harness/project.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::HasSubstr;

class ToolchainJob : public testing::Test {
protected:
  /// Leaves a new checkout and the last job's archive, and nothing else.
  void start_machine() const {
    fs::remove_all(work / "out");
    fs::remove_all(llvm);
    fs::copy(checkout_path("tests/fixtures/mini-llvm"), llvm, fs::copy_options::recursive);
  }

  [[nodiscard]] Ran run(const std::string& job, const std::string& flag = "--lto=thin") const {
    const std::string path =
        built_program("pgo-build").parent_path().string() + ":" + environment("PATH");
    return run_program(
        {.args = {checkout_path("scripts/toolchain-job"), job, "llvm-project", "work", "--compiler",
                  llvm_tool(19, "clang"), "--bolt=instrument", flag},
         .cwd = scratch.path(),
         .env = {{"PATH", path}, {"GITHUB_STEP_SUMMARY", ""}, {"PGO_BUILD_FLAGS", more_flags}}},
        work / "out");
  }

  Scratch scratch;
  fs::path llvm = scratch / "llvm-project";
  fs::path work = scratch / "work";
  std::string more_flags;
};

TEST_F(ToolchainJob, NoJobRepeatsTheWorkOfAnEarlierOne) {
  const std::vector<std::pair<std::string, std::string>> jobs{{"stage1", "stage1.build"},
                                                              {"profile", "profile.merge"},
                                                              {"optimized", "optimized.build"},
                                                              {"ship", "bolt.optimize"}};
  Strings done;
  for (const auto& [job, step] : jobs) {
    start_machine();
    const Ran ran = run(job);
    ASSERT_EQ(ran.exit_code, 0) << ran.err;
    EXPECT_EQ(ran.status_of(step), "ran");
    for (const std::string& id : done)
      EXPECT_EQ(ran.status_of(id), "cached") << job << ", " << id << ": " << ran.reason_of(id);
    append(done, ran.ran());
  }

  start_machine();
  output_of({.args = {"sha256sum", "--check", "toolchain.tar.zst.sha256"}, .cwd = work});
  output_of({.args = {"tar", "xf", "toolchain.tar.zst"}, .cwd = work});
  scratch.write("hello.c", "int puts(const char *);\nint main(void) { puts(\"hello\"); }\n");
  output_of({.args = {work / "bin/clang", "-fuse-ld=lld", "hello.c"}, .cwd = scratch.path()});
  EXPECT_EQ(output_of({.args = {scratch / "a.out"}}), "hello\n");
}

TEST_F(ToolchainJob, GoesOnAfterATimeLimitAndAfterAFailure) {
  // The last stage's compiles fail while `broken` exists.
  const fs::path broken = scratch.write("broken", "");
  const fs::path launcher = scratch.write("launch", R"(#!/bin/sh
case "$*" in *-fprofile*-use=*) [ ! -e "${0%/*}/broken" ] || exit 1 ;; esac
exec "$@"
)");
  fs::permissions(launcher, fs::perms::owner_all);
  const fs::path installed = llvm_tool(19, "clang").parent_path().parent_path();
  more_flags = "--bolt=off --launcher " + launcher.string() + " --stage1-dir " + installed.string();
  start_machine();
  const Ran nothing = run("stage1", "-j1");
  EXPECT_EQ(nothing.exit_code, 0) << nothing.err;
  EXPECT_THAT(nothing.out, HasSubstr("nothing to do"));
  start_machine();
  EXPECT_EQ(run("next", "--time-limit=0.01").exit_code, 75);
  start_machine();
  const Ran failed = run("next", "--time-limit=9000");
  EXPECT_EQ(failed.exit_code, 1) << failed.err;

  fs::remove(broken);
  start_machine();
  const Ran last = run("next", "-j2");
  ASSERT_EQ(last.exit_code, 0) << last.err;
  EXPECT_EQ(last.status_of("profile.merge"), "cached");
  EXPECT_EQ(last.status_of("optimized.build"), "ran");
  EXPECT_TRUE(fs::exists(work / "toolchain.tar.zst"));
  EXPECT_FALSE(fs::exists(work / "state.tar.zst"));
}

TEST_F(ToolchainJob, RefusesToContinueWithOtherSourcesOrFlags) {
  const auto expect_refusal = [](const Ran& ran, const std::string& cause) {
    EXPECT_EQ(ran.exit_code, 2);
    EXPECT_THAT(ran.err, HasSubstr(cause));
  };
  start_machine();
  expect_refusal(run("profile"), "state.tar.zst is missing");
  expect_refusal(run("all"), "there is no job \"all\"");
  ASSERT_EQ(run("stage1", "--dry-run").exit_code, 0);
  start_machine();
  expect_refusal(run("profile"), "other sources, paths or flags");
  start_machine();
  write_file(llvm / "llvm/lib/Support/Hash.c", "");
  expect_refusal(run("profile", "--dry-run"), "other sources, paths or flags");
  start_machine();
  EXPECT_EQ(run("profile", "--dry-run").exit_code, 0);
  start_machine();
  more_flags = "--train 'unclosed";
  expect_refusal(run("next"), "unmatched quote");
  more_flags.clear();
  fs::resize_file(work / "state.tar.zst", 10);
  expect_refusal(run("next"), "is damaged");
}

} // namespace
} // namespace pgo_build::test

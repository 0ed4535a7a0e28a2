// Odd surroundings work or are refused before any compile, and a time limit is kept.
#include "harness/any_builder.hpp"
#include "harness/background.hpp"
#include "harness/matchers.hpp"
#include "pgo_build/support/quote.hpp"

#include <csignal>
#include <sys/stat.h>
#include <unistd.h>

namespace pgo_build::test {
namespace {

Ran run_in_shell(const Project& project, const Strings& args, const std::string& redirection) {
  Command command = project.command(args);
  command.args = {"/bin/sh", "-c", shell_join(command.args) + " " + redirection};
  return run_program(command, project.out);
}

TEST(Surroundings, ClosedStreamsWorkAndAFullOneFails) {
  const Project project;
  const Ran closed = run_in_shell(project, {"--until", "instrumented.runtime"}, "<&- >&- 2>&-");
  EXPECT_EQ(closed.exit_code, 0);
  EXPECT_EQ(closed.status_of("instrumented.runtime"), "ran");
  EXPECT_TRUE(
      ends_with(run_in_shell(project, {"--dry-run"}, ">/dev/full"), 1, {"standard output"}));
}

TEST(Surroundings, WhatWouldFailLateIsRefusedBeforeAnyCompile) {
  Project project;
  const fs::path pipe = project.scratch / "pipe";
  ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  EXPECT_TRUE(ends_with(project.run({"--profile-output", pipe}), 2, {"a pipe", "regular file"}));
  EXPECT_TRUE(fs::is_fifo(pipe));
  EXPECT_TRUE(ends_with(project.run({"--package", "/proc/a.tar.gz"}), 2, {"cannot write"}));
  EXPECT_TRUE(ends_with(project.run({"--profile-output", project.source / "pgo-build.json"}), 2,
                        {"which it also reads"}));
  EXPECT_TRUE(ends_with(project.run({"--train", "./absent.sh 1"}), 2, {"cannot run ./absent.sh"}));
  EXPECT_TRUE(ends_with(project.run({"--benchmark", "no-such-tool"}), 2, {"no-such-tool"}));
  EXPECT_TRUE(ends_with(project.run({"--input", "main.c"}), 2, {"--input is for"}));
  EXPECT_TRUE(ends_with(project.run({"--train", "true", "--input", "absent"}), 2, {"absent"}));
  project.env["TMPDIR"] = project.scratch / "absent";
  EXPECT_TRUE(ends_with(project.run(), 2, {"TMPDIR"}));
  project.env.erase("TMPDIR");
  project.pipeline(R"({"check": [{"name": "c", "run": ["./check.sh"]}]})");
  EXPECT_TRUE(ends_with(project.run(), 2, {"\"c\" cannot run ./check.sh"}));
  EXPECT_FALSE(fs::exists(project.out / "instrumented"));
}

TEST_P(AnyBuilder, ATimeLimitEndsTheRunAndTheSameCommandContinuesIt) {
  const Project project(GetParam());
  const fs::path go = project.scratch / "go";
  const fs::path unnamed = project.scratch.write("unnamed", "1");
  const Strings train{"--no-optimized-build", "--input", unnamed, "--train",
                      "${target:app} 500; test -e go || { touch stuck; sleep 600; }"};
  Strings limited = train;
  append(limited, {"--time-limit", "0.5"});
  EXPECT_EQ(project.run(limited).exit_code, 75);
  // The limit's own signal, at a moment that does not depend on the machine's load.
  fs::remove(project.scratch / "stuck");
  limited.back() = "3600";
  BackgroundRun blocked(project, limited);
  ASSERT_TRUE(blocked.wait_until([&] { return fs::exists(project.scratch / "stuck"); }));
  blocked.signal(SIGALRM);
  const Ran stopped = blocked.finish();
  EXPECT_EQ(stopped.status_of("train.workload-1"), "failed");
  EXPECT_TRUE(ends_with(stopped, 75, {"--time-limit", "the same command to continue"}));
  EXPECT_EQ(stopped.report["exit_code"], 75);

  write_file(go, "");
  project.succeed(train);
  EXPECT_EQ(project.count_of("work"), 500);
  write_file(unnamed, "2");
  EXPECT_EQ(project.succeed(train).ran(), Strings{"train.workload-1"});
  EXPECT_EQ(project.run({"--lto", "thin", "--min-speedup", "2"}).report["status"], "ok")
      << "a refusal must leave the last run's report";
}

TEST(Surroundings, AnOrdinaryUsersReadOnlyFoldersAreDeleted) {
  const Project project;
  project.pipeline(
      R"({"train": [{"shell": "mkdir -p a/b && chmod 500 a/b a . && ${target:app} 500"}]})");
  Command command = project.command({"--no-optimized-build"});
  // Without this capability, root obeys permissions like anyone else.
  if (::geteuid() == 0)
    command.args.insert(command.args.begin(), {"setpriv", "--bounding-set=-dac_override"});
  EXPECT_TRUE(ends_with(run_program(command), 0, {}));
  EXPECT_FALSE(fs::exists(project.out / ".pgo-build/work/train.workload-1"));
}

class OutsideProgram : public testing::TestWithParam<std::string> {};

TEST_P(OutsideProgram, TrainsALibraryAndIsNoPartOfItsProfile) {
  const Project project;
  project.edit("main.c", "__attribute__((noinline)) unsigned work(unsigned value) {",
               "unsigned work(unsigned);\nunsigned unused(unsigned value) {");
  project.write("work.c", "unsigned work(unsigned value) { return value % 3 ? value : 7; }");
  project.write("tools/hello.c", "int main(void) { return 0; }");
  project.write("tools/CMakeLists.txt", "add_executable(near hello.c)");
  project.cmake("add_library(work STATIC work.c)\nadd_executable(far tools/hello.c)\n"
                "add_subdirectory(tools)");
  project.pipeline(R"({"targets": ["work"], "helpers": ["far", "near"], "lto": "thin",
    "train": [{"shell": "${cc} ${source}/main.c ${target:work} ${link_flags} && ./a.out 900"}],
    "check": [{"shell": "${cc} ${source}/main.c ${target:work} ${link_flags} && ./a.out 3",
               "expect": "^10$"},
              {"shell": "PATH=${bin}; far && near"}]})");
  const Ran ran = project.succeed({"--compiler", GetParam()});
  EXPECT_EQ(ran.report["profile_applied"], 1.0);
  EXPECT_TRUE(ran.report["training"].size() == 1 && ran.warnings().empty()) << ran.warnings();
}

INSTANTIATE_TEST_SUITE_P(Surroundings, OutsideProgram, testing::Values("clang-19", "gcc"));

} // namespace
} // namespace pgo_build::test

#include "harness/scratch.hpp"
#include "pgo_build/support/descendants.hpp"
#include "pgo_build/support/error.hpp"

#include <csignal>
#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::HasSubstr;

TEST(Process, TellsASignalFromAnExitCode) {
  const ExitStatus exited = capture({.args = {"sh", "-c", "exit 15"}}).status;
  const ExitStatus killed = capture({.args = {"sh", "-c", "kill -TERM $$"}}).status;
  EXPECT_EQ(exited.describe(), "exited with status 15");
  EXPECT_EQ(killed.signal, SIGTERM);
}

TEST(Descendants, AreFoundInTheMiddleOfAnExec) {
  const Scratch scratch;
  const std::string mark = scratch.path() / "mark";
  const std::string again = R"(exec /bin/sh -c "$0" "$0")";
  for (int round = 0; round < 100; ++round) {
    Process process({.args = {"sh", "-c", again, again}, .env = {{owner_variable, mark}}}, {});
    end_descendants(mark, Seconds(0));
    ASSERT_TRUE(process.wait_for(Seconds(5))) << "round " << round;
  }
}

TEST(Process, PassesArgumentsFolderEnvironmentAndInput) {
  const Scratch scratch;
  const Captured result =
      capture({.args = {"sh", "-c", R"(printf '%s|' "$1" "$2" "$V" "$PWD"; cat; echo e >&2)", "sh",
                        "\"a b\"", ""},
               .cwd = scratch.path(),
               .env = {{"V", "x y"}},
               .stdin_file = scratch.write("in", "input")});
  EXPECT_EQ(result.out, "\"a b\"||x y|" + scratch.path().string() + "|input");
  EXPECT_EQ(result.err, "e\n");
}

TEST(Process, AMissingProgramOrFolderIsAnError) {
  EXPECT_THROW(capture({.args = {"no-such-program"}}), Error);
  EXPECT_THROW(capture({.args = {"true"}, .cwd = "/no/such/folder"}), Error);
}

TEST(Process, ATimeoutEndsACommandThatIgnoresSigterm) {
  const ExitStatus status =
      Runner().run({.args = {"sh", "-c", "trap '' TERM; sleep 500"}}, {.timeout = Seconds(0.2)});
  EXPECT_TRUE(status.timed_out);
  EXPECT_EQ(status.signal, SIGKILL);
}

TEST(Process, AFailedCheckShowsTheEndOfTheOutputAndNamesAKill) {
  try {
    Runner().check({.args = {"sh", "-c", "echo 'a.c: error: early'; seq 100; kill -KILL $$"}}, "");
    FAIL();
  } catch (const Error& error) {
    EXPECT_THAT(error.render(), HasSubstr("first error: a.c: error: early\n  | 76\n"));
    EXPECT_THAT(error.fix, HasSubstr("memory"));
  }
}

} // namespace
} // namespace pgo_build::test

// The console, with standard error on a file and on a real pseudo-terminal.
#include "pgo_build/report/console.hpp"
#include "report/sample.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

namespace pgo_build::test {
namespace {

using Story = std::function<void(Console&)>;

std::string logged(Verbosity verbosity, const Story& story) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  story(*make_console(verbosity));
  std::string text = testing::internal::GetCapturedStderr();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  return text;
}

void one_build(Console& console) {
  console.run_started(1);
  console.step_started("a.build", "a.c changed");
  console.command_started("a.build", {.args = {"ninja", "my app"}, .cwd = "/out"});
  console.output("a.build", "[1/2] cc a.c\r");
  console.progress("a.build", 1, 2);
  StepResult result = ran_step("a.build", {}, 0, 12);
  result.warnings = {"it is slow"};
  console.step_finished(result);
}

TEST(ConsoleLog, SaysWhyAStepRunsInPlainLines) {
  EXPECT_EQ(logged(Verbosity::Normal, one_build),
            "start   a.build: a.c changed\ndone    a.build in 12s\nwarning: it is slow\n");
}

TEST(ConsoleLog, LeavesOutAStepThatTookNoTime) {
  const auto story = [](Console& console) {
    console.step_started("a.audit", "");
    console.step_finished(ran_step("a.audit", {}, 0, 0.01));
  };
  const std::string both = "start   a.audit\ndone    a.audit in 0.0s\n";
  EXPECT_EQ(logged(Verbosity::Verbose, story), both);
  // A busy machine may hold this test up between the two calls, but not ten times in a row.
  Strings logs(10);
  for (std::string& log : logs)
    log = logged(Verbosity::Normal, story);
  EXPECT_THAT(logs, testing::Each(testing::AnyOf("", both)));
  EXPECT_THAT(logs, testing::Contains(""));
}

TEST(ConsoleLog, AnInterruptedStepHasNotFailed) {
  const auto story = [](Console& console) {
    StepResult result = ran_step("a.build", {}, 0, 12);
    result.status = StepStatus::Failed;
    console.step_finished(result);
    result.error = failure("it broke", "mend it");
    console.step_finished(result);
  };
  EXPECT_EQ(logged(Verbosity::Normal, story),
            "stopped a.build after 12s\nfailed  a.build after 12s\n");
}

TEST(ConsoleLog, QuietLeavesWarningsAndErrors) {
  const auto story = [](Console& console) {
    one_build(console);
    console.note("a note");
    console.warning("it is slow");
    console.error(failure("it broke", "mend it", {"log: a.log"}));
  };
  EXPECT_EQ(logged(Verbosity::Quiet, story),
            "warning: it is slow\nerror: it broke\n  log: a.log\n  fix: mend it\n");
}

TEST(ConsoleLog, VerboseAddsCommandsAndTheirOutput) {
  EXPECT_THAT(logged(Verbosity::Verbose, one_build),
              testing::HasSubstr("a.build| Running `ninja 'my app'` in /out\n"
                                 "a.build| [1/2] cc a.c\n"));
}

TEST(ConsoleLog, AThousandCurrentStepsTakeOneLine) {
  const auto story = [](Console& console) {
    console.run_started(1000);
    for (int i = 0; i < 1000; ++i)
      console.step_finished({.id = std::to_string(i), .status = StepStatus::Cached});
  };
  EXPECT_EQ(logged(Verbosity::Normal, story), "Up to date: 1000 of 1000 steps\n");
}

/// Standard error is a terminal of 30 columns while one of these tests runs.
class ConsoleTerminal : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_EQ(unlockpt(screen_.get()), 0);
    const Descriptor device(ptsname(screen_.get()), O_RDWR | O_NOCTTY);
    dup2(device.get(), STDERR_FILENO);
    resize(30);
    setenv("TERM", "xterm", 1);
    unsetenv("NO_COLOR");
  }
  void TearDown() override { dup2(saved_.get(), STDERR_FILENO); }

  void resize(unsigned short columns) {
    const winsize size{.ws_row = 24, .ws_col = columns};
    ASSERT_EQ(ioctl(screen_.get(), TIOCSWINSZ, &size), 0);
  }

  /// What arrives up to and including `end`. Throws if it never does.
  std::string read_until(std::string_view end) {
    std::string text;
    pollfd readable{.fd = screen_.get(), .events = POLLIN};
    for (char byte = 0; !text.ends_with(end); text += byte)
      if (poll(&readable, 1, 60000) != 1 || read(screen_.get(), &byte, 1) != 1)
        throw std::runtime_error("the terminal showed only: " + text);
    return text;
  }

  /// All that a console writes from its birth to its end.
  std::string shown(Verbosity verbosity, const Story& story) {
    story(*make_console(verbosity));
    std::fputs("$ ", stderr);
    return read_until("$ ");
  }

private:
  Descriptor saved_{dup(STDERR_FILENO)};
  Descriptor screen_{posix_openpt(O_RDWR | O_NOCTTY)};
};

TEST_F(ConsoleTerminal, RedrawsOneLineWithTheCounterAndTheTimeLeft) {
  resize(60);
  const auto console = make_console(Verbosity::Normal);
  console->run_started(2);
  console->step_started("a.build", "why");
  read_until("why\r\n[0/2] a.build");
  console->progress("a.build", 1, 9);
  console->progress("a.build", 5, 9);
  const std::string text = read_until("s left");
  EXPECT_THAT(text, testing::HasSubstr("\r\x1b[K[0/2] a.build 5/9, "));
  EXPECT_FALSE(contains(text, "\n"));
}

TEST_F(ConsoleTerminal, CutsTheLineToTheCurrentWidth) {
  const auto console = make_console(Verbosity::Normal);
  console->run_started(1);
  console->step_started(std::string(50, 'x'), "why");
  read_until("why\r\n");
  EXPECT_EQ(read_until("..."), "[0/1] " + std::string(20, 'x') + "...");
  resize(12);
  EXPECT_EQ(read_until("..."), "\r\x1b[K[0/1] xx...");
}

TEST_F(ConsoleTerminal, PrintsAboveTheLineAndErasesItAtTheEnd) {
  const std::string text = shown(Verbosity::Normal, [](Console& console) {
    console.step_started("a", "why");
    console.warning("careful");
  });
  EXPECT_THAT(text, testing::HasSubstr("\r\x1b[K\x1b[33mwarning: \x1b[0mcareful\r\n[0/0] a "));
  EXPECT_THAT(text, testing::EndsWith("\r\x1b[K$ "));
}

TEST_F(ConsoleTerminal, NoColorKeepsTheLineButNotTheColours) {
  setenv("NO_COLOR", "1", 1);
  const std::string text = shown(Verbosity::Normal, one_build);
  EXPECT_THAT(text, testing::HasSubstr("\r\x1b[Kdone    a.build"));
  EXPECT_FALSE(contains(replace_all(text, "\x1b[K", ""), "\x1b"));
}

TEST_F(ConsoleTerminal, ADumbOneGetsPlainLines) {
  setenv("TERM", "dumb", 1);
  EXPECT_EQ(shown(Verbosity::Normal, one_build),
            "start   a.build: a.c changed\r\ndone    a.build in 12s\r\nwarning: it is slow\r\n$ ");
}

TEST_F(ConsoleTerminal, QuietDrawsNoLine) {
  EXPECT_EQ(shown(Verbosity::Quiet, one_build), "\x1b[33mwarning: \x1b[0mit is slow\r\n$ ");
}

TEST_F(ConsoleTerminal, UsersControlCharactersNeverReachIt) {
  const std::string text = shown(Verbosity::Verbose, [](Console& console) {
    const std::string name = "{}\x1b]0;title\a";
    console.step_started(name, name);
    console.command_started(name, {.args = {name}});
    console.output(name, name);
    console.note(name);
    console.step_finished({.id = name, .reason = name, .warnings = {name}});
    console.error(failure(name, name, {name}));
  });
  EXPECT_THAT(text, testing::HasSubstr("{}\\x1b]0;title\\x07"));
  EXPECT_FALSE(contains(text, "\x1b]"));
  EXPECT_FALSE(contains(text, "\a"));
}

} // namespace
} // namespace pgo_build::test

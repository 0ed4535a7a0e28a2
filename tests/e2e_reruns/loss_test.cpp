// Accidents get a true message or a correct recovery, and cost the user no file.
#include "harness/background.hpp"
#include "harness/matchers.hpp"

#include <csignal>

namespace pgo_build::test {
namespace {

class Loss : public testing::Test {
protected:
  [[nodiscard]] std::string shipped() const { return read_file(project.out / "final/bin/app"); }

  /// Makes each compile first run the script "accident" of the source folder, if there is one.
  void allow_accidents() const {
    project.write("launch.sh", R"(accident=${0%/*}/accident
                                  if test -e "$accident"; then . "$accident"; fi
                                  exec "$@")");
    project.cmake(R"(set(CMAKE_C_COMPILER_LAUNCHER sh ${CMAKE_SOURCE_DIR}/launch.sh)
                     add_executable(app main.c))");
  }

  /// Lets a run start, and returns once a command has created the file "stuck".
  [[nodiscard]] std::unique_ptr<BackgroundRun> run_until_stuck() const {
    fs::remove(project.source / "stuck");
    auto run = std::make_unique<BackgroundRun>(project);
    EXPECT_TRUE(run->wait_until([&] { return fs::exists(project.source / "stuck"); }))
        << run->err();
    return run;
  }

  /// Shell commands that outlive both their process group and SIGTERM.
  [[nodiscard]] std::string stubborn_commands() const {
    return "trap '' TERM; setsid sleep 600 & touch " + (project.source / "stuck").string() +
           "; sleep 600";
  }

  Project project;
};

TEST_F(Loss, DamagedOrDeletedFilesAreMadeAgain) {
  project.succeed();
  const std::string program = shipped();

  write_file(project.out / ".pgo-build/state/train.loop.json", "{\"version\": 1");
  Ran ran = project.succeed();
  EXPECT_EQ(ran.ran(), Strings{"train.loop"});
  EXPECT_EQ(ran.reason_of("train.loop"), "its saved state is damaged");

  fs::remove_all(project.out / "instrumented");
  EXPECT_EQ(project.succeed().ran(), (Strings{"instrumented.configure", "instrumented.build"}));
  write_file(project.out / "pgo_profile.prof", "junk");
  EXPECT_EQ(project.succeed().ran(), Strings{"profile.merge"});

  for (const char* name : {"optimized", "final", "logs", ".pgo-build/results"})
    fs::remove_all(project.out / name);
  EXPECT_EQ(project.succeed().report["profile_applied"], 1.0);
  EXPECT_EQ(shipped(), program);

  for (const fs::path& file : files_under(project.out / ".pgo-build"))
    if (is_plain_file(file))
      write_file(file, read_file(file).substr(0, fs::file_size(file) / 2));
  EXPECT_EQ(project.succeed().report["profile_applied"], 1.0);
  EXPECT_EQ(shipped(), program);

  for (const char* name : {"build.ninja", "CMakeCache.txt"}) {
    write_file(project.out / "optimized" / name, "cut sho");
    EXPECT_TRUE(ends_with(project.run(), 1, {name, "configures this tree again"}));
    EXPECT_EQ(project.succeed().status_of("optimized.configure"), "ran");
  }
  EXPECT_EQ(shipped(), program);
}

TEST_F(Loss, ACopiedOrMovedOutFolderLeavesTheOriginalAlone) {
  project.succeed();
  const std::string program = shipped();
  const fs::path original = std::exchange(project.out, project.scratch / "copy");
  output_of({.args = {"cp", "-a", original, project.out}});
  const auto listing = [&] { return output_of({.args = {"ls", "-lRA", "--full-time", original}}); };
  const std::string before = listing();
  const Ran ran = project.succeed();
  EXPECT_TRUE(mentions(ran.reason_of("instrumented.configure"), {"the out folder's path changed"}));
  EXPECT_EQ(ran.report["artifacts"]["app"], (project.out / "final/bin/app").string());
  EXPECT_EQ(shipped(), program);
  EXPECT_EQ(listing(), before);

  project.out = project.scratch / "moved";
  fs::rename(original, project.out);
  EXPECT_EQ(project.succeed().report["profile_applied"], 1.0);
  EXPECT_FALSE(fs::exists(original));
}

TEST_F(Loss, TheSourceFolderAsOutFolderLosesNoFile) {
  project.out = project.source;
  for (const char* name : {".gitignore", "logs/diary.log", "final/thesis", "baseline/data"})
    project.write(name, "mine");
  EXPECT_TRUE(ends_with(project.run({"--fresh"}), 2, {"final exists", "move it away"}));
  fs::rename(project.source / "final", project.source / "last");
  project.succeed({"--fresh", "--low-disk"});
  EXPECT_EQ(project.succeed({"--low-disk"}).ran(), Strings());
  for (const char* name : {".gitignore", "logs/diary.log", "last/thesis", "baseline/data"})
    EXPECT_EQ(read_file(project.source / name), "mine");
  EXPECT_TRUE(fs::exists(project.source / "main.c"));
}

TEST_F(Loss, FreshTakesOverTheScriptsFoldersAndKeepsItsProfiles) {
  write_file(project.out / "instrumented/CMakeCache.txt", "");
  write_file(project.out / "pgo_profile.prof", "newer");
  write_file(project.out / "pgo_profile.prof.old", "older");
  EXPECT_TRUE(ends_with(project.run(), 2, {"instrumented exists", "--fresh"}));
  project.succeed({"--fresh", "--no-optimized-build"});
  EXPECT_EQ(read_file(project.out / "pgo_profile.prof.old"), "older");
  EXPECT_EQ(read_file(project.out / "pgo_profile.prof.old.old"), "newer");
}

TEST_F(Loss, AKilledCompilerAndAFullDiskAreNamedAndLeaveTheLastResult) {
  allow_accidents();
  project.succeed();
  const std::string program = shipped();
  project.edit("main.c", "+ 3", "+ 4");

  project.write("accident", "kill -KILL $$");
  EXPECT_TRUE(ends_with(project.run(), 1, {"instrumented.build", "memory", "lower -j"}));
  project.write("accident", "cat \"$0\" > /dev/full; exit");
  EXPECT_TRUE(ends_with(project.run(), 1, {"instrumented.build", "the disk is full"}));
  fs::remove(project.source / "accident");

  // Every write to /dev/full fails as on a full disk.
  for (const std::string step : {"train.loop", "optimized.build"}) {
    const fs::path log = project.out / "logs" / (step + ".log");
    fs::remove(log);
    fs::create_symlink("/dev/full", log);
    EXPECT_TRUE(ends_with(project.run(), 1, {step, "the disk is full"}));
    fs::remove(log);
  }
  EXPECT_EQ(shipped(), program);
  EXPECT_EQ(project.succeed().status_of("train.loop"), "cached");
  EXPECT_EQ(output_of({.args = {project.out / "final/bin/app", "1"}}), "5\n");
}

TEST_F(Loss, ASignalLeavesAReportAndNoChildAndASecondRunIsTurnedAway) {
  allow_accidents();
  project.write("accident", stubborn_commands());
  const auto interrupt = [&](int signal, const std::string& step) {
    const auto run = run_until_stuck();
    EXPECT_TRUE(ends_with(project.run(), 2, {"already running", std::to_string(run->pid())}));
    run->signal(signal);
    const Ran ran = run->finish();
    EXPECT_TRUE(ends_with(ran, 128 + signal, {"interrupted"}));
    EXPECT_EQ(ran.report["status"], "interrupted");
    EXPECT_EQ(ran.reason_of(step), "interrupted");
    EXPECT_EQ(processes_in(project.scratch.path()), Strings());
    EXPECT_GT(ran.step(step).at("spent").at("max_rss_bytes"), 0) << "a stopped command counts";
  };
  interrupt(SIGINT, "instrumented.build");
  fs::remove(project.source / "accident");
  project.pipeline(R"({"train": [{"name": "loop", "service": {"run": ["sleep", "600"]},
                                  "shell": ")" +
                   stubborn_commands() + "\"}]}");
  interrupt(SIGTERM, "train.loop");
}

TEST_F(Loss, TheOrphansOfAKilledRunAreEndedBeforeTheyCanAddCounts) {
  project.write("orphan.sh", R"(trap '' TERM PIPE; touch "${0%/*}/stuck"
                                while :; do "$1" 7 > /dev/null; sleep 0.05; done)");
  project.pipeline(R"({"train": [{"name": "loop", "shell":
    "test -e ${source}/stuck || setsid sh ${source}/orphan.sh ${target:app}; ${target:app} 1000"}]})");
  const auto run = run_until_stuck();
  run->signal(SIGKILL);
  EXPECT_EQ(run->finish().report["status"], "interrupted");
  EXPECT_THAT(processes_in(project.scratch.path()), testing::Contains("sh"));

  EXPECT_EQ(project.succeed({"--no-optimized-build"}).ran(),
            (Strings{"train.loop", "profile.merge"}));
  EXPECT_EQ(project.count_of("work"), 1000);
  EXPECT_EQ(processes_in(project.scratch.path()), Strings());
}

} // namespace
} // namespace pgo_build::test

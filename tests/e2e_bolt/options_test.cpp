// BOLT's flags, its reruns, and what it refuses.
#include "harness/shipped.hpp"

namespace pgo_build::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

TEST(BoltReruns, TurningItOnRelinksAndAnArgumentDoesNotRetrain) {
  const Project project;
  write_lopsided_program(project);
  project.succeed();
  const fs::path object = project.out / "optimized/CMakeFiles/app.dir/main.c.o";
  const fs::path app = project.out / "final/bin/app";
  const auto compiled = fs::last_write_time(object);

  EXPECT_EQ(project.succeed({"--bolt=instrument"}).status_of("train.loop"), "cached");
  EXPECT_TRUE(fs::last_write_time(object) == compiled);
  EXPECT_TRUE(is_bolted(app));
  EXPECT_THAT(project.succeed({"--bolt=instrument"}).ran(), testing::IsEmpty());

  const Ran changed = project.succeed({"--bolt=instrument", "--bolt-arg=-split-eh=0"});
  EXPECT_EQ(changed.status_of("bolt.train.loop"), "cached");
  EXPECT_THAT(changed.reason_of("bolt.optimize"), HasSubstr("--bolt-arg"));
  EXPECT_THAT(read_file(app), testing::AllOf(HasSubstr("-split-eh=0"), Not(HasSubstr("-eh "))));

  const Ran recounted =
      project.succeed({"--bolt=instrument", "--bolt-instrument-arg=-instrument-calls=0"});
  EXPECT_THAT(recounted.ran(), Contains("bolt.train.loop"));
  EXPECT_EQ(largest_count(project.out / "bolt_profile/app.fdata", "note"), 0U);
}

TEST(BoltTraining, SumsManyProcessesAsItGoesAndTakesStoredProfiles) {
  const Project project;
  project.write("many.sh", R"sh(for round in $(seq 300); do "$1" 10; done
# Folding runs beside the workload.
until [ "$(find "$2" -name 'process*' | wc -l)" -lt 100 ]; do sleep 0.1; done)sh");
  project.pipeline(R"({"pgo": "none", "bolt": "instrument", "train": [{"timeout": 120,
    "run": ["sh", "${source}/many.sh", "${target:app}", "${build}/../.pgo-build/raw"]}]})");
  project.succeed();
  const fs::path profile = project.out / "bolt_profile/app.fdata";
  EXPECT_EQ(largest_count(profile, "main"), 3000U);

  project.write("kept/app.fdata", read_file(profile));
  project.write("kept/monday.fdata", read_file(profile));
  project.pipeline(R"({"train": [{"name": "a", "profile": ["kept"], "only": "bolt", "weight": 2},
                       {"name": "b", "profile": ["kept/monday.fdata"], "only": "bolt"}]})");
  project.succeed();
  EXPECT_EQ(largest_count(profile, "main"), 9000U);
  fs::remove(project.source / "kept/app.fdata");
  EXPECT_TRUE(ends_with(project.run(), 2, {"app.fdata"}));
}

TEST(BoltTraining, CountsWhatABuildRunsButNotItsConfigure) {
  const Project project;
  project.write("user/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(user NONE)
execute_process(COMMAND ${TOOL} 5000 COMMAND_ERROR_IS_FATAL ANY)
add_custom_target(use COMMAND ${TOOL} 70))");
  project.pipeline(R"({"pgo": "none", "bolt": "instrument", "train": [{"build": {
    "source": "${source}/user", "targets": ["use"], "defines": {"TOOL": "${target:app}"}}}]})");
  project.succeed();
  EXPECT_EQ(largest_count(project.out / "bolt_profile/app.fdata", "main"), 70U);
}

TEST(BoltTraining, ChecksAndBenchmarksLoadTheRewrittenLibrary) {
  const Project project;
  split_into_library(project, "SHARED", R"(add_executable(probe probe.c)
target_link_libraries(probe work)
enable_testing()
add_test(NAME loaded COMMAND probe))");
  project.write("probe.c", R"(#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
unsigned work(unsigned);
int main(void) {
  Dl_info library;
  char line[5000];
  dladdr(work, &library);
  sprintf(line, "grep -c note.bolt_info '%s' | tee -a $LOG", library.dli_fname);
  return system(line);
}
)");
  const fs::path log = project.scratch / "log";
  project.pipeline(R"({"pgo": "none", "bolt": "instrument", "helpers": ["probe"],
    "benchmark": [{"run": ["${target:probe}"], "env": {"LOG": "${source}/../log"},
                   "same_output": false}],
    "check": [{"name": "helper", "run": ["${target:probe}"], "expect": "^1$"},
              {"name": "ctest", "ctest": [], "expect": ": 1$"}]})");
  project.succeed({"--benchmark-time=0.01"});
  EXPECT_THAT(split(read_file(log), '\n'),
              testing::UnorderedElementsAre("0", "0", "0", "1", "1", "1"));
  EXPECT_FALSE(is_bolted(project.out / "optimized/libwork.so"));
}

TEST(BoltShipping, RewritesEveryInstalledCopy) {
  const Project project;
  project.cmake(R"(add_executable(app main.c)
install(TARGETS app DESTINATION libexec)
install(PROGRAMS $<TARGET_FILE:app> DESTINATION bin RENAME tool))");
  project.succeed({"--pgo=none", "--bolt=instrument"});
  EXPECT_TRUE(is_bolted(project.out / "final/libexec/app"));
  EXPECT_TRUE(is_bolted(project.out / "final/bin/tool"));
}

TEST(BoltRefusals, NamesAStrippedLinkBeforeCompiling) {
  const Project project;
  project.cmake("add_executable(app main.c)\ntarget_link_options(app PRIVATE -s)");
  EXPECT_TRUE(ends_with(project.run({"--bolt=instrument"}), 2, {"--strip"}));
  EXPECT_FALSE(fs::exists(project.out / "instrumented/app"));

  const Ran optional = project.succeed({"--bolt=instrument", "--bolt-optional"});
  EXPECT_EQ(optional.report["shipped"], "pgo");
  EXPECT_THAT(optional.warnings(), HasSubstr("-s"));

  split_into_library(project, "SHARED", "target_link_options(work PRIVATE LINKER:--strip-all)");
  project.pipeline(R"({"targets": ["app"]})");
  EXPECT_THAT(project.run({"--bolt=instrument"}).err, HasSubstr("\"work\" is linked with"));
}

TEST(BoltRefusals, LbrNeedsTheHardwareButItsDryRunDoesNot) {
  Project project;
  // The real perf, on a machine that is sure to have no branch stacks.
  write_script(project, "plain/perf",
               "case $* in *--branch-filter*) echo not supported >&2; exit 255; esac\nexec " +
                   find_program("perf").string() + " \"$@\"");
  project.env["PATH"] = (project.scratch / "plain").string() + ":" + environment("PATH");

  const Ran dry = project.succeed({"--bolt=lbr", "--dry-run"});
  for (const char* part : {"--branch-filter=any,u", "--aggregate-only", "-reorder-blocks=ext-tsp"})
    EXPECT_THAT(dry.out, HasSubstr(part));
  EXPECT_FALSE(fs::exists(project.out));
  EXPECT_TRUE(ends_with(project.run({"--bolt=lbr"}), 2, {"--bolt=instrument or --bolt=perf"}));
  EXPECT_FALSE(fs::exists(project.out / "instrumented"));
  EXPECT_THAT(project.succeed({"--bolt=auto", "--dry-run"}).out, HasSubstr(" -instrument "));
}

TEST(BoltOptional, ShipsTheBuildFromBeforeAFailingOrMissingBolt) {
  const Project project;
  project.pipeline(R"({"bolt": "instrument", "check": [{"run": ["${target:app}"]}],
                       "benchmark": [{"run": ["${target:app}"]}]})");
  const std::string failing =
      write_script(project, "llvm-bolt",
                   "case $* in *-data=*) echo out of luck; exit 1; esac\nexec " +
                       llvm_tool(19, "llvm-bolt").string() + " \"$@\"");
  EXPECT_TRUE(ends_with(project.run({"--llvm-bolt", failing}), 1, {"out of luck"}));
  EXPECT_FALSE(fs::exists(project.out / "final"));
  EXPECT_TRUE(ends_with(project.run({"--llvm-bolt=no-such-bolt"}), 2, {"no-such-bolt"}));
  for (const std::string& bolt : {failing, std::string("no-such-bolt")}) {
    const Ran ran =
        project.succeed({"--llvm-bolt", bolt, "--bolt-optional", "--benchmark-time=0.01"});
    EXPECT_EQ(ran.report["shipped"], "pgo");
    EXPECT_THAT(ran.warnings(), HasSubstr("BOLT"));
    EXPECT_FALSE(has_section(project.out / "final/bin/app", ".note.bolt_info"));
  }
}

TEST(StoredBoltProfile, RebuildsTheSameBytesElsewhereAndRefusesWhatDoesNotFit) {
  const Project first;
  const Project second(19, "another checkout");
  for (const Project* project : {&first, &second}) {
    write_lopsided_program(*project);
    project->edit("main.c", "__attribute__((noinline)) void",
                  "static __attribute__((noinline)) void");
  }
  first.succeed({"--bolt=instrument"});
  const fs::path stored = second.scratch / "stored";
  fs::copy(first.out / "bolt_profile", stored);
  const Strings args{"--use-profile", first.out / "pgo_profile.prof", "--use-bolt-profile", stored};
  second.succeed(args);
  EXPECT_FALSE(fs::exists(second.out / "instrumented"));
  const std::string shipped = read_file(second.out / "final/bin/app");
  EXPECT_TRUE(shipped == read_file(first.out / "final/bin/app"));

  const auto run_with = [&](const std::string& profile) {
    write_file(stored / "app.fdata", profile);
    return second.run(args);
  };
  EXPECT_TRUE(ends_with(run_with(""), 2, {"empty"}));
  EXPECT_TRUE(ends_with(run_with("1 parse 4 1 scan 0 0 900\n"), 1, {"unrelated"}));
  EXPECT_TRUE(
      ends_with(run_with("1 main 3 1 main 5 0 900\n1 work 1 1 work 7 0 900\n"), 1, {"stale"}));
  EXPECT_TRUE(
      ends_with(run_with("no_lbr cpu-clock:u:\n1 main 4000 900\n1 work 0 10\n"), 1, {"stale"}));
  EXPECT_TRUE(shipped == read_file(second.out / "final/bin/app"));

  // One function of two no longer fits. That matters if it ran much, or if the user says so.
  Strings fitting = split(read_file(first.out / "bolt_profile/app.fdata"), '\n');
  std::erase_if(fitting, [](const std::string& line) { return !line.starts_with("1 work"); });
  const auto with_misfit = [&](const std::string& count, const Strings& more) {
    write_file(stored / "app.fdata", join(fitting, "\n") + "\n1 main 3 1 main 5 0 " + count + "\n");
    Strings all = args;
    append(all, more);
    return second.run(all);
  };
  EXPECT_TRUE(ends_with(with_misfit("900000", {}), 1, {"stale"}));
  EXPECT_EQ(with_misfit("900000", {"--bolt-arg=-stale-threshold=60"}).exit_code, 0);
  EXPECT_EQ(with_misfit("1", {}).exit_code, 0);
  EXPECT_TRUE(ends_with(with_misfit("1", {"--bolt-arg=-stale-threshold=20"}), 1, {"stale"}));
}

} // namespace
} // namespace pgo_build::test

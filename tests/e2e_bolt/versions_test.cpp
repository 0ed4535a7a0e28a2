// Each way to train BOLT, on each kind of file, with BOLT 19 and 22.
#include "harness/shipped.hpp"
#include "pgo_build/support/elf.hpp"

namespace pgo_build::test {
namespace {

using testing::HasSubstr;

class EachBolt : public testing::TestWithParam<int> {
protected:
  EachBolt() : project(GetParam()), final(project.out / "final") {
    project.pipeline(R"({"pgo": "none", "bolt": "instrument"})");
  }

  [[nodiscard]] std::uint64_t count(const std::string& target, const std::string& function) const {
    return largest_count(project.out / "bolt_profile" / (target + ".fdata"), function);
  }

  Project project;
  fs::path final;
};

INSTANTIATE_TEST_SUITE_P(Version, EachBolt, testing::Values(19, 22),
                         testing::PrintToStringParamName());

TEST_P(EachBolt, InstrumentsAProgramAndItsVersionedLibraryThenStripsThem) {
  split_into_library(project, "SHARED",
                     "set_target_properties(work PROPERTIES VERSION 1.2.3 SOVERSION 1)");
  project.pipeline(R"({"train": [
    {"name": "heavy", "run": ["${target:app}", "1000"], "weight": 3},
    {"name": "by tree", "shell": "${build}/app 10", "only": "bolt"},
    {"name": "unused", "run": ["${target:app}", "500"], "only": "pgo"}]})");
  const Ran ran = project.succeed({"--strip"});
  EXPECT_EQ(ran.report["shipped"], "bolt");
  EXPECT_EQ(ran.warnings(), "");
  EXPECT_EQ(count("app", "main"), 3010U);
  EXPECT_EQ(count("work", "work"), 3010U);
  EXPECT_EQ(count("work", "main"), 0U);
  EXPECT_FALSE(has_section(project.out / "optimized/app", ".bolt.instr.counters"));

  const fs::path moved = project.scratch / "moved";
  fs::rename(final, moved);
  fs::remove_all(project.out);
  EXPECT_EQ(printed(moved / "bin/app"), sum_for_1000);
  EXPECT_TRUE(fs::is_symlink(moved / "lib/libwork.so.1"));
  for (const char* name : {"bin/app", "lib/libwork.so.1.2.3"}) {
    EXPECT_TRUE(is_bolted(moved / name)) << name;
    EXPECT_FALSE(has_section(moved / name, ".symtab")) << name;
    EXPECT_THAT(output_of({.args = {"readelf", "-lW", moved / name}}),
                testing::ContainsRegex("GNU_STACK[ 0x]* RW "));
  }
}

TEST(Bolt23, IsToldToDropTheVeneersOfACortexA53) {
  const Project project(22);
  const fs::path bolt = project.scratch.write("llvm-bolt", R"(#!/bin/sh
    case " $* " in *" --version "*|*" --drop-cortex-a53-843419-veneers "*) ;;
      *) echo "BOLT-ERROR: pass --drop-cortex-a53-843419-veneers only if" >&2; exit 1;; esac
    for word; do shift; [ "$word" = --drop-cortex-a53-843419-veneers ] || set -- "$@" "$word"; done
    exec )" + llvm_tool(22, "llvm-bolt").string() + " \"$@\"\n");
  fs::permissions(bolt, fs::perms::owner_all);
  const Ran ran = project.succeed({"--pgo=none", "--bolt=instrument", "--llvm-bolt", bolt});
  EXPECT_TRUE(is_bolted(project.out / "final/bin/app"));
  EXPECT_THAT(ran.warnings(), HasSubstr("Cortex-A53"));
}

TEST_P(EachBolt, SamplesWithPerfAndNamesTheRealEvent) {
  split_into_library(project, "SHARED",
                     "set_target_properties(work PROPERTIES VERSION 1.2.3 SOVERSION 1)\n"
                     "add_executable(idle main.c work.c)");
  project.pipeline(R"({"targets": ["app", "work", "idle"], "lto": "thin",
                       "train": [{"name": "loop", "run": ["${target:app}", "40000000"]}]})");
  const Ran ran = project.succeed({"--bolt=PERF"});
  const std::string event = ran.report["bolt"]["perf_event"];
  EXPECT_THAT(event, testing::ContainsRegex("^(cpu-clock|cycles)"));
  EXPECT_THAT(ran.err, HasSubstr(event));
  EXPECT_THAT(ran.warnings(), HasSubstr("\"idle\""));
  EXPECT_GT(count("work", "work"), 0U);
  EXPECT_EQ(count("work", "main"), 0U);
  EXPECT_TRUE(is_bolted(final / "bin/app"));
  EXPECT_TRUE(is_bolted(final / "lib/libwork.so"));
  EXPECT_FALSE(is_bolted(final / "bin/idle"));
  EXPECT_EQ(printed(final / "bin/app"), sum_for_1000);
}

TEST_P(EachBolt, ChoosesAndAggregatesBranchStacks) {
  write_lopsided_program(project);
  use_single_stepping_perf(project);
  project.pipeline(R"({"train": [{"name": "loop", "run": ["${target:app}", "100"]}]})");
  const Ran ran = project.succeed({GetParam() == 19 ? "--bolt=lbr" : "--bolt=auto"});
  EXPECT_EQ(ran.report["bolt"]["mode"], "lbr");
  EXPECT_EQ(count("app", "main"), 100U);
  const Json& figures = ran.report["bolt"]["files"].at(0);
  EXPECT_GE(figures["functions_with_profile"], 3);
  EXPECT_LT(figures["taken_branches_after"], figures["taken_branches_before"]);
  EXPECT_EQ(printed(final / "bin/app"), printed(project.out / "optimized/app"));
}

TEST_P(EachBolt, CopesWithComputedGotosAndKeepsDebugInfoAndExceptions) {
  project.cmake("add_executable(app main.cpp)\ntarget_compile_options(app PRIVATE -g)", "CXX");
  project.write("main.cpp", R"(#include <stdio.h>
#include <stdlib.h>
#define MACHINE(step) { \
  static void *const table[] = {&&odd, &&even, &&done}; \
  unsigned sum = 0; \
  even: sum += step; goto *table[--left > 0 ? left & 1 : 2]; \
  odd: sum *= 3; goto *table[--left > 0 ? left & 1 : 2]; \
  done: return sum; }
__attribute__((noinline)) unsigned open_machine(int left) MACHINE(1)
__attribute__((noinline)) static unsigned own_machine(int left) MACHINE(2)
__attribute__((noinline)) void refuse(int value) { if (value == 7) throw value; }
int main(int, char **argv) {
  const int rounds = atoi(argv[1]);
  try { refuse(rounds); } catch (int) { puts("caught"); }
  printf("%u %u\n", open_machine(rounds), own_machine(rounds));
}
)");
  const Ran ran = project.succeed();
  const fs::path app = final / "bin/app";
  EXPECT_TRUE(is_bolted(app));
  for (const char* argument : {"1000", "7"})
    EXPECT_EQ(printed(app, argument), printed(project.out / "optimized/app", argument));
  if (GetParam() == 19) {
    EXPECT_THAT(ran.warnings(),
                testing::AllOf(HasSubstr("open_machine"), HasSubstr("own_machine")));
    // These samples lie in no function that BOLT can move.
    const fs::path samples =
        project.scratch.write("samples/app.fdata", "no_lbr\n1 _Z12open_machinei 0 900\n");
    project.succeed({"--use-bolt-profile", samples.parent_path()});
    EXPECT_EQ(printed(app), printed(project.out / "optimized/app"));
  }
  const std::string symbols = output_of({.args = {llvm_tool(19, "llvm-nm"), "-l", app}});
  EXPECT_THAT(symbols, testing::ContainsRegex("T main\t[^\n]*main.cpp:12"));
}

TEST_P(EachBolt, RewritesAPlugin) {
  project.cmake("add_library(plugin MODULE plugin.c)\nadd_executable(host main.c)\n"
                "install(TARGETS plugin DESTINATION lib/plugins)");
  project.write("plugin.c", R"(__attribute__((noinline)) int work(int value) { return value * 3; }
int entry(int left) { int sum = 0; while (left) sum += work(left--); return sum; }
)");
  project.write("main.c", R"(#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char **argv) {
  void *plugin = dlopen(argv[argc - 1], RTLD_NOW);
  printf("%d\n", ((int (*)(int))dlsym(plugin, "entry"))(100));
  return dlclose(plugin);
}
)");
  project.pipeline(R"({"targets": ["plugin"], "helpers": ["host"],
                       "train": [{"run": ["${target:host}", "${target:plugin}"]}]})");
  const Ran ran = project.succeed();
  const fs::path plugin = final / "lib/plugins/libplugin.so";
  EXPECT_EQ(ran.report["artifacts"]["plugin"], plugin.string());
  EXPECT_EQ(count("plugin", "entry"), 100U);
  EXPECT_TRUE(is_bolted(plugin));
  EXPECT_EQ(printed(project.out / "optimized/host", plugin), "15150\n");
}

constexpr const char* waits_to_be_killed = R"(fclose(fopen("ready", "w"));
  for (;;) pause();)";

TEST_P(EachBolt, KeepsTheCountsOfAKilledServiceOnlyWhenContinuous) {
  project.edit("main.c", "#include <stdio.h>", "#include <stdio.h>\n#include <unistd.h>");
  project.edit("main.c", "return 0;", waits_to_be_killed);
  project.pipeline(R"({"train": [{"name": "server", "run": ["true"], "service":
    {"run": ["${target:app}", "1000"], "ready": ["test", "-e", "ready"]}}]})");
  EXPECT_TRUE(ends_with(project.run(), 1, {"continuous"}));
  // The client is a second process of the same program. It ends by _exit, once the child that
  // writes its counts has started and gone to sleep.
  project.edit("main.c", "fclose(", R"c(if (argc > 2)
    _exit(system("for child in $(pgrep -P $PPID); do test $child = $$ || "
                 "until grep -q sleeping /proc/$child/status; do :; done; done"));
  fclose()c");
  project.edit("pgo-build.json", "\"true\"", R"("${target:app}", "20", "client")");
  project.pipeline(R"({"continuous": true})");
  EXPECT_EQ(project.succeed().warnings(), "");
  // BOLT infers most counts from the others, and is one off for each call that never returns.
  EXPECT_THAT(count("app", "main"), testing::AllOf(testing::Ge(1018U), testing::Le(1022U)));
}

TEST(BoltByPerf, SamplesAServiceThatIsKilled) {
  const Project project;
  project.edit("main.c", "#include <stdio.h>", "#include <stdio.h>\n#include <unistd.h>");
  project.edit("main.c", "return 0;", waits_to_be_killed);
  project.pipeline(R"({"train": [{"name": "server", "run": ["true"], "service":
    {"run": ["${target:app}", "40000000"], "ready": ["test", "-e", "ready"]}}]})");
  project.succeed({"--pgo=none", "--bolt=perf"});
  EXPECT_GT(largest_count(project.out / "bolt_profile/app.fdata", "main"), 0U);
}

} // namespace
} // namespace pgo_build::test

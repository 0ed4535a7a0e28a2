// The merged profile holds exactly what training did, with the runtime of each supported clang.
#include "harness/background.hpp"
#include "harness/matchers.hpp"

namespace pgo_build::test {
namespace {

using testing::ContainsRegex;
using testing::IsEmpty;

class Counts : public testing::TestWithParam<int> {
protected:
  [[nodiscard]] Ran train() const { return project.succeed({"--no-optimized-build"}); }

  /// Adds statements to the end of the program's main.
  void end_with(const std::string& statements) const {
    project.edit("main.c", "#include <stdio.h>",
                 "#include <stdio.h>\n#include <sys/wait.h>\n#include <unistd.h>");
    project.edit("main.c", "  return 0;", statements + "\n  return 0;");
  }

  Project project{GetParam()};
};

/// `app K` calls each of 40 functions 10 times through one pointer, the Kth 5 times more, and
/// copies 3 bytes 7 times and K + 1 bytes once.
constexpr const char* dispatcher = R"(#include <stdlib.h>
#include <string.h>
#define TEN(X, tens) X(tens##0) X(tens##1) X(tens##2) X(tens##3) X(tens##4) \
                     X(tens##5) X(tens##6) X(tens##7) X(tens##8) X(tens##9)
#define ALL(X) TEN(X, 1) TEN(X, 2) TEN(X, 3) TEN(X, 4)
#define DEFINE(n) static int op##n(int value) { return value ^ n; }
#define LIST(n) op##n,
ALL(DEFINE)
int (*volatile table[])(int) = {ALL(LIST)};
char from[64], to[64];
__attribute__((noinline)) int dispatch(int op, int value) { return table[op](value); }
__attribute__((noinline)) void copy(size_t size) { memcpy(to, from, size); }
int main(int argc, char **argv) {
  int favourite = atoi(argv[1]), value = 0;
  for (int i = 0; i < 405; ++i)
    value = dispatch(i < 400 ? i % 40 : favourite, value);
  for (int i = 0; i < 8; ++i)
    copy(i < 7 ? 3 : favourite + 1);
  return 0;
})";

TEST_P(Counts, ValueProfilesOfConcurrentProcessesAreExactAtFixedAndRandomAddresses) {
  project.write("main.c", dispatcher);
  // setarch turns address randomization back on, as if the container forbade turning it off.
  project.pipeline(R"json({"train": [
    {"name": "fixed", "shell": "yes 0 | head -n 1000 | xargs -P8 -n1 ${target:app}"},
    {"name": "random",
     "shell": "yes 1 | head -n 300 | setarch $(uname -m) xargs -P8 -n1 ${target:app}"}]})json");
  EXPECT_EQ(train().warnings(), "");
  EXPECT_EQ(project.count_of("dispatch"), 1300 * 405);
  const std::string shown =
      output_of({.args = {llvm_tool(GetParam(), "llvm-profdata"), "show", "--all-functions",
                          "--ic-targets", "--memop-sizes", project.out / "pgo_profile.prof"}});
  EXPECT_THAT(shown, ContainsRegex("op10, +18000 "));
  EXPECT_THAT(shown, ContainsRegex("op11, +14500 "));
  for (int op = 12; op < 50; ++op)
    EXPECT_THAT(shown, ContainsRegex("op" + std::to_string(op) + ", +13000 "));
  for (const char* size_and_count : {" 3, +9100 ", " 1, +1000 ", " 2, +300 "})
    EXPECT_THAT(shown, ContainsRegex(size_and_count));
}

TEST_P(Counts, RawProfilesAreFoldedWhileAFileForEachProcessPilesUp) {
  project.write("many.sh", R"sh(#!/bin/sh
    for round in 1 2 3 4 5 6 7 8 9 10; do
      yes 10 | head -n 150 | xargs -P8 -n1 "$1" > /dev/null
    done
    # Most files must be folded away while the workload still runs, however long that takes.
    until [ "$(find "$PGO_BUILD_PROFILE_DIR" -name '*.profraw' 2> /dev/null | wc -l)" -lt 1200 ]; do
      sleep 0.1
    done)sh");
  project.pipeline(R"({"continuous": true, "train": [
    {"shell": "sh ${source}/many.sh ${target:app}", "timeout": 400}]})");
  EXPECT_EQ(train().warnings(), "");
  EXPECT_EQ(project.count_of("work"), 15000);
  EXPECT_THAT(files_under(project.out / ".pgo-build/raw"), IsEmpty());
}

TEST_P(Counts, AForkedChildCountsOnlyItsOwnWorkAndOneThatSkipsExitHandlersIsNamed) {
  end_with(R"(
    for (int child = 0; child < 3; ++child) {
      if (fork() == 0) {
        for (int i = 0; i < 7; ++i)
          total += work(i);
        printf("%u\n", total);
        argc > 2 ? _exit(0) : exit(0);
      }
      wait(NULL);
    })");
  EXPECT_EQ(train().warnings(), "");
  EXPECT_EQ(project.count_of("work"), 1021);

  project.pipeline(R"({"train": [{"name": "hasty", "run": ["${target:app}", "1000", "quick"]}]})");
  EXPECT_TRUE(mentions(train().warnings(), {"\"hasty\"", "3 processes of app", "continuous"}));
}

TEST_P(Counts, AProgramThatSkipsExitHandlersNeedsContinuousMode) {
  end_with("_exit(0);");
  EXPECT_TRUE(ends_with(project.run(), 1, {"\"loop\" wrote no profile for app", "continuous"}));
  project.pipeline(R"({"continuous": true})");
  EXPECT_EQ(project.succeed().report["profile_applied"], 1.0);
  EXPECT_EQ(project.count_of("work"), 1000);
}

TEST_P(Counts, ProgramsOfOneShapeKeepTheirCountsAndACutProfileIsNamed) {
  project.cmake(R"(add_executable(app main.c)
                   add_executable(twin twin.c)
                   add_executable(idle main.c)
                   target_compile_options(idle PRIVATE -O1))");
  project.write("twin.c", replace_all(read_file(project.source / "main.c"), "+ 3", "+ 4"));
  project.pipeline(R"({"targets": ["app", "twin", "idle"],
                       "train": [{"shell": "${target:twin} 25 && ${target:app} 500"}]})");
  const std::string warnings = train().warnings();
  EXPECT_EQ(project.count_of("work"), 525);
  EXPECT_TRUE(mentions(warnings, {"no training workload ran the target \"idle\""}));
  EXPECT_FALSE(contains(warnings, "twin")) << warnings;

  project.pipeline(R"({"train": [{"name": "capped",
    "shell": "trap '' XFSZ; prlimit --fsize=200 ${target:app} 500 > /dev/null 2>&1"}]})");
  EXPECT_TRUE(ends_with(project.run(), 1, {"\"capped\"", "damaged", "file size limit"}));

  project.pipeline(R"({"train": [{"name": "astray",
    "shell": "${target:app} 500; PGO_BUILD_PROFILE_DIR=${source}/main.c ${target:app} 500"}]})");
  EXPECT_TRUE(ends_with(project.run(), 1, {"\"astray\" lost counts", "LLVM Profile Error"}));
}

TEST_P(Counts, AtomicCountersLoseNothingAmongThreads) {
  project.cmake("add_executable(app main.c)\ntarget_link_libraries(app -pthread)");
  project.write("main.c", R"(#include <pthread.h>
    __attribute__((noinline)) void work(void) { __asm__ volatile(""); }
    void *spin(void *none) { for (int i = 0; i < 2000000; ++i) work(); return none; }
    int main(void) {
      pthread_t threads[4];
      for (int i = 0; i < 4; ++i) pthread_create(&threads[i], 0, spin, 0);
      for (int i = 0; i < 4; ++i) pthread_join(threads[i], 0);
    })");
  project.pipeline(R"({"atomic_counters": true})");
  EXPECT_EQ(train().warnings(), "");
  EXPECT_EQ(project.count_of("work"), 8000000);
}

TEST_P(Counts, APluginThatIsLoadedTwiceKeepsBothLoads) {
  project.cmake("add_library(plugin MODULE plugin.c)\nadd_executable(app main.c)");
  project.write("plugin.c", "int work(int value) { return value + 1; }");
  project.write("main.c", R"(#include <dlfcn.h>
    int main(int argc, char **argv) {
      for (int load = 0; load < 2; ++load) {
        void *plugin = dlopen(argv[1], RTLD_NOW);
        for (int i = 0; i < 300; ++i) ((int (*)(int))dlsym(plugin, "work"))(i);
        dlclose(plugin);
      }
    })");
  project.pipeline(R"({"targets": ["app", "plugin"],
                       "train": [{"run": ["${target:app}", "${target:plugin}"]}]})");
  EXPECT_EQ(train().warnings(), "");
  EXPECT_EQ(project.count_of("work"), 600);
}

/// Serves the numbers that come through the pipe "in". It returns on a 0, and with an argument also
/// on SIGTERM.
constexpr const char* pipe_server = R"(#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
__attribute__((noinline)) void work(void) { __asm__ volatile(""); }
void wake(int signal) {}
int main(int argc, char **argv) {
  if (argc > 1) sigaction(SIGTERM, &(struct sigaction){.sa_handler = wake}, 0);
  mkfifo("done", 0600);
  FILE *done = fopen("done", "r+"), *in = (mkfifo("in", 0600), fopen("in", "r+"));
  for (int count; fscanf(in, "%d", &count) == 1 && count > 0; fflush(done)) {
    while (count--) work();
    fputs("served\n", done);
  }
})";

TEST_P(Counts, AServiceKeepsItsCountsHoweverItIsStopped) {
  project.write("main.c", pipe_server);
  const auto serve = [&](const std::string& service) {
    project.pipeline(R"({"train": [{"name": "serve", "shell": "echo 700 > in; head -n1 done",
                         "expect": "^served$", "service": {"ready": ["test", "-p", "in"], )" +
                     service + "}}]}");
    Ran ran = project.run({"--no-optimized-build"});
    EXPECT_THAT(processes_in(project.scratch.path()), IsEmpty());
    return ran;
  };
  for (const char* service : {R"("run": ["${target:app}"], "stop": ["sh", "-c", "echo 0 > in"])",
                              R"("run": ["${target:app}", "graceful"])"}) {
    const Ran ran = serve(service);
    ASSERT_TRUE(ends_with(ran, 0, {}));
    EXPECT_EQ(ran.warnings(), "");
    EXPECT_EQ(project.count_of("work"), 700);
  }
  EXPECT_TRUE(ends_with(serve(R"("run": ["${target:app}"])"), 1, {"\"serve\"", "continuous"}));
  project.pipeline(R"({"continuous": true})");
  EXPECT_TRUE(ends_with(serve(R"("run": ["${target:app}"])"), 0, {}));
  EXPECT_EQ(project.count_of("work"), 700);
}

/// `app HOW` does its work in a worker process that is unusual in that way.
constexpr const char* launcher = R"(#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
__attribute__((weak)) void __llvm_profile_set_filename(const char *),
    __llvm_profile_dump(void), __gcov_dump(void);
__attribute__((noinline)) void work(void) { __asm__ volatile(""); }
int main(int argc, char **argv) {
  const char *folder = getenv("PGO_BUILD_PROFILE_DIR");
  if (argc > 1 && fork() != 0)
    return wait(0) < 0 || chmod(folder, 0755);
  const char *how = argc > 1 ? argv[1] : "";
  if (!strcmp(how, "exec")) execve(argv[0], (char *[]){argv[0], 0}, (char *[]){0});
  if (!strcmp(how, "clear")) clearenv();
  for (int i = 0; i < 1000; ++i) work();
  if (!strcmp(how, "quit")) _exit(0);
  if (!strcmp(how, "drop")) {
    close(2);
    return getuid() == 0 ? setuid(65534) : chmod(folder, 0555);
  }
  if (!strcmp(how, "dump")) {
#ifdef __clang__
    __llvm_profile_set_filename("mine.profraw"), __llvm_profile_dump();
#else
    __gcov_dump();
#endif
    _exit(0);
  }
})";

class Workers : public testing::TestWithParam<const char*> {};

TEST_P(Workers, KeepTheirCountsWithoutAnEnvironmentAndAreNamedIfTheyLoseThem) {
  Project project;
  project.out = project.scratch / "100%perf";
  project.write("main.c", launcher);
  project.write("tests/one.test", "RUN: %app\n");
  project.write("tests/lit.cfg", R"(import lit.formats, os
config.name, config.suffixes, config.test_exec_root = "story", [".test"], os.getcwd()
config.test_format = lit.formats.ShTest()
config.substitutions.append(("%app", "./app")))");
  project.pipeline(R"({"train": [
    {"name": "lit", "shell": "ln -s ${target:app} app && lit-22 ${source}/tests"},
    {"name": "wiped", "run": ["env", "-i", "${target:app}"]},
    {"name": "exec", "run": ["${target:app}", "exec"]},
    {"name": "clear", "run": ["${target:app}", "clear"]},
    {"name": "dump", "run": ["${target:app}", "dump"]}]})");
  const Strings args{"--compiler", GetParam(), "--no-optimized-build"};
  const Ran ran = project.succeed(args);
  EXPECT_EQ(ran.warnings(), "");
  for (const Json& workload : ran.report.at("training"))
    EXPECT_NEAR(workload.at("share"), 0.2, 0.01) << workload;

  project.pipeline(R"({"train": [{"name": "quit", "run": ["${target:app}", "quit"]},
                                 {"name": "drop", "run": ["${target:app}", "drop"]}]})");
  const std::string warnings = project.succeed(args).warnings();
  EXPECT_THAT(warnings,
              ContainsRegex("\"quit\" lost the counts of 1 process[a-z ]* exit handlers"));
  EXPECT_THAT(warnings, ContainsRegex("\"drop\" lost the counts of 1 process[a-z ]* privileges"));

  project.pipeline(R"({"train": [{"shell": "${target:app} quit; false", "allow_failure": true}]})");
  EXPECT_TRUE(ends_with(project.run(args), 1, {"every training workload failed"}));
}

INSTANTIATE_TEST_SUITE_P(Compilers, Workers, testing::Values("clang-22", "gcc"));
INSTANTIATE_TEST_SUITE_P(Clang, Counts, testing::Values(19, 22), testing::PrintToStringParamName());

} // namespace
} // namespace pgo_build::test

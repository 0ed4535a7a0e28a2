// An export is the record of what shipped, and stays so while it is kept fresh.
#include "harness/background.hpp"
#include "harness/shipped.hpp"

#include <csignal>

namespace pgo_build::test {
namespace {

/// Configures and builds with pgo.cmake in the scratch folder's "plain". Returns CMake's warnings.
std::string build_plainly(const Project& project, const Strings& more = {}) {
  Command configure{
      .args = {"cmake", "-S", project.source, "-B", project.scratch / "plain", "-GNinja",
               "-DCMAKE_BUILD_TYPE=Release",
               "-DCMAKE_C_COMPILER=" + llvm_tool(project.clang_version, "clang").string(),
               "-DCMAKE_PROJECT_INCLUDE=" + (project.source / "pgo/pgo.cmake").string()}};
  append(configure.args, more);
  const std::string warnings = capture(configure).err;
  output_of({.args = {"ninja"}, .cwd = project.scratch / "plain"});
  return join(split(replace_all(warnings, "\n", " "), ' '), " ");
}

TEST(ExportedBuild, GivesEachTargetWhatTheRunGaveItAndNamesWhatCannotApply) {
  const Project project;
  project.edit("main.c", "__attribute__", "static __attribute__");
  project.cmake("add_executable(app main.c)\nadd_executable(rescue main.c)\n"
                "target_link_options(rescue PRIVATE -static)");
  project.pipeline(R"({"cmake": {"ldflags": ["-Wl,-rpath,$ORIGIN/../lib"]}})");
  project.succeed({"--allocator=mimalloc", "--export", project.source / "pgo"});
  EXPECT_EQ(build_plainly(project), "");
  const std::string dynamic = output_of({.args = {"readelf", "-d", project.scratch / "plain/app"}});
  EXPECT_THAT(dynamic, testing::HasSubstr("libmimalloc"));
  EXPECT_THAT(dynamic, testing::HasSubstr("[$ORIGIN/../lib]"));

  EXPECT_THAT(build_plainly(project, {"-DCMAKE_UNITY_BUILD=ON"}),
              testing::HasSubstr("this is a unity build"));
  fs::remove(project.source / "pgo/pgo_profile.prof");
  EXPECT_THAT(build_plainly(project), testing::HasSubstr("pgo_profile.prof is missing"));
}

TEST(Upkeep, KeepsTheSettingsAndContinuesAStoppedRetraining) {
  const Project project;
  const fs::path folder = project.source / "pgo";
  project.succeed({"--lto=thin", "--non-pie", "--export", folder});
  const Json settings = read_json(folder / "origin.json")["settings"];
  project.edit("main.c", "return value * value + 3;",
               "while (value % 7) value += 3; return value;");
  project.edit("main.c", "total += work(left);", "total += left % 3 ? work(left) : work(total);");
  project.pipeline(R"({"train": [{"shell":
    "${target:app} 1000; test -e ${source}/../go || { touch ${source}/../go; sleep 600; }"}]})");
  const Strings upkeep{"--use-profile", folder, "--retrain-below=0.9", "--export", folder};
  BackgroundRun stopped(project, upkeep);
  ASSERT_TRUE(stopped.wait_until([&] { return fs::exists(project.scratch / "go"); }));
  stopped.signal(SIGTERM);
  stopped.finish();
  const Ran ran = project.succeed(upkeep);
  EXPECT_THAT(ran.err, testing::Not(testing::HasSubstr("optimized.freshness")));
  EXPECT_EQ(ran.report["retrained"], true);
  EXPECT_EQ(read_json(folder / "origin.json")["settings"], settings);
}

TEST(ExitCodes, SayWhichStatusesMeanSuccess) {
  const Project project;
  project.edit("main.c", "return 0;", "return 10;");
  EXPECT_TRUE(ends_with(project.run({"--train=${target:app} 1000"}), 1, {"|| test $? = 10"}));
  project.succeed({"--train=${target:app} 1000 || test $? = 10"});
  project.pipeline(R"({"train": [{"run": ["${target:app}", "1000"], "exit_codes": [10, 20]}],
                       "check": [{"run": ["true"], "exit_codes": [1]}]})");
  EXPECT_TRUE(ends_with(project.run(), 3, {"exited with status 0"}));
}

} // namespace
} // namespace pgo_build::test

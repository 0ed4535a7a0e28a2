// Nothing of the user's is deleted, written to or given away.
#include "harness/matchers.hpp"
#include "harness/project.hpp"
#include "harness/shipped.hpp"
#include "pgo_build/support/confinement.hpp"

namespace pgo_build::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string all_text_in(const Paths& places) {
  std::string text;
  for (const fs::path& place : places)
    for (const fs::path& file : files_under(place))
      text += read_file(file);
  return text;
}

TEST(Leaks, NoSharedFileHoldsAValueOrTheBuildersHome) {
  Project project;
  const fs::path home = project.scratch / "alice";
  fs::create_directories(home / "sdk");
  project.env = {{"HOME", home},
                 {"OUTER", "madeup-environment"},
                 {"GITHUB_STEP_SUMMARY", project.scratch / "summary"}};
  project.write("CMakePresets.json", R"({"version": 3, "configurePresets": [{"name": "ci",
    "binaryDir": "b", "environment": {"PASSWORD": "$penv{OUTER}"}}]})");
  project.pipeline(R"({"preset": "ci", "cmake": {"cflags": ["-I)" + home.string() + R"(/sdk"]}})");
  Strings args{"--train=TOKEN=madeup-train ${target:app}",
               "-DKEY=madeup-define",
               "-DFEATURE=ON",
               "-DCMAKE_C_FLAGS=-O2 -DSEED=madeupflag",
               "--export",
               project.source / "pgo",
               "--package",
               project.scratch / "a.tar.gz"};
  project.succeed(args);
  const std::string leaving =
      read_file(project.source / "pgo/origin.json") +
      output_of({.args = {"tar", "xzOf", project.scratch / "a.tar.gz", "pgo-build-manifest.json"}});
  EXPECT_THAT(leaving, testing::AllOf(Not(HasSubstr("madeup")), Not(HasSubstr("alice")),
                                      HasSubstr("-I${home}/sdk"), HasSubstr("-DFEATURE=ON")));

  // A failure quotes the command, and what the tool printed.
  project.cmake("message(FATAL_ERROR \"no use for ${KEY}\")");
  EXPECT_TRUE(ends_with(project.run(args), 1, {"no use for madeup-define"}));
  EXPECT_THAT(all_text_in({project.out / "report.json", project.out / "report.html",
                           project.scratch / "summary"}),
              testing::AllOf(Not(HasSubstr("madeup")), HasSubstr("no use for (not shown)")));
  EXPECT_THAT(all_text_in({project.out / "logs"}), Not(HasSubstr("madeup-environment")));
}

TEST(Losses, AnExportLeavesEveryFileThatItDidNotWrite) {
  const Project project;
  const fs::path folder = project.source / "pgo";
  project.succeed({"--export", folder, "--bolt=instrument"});
  write_file(folder / "bolt_profile/production.fdata", "precious");
  write_file(folder / "NOTES", "first");
  fs::create_hard_link(folder / "NOTES", project.scratch / "open log");
  write_file(folder / ".pgo-build-7.tmp", "what a kill left");
  project.succeed({"--export", folder});
  EXPECT_EQ(files_under(folder / "bolt_profile"), Paths{folder / "bolt_profile/production.fdata"});
  EXPECT_TRUE(fs::equivalent(folder / "NOTES", project.scratch / "open log"));
  EXPECT_FALSE(fs::exists(folder / ".pgo-build-7.tmp"));
}

TEST(Losses, ABuildOfTheUsersUnderAStagesNameIsRefusedOrMovedAside) {
  const Project project;
  project.succeed({"--pgo=none"});
  fs::remove_all(project.out / "optimized");
  write_file(project.out / "optimized/CMakeCache.txt", "");
  write_file(project.out / "optimized/results.csv", "precious");
  EXPECT_TRUE(ends_with(project.run({"--pgo=none"}), 2, {"--fresh"}));
  project.succeed({"--pgo=none", "--fresh"});
  EXPECT_EQ(read_file(project.out / "optimized.old/results.csv"), "precious");
}

TEST(Losses, AnInstallRuleReachesNeitherTheLivePrefixNorAnyOtherFolder) {
  Project project;
  project.env["HOME"] = project.scratch / "home";
  const fs::path live = project.scratch.write("live/etc/app.conf", "precious");
  const std::string rules = R"cmake(cmake_policy(SET CMP0090 OLD)
    add_executable(app main.c)
    export(PACKAGE app)
    install(CODE "file(WRITE ${CMAKE_INSTALL_PREFIX}/etc/app.conf default)")
  )cmake";
  project.cmake(rules);
  const Strings args{"--pgo=none", "--prefix", project.scratch / "live"};
  project.succeed(args);
  EXPECT_EQ(read_file(live), "precious");
  EXPECT_EQ(read_file(project.out / "final/etc/app.conf"), "default");
  EXPECT_FALSE(fs::exists(project.scratch / "home/.cmake"));

  const fs::path other = project.scratch.write("other/file", "precious");
  project.cmake(rules + "install(CODE \"file(WRITE " + other.string() + " lost)\")");
  EXPECT_EQ(project.run(args).exit_code, can_confine() ? 1 : 0);
  EXPECT_EQ(read_file(other), can_confine() ? "precious" : "lost");
}

} // namespace
} // namespace pgo_build::test

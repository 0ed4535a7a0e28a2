// scripts/project-job, which does the work of action.yml, with a folder as the remote repository.
#include "harness/project.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

class ProjectJob : public testing::Test {
protected:
  ProjectJob() {
    fs::rename(project.source / "main.c", project.source / "main.cpp");
    project.cmake("add_executable(app main.cpp)", "CXX");
    project.write(".gitignore", "*.prof*\n");
    commit_all(project.source);
    git(project.source, {"init", "--quiet", "--bare", remote});
    git(project.source, {"remote", "add", "origin", remote});
  }

  [[nodiscard]] Ran job(Strings args) const {
    args.insert(args.begin(), checkout_path("scripts/project-job"));
    const std::string path =
        built_program("pgo-build").parent_path().string() + ":" + environment("PATH");
    return run_program(
        {.args = args,
         .cwd = project.source,
         .env = {{"PATH", path},
                 {"GITHUB_STEP_SUMMARY", ""},
                 {"PGO_BUILD_FLAGS", "--use-profile 'a profile' --retrain-below 0.9\n"
                                     "--export 'a profile'"}}},
        project.out);
  }

  /// A job on a new machine, which has only the cache.
  [[nodiscard]] Ran build() const {
    fs::remove_all(project.out);
    return job({"run", project.scratch / "cache", "--out-dir", project.out, "--compiler",
                llvm_tool(19, "clang")});
  }

  Project project;
  std::string remote = project.scratch / "remote.git";
};

TEST_F(ProjectJob, KeepsTheParsesAndPushesAProfileOnlyWhenItIsNew) {
  const Ran first = build();
  ASSERT_EQ(first.exit_code, 0) << first.err;
  EXPECT_EQ(job({"push", "a profile", "main"}).exit_code, 2);
  EXPECT_EQ(job({"push", "a profile", "refresh"}).out, "true\n");
  EXPECT_EQ(git(project.source, {"status", "--porcelain"}), "?? \"a profile/\"\n");

  fs::remove_all(project.source / "a profile");
  git(project.source, {"pull", "--quiet", "origin", "refresh"});
  const Ran second = build();
  ASSERT_EQ(second.exit_code, 0) << second.err;
  EXPECT_THAT(second.ran(), testing::Not(testing::Contains("instrumented.build")));
  EXPECT_EQ(second.report.at("parse_cache").at("parsed"), 0);
  EXPECT_GT(second.report.at("parse_cache").at("reused"), 0);
  EXPECT_EQ(job({"push", "a profile", "refresh"}).out, "false\n");
}

/// A checkout whose build only installs a script stands in for ours, which takes minutes.
TEST(ProjectJobInstall, BuildsOnlyWhatTheCacheLacks) {
  const Scratch top;
  for (const char* folder : {"scripts", "packaging"})
    fs::copy(checkout_path(folder), top / folder);
  for (const char* folder : {"caches", "include", "pipelines"})
    fs::create_directory(top / folder);
  top.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\n"
                              "install(PROGRAMS src/pgo-build DESTINATION bin)\n");
  const auto install = [&](const std::string& says) {
    top.write("src/pgo-build", "#!/bin/sh\necho " + says);
    const std::string key(trim(output_of({.args = {top / "scripts/project-job", "version"}})));
    const std::string log =
        output_of({.args = {top / "scripts/project-job", "install", top / key}});
    EXPECT_EQ(output_of({.args = {top / key / "bin/pgo-build"}}), says + "\n");
    return contains(log, "Installing: ");
  };
  EXPECT_TRUE(install("one"));
  EXPECT_FALSE(install("one"));
  EXPECT_TRUE(install("two"));
}

} // namespace
} // namespace pgo_build::test

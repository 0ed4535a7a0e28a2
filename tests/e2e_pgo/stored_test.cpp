// A profile that is kept in the repository: --export, pgo.cmake, and the upkeep.
#include "harness/matchers.hpp"

namespace pgo_build::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// Two files of one name and a generated one each have a static `work`. That of idle/ never runs.
class Stored : public testing::Test {
protected:
  Stored() {
    for (const char* name : {"busy", "idle", "made"})
      project.write(std::string(name) + "/part.c", replace_all(R"(volatile int NAME_sink;
        __attribute__((noinline)) static void work(int i) { if (i % 3) NAME_sink += i; }
        void NAME(int count) { while (count--) work(count); })",
                                                               "NAME", name));
    project.write("main.c", R"(void busy(int), idle(int), made(int);
      int main(int argc, char **argv) { busy(9000), made(9000); if (argc > 5) idle(9000); })");
    project.cmake(R"(configure_file(made/part.c generated.c COPYONLY)
                     add_executable(app main.c busy/part.c idle/part.c generated.c)
                     target_compile_options(app PRIVATE -Werror)
                     include(pgo/pgo.cmake OPTIONAL))");
  }

  [[nodiscard]] std::map<fs::path, std::string> exported() const {
    std::map<fs::path, std::string> files;
    for (const fs::path& file : files_under(folder))
      files[file] = read_file(file);
    return files;
  }

  /// Configures and builds a copy of the project at another path. Returns what CMake printed.
  std::string build_plainly(const Strings& definitions) const {
    publish_copy(project.source, elsewhere);
    Command configure{
        .args = {"cmake", "-S", elsewhere, "-B", plain, "-DCMAKE_BUILD_TYPE=Release"}};
    append(configure.args, definitions);
    const Captured said = capture(configure);
    EXPECT_TRUE(said.status.ok()) << said.err;
    return said.err + output_of({.args = {"cmake", "--build", plain, "--verbose"}});
  }

  [[nodiscard]] std::string symbols_of(const std::string& source) const {
    return output_of({.args = {"objdump", "-t", plain / "CMakeFiles/app.dir" / (source + ".o")}});
  }

  void change_a_hot_function() const {
    project.edit("busy/part.c", "if (i % 3)", "while (i++ % 7) if (i & busy_sink)");
  }

  Project project{22};
  fs::path folder = project.source / "pgo";
  fs::path elsewhere = project.scratch / "other, place/deeper";
  fs::path plain = project.scratch / "plain";
};

TEST_F(Stored, APlainBuildAtAnotherPathKeepsEveryStaticFunctionsCounts) {
  project.succeed({"--export", folder, "--no-optimized-build"});
  for (const auto& [file, contents] : exported())
    EXPECT_THAT(contents, Not(HasSubstr(project.scratch.path().filename().string()))) << file;

  build_plainly({"-DCMAKE_C_COMPILER=clang-22"});
  EXPECT_THAT(symbols_of("busy/part.c"), ContainsRegex("text.hot[^\n]* work\n"));
  EXPECT_THAT(symbols_of("generated.c"), ContainsRegex("text.hot[^\n]* work\n"));
  EXPECT_THAT(symbols_of("idle/part.c"), ContainsRegex("text.unlikely[^\n]* work\n"));

  project.pipeline(R"({"train": [{"shell": "${target:app} 1 2 3 4 5"}]})");
  project.succeed({"--export", folder, "--no-optimized-build"});
  publish_copy(folder, elsewhere / "pgo");
  output_of({.args = {"cmake", "--build", plain}});
  EXPECT_THAT(symbols_of("idle/part.c"), ContainsRegex("text.hot[^\n]* work\n"));

  change_a_hot_function();
  EXPECT_THAT(build_plainly({}), HasSubstr("-fprofile-use")) << "stale under -Werror";
  EXPECT_THAT(build_plainly({"-DCMAKE_BUILD_TYPE=Debug"}), Not(HasSubstr("-fprofile-use")));
  plain += "-old";
  EXPECT_THAT(
      build_plainly({"-GNinja", "-DCMAKE_C_COMPILER=clang-19"}),
      testing::AllOf(HasSubstr("Building without the profile"), Not(HasSubstr("-fprofile-use"))));
}

TEST_F(Stored, GccFindsItsProfileUnderAnotherGenerator) {
  project.pipeline(R"({"partial_training": false})"); // So that the profile shows in the sections.
  project.succeed({"--export", folder, "--no-optimized-build", "--compiler", "gcc"});
  build_plainly({"-DCMAKE_C_COMPILER=gcc"});
  EXPECT_THAT(symbols_of("idle/part.c"), ContainsRegex("text.unlikely[^\n]* idle\n"));
  EXPECT_THAT(symbols_of("busy/part.c"), Not(ContainsRegex("text.unlikely[^\n]* busy\n")));
}

TEST_F(Stored, AMultiConfigBuildGetsTheProfileInReleaseAndAnArchiveThatAnyLinkerReads) {
  project.cmake(R"(configure_file(made/part.c generated.c COPYONLY)
                   add_library(parts STATIC busy/part.c idle/part.c generated.c)
                   add_executable(app main.c)
                   target_link_libraries(app parts)
                   include(pgo/pgo.cmake OPTIONAL))");
  project.succeed({"--export", folder, "--no-optimized-build", "--lto=thin"});
  const std::string debug = build_plainly({"-DCMAKE_C_COMPILER=clang-22", "-GNinja Multi-Config"});
  EXPECT_THAT(debug, Not(HasSubstr("-fprofile-use")));

  output_of({.args = {"cmake", "--build", plain, "--config", "Release"}});
  const fs::path archive = plain / "Release/libparts.a";
  EXPECT_THAT(output_of({.args = {"objdump", "-t", archive}}),
              ContainsRegex("text.hot[^\n]* work\n"));
  // Only LTO makes a global variable local.
  EXPECT_THAT(output_of({.args = {"objdump", "-t", plain / "Release/app"}}),
              ContainsRegex(" l +O[^\n]* busy_sink\n"));
}

TEST_F(Stored, OneCommandKeepsTheFolderFresh) {
  commit_all(project.source);
  const Strings upkeep{"--use-profile", folder, "--retrain-below", "0.9", "--export", folder};
  EXPECT_EQ(project.succeed(upkeep).report.at("retrained"), true);
  project.write("pgo/README", "mine");
  const auto first = exported();

  commit_all(project.source);
  const Ran fresh = project.succeed(upkeep);
  EXPECT_EQ(fresh.report.at("retrained"), false);
  EXPECT_EQ(fresh.report.at("profile_age_commits"), 1);
  EXPECT_EQ(fresh.report.at("revision").get<std::string>() + "\n",
            git(project.source, {"rev-parse", "HEAD"}));
  EXPECT_EQ(fresh.report.at("profile_applied"), 1.0);
  EXPECT_THAT(read_file(project.out / "optimized/build.ninja"), Not(HasSubstr("-fprofile-use")));
  EXPECT_EQ(exported(), first);

  change_a_hot_function();
  const Ran gated = project.run({"--use-profile", folder, "--min-profile-applied", "0.9"});
  EXPECT_TRUE(
      ends_with(gated, 3, {"--min-profile-applied asks for 90%", "work (changed since training)"}));
  EXPECT_LT(gated.report.at("profile_applied"), 0.9);

  publish_copy(folder, project.scratch / "old");
  const Ran retrained = project.succeed(upkeep);
  EXPECT_EQ(retrained.report.at("retrained"), true);
  EXPECT_EQ(retrained.report.at("profile_applied"), 1.0);
  EXPECT_EQ(read_file(folder / "README"), "mine");
  const Json difference =
      parse_json(output_of({.args = {built_program("pgo-build"), "profile", "diff",
                                     project.scratch / "old", folder, "--json"}}));
  EXPECT_LT(difference.at("overlap"), 0.9);
  EXPECT_EQ(difference.at("functions").at(0).at("name"), "part.c;work");
}

TEST_F(Stored, BadUseIsRefusedBeforeAnyBuild) {
  project.write("damaged/origin.json", "<<<<<<< HEAD");
  project.write("newer/origin.json", R"({"version": 2})");
  for (const auto& [args, cause] : std::map<Strings, std::string>{
           {{"--export", project.source / "busy"}, "is not a folder that --export wrote"},
           {{"--export", project.source}, "holds the source folder"},
           {{"--export", folder, "--pgo", "none"}, "makes no profile"},
           {{"--use-profile", project.source / "damaged"}, "is damaged"},
           {{"--use-profile", project.source / "newer"}, "newer pgo-build"},
           {{"--retrain-below", "0.9"}, "needs a stored profile"},
           {{"--min-profile-applied", "90"}, "from 0 to 1"},
           {{"--min-profile-applied", "0.9", "--pgo", "sample"}, "cannot measure"}})
    EXPECT_TRUE(ends_with(project.run(args), 2, {cause}));
}

} // namespace
} // namespace pgo_build::test

// Each kind of edit reruns what depends on it and nothing else, and the report says why.
#include "harness/matchers.hpp"

namespace pgo_build::test {
namespace {

/// The steps that ran, up to the optimized build. Audits and shipping have their own tests.
std::string work_of(const Ran& ran) {
  Strings ids = ran.ran();
  std::erase_if(ids, [](const std::string& id) {
    return id.starts_with("final.") || id == "optimized.audit" || id == "profile.uninstrumented";
  });
  return join(ids, " ");
}

const std::string from_the_merge = "profile.merge optimized.configure optimized.build";

class Edits : public testing::Test {
protected:
  Edits() {
    project.write("offset.h", "#define OFFSET 3\n");
    project.edit("main.c", "#include <stdio.h>", "#include \"offset.h\"\n#include <stdio.h>");
    project.edit("main.c", "+ 3", "+ OFFSET");
    project.write("data/first", "1000");
    project.write("more/second", "500");
    project.pipeline(R"({"train": [
      {"name": "a", "run": ["xargs", "-a", "${source}/data/first", "${target:app}"]},
      {"name": "b", "shell": "cat ${source}/more/* | xargs ${target:app}", "inputs": ["more"]}]})");
  }

  [[nodiscard]] std::string shipped_output() const {
    return output_of({.args = {project.out / "final/bin/app", "1"}});
  }

  Project project;
};

TEST_F(Edits, ToSourcesAndTraining) {
  project.succeed();
  EXPECT_EQ(project.succeed().ran(), Strings());
  EXPECT_EQ(project.succeed({"-j7"}).ran(), Strings());
  project.write("data/first", "1000");
  project.write("notes.txt", "no step reads this");
  EXPECT_EQ(project.succeed().ran(), Strings());

  project.edit("main.c", "  return 0;", "  return 0; // The same code comes out.");
  Ran ran = project.succeed();
  EXPECT_EQ(work_of(ran), "instrumented.build optimized.build");
  EXPECT_TRUE(mentions(ran.reason_of("instrumented.build"), {"main.c changed"}));
  EXPECT_EQ(ran.status_of("final.publish"), "cached");

  // The counts come out the same, so the merge is spared.
  project.edit("offset.h", "3", "4");
  ran = project.succeed();
  EXPECT_EQ(work_of(ran), "instrumented.build train.a train.b optimized.build");
  EXPECT_TRUE(mentions(ran.reason_of("optimized.build"), {"offset.h changed"}));
  EXPECT_EQ(shipped_output(), "5\n");

  const auto written = fs::last_write_time(project.source / "data/first");
  project.write("data/first", "2000");
  fs::last_write_time(project.source / "data/first", written);
  ran = project.succeed();
  EXPECT_EQ(work_of(ran), "train.a " + from_the_merge);
  EXPECT_TRUE(mentions(ran.err, {"data/first changed"}));

  project.write("more/third", "0");
  EXPECT_EQ(work_of(project.succeed()), "train.b " + from_the_merge);

  project.edit("pgo-build.json", R"("name": "a")", R"("name": "a", "weight": 2)");
  ran = project.succeed();
  EXPECT_EQ(work_of(ran), from_the_merge);
  EXPECT_EQ(ran.reason_of("profile.merge"), R"(the weight of "a" changed from "1" to "2")");
  EXPECT_EQ(project.count_of("work"), 9000);

  project.pipeline(R"({"train": [
    {"name": "b", "shell": "cat ${source}/more/* | xargs ${target:app}", "inputs": ["more"]}]})");
  EXPECT_EQ(work_of(project.succeed()), from_the_merge);
  EXPECT_EQ(project.count_of("work"), 5000);
}

TEST_F(Edits, ABuildKeepsItsCostUntilItMakesOtherTargets) {
  const auto build = [&] {
    return project.succeed({"--until", "instrumented.build"}).step("instrumented.build");
  };
  const Json first = build();
  touch(project.source / "main.c");
  const Json repeated = build();
  EXPECT_EQ(repeated["status"], "ran");
  EXPECT_EQ(repeated["spent"], first["spent"]);
  project.edit("offset.h", "3", "4");
  const Json edited = build();
  EXPECT_NE(edited["spent"], first["spent"]);
  // A record cannot hold the time that it takes to save it.
  EXPECT_LE(edited["spent"]["cpu_seconds"], edited["cpu_seconds"]);
}

TEST_F(Edits, ToFlagsDefinitionsAndTheCompiler) {
  project.cmake(R"(add_executable(app main.c)
                   target_compile_definitions(app PRIVATE ${EXTRA}))");
  project.write("offset.h", "#ifndef OFFSET\n#define OFFSET 3\n#endif\n");
  project.succeed({"--cmake-extra-arg", "EXTRA=OFFSET=8"});
  EXPECT_EQ(shipped_output(), "9\n");
  Ran ran = project.succeed();
  EXPECT_EQ(ran.reason_of("instrumented.configure"), "the definition EXTRA is gone");
  EXPECT_EQ(shipped_output(), "4\n");

  project.pipeline(R"({"stages": {"optimized": {"cflags": ["-DOFFSET=6"]}}})");
  const std::string unlike = "--no-rehearsal"; // It no longer prints what the trained build does.
  EXPECT_EQ(work_of(project.succeed({unlike})), "optimized.configure optimized.build");
  EXPECT_EQ(shipped_output(), "7\n");

  project.env["CFLAGS"] = "-fno-inline";
  EXPECT_TRUE(mentions(project.succeed({unlike}).reason_of("instrumented.configure"), {"$CFLAGS"}));

  ran = project.succeed({unlike, "--compiler", llvm_tool(22, "clang")});
  EXPECT_TRUE(mentions(ran.reason_of("instrumented.runtime"), {"the compiler changed"}));
  EXPECT_TRUE(mentions(read_file(project.out / "final/bin/app"), {"clang version 22"}));
  EXPECT_EQ(ran.report["profile_applied"], 1.0);
}

TEST_F(Edits, FlagsChooseHowMuchRuns) {
  Ran ran = project.succeed({"--until", "train.b"});
  EXPECT_EQ(work_of(ran), "instrumented.runtime instrumented.configure instrumented.build train.b");
  EXPECT_EQ(ran.status_of("train.a"), "skipped");
  EXPECT_EQ(ran.out, "");

  const fs::path profile = project.scratch / "kept/app.prof";
  ran = project.succeed({"--no-optimized-build", "--profile-output", "kept/app.prof"});
  EXPECT_EQ(work_of(ran), "train.a profile.merge");
  EXPECT_EQ(ran.out, "Final profile: " + profile.string() + "\n");
  EXPECT_FALSE(fs::exists(project.out / "optimized"));

  EXPECT_EQ(work_of(project.succeed()), from_the_merge);
  EXPECT_EQ(read_file(profile), read_file(project.out / "pgo_profile.prof"));
  EXPECT_EQ(project.succeed({"--rerun", "train.a"}).ran(), Strings{"train.a"});
  EXPECT_EQ(project.succeed({"--use-profile", profile}).status_of("optimized.build"), "cached");

  const std::string program = read_file(project.out / "final/bin/app");
  write_file(project.out / "optimized/stray", "");
  ran = project.succeed({"--fresh"});
  EXPECT_EQ(ran.ran().size(), ran.report["steps"].size());
  EXPECT_FALSE(fs::exists(project.out / "optimized/stray"));
  EXPECT_EQ(read_file(project.out / "final/bin/app"), program);
}

class LowDisk : public Edits, public testing::WithParamInterface<bool> {
protected:
  Ran run() {
    Ran ran =
        project.succeed(GetParam() ? Strings{"--low-disk", "--use-make"} : Strings{"--low-disk"});
    for (const char* tree : {"instrumented", "optimized", ".pgo-build/parse-cache"})
      EXPECT_FALSE(fs::exists(project.out / tree)) << tree;
    return ran;
  }
};

TEST_P(LowDisk, KnowsThatItIsCurrentAndRecoversAfterEachEdit) {
  project.cmake(R"(file(GLOB sources CONFIGURE_DEPENDS *.c)
                   add_executable(app ${sources}))");
  run();
  const Ran again = run();
  EXPECT_EQ(again.ran(), Strings());
  EXPECT_EQ(again.report["profile_applied"], 1.0);

  project.edit("offset.h", "3", "4");
  EXPECT_TRUE(mentions(run().err, {"offset.h changed"}));
  EXPECT_EQ(shipped_output(), "5\n");

  project.edit("pgo-build.json", R"("name": "a")", R"("name": "a", "weight": 2)");
  EXPECT_EQ(work_of(run()), from_the_merge);

  project.write("data/first", "100");
  EXPECT_EQ(run().status_of("train.b"), "cached");
  EXPECT_EQ(project.count_of("work"), 700);

  project.write("greeting.c", "int puts(const char *);\n"
                              "__attribute__((constructor)) void greet(void) { puts(\"hi\"); }");
  run();
  EXPECT_EQ(shipped_output(), "hi\n5\n");
  EXPECT_EQ(run().ran(), Strings());
}

INSTANTIATE_TEST_SUITE_P(With, LowDisk, testing::Bool(),
                         [](const auto& make) { return make.param ? "Make" : "Ninja"; });

TEST_F(Edits, MadeWhileALowDiskRunIsUnderWayAreNotMissed) {
  project.write("next.h", "#define OFFSET 4\n");
  project.pipeline(R"({"check": [{"shell":
    "cd ${source}; if test -e next.h; then cat next.h > offset.h; rm next.h; fi"}]})");
  project.succeed({"--low-disk"});
  EXPECT_EQ(shipped_output(), "4\n");
  EXPECT_EQ(project.succeed({"--low-disk"}).status_of("optimized.build"), "ran");
  EXPECT_EQ(shipped_output(), "5\n");
}

TEST_F(Edits, ADryRunAndAGraphCreateNothing) {
  project.edit("pgo-build.json", R"("name": "b")", R"("name": "b \"\\")");
  const Paths before = files_under(project.scratch.path());
  const std::string commands = project.succeed({"--dry-run"}).out;
  const std::string dot = project.succeed({"--graph"}).out;
  EXPECT_EQ(files_under(project.scratch.path()), before);
  EXPECT_FALSE(fs::exists(project.out));

  EXPECT_THAT(commands, testing::ContainsRegex("Running `cmake .*-fprofile-generate.*`ninja .*"
                                               "xargs -a .*merge.*-fprofile-use=.*`ninja "));
  const std::string layout =
      output_of({.args = {"dot", "-Tplain"}, .stdin_file = project.scratch.write("g.dot", dot)});
  EXPECT_TRUE(mentions(layout, {R"(edge "instrumented.build" "train.a")",
                                R"(edge "train.b \"\\" "profile.merge")"}));
}

} // namespace
} // namespace pgo_build::test

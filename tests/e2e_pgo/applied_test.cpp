// The optimized build really uses the profile, and says how much of it.
#include "harness/matchers.hpp"

namespace pgo_build::test {
namespace {

/// Static functions in the checkout, and in a source that a generator of the build writes.
void write_generating_project(const Project& project) {
  project.cmake(R"(add_compile_options(-Wall -Werror)
    add_executable(generator generator.c)
    add_custom_command(OUTPUT made.c COMMAND generator > made.c DEPENDS generator)
    add_executable(app main.c made.c))");
  project.write("generator.c", R"c(#include <stdio.h>
    int main(void) {
      puts("__attribute__((noinline)) static int inner(int value) { return value * 5; }");
      puts("int outer(int value) { return inner(value) + 1; }");
    })c");
  project.edit("main.c", "__attribute__", "int outer(int);\nstatic __attribute__");
  project.edit("main.c", "work(left)", "work(left) + outer(left)");
}

TEST(Applied, AStoredProfileFollowsStaticFunctionsAndTellsWhenItIsStale) {
  const Project trained;
  write_generating_project(trained);
  EXPECT_EQ(trained.succeed().report["profile_applied"], 1.0);
  EXPECT_EQ(trained.count_of("inner"), 1000);

  const Project elsewhere(19, "another checkout");
  write_generating_project(elsewhere);
  const Strings use{"--use-profile", trained.out / "pgo_profile.prof"};
  const Ran moved = elsewhere.succeed(use);
  EXPECT_EQ(moved.report["profile_applied"], 1.0);
  EXPECT_FALSE(fs::exists(elsewhere.out / "instrumented"));
  EXPECT_EQ(read_file(elsewhere.out / "final/bin/app"), read_file(trained.out / "final/bin/app"));

  elsewhere.edit("main.c", "{ return value *", "{ if (value == 9999) puts(\"!\"); return value *");
  const Ran stale = elsewhere.succeed(use);
  EXPECT_NEAR(stale.report["profile_applied"], 0.75, 0.01);
  EXPECT_TRUE(mentions(stale.warnings(), {"work (changed since training", "train again"}));

  // Only made.c is compiled again, and then nothing is.
  fs::remove(elsewhere.out / "optimized/made.c");
  for (const char* audit : {"final.verify", "optimized.audit"}) {
    const Ran again = elsewhere.succeed({use[0], use[1], "--rerun", audit});
    EXPECT_EQ(again.report["profile_applied"], stale.report["profile_applied"]);
    EXPECT_EQ(again.warnings(), stale.warnings());
  }

  const std::string shipped = read_file(elsewhere.out / "final/bin/app");
  elsewhere.cmake("add_executable(app other.c)");
  elsewhere.write("other.c", "int main(void) { return 0; }");
  EXPECT_TRUE(ends_with(elsewhere.run(use), 1, {"another program"}));
  EXPECT_EQ(read_file(elsewhere.out / "final/bin/app"), shipped);
}

TEST(Applied, TheParseCacheAndALauncherChangeNoByteOfACxxProgram) {
  Project project;
  project.env["CCACHE_DIR"] = project.scratch / "ccache";
  project.cmake("add_executable(app main.cpp shapes.cpp plain.c)", "C CXX");
  project.write("shape.hpp", R"(struct Shape { virtual int area(int scale) const = 0; };
    template <int Sides> struct Regular : Shape {
      int area(int scale) const override { return scale % 7 ? scale * Sides : 1; }
    };
    const Shape &pick(int number);)");
  project.write("shapes.cpp", R"(#include "shape.hpp"
    namespace { Regular<3> triangle; Regular<4> square; }
    const Shape &pick(int number) { if (number % 9) return square; return triangle; })");
  project.write("main.cpp", R"(#include "shape.hpp"
    int main(int argc, char **) {
      int total = 0;
      for (int i = 0; i < 900 * argc; ++i) total += pick(i).area(i);
      return total == 0;
    })");
  project.write("plain.c", "int plain;");
  const Ran first = project.succeed();
  EXPECT_EQ(first.report["profile_applied"], 1.0);
  EXPECT_EQ(first.report["parse_cache"]["parsed"], 2);
  EXPECT_EQ(first.report["parse_cache"]["reused"], 2);
  EXPECT_EQ(first.report["parse_cache"]["direct"].begin().value(), 2);
  const std::string program = read_file(project.out / "final/bin/app");

  project.pipeline(R"({"train": [{"run": ["${target:app}"]}]})");
  const Ran retrained = project.succeed();
  EXPECT_EQ(retrained.report["parse_cache"]["parsed"], 0);
  EXPECT_EQ(retrained.report["parse_cache"]["reused"], 2);

  project.pipeline(R"({"train": [{"run": ["${target:app}", "1000"]}]})");
  for (const Strings& args : {Strings{"--fresh", "--no-parse-cache", "--launcher", "ccache"},
                              Strings{"--fresh", "--no-parse-cache", "--launcher", "ccache"}}) {
    const Ran direct = project.succeed(args);
    EXPECT_EQ(direct.report["parse_cache"]["reused"], 0);
    EXPECT_EQ(direct.report["profile_applied"], 1.0);
    EXPECT_EQ(read_file(project.out / "final/bin/app"), program);
  }
  EXPECT_TRUE(mentions(output_of({.args = {"ccache", "--print-stats"}, .env = project.env}),
                       {"direct_cache_hit\t6"}));
}

TEST(Applied, PartialTrainingKeepsUntrainedLoopsVectorized) {
  const Project project;
  project.edit("main.c", "int main", R"(float samples[999];
    __attribute__((noinline)) void never(int size) {
      for (int i = 0; i < size; ++i) samples[i] *= 3;
    }
    __attribute__((noinline)) void seldom(int size) {
      if (size > 2)
        for (int i = 0; i < size; ++i) samples[i] *= 5;
    }
    int main)");
  project.edit("main.c", "total += work(left);",
               "{ total += work(left); seldom(argc); if (argc > 5) never(argc); }");
  const auto is_vectorized = [&](const std::string& function) {
    return contains(
        output_of({.args = {llvm_tool(19, "llvm-objdump"), "--disassemble-symbols=" + function,
                            project.out / "final/bin/app"}}),
        "mulps");
  };
  project.succeed();
  EXPECT_TRUE(is_vectorized("seldom"));
  project.pipeline(R"({"partial_training": false})");
  project.succeed();
  EXPECT_FALSE(is_vectorized("seldom"));
  project.pipeline(R"({"partial_training": true})");
  for (const Strings& args : {Strings{}, Strings{"--lto=thin"}}) {
    project.succeed(args);
    EXPECT_TRUE(is_vectorized("never"));
    EXPECT_TRUE(is_vectorized("seldom"));
  }
}

} // namespace
} // namespace pgo_build::test

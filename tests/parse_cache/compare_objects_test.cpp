// benchmarks/compare_objects.py agrees with pgo-build-cc, and catches a launcher that changes code.
#include "pgo_build/support/json.hpp"
#include "workbench.hpp"

namespace pgo_build::test {
namespace {

using CompareObjects = Workbench;

TEST_F(CompareObjects, TellsEqualCodeFromChangedCode) {
  const Command compile = direct_command("build", {});
  const nlohmann::json entry{
      {"directory", compile.cwd.string()}, {"file", source.string()}, {"arguments", compile.args}};
  scratch.write("build/compile_commands.json", "[" + to_line(entry) + "]");
  Command script{.args = {"python3", checkout_path("benchmarks/compare_objects.py"), compile.cwd,
                          "--count=1", "--lto=thin", "--profile", train(), "--launcher",
                          built_program("pgo-build-cc")}};
  EXPECT_THAT(output_of(script), testing::HasSubstr("both: 1 parsed, 1 reused\n  2 of 2 agree"));

  script.args.back() =
      scratch.write("faulty", "#!/bin/sh\nexec '" + script.args.back() + "' \"$@\" -O0\n");
  fs::permissions(script.args.back(), fs::perms::owner_all);
  const Captured faulty = capture(script);
  EXPECT_EQ(faulty.status.code, 1);
  EXPECT_THAT(faulty.out, testing::AllOf(testing::HasSubstr("instrumented: code"),
                                         testing::HasSubstr("optimized: code")));
}

} // namespace
} // namespace pgo_build::test

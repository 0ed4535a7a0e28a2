// --check-target on a plain CMake project.
#include "harness/shipped.hpp"

namespace pgo_build::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr const char* with_tests = R"(
  add_executable(app main.c)
  enable_testing()
  file(WRITE ${CMAKE_BINARY_DIR}/unit.c "int main(void) { return 0; }")
  add_executable(unit ${CMAKE_BINARY_DIR}/unit.c)
  add_test(NAME unit COMMAND unit)
  add_test(NAME unbolted COMMAND sh -c "! grep -q .note.bolt_info $<TARGET_FILE:app>")
)";

TEST(CheckTarget, RunsOnWhatShipsAndNamesTheTestsThatFail) {
  const Project project;
  project.cmake(with_tests);
  EXPECT_EQ(project.succeed({"--check-target=test"}).report["tests"]["test"]["passed"], 2);

  const Ran bolted = project.run({"--check-target=test", "--bolt=instrument"});
  EXPECT_EQ(bolted.exit_code, 3);
  EXPECT_THAT(bolted.report["error"],
              AllOf(HasSubstr("1 failed and 1 passed"), HasSubstr("unbolted (Failed)"),
                    HasSubstr("passes on the files from before")));
  EXPECT_FALSE(is_bolted(project.out / "final/bin/app"));
}

TEST(CheckTarget, CannotPassWithoutTestingTheShippedFile) {
  const Project project;
  project.cmake(std::string(with_tests) + R"(
    add_custom_target(careless COMMAND ${CMAKE_CTEST_COMMAND} -R unit || true)
    add_custom_target(none COMMAND ${CMAKE_CTEST_COMMAND} -R nothing)
    add_custom_target(anew COMMAND rm $<TARGET_FILE:app> COMMAND cp /bin/true $<TARGET_FILE:app>))");
  for (const auto& [target, cause] : {std::pair("careless", "unit (Not Run)"),
                                      {"none", "ran no test"},
                                      {"anew", "did not run the file that it was given"}}) {
    const Ran ran = project.run({"--pgo=none", "--check-target", target});
    EXPECT_EQ(ran.exit_code, 3) << target;
    EXPECT_THAT(ran.err, HasSubstr(cause));
  }
}

TEST(CheckTarget, ThatDoesNotExistIsRefusedBeforeAnyBuild) {
  const Project project;
  for (const char* key : {R"({"check_targets": ["test"]})", R"({"check_targets": ["check"]})"}) {
    project.pipeline(key);
    const Ran ran = project.run();
    EXPECT_EQ(ran.exit_code, 2) << key;
    EXPECT_EQ(ran.status_of("instrumented.build"), "skipped");
  }
}

} // namespace
} // namespace pgo_build::test

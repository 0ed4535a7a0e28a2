// The benchmarks of cost run to their end on a tiny project, and fill in their tables.
#include "harness/scratch.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::MatchesRegex;

Strings lines_of(const std::string& script, const Strings& args) {
  Command command{.args = {"python3", checkout_path("benchmarks/" + script), "--program",
                           built_program("pgo-build")}};
  append(command.args, args);
  return split(output_of(command), '\n');
}

Strings cost_of_one_file(const std::string& rounds) {
  const Scratch scratch;
  scratch.write("app/main.cpp", "int main(int count, char**) { return count > 1; }\n");
  scratch.write("app/CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(app CXX)\n"
                                      "add_executable(app main.cpp)\n");
  return lines_of("cost.py", {scratch / "app", scratch / "work", "--target=app",
                              "--train=${target:app}", "--rounds=" + rounds});
}

TEST(CostBenchmark, GivesARatioForEachMeasure) {
  const std::string figures = "( +[0-9]+\\.[0-9]+){3}";
  EXPECT_THAT(cost_of_one_file("1"),
              testing::IsSupersetOf({MatchesRegex("parse cache: .'parsed': 0, 'reused': 1, .*"),
                                     MatchesRegex("Instrumented . optimized builds" + figures),
                                     MatchesRegex("Optimized build for a new profile" + figures)}));
}

TEST(CostBenchmark, StartsEachRoundFromNothingAndGivesTheMedianWithItsRange) {
  const Strings lines = cost_of_one_file("2");
  EXPECT_THAT(lines, testing::Contains(testing::HasSubstr("'parsed': 1, 'reused': 1")).Times(2));
  ASSERT_THAT(lines.back(), MatchesRegex(R"(Everything( +[0-9.]+){3}  \([0-9.]+ to [0-9.]+\))"));
  const Strings words = split(lines.back(), ' ');
  const double lowest = std::stod(words.at(4).substr(1));
  const double highest = std::stod(words.at(6));
  EXPECT_LE(lowest, highest);
  EXPECT_NEAR(std::stod(words.at(3)), (lowest + highest) / 2, 0.0011);
}

TEST(ScalingBenchmark, GivesARowForEachSize) {
  const std::string figures = R"(( \| [0-9.]+){5} \|)";
  EXPECT_THAT(lines_of("scaling.py", {"--files=1"}),
              testing::ElementsAre(testing::StartsWith("| Files |"), testing::_,
                                   MatchesRegex("\\| 1" + figures),
                                   MatchesRegex("\\| 10" + figures)));
}

} // namespace
} // namespace pgo_build::test

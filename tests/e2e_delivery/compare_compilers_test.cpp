// benchmarks/compare_compilers.py gives a row for each compiler, and notices other objects.
#include "harness/scratch.hpp"
#include "pgo_build/support/json.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

TEST(CompareCompilers, CountsEqualObjectsAndNamesACompilerThatFails) {
  const Scratch scratch;
  Json entries = Json::array();
  for (const std::string name : {"one.c", "two.cpp"})
    entries.push_back({{"directory", scratch.path().string()},
                       {"file", scratch.write(name, "int get(void) { return 1; }\n").string()},
                       {"arguments", {"cc", "-o", "kept.o", "-c", name}}});
  scratch.write("compile_commands.json", to_line(entries));
  const std::string clang = llvm_tool(19, "clang");
  fs::create_directories(scratch / "elsewhere/bin");
  fs::create_symlink(clang, scratch / "elsewhere/bin/clang");
  Command script{.args = {"python3", checkout_path("benchmarks/compare_compilers.py"),
                          scratch.path(), "--rounds=2", "--compiler=first=" + clang,
                          "--compiler=twin=bin/clang", "--compiler=other=" + clang + " -Dget=put"},
                 .cwd = scratch / "elsewhere"};
  using testing::MatchesRegex;
  EXPECT_THAT(
      split(output_of(script), '\n'),
      testing::ElementsAre(
          "| Against first | C -O0 -g | C -O2 | C++ -O0 -g | C++ -O2 | All | Same objects |",
          testing::_, MatchesRegex(R"(\| twin( \| [0-9.]+ ± [0-9.]+){5} \| 4 of 4 \|)"),
          MatchesRegex(R"(\| other .* 0 of 4 \|)")));
  EXPECT_FALSE(fs::exists(scratch / "kept.o"));

  script.args.emplace_back("--together");
  EXPECT_THAT(split(output_of(script), '\n'),
              testing::Contains(MatchesRegex(R"(\| twin .* 4 of 4 \|)")));

  script.args.emplace_back("--compiler=broken=false");
  const Captured broken = capture(script);
  EXPECT_EQ(broken.status.code, 2);
  EXPECT_THAT(broken.err, testing::HasSubstr("broken failed"));

  script.args.back() = "--compiler=absent=bin/gcc";
  EXPECT_THAT(capture(script).err, testing::HasSubstr("cannot find the program bin/gcc"));
}

} // namespace
} // namespace pgo_build::test

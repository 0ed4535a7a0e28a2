// What makes the miniature toolchain a release: a verdict, its own tests, and all that was named.
#include "e2e_llvm/checkout.hpp"
#include "pgo_build/support/elf.hpp"

namespace pgo_build::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(LlvmRelease, IsTimedAgainstStage1WhichNeverShips) {
  Checkout checkout;
  checkout.timed = true;
  const Strings args{"--compiler=gcc", "--ship=best"};
  const Ran built = checkout.run(args);
  ASSERT_EQ(built.exit_code, 0) << built.err;
  EXPECT_THAT(built.report["headline"], HasSubstr("stage1, a Release build by GCC "));
  EXPECT_EQ(built.report["shipped"], "pgo");
  EXPECT_THAT(join(built.ran(), " "),
              AllOf(HasSubstr("benchmark.optimized"), HasSubstr("benchmark.debug"),
                    Not(HasSubstr("baseline.")), Not(HasSubstr("coverage"))));
  EXPECT_THAT(read_file(checkout.out / "logs/benchmark.debug.log"),
              AllOf(HasSubstr("/stage1/bin/clang++"), HasSubstr("/optimized/bin/clang++")));
  EXPECT_THAT(checkout.run(args).ran_untimed(), testing::IsEmpty());
}

TEST(LlvmRelease, IsTimedAgainstAnInstalledStage1) {
  Checkout checkout;
  checkout.timed = true;
  const Ran result = checkout.run({"--stage1-dir", installed_llvm(), "--pgo=none"});
  ASSERT_EQ(result.exit_code, 0) << result.err;
  EXPECT_THAT(result.report["headline"], HasSubstr(" in " + installed_llvm()));
  EXPECT_THAT(read_file(checkout.out / "logs/benchmark.debug.log"),
              HasSubstr(installed_llvm() + "/bin/clang++"));
}

TEST(LlvmRelease, IsAuditedAndItsUnaskedBenchmarksAreOnlyTimed) {
  Checkout checkout;
  checkout.timed = true;
  const std::string graph = checkout.run({"--stage1-dir", installed_llvm(), "--graph"}).out;
  EXPECT_THAT(graph, HasSubstr("benchmark.debug"));
  EXPECT_THAT(graph, HasSubstr("optimized.audit"));
  EXPECT_THAT(graph, Not(HasSubstr("profile.coverage")));
  EXPECT_THAT(graph, Not(HasSubstr("profile.reach")));
}

TEST(LlvmRelease, PassesItsTestsOnTheVeryFilesThatShip) {
  const Checkout checkout;
  const fs::path tests = checkout.root / "clang/test";
  write_file(tests / "bolted.test", "RUN: grep -q .note.bolt_info %build/bin/clang\n");
  write_file(checkout.root / "llvm/test/tool.test",
             "RUN: grep -q put_code_on_huge_pages %build/bin/llvm-ar\n");
  const Strings args{"--stage1-dir", installed_llvm(), "--bolt=instrument",
                     "--check-target=check-clang", "--check-target=check-llvm"};
  const Ran passed = checkout.run(args);
  ASSERT_EQ(passed.exit_code, 0) << passed.err;
  EXPECT_EQ(passed.report["tests"]["check-clang"]["passed"], 2);
  EXPECT_THAT(passed.err, HasSubstr("2 of the tests of check-llvm passed"));
  EXPECT_FALSE(read_elf(checkout.out / "tests/bin/clang").sections.contains(".note.bolt_info"));
  EXPECT_THAT(read_file(checkout.out / "tests/build.ninja"), Not(HasSubstr("-flto")));
  EXPECT_FALSE(fs::exists(checkout.out / "optimized/bin/FileCheck"));
  EXPECT_THAT(checkout.run(args).ran_untimed(),
              testing::UnorderedElementsAre("check.check-clang", "check.check-llvm"));

  write_file(tests / "bolted.test", "RUN: false\n");
  fs::remove(checkout.out / "final/bin/clang");
  const Ran failed = checkout.run(args);
  EXPECT_EQ(failed.exit_code, 3);
  EXPECT_THAT(failed.report["error"],
              AllOf(HasSubstr("1 failed and 1 passed"), HasSubstr("Miniature :: bolted.test"),
                    Not(HasSubstr("after BOLT"))));
  EXPECT_FALSE(fs::exists(checkout.out / "final/bin/clang"));
}

TEST(LlvmRelease, AWrongCheckTargetIsRefusedBeforeAnyBuild) {
  const Ran result = Checkout().run({"--check-target=check-clagn"});
  EXPECT_EQ(result.exit_code, 2);
  EXPECT_THAT(result.err, HasSubstr("did you mean \"check-clang\""));
  EXPECT_EQ(result.status_of("stage1.build"), "skipped");
}

TEST(LlvmRelease, ShipsEachNamedProjectAndWithAnEmptyListEverything) {
  const Checkout checkout;
  write_file(checkout.root / "llvm/lib/CMakeLists.txt",
             read_file(checkout.root / "llvm/lib/CMakeLists.txt") +
                 "install(TARGETS LLVMSupport DESTINATION lib)\n");
  const auto ships = [&](const std::string& flag) {
    const Ran result = checkout.run({"--stage1-dir", installed_llvm(), "--pgo=none",
                                     "-DLLVM_ENABLE_PROJECTS=clang;clang-tools-extra", flag});
    EXPECT_EQ(result.exit_code, 0) << result.err;
    Strings found{"bin/clang", "bin/clangd", "bin/llvm-config", "lib/libLLVMSupport.a"};
    std::erase_if(found,
                  [&](const auto& name) { return !fs::exists(checkout.out / "final" / name); });
    return join(found, " ");
  };
  EXPECT_EQ(ships("-j2"), "bin/clang bin/clangd");
  EXPECT_EQ(ships("-DLLVM_DISTRIBUTION_COMPONENTS=clang;clang-resource-headers;lld"), "bin/clang");
  EXPECT_EQ(ships("-DLLVM_DISTRIBUTION_COMPONENTS="),
            "bin/clang bin/clangd bin/llvm-config lib/libLLVMSupport.a");
  // GNU's tools know no bitcode of clang's.
  output_of({.args = {"ld.bfd", "-r", "--whole-archive", "lib/libLLVMSupport.a", "-o", "/dev/null"},
             .cwd = checkout.out / "final"});
}

} // namespace
} // namespace pgo_build::test

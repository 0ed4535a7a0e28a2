// The functions that BOLT is told to count.
#include "harness/scratch.hpp"
#include "pgo_build/bolt/selection.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

TEST(BoltSelection, LeavesOutOnlyWhatIsKnownNeverToHaveRun) {
  const Scratch scratch;
  scratch.write("a.c", "static int twin(void) { return 1; }\n"
                       "int idle(void) { return twin(); }\n"
                       "int idle_clone(void) __asm__(\"idle.llvm.7\");\n"
                       "int idle_clone(void) { return 2; }\n");
  scratch.write("b.c", "static int twin(void) { return 0; }\n"
                       "int unprofiled(void) { return 3; }\n"
                       "int main(void) { return twin(); }\n");
  output_of({.args = {llvm_tool(19, "clang"), "a.c", "b.c", "-o", "app"}, .cwd = scratch.path()});
  const fs::path counters = scratch.write("counters.proftext", ":ir\n"
                                                               "main\n1\n1\n1\n\n"
                                                               "b.c;twin\n1\n1\n1\n\n"
                                                               "a.c;twin\n1\n1\n0\n\n"
                                                               "idle\n1\n1\n0\n\n");
  Runner runner;
  const BoltSelection selection(counters, {runner, llvm_tool(19, "llvm-profdata")});
  const Strings names = split(selection.list_for(scratch / "app"), '\n');
  EXPECT_THAT(names, testing::IsSupersetOf({"main", "twin/1", "twin/2", "unprofiled", "_start"}));
  EXPECT_THAT(names, testing::Each(testing::Not(testing::StartsWith("idle"))));
}

} // namespace
} // namespace pgo_build::test

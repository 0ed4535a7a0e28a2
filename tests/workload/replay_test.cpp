// Which compiles a replay chooses.
#include "harness/scratch.hpp"
#include "pgo_build/journal/journal.hpp"
#include "pgo_build/workload/replay.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

TEST(Replay, TakesTheLargestCompiledSourcesThatAreNotAssembly) {
  const Scratch tree;
  std::size_t size = 10;
  for (const std::string name : {"unbuilt.c", "table.S", "large.c", "middle.cpp", "small.c"}) {
    Journal(tree.path())
        .write({.directory = tree.path(),
                .source = tree.write("lib/" + name, std::string(size--, ' ')),
                .output = tree / (name + ".o"),
                .args = {"cc", "-fprofile-generate", "-MD", "-MF", "d", "-o", name + ".o", "-c",
                         name}});
    if (name != "unbuilt.c")
      tree.write(name + ".o", "");
  }
  Variant variant{.replay_tree = tree.path()};
  variant.compiles_with.add_flag("CMAKE_C_COMPILER", "clang");
  variant.compiles_with.add_flag("CMAKE_CXX_COMPILER", "clang++");

  const std::vector<Command> commands = replayed_compiles({"lib/", 2, {"-g"}}, variant, "work");
  ASSERT_EQ(commands.size(), 2U);
  using testing::_;
  EXPECT_THAT(commands[0].args, testing::ElementsAre("clang", "-c", "large.c", "-g", "-o", _));
  EXPECT_THAT(commands[1].args, testing::ElementsAre("clang++", "-c", "middle.cpp", "-g", "-o", _));

  variant.compiles_with.add_flag("CMAKE_C_COMPILER_TARGET", "host");
  variant.compiles_with.add_flag("CMAKE_CXX_FLAGS", "-pipe -stdlib=libstdc++");
  const std::vector<Command> pinned = replayed_compiles({"lib/", 2}, variant, "work");
  EXPECT_THAT(pinned.at(0).args,
              testing::ElementsAre("clang", "-c", "large.c", "--target=host", "-o", _));
  EXPECT_THAT(pinned.at(1).args, testing::Contains("-stdlib=libstdc++"));
}

} // namespace
} // namespace pgo_build::test

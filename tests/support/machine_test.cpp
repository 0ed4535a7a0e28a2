// Memory limits, from made-up trees of control groups.
#include "harness/scratch.hpp"
#include "pgo_build/support/machine.hpp"

#include <gtest/gtest.h>

namespace pgo_build::test {
namespace {

TEST(Machine, TheLowestLimitOnTheWayToAGroupHolds) {
  const Scratch mount;
  mount.write("jobs/memory.max", "4000\n");
  mount.write("jobs/a:b/memory.max", "max\n");
  mount.write("jobs/small/memory.max", "1000\n");
  mount.write("memory/batch/memory.limit_in_bytes", "3000\n");
  EXPECT_EQ(group_memory_limit("0::/jobs/a:b\n", mount.path()), 4000);
  EXPECT_EQ(group_memory_limit("0::/jobs/small\n", mount.path()), 1000);
  EXPECT_EQ(group_memory_limit("5:cpu:/jobs/small\n4:memory:/batch\n0::/\n", mount.path()), 3000);
  EXPECT_EQ(group_memory_limit("0::/other\n", mount.path()), UINT64_MAX);

  // A container may see its own group as the root, under a name from outside.
  mount.write("memory.max", "2000\n");
  EXPECT_EQ(group_memory_limit("0::/docker/1234\n", mount.path()), 2000);
}

} // namespace
} // namespace pgo_build::test

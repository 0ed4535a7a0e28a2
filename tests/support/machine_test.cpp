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

TEST(GroupFreeMemory, IsTheLimitLessWhatCannotBeReclaimed) {
  const Scratch mount;
  mount.write("jobs/memory.max", "4000\n");
  mount.write("jobs/memory.stat", "anon 3500\nfile 400\n");
  mount.write("jobs/own/memory.max", "2000\n");
  mount.write("jobs/own/memory.stat", "anon 100\nfile 1900\n");
  mount.write("memory/batch/memory.limit_in_bytes", "3000\n");
  mount.write("memory/batch/memory.stat", "rss 1\ntotal_rss 3200\n");
  EXPECT_EQ(group_free_memory("0::/jobs/own\n", mount.path()), 500);
  EXPECT_EQ(group_free_memory("4:memory:/batch\n", mount.path()), 0);
}

TEST(GroupCpuLimit, IsTheLowestQuotaRoundedUpToWholeCores) {
  const Scratch mount;
  mount.write("jobs/cpu.max", "250000 100000\n");
  mount.write("jobs/free/cpu.max", "max 100000\n");
  mount.write("cpu/batch/cpu.cfs_quota_us", "50000\n");
  mount.write("cpu/batch/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(group_cpu_limit("0::/jobs/free\n", mount.path()), 3U);
  EXPECT_EQ(group_cpu_limit("5:cpu,cpuacct:/batch\n", mount.path()), 1U);
  EXPECT_EQ(group_cpu_limit("0::/other\n", mount.path()), UINT32_MAX);
}

} // namespace
} // namespace pgo_build::test

// Where perf's samples fell.
#include "pgo_build/profile/time_split.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::Pair;

TEST(TimeSplit, NamesTheAllocatorTheKernelAndEachOtherFile) {
  TimeSplit split("/out (1)/optimized");
  for (const char* line : {"    555555555139 work (/out (1)/optimized/app)",
                           "    7ffff7fc1109 free_list (/out (1)/optimized/lib/libcore.so)",
                           "    7ffff7e6d930 malloc (/usr/lib/libc.so.6)",
                           "    7ffff7e6def0 cfree@GLIBC_2.2.5 (/usr/lib/libc.so.6)",
                           "    7ffff7e6b010 [unknown] (/usr/lib/libc.so.6)",
                           "    7ffff7aa9570 _Znwm (/usr/lib/libstdc++.so.6)",
                           "    7ffff7f27c40 [unknown] (/usr/lib/libc.so.6)",
                           "    7ffff7e4a200 freeaddrinfo (/usr/lib/libc.so.6)",
                           "    7ffff7f9a000 inflate (/usr/lib/libz.so.1)",
                           "ffffffff81e00f10 [unknown] ([unknown])", "", "no sample"})
    split.add_line(line);
  EXPECT_EQ(split.total(), 10);
  EXPECT_THAT(split.outside(),
              testing::ElementsAre(Pair("libc.so.6", 2), Pair("libz.so.1", 1),
                                   Pair("the allocator", 4), Pair("the kernel", 1)));
}

} // namespace
} // namespace pgo_build::test

// What a ThinLTO job is told of its link.
#include "pgo_build/wrapper/thinlto.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

std::string flags_for(const std::string& link) {
  return join(backend_flags_for(split(link, ' ')), " ");
}

TEST(BackendFlags, FollowTheKindOfOutput) {
  EXPECT_EQ(flags_for("ld.lld -pie a.o"), "");
  EXPECT_EQ(flags_for("ld.lld -shared a.o"), "");
  EXPECT_EQ(flags_for("ld.lld a.o"), "-fno-pic");
  EXPECT_EQ(flags_for("ld.lld --pie --no-pie a.o"), "-fno-pic");
  EXPECT_EQ(flags_for("ld.lld -plugin-opt=-relocation-model=pic a.o"), "-fno-pic -fpic");
}

TEST(BackendFlags, HoldLlvmOptionsInEverySpelling) {
  EXPECT_EQ(
      flags_for("ld.lld -pie -mllvm -a -mllvm=-b=1 --mllvm=--c -plugin-opt=-d --plugin-opt -e "
                "-plugin-opt=O3 -plugin-opt=-function-sections=1 -plugin-opt=-emulated-tls=0"),
      "-mllvm -a -mllvm -b=1 -mllvm -c -mllvm -d -mllvm -e -ffunction-sections");
}

TEST(BackendFlags, HoldTheContextSensitiveRound) {
  EXPECT_EQ(flags_for("ld.lld -pie -plugin-opt=cs-profile-path=a=b"), "-fprofile-use=a=b");
  EXPECT_EQ(flags_for("ld.lld -pie -plugin-opt=cs-profile-generate -plugin-opt=cs-profile-path=p"),
            "-fcs-profile-generate -Xclang -fprofile-instrument-path=p");
}

} // namespace
} // namespace pgo_build::test

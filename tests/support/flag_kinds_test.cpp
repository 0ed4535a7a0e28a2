// Which words of a compiler's command line count as flags of a profile.
#include "pgo_build/support/flag_kinds.hpp"

#include <gtest/gtest.h>

namespace pgo_build::test {
namespace {

TEST(FlagKinds, AFlagThatOnlyLooksLikeAProfilesIsNone) {
  EXPECT_TRUE(adds_counters("-fcs-profile-generate=/raw"));
  EXPECT_TRUE(reads_a_profile("-fprofile-sample-use=/a.prof"));
  for (const char* word : {"-fno-profile-generate", "-fno-profile-use", "-fmemory-profile",
                           "-ffile-prefix-map=/profile-use=."})
    EXPECT_FALSE(is_profile_flag(word) || adds_counters(word) || reads_a_profile(word)) << word;
}

} // namespace
} // namespace pgo_build::test

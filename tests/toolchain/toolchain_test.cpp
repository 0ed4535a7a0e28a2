// Finding compilers and BOLT, and spelling their options.
#include "harness/scratch.hpp"
#include "pgo_build/support/error.hpp"
#include "pgo_build/toolchain/bolt.hpp"
#include "pgo_build/toolchain/versions.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

TEST(Toolchain, ALinkToClangLeadsToTheToolsOfItsOwnVersion) {
  for (const int version : {19, 22}) {
    const Scratch scratch;
    fs::create_symlink(llvm_tool(version, "clang"), scratch / "cc");
    const Toolchain toolchain = probe_toolchain(scratch / "cc");
    EXPECT_EQ(toolchain.major(), static_cast<unsigned>(version));
    EXPECT_EQ(toolchain.profdata, llvm_tool(version, "llvm-profdata"));
    EXPECT_EQ(reads_contextual_profiles(toolchain), version == 22);
    EXPECT_TRUE(fs::exists(runtime_library(toolchain, "profile")));

    const Bolt bolt = find_bolt("", toolchain);
    EXPECT_EQ(bolt.major, toolchain.major());
    EXPECT_EQ(bolt.plain_samples_flag(), version == 22 ? "-ba" : "-nl");
    EXPECT_EQ(bolt.missing_runtime(), "");
  }
}

TEST(Toolchain, KnowsGccAndRefusesWhatIsNoCompiler) {
  const Toolchain gcc = probe_toolchain("gcc");
  EXPECT_FALSE(gcc.is_clang());
  EXPECT_THAT(gcc.ar.filename().string(), testing::HasSubstr("gcc-ar"));
  EXPECT_THROW(probe_toolchain("true"), Error);
  EXPECT_THROW(probe_toolchain("no-such-compiler"), Error);
}

TEST(Toolchain, KnowsTheMachineThatItBuildsFor) {
  const fs::path clang = llvm_tool(22, "clang");
  EXPECT_FALSE(probe_toolchain(clang).cross);
  EXPECT_FALSE(probe_toolchain(clang, "", {"-m32"}).cross);
  const Toolchain arm = probe_toolchain(clang, "", {"--target=aarch64-linux-gnu"});
  EXPECT_TRUE(arm.cross);
  EXPECT_EQ(arm.target, "aarch64-unknown-linux-gnu");
}

TEST(Toolchain, IsFoundBehindALinkToCcache) {
  const Scratch scratch;
  fs::create_symlink(find_program("ccache"), scratch / "clang-19");
  for (const std::string& name : Strings{scratch / "clang-19", "ccache clang-19"}) {
    const Toolchain toolchain = probe_toolchain(name);
    EXPECT_EQ(toolchain.profdata, llvm_tool(19, "llvm-profdata"));
    EXPECT_EQ(toolchain.launcher.filename(), "ccache");
  }
}

TEST(TargetFlags, AreThoseThatChooseTheMachine) {
  EXPECT_THAT(
      target_flags_in({"-O2", "-target", "arm", "-m32", "--sysroot", "/a b", "-mfpu=neon", "-g"}),
      testing::ElementsAre("--target=arm", "-m32", "--sysroot=/a b", "-mfpu=neon"));
}

TEST(Versions, AreComparedAsNumbers) {
  EXPECT_TRUE(is_too_old("cmake", "3.9.6"));
  EXPECT_TRUE(is_too_old("clang", "17.0.6"));
  for (const char* version : {"3.21", "3.21.0", "4.0", ""})
    EXPECT_FALSE(is_too_old("cmake", version)) << version;
}

TEST(BoltOptions, AChosenOneReplacesTheDefaultOfTheSameName) {
  EXPECT_THAT(override_options({"-split-eh", "-split-functions", "-icf=1"},
                               {"--split-eh=0", "-icf=safe", "-split"}),
              testing::ElementsAre("-split-functions", "--split-eh=0", "-icf=safe", "-split"));
}

} // namespace
} // namespace pgo_build::test

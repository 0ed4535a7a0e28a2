// What LLVM's variables and the toolchain's flags make of each stage, in dry runs.
#include "e2e_llvm/checkout.hpp"
#include "pgo_build/support/runner.hpp"

namespace pgo_build::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

/// The value that a stage's configure gives a variable, as a list.
Strings defined(const DryRun& dry, const std::string& stage, const std::string& name) {
  for (const std::string& word : dry.configure(stage))
    if (word.starts_with("-D" + name + "="))
      return split(word.substr(name.size() + 3), ';');
  return {};
}

TEST(LlvmSettings, OnlyAStageThatRunsTestsHasThem) {
  const Checkout checkout;
  write_file(checkout.root / "checked.json",
             R"({"kind": "llvm", "targets": ["clang"], "pgo": "none",
    "train": [], "check": [{"shell": "ninja -C ${build} check-clang"}]})");
  const std::map<std::string, std::string> tested{{"--training=standard", ""},
                                                  {"--training=full", "instrumented"},
                                                  {"--pipeline=checked.json", "optimized"}};
  for (const auto& [flag, with_tests] : tested) {
    const DryRun dry(checkout, {flag});
    for (const std::string& stage : {std::string("stage1"), std::string("optimized"), with_tests})
      if (!stage.empty()) {
        EXPECT_THAT(defined(dry, stage, "LLVM_INCLUDE_TESTS"),
                    Contains(stage == with_tests ? "ON" : "OFF"))
            << flag << " " << stage;
      }
  }
}

TEST(LlvmSettings, ASettingThatIsOffAsksForNothing) {
  const DryRun dry(Checkout(), {"-DLLVM_BUILD_INSTRUMENTED=OFF", "-DCLANG_BOLT=OFF",
                                "-DCLANG_ENABLE_BOOTSTRAP=OFF",
                                "-DLLVM_PROFDATA_FILE=", "-DLLVM_ENABLE_LLD=OFF",
                                "-DLLVM_ENABLE_LIBCXX=OFF", "-DLLVM_BUILD_RUNTIMES=OFF"});
  EXPECT_THAT(dry.configure("instrumented"),
              IsSupersetOf({"-DLLVM_BUILD_INSTRUMENTED=IR", "-DLLVM_USE_LINKER=lld"}));
  EXPECT_THAT(dry.words("stage1", "ninja"), AllOf(Contains("profile"), Not(Contains("runtimes"))));
  EXPECT_THAT(defined(dry, "optimized", "LLVM_DISTRIBUTION_COMPONENTS"),
              AllOf(Contains("llvm-readelf"), Not(Contains("profile")), Not(Contains("builtins"))));
  EXPECT_THAT(dry.text, Not(HasSubstr("-fprofile-generate main.c")));
}

TEST(LlvmSettings, APresetIsRoutedLikeDefinitions) {
  const Checkout checkout;
  write_file(checkout.root / "llvm/CMakePresets.json", R"({"version": 3, "configurePresets":
    [{"name": "checked", "cacheVariables": {"LLVM_ENABLE_ASSERTIONS": "ON", "OURS": "1"}}]})");
  const DryRun dry(checkout, {"--preset=checked"});
  EXPECT_THAT(dry.configure("stage1"),
              AllOf(Contains("-DOURS=1"), Not(Contains(HasSubstr("ASSERTIONS")))));
  EXPECT_THAT(dry.configure("optimized"), Contains("-DLLVM_ENABLE_ASSERTIONS=ON"));
}

TEST(LlvmSettings, AStageTwoCacheIsCompletedSoThatItBuilds) {
  const Checkout checkout;
  write_file(checkout.root / "second.cmake", R"(
    set(LLVM_ENABLE_RUNTIMES "compiler-rt;libcxx;libcxxabi" CACHE STRING "")
    set(LLVM_DISTRIBUTIONS Toolchain CACHE STRING "")
    set(LLVM_Toolchain_DISTRIBUTION_COMPONENTS clang lld builtins runtimes CACHE STRING ""))");
  const DryRun dry(checkout, {"-C", "second.cmake"});
  EXPECT_THAT(dry.configure("optimized"), Contains("-DLIBCXXABI_USE_LLVM_UNWINDER=OFF"));
  EXPECT_THAT(defined(dry, "optimized", "LLVM_DISTRIBUTION_COMPONENTS"), IsEmpty());
  EXPECT_THAT(dry.text, AllOf(HasSubstr(" install-toolchain-distribution"),
                              HasSubstr("-fsanitize=address"), HasSubstr("-stdlib=libc++")));
}

TEST(LlvmSettings, ABootstrapCacheIsAnsweredWithACommandThatWorks) {
  const Checkout checkout;
  write_file(checkout.root / "first.cmake", R"(
    set(CLANG_ENABLE_BOOTSTRAP ON CACHE BOOL "")
    set(LLVM_TARGETS_TO_BUILD Native CACHE STRING "")
    set(BOOTSTRAP_LLVM_BUILD_INSTRUMENTED IR CACHE STRING "")
    set(BOOTSTRAP_CLANG_ENABLE_BOOTSTRAP ON CACHE BOOL "")
    set(BOOTSTRAP_BOOTSTRAP_LLVM_ENABLE_LTO Thin CACHE STRING "")
    set(BOOTSTRAP_BOOTSTRAP_LLVM_ENABLE_PROJECTS "clang;lld" CACHE STRING "")
    set(BOOTSTRAP_CLANG_BOOTSTRAP_CMAKE_ARGS -C ${CMAKE_CURRENT_LIST_DIR}/last.cmake CACHE STRING ""))");
  write_file(checkout.root / "last.cmake", "set(CLANG_BOLT INSTRUMENT CACHE STRING \"\")\n");
  const Ran refused = checkout.run({"-C", "first.cmake"});
  ASSERT_EQ(refused.exit_code, 2);
  const std::size_t start = refused.err.find("pgo-build --llvm-dir");
  ASSERT_NE(start, std::string::npos) << refused.err;
  const Strings advice = shell_split(split(refused.err.substr(start), '\n')[0]);
  EXPECT_THAT(advice, testing::ElementsAre(
                          "pgo-build", "--llvm-dir", checkout.root.string(), "--lto=thin",
                          "--bolt=instrument", "-C", (checkout.root / "last.cmake").string(),
                          "-DCLANG_BOLT=OFF",
                          "-DLLVM_DISTRIBUTION_COMPONENTS=", "-DLLVM_ENABLE_PROJECTS=clang;lld"));
  EXPECT_THAT(DryRun(checkout, {advice.begin() + 1, advice.end()}).text,
              AllOf(HasSubstr("llvm-bolt"), HasSubstr(" install`")));
}

TEST(LlvmSettings, TheStartSaysWhatIsCostlyOrLeftOut) {
  const Checkout checkout;
  const std::string train = "--train=${target:clang} -fuse-ld=lld a.c";
  EXPECT_THAT(DryRun(checkout, {train}).notes,
              AllOf(HasSubstr("--train replaces the standard training"),
                    HasSubstr("--stage1 auto would skip stage1"), HasSubstr("GiB of memory")));
  const DryRun both(
      checkout, {train, "--training=standard", "--stage1=auto", "-DLLVM_TARGETS_TO_BUILD=Native"});
  EXPECT_THAT(both.notes, Not(HasSubstr("replaces")));
  EXPECT_THAT(both.configure("stage1"), IsEmpty());
  EXPECT_THAT(both.words("instrumentation_run", "ninja"), Contains("LLVMSupport"));
  EXPECT_THAT(both.text, Not(HasSubstr("llvm-backend-training.c")));

  EXPECT_THAT(
      DryRun(checkout,
             {"-DLLVM_RUNTIME_TARGETS=aarch64-linux-gnu", "-DCLANG_DEFAULT_RTLIB=compiler-rt",
              "-DRUNTIMES_aarch64-linux-gnu_CMAKE_SYSROOT=" + checkout.root.string()})
          .notes,
      AllOf(HasSubstr("no C library for aarch64-linux-gnu"),
            HasSubstr("none ship for this machine")));

  write_file(checkout.root / "cmake/Modules/LLVMVersion.cmake", "set(LLVM_VERSION_MAJOR 40)\n");
  EXPECT_THAT(DryRun(checkout, {"--stage1=auto"}).configure("stage1"), Not(IsEmpty()));
}

TEST(LlvmSettings, TheRealClangTakesTheTrainingOfEveryBackend) {
  const Checkout checkout;
  const fs::path top = checkout.root / "llvm/CMakeLists.txt";
  write_file(top, "set(LLVM_ALL_TARGETS AArch64 AMDGPU ARM AVR BPF Hexagon Lanai LoongArch M68k "
                  "Mips MSP430 NVPTX PowerPC\n"
                  "  RISCV Sparc SPIRV SystemZ VE WebAssembly X86 XCore Xtensa Ours)\n" +
                      read_file(top));
  const DryRun dry(checkout, {});
  EXPECT_THAT(dry.notes, HasSubstr("the Ours backend has no built-in training"));
  const Strings words = dry.words(".pgo-build/work/train.backends", "/bin/sh");
  ASSERT_THAT(words, Not(IsEmpty())) << dry.text;
  std::string line =
      replace_all(words.back(), "OUT/instrumented/bin/clang", llvm_tool(22, "clang").string());
  line = replace_all(line, "OUT/.pgo-build/caches", checkout_path("caches").string());
  // The optimized compiles would take five times as long.
  const Captured result =
      capture({.args = {"sh", "-c", replace_all(line, " -O2 ", " -fsyntax-only ")},
               .cwd = checkout.scratch.path()});
  EXPECT_TRUE(result.status.ok()) << result.err;
}

} // namespace
} // namespace pgo_build::test

// The first rung: what the LLVM pipeline would run, and what it refuses.
#include "e2e_llvm/checkout.hpp"
#include "pgo_build/support/hash.hpp"

namespace pgo_build::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;

TEST(LlvmDryRun, BuildsEachStageWithTheOneBeforeAndCreatesNothing) {
  const Checkout checkout;
  const DryRun dry(checkout, {"-j7"});
  EXPECT_FALSE(fs::exists(checkout.out));
  EXPECT_THAT(dry.configure("stage1"),
              IsSupersetOf({"-DCMAKE_BUILD_TYPE=Release", "-DLLVM_TARGETS_TO_BUILD=Native",
                            "-DLLVM_ENABLE_PROJECTS=clang;lld;compiler-rt"}));
  EXPECT_THAT(dry.words("stage1", "ninja"),
              ElementsAre("ninja", "-j7", "clang", "lld", "llvm-profdata", "llvm-ar", "llvm-ranlib",
                          "opt", "profile"));
  EXPECT_THAT(dry.configure("instrumented"),
              IsSupersetOf({"-DLLVM_BUILD_INSTRUMENTED=IR", "-DLLVM_BUILD_RUNTIME=No",
                            "-DCMAKE_CXX_COMPILER=OUT/stage1/bin/clang++", "-DLLVM_USE_LINKER=lld",
                            "-DCLANG_TABLEGEN=OUT/stage1/bin/clang-tblgen",
                            "-DCMAKE_AR=OUT/stage1/bin/llvm-ar"}));
  EXPECT_THAT(dry.configure("instrumentation_run"),
              AllOf(Contains("-DCMAKE_C_COMPILER=OUT/instrumented/bin/clang"),
                    Not(Contains(HasSubstr("TABLEGEN"))), Not(Contains(HasSubstr("LAUNCHER")))));
  EXPECT_THAT(dry.configure("optimized"),
              Contains(AllOf(StartsWith("-DLLVM_PROFDATA_FILE="), HasSubstr("<profile-hash>"))));
  EXPECT_THAT(dry.text, EndsWith("Final profile: OUT/pgo_profile.prof\n"
                                 "Final build directory: OUT/optimized\n"
                                 "Final install directory: OUT/final\n"));
}

TEST(LlvmDryRun, TakesEveryFlagOfTheScript) {
  const Checkout checkout;
  const DryRun dry(checkout, {"--llvm-dir", "llvm", "--stage1-dir", "../later", "--use-make", "-j3",
                              "--profile-output", "mine.prof", "--no-optimized-build",
                              "--use-debug-info-in-benchmark", "--cmake-extra-arg", "-DA=1",
                              "--cmake-extra-arg", "A:STRING=2", "--cmake-extra-arg", "BARE"});
  EXPECT_THAT(dry.configure("stage1"), IsEmpty());
  EXPECT_THAT(dry.configure("optimized"), IsEmpty());
  EXPECT_THAT(
      dry.configure("instrumented"),
      AllOf(IsSupersetOf({"Unix Makefiles", "-DA:STRING=2", "-DBARE="}), Not(Contains("-DA=1")),
            Contains("-DCMAKE_C_COMPILER=" + (checkout.scratch / "later/bin/clang").string())));
  EXPECT_THAT(dry.words("instrumented", "make"), ElementsAre("make", "-j3", "clang", "lld"));
  EXPECT_THAT(dry.configure("instrumentation_run"), Contains("-DCMAKE_BUILD_TYPE=RelWithDebInfo"));
  EXPECT_THAT(dry.text,
              EndsWith("Final profile: " + (checkout.root / "mine.prof").string() + "\n"));
}

TEST(LlvmDryRun, SendsEachDefinitionWhereItMakesSense) {
  const Strings all{"stage1", "instrumented", "instrumentation_run", "optimized"};
  const std::map<std::string, Strings> routes{
      {"LLVM_ENABLE_LTO=Full", {"instrumented", "optimized"}},
      {"LLVM_USE_LINKER=gold", {"instrumented", "optimized"}},
      {"LLVM_TARGETS_TO_BUILD=AArch64;X86", {"instrumented", "instrumentation_run", "optimized"}},
      {"CMAKE_BUILD_TYPE=MinSizeRel", {"instrumented", "instrumentation_run", "optimized"}},
      {"LLVM_ENABLE_RUNTIMES=libunwind;compiler-rt", {"optimized"}},
      {"LLVM_TOOL_LLVM_DRIVER_BUILD=ON", {"optimized"}},
      {"CMAKE_INSTALL_PREFIX=/opt/x", {"optimized"}},
      {"LLVM_INSTALL_UTILS=ON", {"optimized"}},
      {"LLVM_RUNTIME_TARGETS=default;aarch64-linux-gnu", {"optimized"}},
      {"COMPILER_RT_BUILD_PROFILE=OFF", {"optimized"}},
      {"CLANG_DEFAULT_CXX_STDLIB=libstdc++", {"optimized"}},
      {"LLVM_DEFAULT_TARGET_TRIPLE=aarch64-linux-gnu", {"instrumented", "optimized"}},
      {"LLVM_USE_SANITIZER=Address", {"instrumented", "optimized"}},
      {"LLVM_ENABLE_ASSERTIONS=ON", {"instrumented", "instrumentation_run", "optimized"}},
      {"LLVM_LINK_LLVM_DYLIB=ON", {"instrumented", "instrumentation_run", "optimized"}},
      {"WE_DO_NOT_KNOW_THIS=1", all},
      {"CMAKE_C_COMPILER=" + find_program("gcc").string(), {"stage1"}},
      {"LLVM_ENABLE_ZLIB=OFF", all}};
  Strings args{"--cmake-extra-arg=LLVM_ENABLE_PROJECTS=clang-tools-extra;clang"};
  for (const auto& [definition, stages] : routes)
    args.push_back("--cmake-extra-arg=" + definition);
  const DryRun dry(Checkout(), args);
  for (const auto& [definition, stages] : routes)
    for (const std::string& stage : all)
      EXPECT_EQ(contains(dry.configure(stage), "-D" + definition), contains(stages, stage))
          << definition << " in " << stage;
  EXPECT_THAT(dry.configure("instrumented"),
              Contains("-DLLVM_ENABLE_PROJECTS=clang-tools-extra;clang;lld"));
  EXPECT_THAT(dry.configure("stage1"), Contains("-DLLVM_ENABLE_PROJECTS=clang;lld;compiler-rt"));
  EXPECT_THAT(dry.configure("instrumentation_run"),
              Contains(StartsWith("-DCMAKE_C_COMPILER_TARGET=")));
}

TEST(LlvmDryRun, RoutesWhatACacheSetsAndKeepsTheUsersFlagsFirst) {
  const Checkout checkout;
  write_file(checkout.root / "mine.cmake",
             "set(LLVM_ENABLE_LTO Thin CACHE STRING \"\")\n"
             "set(CMAKE_CXX_FLAGS \"-pipe -march=x86-64-v2\" CACHE STRING \"\")\n");
  write_file(checkout.root / "mine.json", R"({"kind": "llvm", "targets": ["clang", "lld"],
    "cmake": {"caches": ["mine.cmake"]}, "stages": {"stage1": {"defines": {"LLVM_USE_LINKER": "mold"}}},
    "train": [{"build": {"source": "${source}", "targets": ["count"]}}]})");
  const DryRun dry(checkout, {"--pipeline", "mine.json"});
  EXPECT_THAT(dry.configure("stage1"),
              AllOf(IsSupersetOf({"-DCMAKE_CXX_FLAGS=-pipe", "-DLLVM_USE_LINKER=mold"}),
                    Not(Contains(HasSubstr("LTO"))), Not(Contains(EndsWith("mine.cmake")))));
  EXPECT_THAT(dry.configure("optimized"),
              AllOf(Contains(StartsWith("-DCMAKE_CXX_FLAGS=-pipe -march=x86-64-v2 -")),
                    Contains("-DLLVM_PARALLEL_LINK_JOBS=1")));
}

TEST(LlvmDryRun, TheLtoFlagWinsOverADefinition) {
  const DryRun dry(Checkout(), {"--lto=thin", "--cmake-extra-arg=LLVM_ENABLE_LTO=Full"});
  EXPECT_THAT(dry.configure("instrumented"), Contains("-DLLVM_ENABLE_LTO=OFF"));
  EXPECT_THAT(dry.configure("optimized"), Contains("-DLLVM_ENABLE_LTO=Thin"));
}

TEST(LlvmDryRun, ThinLtoIsTheDefaultUnlessTheUserOrTheLinkerDecides) {
  const Checkout checkout;
  const auto lto_under = [&](const Strings& args) {
    Strings words = DryRun(checkout, args).configure("optimized");
    std::erase_if(words, [](const std::string& word) { return !contains(word, "ENABLE_LTO"); });
    return join(words, " ");
  };
  EXPECT_EQ(lto_under({}), "-DLLVM_ENABLE_LTO=Thin");
  EXPECT_EQ(lto_under({"--lto=off"}), "-DLLVM_ENABLE_LTO=OFF");
  EXPECT_EQ(lto_under({"-DLLVM_ENABLE_LTO=Full"}), "-DLLVM_ENABLE_LTO=Full");
  EXPECT_EQ(lto_under({"-DLLVM_ENABLE_LTO=OFF"}), "-DLLVM_ENABLE_LTO=OFF");
  EXPECT_EQ(lto_under({"-DLLVM_USE_LINKER=gold"}), "");
}

TEST(LlvmDryRun, ALauncherGoesToEveryStageButTraining) {
  const DryRun dry(Checkout(), {"--cmake-extra-arg=LLVM_CCACHE_BUILD=ON"});
  for (const char* stage : {"stage1", "optimized"})
    EXPECT_THAT(dry.configure(stage), Contains(EndsWith("pgo-build-cc;--via=ccache"))) << stage;
  EXPECT_THAT(dry.configure("instrumentation_run"), Not(Contains(HasSubstr("ccache"))));
  EXPECT_THAT(DryRun(Checkout(), {"--launcher=ccache", "--compiler=gcc"}).configure("stage1"),
              Contains(EndsWith("pgo-build-cc;--via=ccache")));
}

TEST(LlvmDryRun, PlansLbrOnAnyMachineWithTheGluesSettings) {
  const DryRun dry(Checkout(), {"--bolt=LBR", "--bolt-projects=llvm;clang", "--bolt-targets=a,b",
                                "--bolt-cmake-arg=-DX=${Y}", "--bolt-arg=-split-eh=0", "-j2"});
  EXPECT_THAT(dry.configure("optimized"),
              Contains(StartsWith("-DCMAKE_EXE_LINKER_FLAGS=-Wl,--emit-relocs,-znow")));
  EXPECT_THAT(dry.configure("instrumentation_run"),
              IsSupersetOf({"-DLLVM_ENABLE_PROJECTS=clang", "-DX=${Y}"}));
  EXPECT_THAT(join(dry.words("instrumentation_run", "perf"), " "),
              AllOf(HasSubstr("--branch-filter=any,u"), EndsWith("-- ninja -j2 a b")));
  EXPECT_THAT(dry.text, AllOf(HasSubstr("--aggregate-only"), HasSubstr(" -split-eh=0"),
                              Not(HasSubstr(" -split-eh "))));
}

TEST(LlvmDryRun, LinksOnlyTheOptimizedProgramsForSpeedAndYieldsToTheUser) {
  const Checkout checkout;
  const auto object = [](const std::string& name) {
    return "OUT/.pgo-build/" + name + "-" +
           hash_text(read_file(checkout_path("caches/" + name + ".c"))).substr(0, 8) + ".o";
  };
  const std::string heap = object("huge_page_heap");
  const std::string huge = heap + " " + object("huge_page_code") + " -Wl,-z,max-page-size=2097152";
  const std::string pic = " -Wl,-plugin-opt=-relocation-model=pic";
  const std::map<std::string, std::string> links{
      {"--lto=off", "RELEASE=" + huge},
      {"--non-pie", "RELEASE=" + huge + " -no-pie" + pic},
      {"--cmake-extra-arg=CMAKE_BUILD_TYPE=MinSizeRel", "MINSIZEREL=" + huge + pic},
      {"--cmake-extra-arg=LLVM_USE_LINKER=gold", "RELEASE=" + huge},
      {"--cmake-extra-arg=CMAKE_EXE_LINKER_FLAGS_RELEASE=-lm", "RELEASE=-lm " + huge + pic}};
  for (const auto& [flag, link] : links) {
    const DryRun dry(checkout, {flag});
    EXPECT_THAT(dry.configure("optimized"), Contains("-DCMAKE_EXE_LINKER_FLAGS_" + link)) << flag;
    for (const std::string stage : {"stage1", "instrumented", "instrumentation_run"})
      EXPECT_THAT(dry.configure(stage), Not(Contains(HasSubstr(heap)))) << flag;
  }
  EXPECT_THAT(DryRun(checkout, {"--plain-link"}).text,
              AllOf(Not(HasSubstr("huge_page")), Not(HasSubstr("-no-pie"))));
}

TEST(LlvmDryRun, BoltCountsEveryFunctionUnlessPgosTrainingCoversItsOwn) {
  const Checkout checkout;
  const std::map<std::string, bool> selects{{"--training=standard", true},
                                            {"--training=full", true},
                                            {"--pgo=cs", true},
                                            {"--pgo=none", false},
                                            {"--bolt-targets=opt", false},
                                            {"--train=${target:clang} -fuse-ld=lld a.c", false}};
  for (const auto& [flag, expected] : selects)
    EXPECT_EQ(contains(DryRun(checkout, {"--bolt=instrument", flag}).text, "-funcs-file"), expected)
        << flag;
}

TEST(LlvmDryRun, FollowsTheTreesVersionAndLayout) {
  const Checkout newer;
  write_file(newer.root / "cmake/Modules/LLVMVersion.cmake", "set(LLVM_VERSION_MAJOR 40)\n");
  fs::create_directory(newer.root / "bolt");
  const DryRun dry(newer, {"--bolt=instrument"});
  EXPECT_THAT(dry.configure("stage1"), IsSupersetOf({"-DLLVM_ENABLE_RUNTIMES=compiler-rt",
                                                     "-DLLVM_ENABLE_PROJECTS=clang;lld;bolt"}));
  EXPECT_THAT(dry.words("stage1", "ninja"), IsSupersetOf({"runtimes", "bolt"}));
  EXPECT_THAT(dry.text, HasSubstr("`OUT/stage1/bin/llvm-bolt "));

  const Checkout old;
  for (const auto& [project, place] :
       {std::pair("clang", "tools"), {"lld", "tools"}, {"compiler-rt", "projects"}}) {
    fs::create_directories(old.root / "llvm" / place);
    fs::rename(old.root / project, old.root / "llvm" / place / project);
  }
  EXPECT_THAT(DryRun(old, {}).text, Not(HasSubstr("LLVM_ENABLE_PROJECTS")));
}

TEST(LlvmRefusal, NamesTheCauseBeforeAnyBuild) {
  const Checkout checkout;
  fs::create_directories(checkout.root / "half/bin");
  for (const std::string tool : {"clang", "clang++", "llvm-ar", "llvm-ranlib"})
    fs::create_symlink(llvm_tool(19, tool), checkout.root / "half/bin" / tool);
  const std::map<std::string, std::string> refusals{
      {"--cmake-extra-arg=LLVM_BUILD_INSTRUMENTED=ON", "--pgo"},
      {"--cmake-extra-arg=LLVM_PROFDATA_FILE=x", "--use-profile"},
      {"--cmake-extra-arg=CLANG_BOLT=LBR", "--bolt=lbr"},
      {"--cmake-extra-arg=CLANG_ENABLE_BOOTSTRAP=ON", "CLANG_ENABLE_BOOTSTRAP"},
      {"-DCLANG_DEFAULT_CXX_STDLIB=libcxx", "choose from: libstdc++, libc++"},
      {"-DLLVM_TARGETS_TO_BUILD=x86", "did you mean \"X86\""},
      {"-DLLVM_TARGETS_TO_BUILD=X86,AArch64", "semicolons"},
      {"-DLLVM_TARGETS_TO_BUILD=", "this machine's backend"},
      {"-DLLVM_ENABLE_PROJECTS=clang;ldd", "did you mean \"lld\""},
      {"-DLLVM_ENABLE_PROJECTS=libcxx", "name it in LLVM_ENABLE_RUNTIMES"},
      {"-DLLVM_ENABLE_RUNTIMES=libc++", "did you mean \"libcxx\""},
      {"--train=${target:clang} -c one.c", "no training workload runs the target \"lld\""},
      {"--sysroot=nowhere", "nowhere is not a folder"},
      {"--sysroot=half", "cannot build a working C++ program under --sysroot"},
      {"--stage1-dir=half", "lacks bin/ld.lld, bin/llvm-profdata\n"},
      {"--llvm-dir=clang", "is not an LLVM checkout"},
      {"--until=stage1.biuld", "did you mean \"stage1.build\""}};
  for (const auto& [flag, message] : refusals) {
    const Ran result = checkout.run({flag});
    EXPECT_EQ(result.exit_code, 2) << flag;
    EXPECT_THAT(result.err, HasSubstr(message));
    EXPECT_EQ(result.report.at("status"), "failed");
  }
  const std::map<Strings, std::string> clashes{
      {{"--target=clang", "--target=llvm-nm"}, "no training workload runs the target \"llvm-nm\""},
      {{"--portable", "-DLLVM_ENABLE_LIBXML2=ON"}, "contradicts --portable"},
      {{"--training=full", "-DLLVM_INCLUDE_TESTS=OFF"}, "LLVM_INCLUDE_TESTS is off"},
      {{"-DLLVM_TARGETS_TO_BUILD=Native", "-DLLVM_RUNTIME_TARGETS=default;riscv64-linux-gnu"},
       "lacks RISCV"},
      {{"-DLLVM_DISTRIBUTION_COMPONENTS=clang;lld;llvm-ranlb"}, "did you mean \"llvm-ranlib\""}};
  for (const auto& [flags, message] : clashes) {
    const Ran result = checkout.run(flags);
    EXPECT_EQ(result.exit_code, 2) << flags[0];
    EXPECT_THAT(result.err, HasSubstr(message));
  }
  fs::remove_all(checkout.root / "lld");
  EXPECT_THAT(checkout.run({}).err, HasSubstr("has no lld"));
  EXPECT_FALSE(fs::exists(checkout.out / "stage1/bin/clang"));
}

} // namespace
} // namespace pgo_build::test

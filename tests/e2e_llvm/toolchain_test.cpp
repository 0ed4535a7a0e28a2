// The second rung: the whole pipeline, for real, on the miniature monorepo.
#include "e2e_llvm/checkout.hpp"
#include "harness/shipped.hpp"
#include "pgo_build/support/elf.hpp"

#include <elf.h>

namespace pgo_build::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

bool is_pie(const fs::path& file) { return read_head(file, 17).back() == ET_DYN; }

Strings functions_of(const fs::path& file) {
  Strings names;
  for_each_function_symbol(file, [&](std::string_view name) { names.emplace_back(name); });
  return names;
}

/// What llvm-profdata says of the functions whose names hold `name`.
std::string counts_of(const Checkout& checkout, const std::string& name) {
  return output_of({.args = {llvm_tool(19, "llvm-profdata"), "show", "--counts",
                             "--function=" + name, checkout.out / "pgo_profile.prof"}});
}

std::string link_of(const Checkout& checkout, const std::string& tool) {
  return output_of({.args = {"ninja", "-t", "commands", "-s", "bin/" + tool},
                    .cwd = checkout.out / "optimized"});
}

std::string own_work_of(const fs::path& prefix) {
  return output_of({.args = {prefix / "bin/clang", "--mini-digest", "-O2", "-c", "some/file.cpp"}});
}

TEST(MiniLlvm, BecomesAToolchainThatIsTheNextRunsStage1) {
  const Checkout checkout("llvm project");
  const Ran stage1 = checkout.run({"--lto=thin", "--until=stage1.build"});
  EXPECT_THAT(stage1.ran(), ElementsAre("stage1.configure", "stage1.build")) << stage1.err;
  EXPECT_THAT(read_file(checkout.out / ".pgo-build/parse-counts"), HasSubstr("parsed precompiled"));
  EXPECT_FALSE(fs::exists(checkout.out / ".pgo-build/stage1-cache"));
  EXPECT_FALSE(fs::exists(checkout.out / ".pgo-build/parse-cache"));

  const Ran pgo = checkout.run({"--lto=thin"});
  ASSERT_EQ(pgo.exit_code, 0) << pgo.err;
  EXPECT_EQ(pgo.status_of("stage1.build"), "cached");
  EXPECT_EQ(pgo.warnings(), "");
  EXPECT_GT(pgo.report["profile_applied"], 0.999);
  EXPECT_GE(pgo.report["parse_cache"]["reused"], 6);
  EXPECT_THAT(read_file(checkout.out / ".pgo-build/parse-counts"), HasSubstr("reused simplified"));
  EXPECT_FALSE(fs::exists(checkout.out / "optimized/bin/llvm-tblgen"));
  EXPECT_THAT(counts_of(checkout, "select_for_aarch64"),
              testing::ContainsRegex("counts: \\[[1-9]"));
  EXPECT_THAT(link_of(checkout, "llvm-objdump"), HasSubstr("--lto-O0"));
  EXPECT_THAT(link_of(checkout, "lld"), Not(HasSubstr("--lto-O0")));
  EXPECT_THAT(checkout.run({"--lto=thin"}).ran(), IsEmpty());

  const Ran bolt = checkout.run({"--lto=thin", "--bolt=instrument"});
  ASSERT_EQ(bolt.exit_code, 0) << bolt.err;
  EXPECT_EQ(bolt.status_of("train.standard"), "cached");
  EXPECT_THAT(read_file(checkout.out / "logs/optimized.build.log"), Not(HasSubstr("Building C")));
  EXPECT_TRUE(is_bolted(checkout.out / "final/bin/clang++"));
  EXPECT_FALSE(is_bolted(checkout.out / "final/bin/lld"));
  EXPECT_FALSE(is_bolted(checkout.out / "optimized/bin/clang"));
  EXPECT_THAT(read_file(checkout.out / "logs/bolt.train.build.log"), HasSubstr("-O0 -g"));
  EXPECT_EQ(own_work_of(checkout.out / "final"), own_work_of(checkout.out / "stage1"));
  EXPECT_EQ(bolt.warnings(), "");
  for (const char* program : {"clang", "lld", "llvm-objdump"})
    EXPECT_TRUE(is_pie(checkout.out / "final/bin" / program)) << program;
  EXPECT_THAT(functions_of(checkout.out / "final/bin/lld"),
              testing::IsSupersetOf({"put_heap_on_huge_pages", "put_code_on_huge_pages"}));
  EXPECT_THAT(read_file(checkout.out / "logs/bolt.instrument.log"), HasSubstr("-funcs-file"));

  fs::rename(checkout.out / "final", checkout.root / "toolchain");
  fs::remove_all(checkout.out);
  const Ran next = checkout.run({"--stage1-dir=toolchain", "--use-make", "--training=full",
                                 "--no-optimized-build", "--cmake-extra-arg=MINI_FAILING_TEST=ON"});
  ASSERT_EQ(next.exit_code, 0) << next.err;
  EXPECT_THAT(next.warnings(), HasSubstr("\"tests\" exited with status 2"));
  EXPECT_EQ(next.report["training"].size(), 2);
  // Only a test under lit compiles for AArch64.
  EXPECT_THAT(counts_of(checkout, "select_for_aarch64"),
              testing::ContainsRegex("counts: \\[[1-9]"));
  EXPECT_TRUE(fs::exists(checkout.out / "instrumentation_run/bin/clang"));
}

TEST(MiniLlvm, WithoutPrecompiledHeadersStage1IsAPlainBuild) {
  const Ran result = Checkout().run({"--no-precompiled-headers", "--until=stage1.build"});
  ASSERT_EQ(result.exit_code, 0) << result.err;
  EXPECT_EQ(result.report["parse_cache"]["parsed"], 0);
  EXPECT_GT(result.report["parse_cache"]["direct"]["disabled"], 0);
}

TEST(MiniLlvm, ABoltProfileOfAPlainLinkFitsOneAtAFixedAddress) {
  const Checkout checkout;
  const auto run_with = [&](Strings flags) {
    append(flags, {"--stage1-dir", installed_llvm(), "--pgo=none", "--bolt=instrument"});
    return checkout.run(flags);
  };
  const fs::path clang = checkout.out / "final/bin/clang";
  const Ran plain = run_with({"--plain-link"});
  ASSERT_EQ(plain.exit_code, 0) << plain.err;
  EXPECT_TRUE(is_pie(clang));
  EXPECT_THAT(functions_of(clang), Not(Contains("put_heap_on_huge_pages")));

  fs::copy(checkout.out / "bolt_profile", checkout.root / "kept");
  const Ran tuned = run_with({"--use-bolt-profile=kept", "--non-pie"});
  ASSERT_EQ(tuned.exit_code, 0) << tuned.err;
  EXPECT_TRUE(is_bolted(clang));
  EXPECT_FALSE(is_pie(clang));
}

TEST(MiniLlvm, ADylibBuildIsBoltedMeasuredAndKeptCurrentOnLittleDisk) {
  Checkout checkout;
  checkout.timed = true;
  const Strings args{"--pipeline=llvm-benchmark", "--benchmark-time=2", "--bolt=instrument",
                     "--low-disk", "--cmake-extra-arg=LLVM_LINK_LLVM_DYLIB=ON"};
  const Ran first = checkout.run(args);
  ASSERT_EQ(first.exit_code, 0) << first.err;
  for (const char* product : {"clang", "LLVM", "clang-cpp"})
    EXPECT_TRUE(is_bolted(first.report["artifacts"][product].get<std::string>())) << product;
  ASSERT_EQ(first.report["variants"].size(), 3);
  const Json& bolted = first.report["variants"][2];
  EXPECT_EQ(bolted["name"], "bolt");
  EXPECT_LT(bolted["speedup"]["low"], bolted["speedup"]["high"]);
  for (const char* tree :
       {"stage1", "instrumented", "instrumentation_run", "optimized", "baseline"})
    EXPECT_FALSE(fs::exists(checkout.out / tree)) << tree;
  EXPECT_THAT(own_work_of(checkout.out / "final"), Not(IsEmpty()));
  EXPECT_THAT(checkout.run(args).ran_untimed(), IsEmpty());
}

TEST(MiniLlvm, TakesAContextSensitiveRoundAndSamplesForBolt) {
  const Checkout checkout;
  const Ran result =
      checkout.run({"--stage1-dir", installed_llvm(), "--pgo=cs", "--lto=thin", "--bolt=perf"});
  ASSERT_EQ(result.exit_code, 0) << result.err;
  EXPECT_THAT(output_of({.args = {llvm_tool(19, "llvm-profdata"), "show", "--showcs",
                                  checkout.out / "pgo_profile.prof"}}),
              Not(HasSubstr("Total functions: 0")));
  EXPECT_TRUE(is_bolted(checkout.out / "final/bin/clang"));
  // The installed tablegens are of another patch release.
  EXPECT_TRUE(fs::exists(checkout.out / "optimized/bin/llvm-tblgen"));
}

TEST(MiniLlvm, AMulticallProgramIsLinkedBoltedAndCountedOnce) {
  const Checkout checkout;
  const auto run_with = [&](const std::string& flag) {
    return checkout.run({"--stage1-dir", installed_llvm(), "--lto=thin",
                         "--cmake-extra-arg=LLVM_TOOL_LLVM_DRIVER_BUILD=ON",
                         "-DLLVM_ENABLE_RUNTIMES=compiler-rt", "-DCOMPILER_RT_BUILD_SANITIZERS=OFF",
                         "-DLLVM_DISTRIBUTION_COMPONENTS=clang;clang-resource-headers;lld;runtimes",
                         flag});
  };
  const fs::path program = checkout.out / "final/bin/llvm";
  for (const std::string flag : {"--bolt=instrument", "--bolt=perf"}) {
    const Ran result = run_with(flag);
    ASSERT_EQ(result.exit_code, 0) << result.err;
    for (const char* product : {"clang", "lld"}) {
      EXPECT_EQ(result.report["artifacts"][product], (program.parent_path() / product).string());
      EXPECT_TRUE(fs::equivalent(program.parent_path() / product, program)) << product;
    }
    EXPECT_TRUE(is_bolted(program));
    EXPECT_EQ(result.report["variants"].back()["size_bytes"], fs::file_size(program));
    EXPECT_GT(result.report["profile_applied"], 0.99);
    // `runtimes` runs in every build.
    EXPECT_THAT(run_with(flag).ran(), testing::IsSubsetOf({"optimized.build", "final.install"}));
  }
  EXPECT_TRUE(fs::equivalent(program.parent_path() / "llvm-objdump", program));
  EXPECT_THAT(output_of({.args = {"nm", "-D", program}}),
              HasSubstr("resolve_names")); // For plugins.
  EXPECT_EQ(own_work_of(checkout.out / "final"), own_work_of(checkout.out / "instrumented"));
  EXPECT_THAT(run_with("--bolt-product=lld").err, HasSubstr("lld is the same program as clang"));
}

TEST(MiniLlvm, WarnsAtOnceAndFailsLaterIfAScriptNeverRanLld) {
  const Checkout checkout;
  write_file(checkout.root / "one.c", "int one(void) { return 1; }\n");
  const Ran result =
      checkout.run({"--stage1-dir", installed_llvm(), "--train", "env ${target:clang} -c one.c"});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("no training workload names the target \"lld\""));
  EXPECT_THAT(result.err, HasSubstr("no training workload ran the target \"lld\""));
}

TEST(MiniLlvm, ShipsAndUsesTheRuntimesAndToolsOfAPortableRelease) {
  const Checkout checkout;
  write_file(checkout.root / "kernel/main.c", "int main(void) { return 0; }\n");
  write_file(checkout.root / "kernel/Makefile",
             "all:\n\tclang -c $(SOURCE)/main.c && llvm-ar rc all.a main.o && llvm-nm all.a && "
             "ld.lld -e main main.o\n"
             "\tllvm-objcopy a.out b.out && llvm-objdump -d b.out && llvm-readelf -h b.out && "
             "llvm-strip b.out\n");
  const std::string arm = "-DRUNTIMES_aarch64-linux-gnu_";
  const Ran result =
      checkout.run({"--stage1=auto",
                    "--portable",
                    "--bolt=instrument",
                    "--bolt-product=clang",
                    "--bolt-product=clangd",
                    "--target=clang",
                    "--target=lld",
                    "--target=clang-tidy",
                    "--target=clangd",
                    "--training=standard",
                    "--train",
                    ("make=$(command -v make) here=$PWD; cd ${work} && PATH=${bin} $make -f "
                     "$here/kernel/Makefile SOURCE=$here/kernel"),
                    "-DCLANG_DEFAULT_CXX_STDLIB=libc++",
                    "-DCLANG_DEFAULT_UNWINDLIB=libunwind",
                    "-DCOMPILER_RT_BUILD_SANITIZERS=ON",
                    "-DLLVM_RUNTIME_TARGETS=default;aarch64-linux-gnu",
                    "-DLLVM_BUILTIN_TARGETS=default;aarch64-linux-gnu",
                    arm + "LLVM_ENABLE_RUNTIMES=compiler-rt",
                    arm + "COMPILER_RT_BUILD_PROFILE=OFF",
                    arm + "COMPILER_RT_BUILD_SANITIZERS=OFF"});
  ASSERT_EQ(result.exit_code, 0) << result.err;
  for (const char* step :
       {"train.clang-tidy", "train.clangd", "bolt.train.clangd", "bolt.train.workload-1"})
    EXPECT_EQ(result.status_of(step), "ran");
  const std::string trials = read_file(checkout.out / "logs/final.verify.log");
  for (const char* sign : {"-stdlib=libc++", "--unwindlib=libunwind", "heap-buffer-overflow",
                           "signed integer overflow", "--target=aarch64-linux-gnu", "llvm-strip"})
    EXPECT_THAT(trials, HasSubstr(sign));
  const fs::path bin = checkout.out / "final/bin";
  EXPECT_THAT(
      output_of({.args = {bin / "clang++", "-E", "-dM", "-include", "new", "-xc++", "/dev/null"}}),
      HasSubstr("_LIBCPP_VERSION"));
  EXPECT_THAT(read_elf(bin / "clangd").needed,
              testing::Each(testing::ContainsRegex("^(libc\\.|libm\\.|ld-)")));
  EXPECT_FALSE(fs::exists(checkout.out / "optimized/bin/FileCheck"));
}

TEST(MiniLlvm, ARuntimeFollowsItsDefinitionsItsClangAndItsSources) {
  const Checkout checkout;
  const auto shipped_sections = [&](Strings args) {
    append(args, {"--stage1=auto", "--pgo=none", "-DLLVM_ENABLE_RUNTIMES=compiler-rt",
                  "-DCOMPILER_RT_BUILD_SANITIZERS=OFF"});
    const Ran result = checkout.run(args);
    EXPECT_EQ(result.exit_code, 0) << result.err;
    return read_elf(checkout.out / "final/lib/clang/19/lib/popcount.o").sections;
  };
  EXPECT_TRUE(shipped_sections({"-DCOMPILER_RT_DEBUG=ON"}).contains(".debug_info"));
  EXPECT_FALSE(shipped_sections({}).contains(".debug_info"));

  // A configure that finds nothing new costs no runtime.
  const fs::path object = checkout.out / "optimized/runtimes/builtins-bins/popcount.o";
  const auto built_at = fs::last_write_time(object);
  fs::remove(checkout.out / "optimized/CMakeCache.txt");
  EXPECT_FALSE(shipped_sections({}).contains(".text.__popcountsi2"));
  EXPECT_EQ(fs::last_write_time(object), built_at);

  const fs::path driver = checkout.root / "clang/tools/driver/driver.cpp";
  write_file(driver, replace_all(read_file(driver), "MINI_DEFAULTS",
                                 R"("-ffunction-sections", MINI_DEFAULTS)"));
  EXPECT_TRUE(shipped_sections({}).contains(".text.__popcountsi2"));

  const fs::path source = checkout.root / "compiler-rt/popcount.c";
  const auto written_at = fs::last_write_time(source);
  write_file(source, replace_all(read_file(source), "si2", "di2"));
  fs::last_write_time(source, written_at);
  EXPECT_TRUE(shipped_sections({}).contains(".text.__popcountdi2"));

  // Only the inner build sees a reason to compile, as after an update of the system's headers.
  const fs::path header = checkout.scratch.write("system.h", "");
  write_file(source, "#include \"" + header.string() + "\"\n" + read_file(source));
  EXPECT_FALSE(shipped_sections({}).contains(".text.added"));
  write_file(header, "void added(void) {}\n");
  touch(source);
  EXPECT_TRUE(shipped_sections({}).contains(".text.added"));
}

TEST(MiniLlvm, IsBuiltWithStageOnesLibcxxAgainstASysroot) {
  const Checkout checkout;
  const fs::path sysroot = checkout.scratch / "sysroot";
  fs::create_directory(sysroot);
  for (const std::string folder : {"usr", "lib", "lib64"})
    fs::create_symlink("/" + folder, sysroot / folder);
  const Strings args{"--pgo=none", "-DLLVM_ENABLE_LIBCXX=ON", "--sysroot", sysroot};
  const Ran result = checkout.run(args);
  ASSERT_EQ(result.exit_code, 0) << result.err;
  const std::string compiles = read_file(checkout.out / "optimized/compile_commands.json");
  EXPECT_THAT(compiles, HasSubstr("-stdlib=libc++"));
  EXPECT_THAT(compiles, HasSubstr("--sysroot=" + sysroot.string()));
  EXPECT_THAT(read_file(checkout.out / "stage1/compile_commands.json"),
              Not(HasSubstr("--sysroot")));
  EXPECT_THAT(read_elf(checkout.out / "final/bin/clang").needed, Not(Contains(HasSubstr("c++"))));
  EXPECT_FALSE(fs::exists(checkout.out / "stage1/bin/FileCheck"));

  // That toolchain has no libc++ to offer.
  fs::rename(checkout.out / "final", checkout.root / "toolchain");
  const Ran refused = checkout.run({"--stage1-dir=toolchain", "-DLLVM_ENABLE_LIBCXX=ON"});
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.err, HasSubstr("under LLVM_ENABLE_LIBCXX"));
}

} // namespace
} // namespace pgo_build::test

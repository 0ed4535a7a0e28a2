// From perf's recording to a sample profile that clang applies.
#include "pgo_build/profile/perf_samples.hpp"

#include "fixture.hpp"

namespace pgo_build::test {
namespace {

constexpr std::string_view busy_source = R"(volatile unsigned sink;
  __attribute__((noinline)) void busy(void) {
    for (unsigned i = 0; i < 60000000; ++i)
      if (sink == 1)
        sink = sink * sink + 3;
      else
        sink += 2;
  }
)";

class PerfConversion : public ProfileTest {
protected:
  void build(const Strings& args) {
    Strings command{llvm_tool(version, "clang"), "-O2", "-gline-tables-only",
                    "-fdebug-info-for-profiling"};
    append(command, args);
    run(command);
  }

  void record(const Strings& program) {
    Strings command{"perf", "record", "--no-buildid-cache", "-e", "cpu-clock:u", "-o", "perf.data"};
    append(command, program);
    run(command);
  }

  void convert(const std::string& binary, const fs::path& perf = "perf", bool stacks = false) {
    convert_perf_samples(
        {perf, llvm_tool(version, "llvm-profgen"), scratch / "perf.data", scratch / binary, stacks},
        merged, runner);
  }

  int version = 19;
  fs::path busy = scratch.write("busy.c", busy_source);
};

TEST_F(PerfConversion, PlainSamplesOfAForkedPieWeighItsBranches) {
  scratch.write("main.c", "void busy(void); int fork(void); int wait(int*);\n"
                          "int main(void) { if (fork() == 0) busy(); else wait(0); }");
  for (const int each : {19, 22}) {
    version = each;
    build({"busy.c", "main.c", "-fPIE", "-pie", "-fuse-ld=lld", "-o", "app"});
    record({scratch / "app"});
    convert("app");
    EXPECT_EQ(summarize_profile(merged, tools).hottest.at(0).name, "busy");
    build({"-S", "-emit-llvm", "busy.c", "-o", "fast.ll", "-fprofile-sample-use=merged",
           "-fsample-profile-use-profi"});
    // A function that the profile misses has the count -1, and no weights. Whether clang then calls
    // it hot depends on where the few samples fell.
    EXPECT_THAT(read_file(scratch / "fast.ll"),
                AllOf(testing::ContainsRegex("function_entry_count\", i64 [1-9]"),
                      HasSubstr("branch_weights")));
  }
}

TEST_F(PerfConversion, FindsASharedLibraryAndSaysWhenABinaryHasNoSamples) {
  scratch.write("main.c", "void busy(void); int main(void) { busy(); }");
  build({"busy.c", "-fPIC", "-shared", "-o", "lib busy.so"});
  build({"main.c", scratch / "lib busy.so", "-o", "app"});
  fs::copy(scratch / "app", scratch / "unused");
  record({"sh", "-c", "./app & ./app; wait"});
  EXPECT_THROW(convert("unused"), NoSamples);
  EXPECT_FALSE(fs::exists(merged));
  convert("lib busy.so");
  EXPECT_GT(counts(merged).at("busy"), 0);
}

// Branch stacks need hardware, so a stand-in prints what perf would for two calls of `leaf`.
TEST_F(PerfConversion, BranchStacksGiveCallCountsAtAnyLoadAddress) {
  scratch.write("main.c", "__attribute__((noinline)) int leaf(int x) {\n return x + 1;\n}\n"
                          "int main(int argc, char** argv) {\n return leaf(argc) * 3;\n}\n");
  build({"main.c", "-fPIE", "-pie", "-o", "app"});
  const Strings code = split(run({llvm_tool(version, "llvm-objdump"), "--no-show-raw-insn",
                                  "--disassemble-symbols=leaf,main", "app"}),
                             '\n');
  const auto address_of = [&](std::string_view part) {
    const auto line = std::ranges::find_if(code, [&](auto& text) { return contains(text, part); });
    return std::stoull(*line, nullptr, 16);
  };
  std::string trace;
  const std::map<int, std::uint64_t> bases{{7, 0x550000000000}, {8, 0x560000000000}};
  for (const auto& [process, base] : bases)
    trace += fmt::format(
        "{0} PERF_RECORD_MMAP2 {0}/{0}: [{1:#x}(0x1000) @ 0x1000 08:01 5 0]: r-xp {2}\n", process,
        base + 0x1000, (scratch / "app").string());
  for (const auto& [process, base] : bases)
    trace += fmt::format("{} {:x} {:#x}/{:#x}/P/-/-/0  {:#x}/{:#x}/P/-/-/0\n", process, base,
                         base + address_of("\tret"), base + address_of("\tcall") + 5,
                         base + address_of("\tcall"), base + address_of("<leaf>:"));
  const fs::path perf = scratch.write("perf", "#!/bin/sh\ncat <<END\n" + trace + "END\n");
  fs::permissions(perf, fs::perms::owner_all);
  convert("app", perf, true);
  EXPECT_THAT(read_file(merged),
              AllOf(testing::ContainsRegex("leaf:[0-9]+:2\n 1: 2\n"), HasSubstr(" leaf:2\n")));
}

} // namespace
} // namespace pgo_build::test

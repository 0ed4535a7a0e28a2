// What cannot be done in two halves is compiled directly, and pgo-build-cc behaves as the compiler.
#include "workbench.hpp"

#include <csignal>
#include <thread>

namespace pgo_build::test {
namespace {

using Direct = Workbench;

TEST_F(Direct, CIsCompiledDirectlyAndHasNotes) {
  driver = "clang";
  source = scratch.write("src/main.c", sample_program);
  const CompileOutput output = compare("optimized", {"-fprofile-use=" + train()});
  EXPECT_EQ(output.outcome, "direct c-source");
  EXPECT_THAT(output.notes, testing::HasSubstr(" step\n"));
}

TEST_F(Direct, ASourceWithoutFunctionsHasNotesToo) {
  const std::string profile = train();
  scratch.write("src/main.cpp", "int data = 1;\n");
  EXPECT_EQ(compare("optimized", {"-fprofile-use=" + profile}).notes,
            "pgo-build notes 1\n" + source.string() + "\n");
}

TEST_F(Direct, DatesAreNeverStored) {
  env["SOURCE_DATE_EPOCH"] = "86400";
  for (const std::string macro : {"__DATE__", "__TIME__", "__TIMESTAMP__"}) {
    scratch.write("src/main.cpp", "const char* built = " + macro + ";\n");
    EXPECT_EQ(outcome("stage"), "direct varying-macro");
  }
  scratch.write("src/main.cpp", "const char* built = WHEN;\n");
  EXPECT_EQ(outcome("stage", {"-DWHEN=__DATE__"}), "direct varying-macro");
  scratch.write("src/main.cpp", "// __DATE__\n#if 0\n__TIME__\n#endif\n");
  EXPECT_EQ(outcome("stage", {"-Weverything", "-Wsystem-headers"}), "parsed");
}

TEST_F(Direct, SourcesThatTestTheProfileMacros) {
  const std::string use = "-fprofile-use=" + train();
  for (const std::string macro : {"__LLVM_INSTR_PROFILE_GENERATE", "__LLVM_INSTR_PROFILE_USE"}) {
    scratch.write("src/main.cpp", "#ifdef " + macro + "\nint defined_only_then = 1;\n#endif\n");
    EXPECT_EQ(outcome("instrumented", {"-fprofile-generate"}), "direct varying-macro");
    EXPECT_EQ(outcome("optimized", {use}), "direct varying-macro");
  }
}

TEST_F(Direct, AFrontEndProfileInEitherSpelling) {
  const std::string profile = train({}, {"-fprofile-instr-generate"});
  EXPECT_EQ(outcome("stage", {"-fprofile-use=" + profile}), "direct front-end-profile");
  EXPECT_EQ(outcome("stage", {"-fprofile-instr-use=" + profile}), "direct front-end-profile");
  EXPECT_EQ(outcome("stage", {"-fprofile-use=missing"}), "direct unreadable-profile");
}

TEST_F(Direct, PrecompiledHeaders) {
  const std::string header = scratch.write("src/common.h", "inline int common() { return 1; }\n");
  output_of({.args = {llvm_tool(version, driver), "-O2", "-x", "c++-header", header, "-o",
                      header + ".pch"}});
  EXPECT_EQ(outcome("stage", {"-Xclang", "-include-pch", "-Xclang", header + ".pch"}),
            "direct precompiled-header");
  EXPECT_EQ(outcome("stage", {"-include", header}), "direct precompiled-header");
}

TEST_F(Direct, ErrorsAndBackEndWarningsAreTheCompilersOwn) {
  scratch.write("src/main.cpp", "int broken = ;\n");
  EXPECT_EQ(outcome("stage"), "direct parse-failed");
  scratch.write("src/main.cpp", "void use(char*);\nvoid f() { char big[4096]; use(big); }\n");
  EXPECT_EQ(outcome("stage", {"-Wframe-larger-than=100"}), "direct codegen-warning");
  scratch.write("src/main.cpp", "void f() { asm(\"no such instruction\"); }\n");
  EXPECT_EQ(outcome("stage"), "direct codegen-failed");
}

TEST_F(Direct, BadUsageIsExplained) {
  const Captured bare = capture({.args = {built_program("pgo-build-cc"), "--via=ccache"}});
  EXPECT_EQ(bare.status.code, 2);
  EXPECT_THAT(bare.err, testing::HasSubstr("usage: "));
  const Captured missing = capture({.args = {built_program("pgo-build-cc"), scratch / "absent"}});
  EXPECT_EQ(missing.status.code, 127);
  EXPECT_THAT(missing.err, testing::HasSubstr("cannot run"));
  env["PGO_BUILD_CC_CACHE_LIMIT"] = "1G";
  EXPECT_THAT(run(launcher_command("stage", {})).errors, testing::HasSubstr("number of bytes"));
}

TEST_F(Direct, ACompilerThatIsKilledKillsTheLauncherAlike) {
  via = {"sh", "-c", "kill -KILL $$"};
  EXPECT_EQ(run(launcher_command("stage", {"-fprofile-use=" + train()})).status.signal, SIGKILL);
}

bool has_ended(const std::string& pid) {
  try {
    return contains(read_file("/proc/" + pid + "/stat"), ") Z ");
  } catch (const std::exception&) {
    return true;
  }
}

TEST_F(Direct, TheCompilerEndsWithTheLauncher) {
  via = {"sh", "-c", "echo $$; exec sleep 1000"};
  const Command command = launcher_command("stage", {"-fprofile-use=" + train()});
  for (const bool whole_group : {true, false}) {
    std::string pid;
    Process launcher(command, {.on_output = [&](std::string_view bytes) { pid += bytes; }});
    while (!pid.ends_with('\n'))
      ASSERT_FALSE(launcher.wait_for(Seconds(0.01)));
    pid.pop_back();
    EXPECT_EQ(::getpgid(std::stoi(pid)), launcher.pid());
    ::kill(whole_group ? -launcher.pid() : launcher.pid(), SIGTERM);
    for (int tries = 0; tries < 6000 && !has_ended(pid); ++tries)
      std::this_thread::sleep_for(Seconds(0.01));
    EXPECT_TRUE(has_ended(pid));
  }
}

} // namespace
} // namespace pgo_build::test

// Sources that load a precompiled header share a parse, although each stage makes its own header.
#include "workbench.hpp"

namespace pgo_build::test {
namespace {

class Precompiled : public Workbench, public testing::WithParamInterface<int> {
protected:
  Precompiled() {
    version = GetParam();
    write_common("template <class T> T twice(T x) { return x + x + EXTRA; }\n"
                 "inline int common() { return twice(3); }\n"
                 "inline const char* where() { return __FILE__; }\n");
    scratch.write("include/value.h", "#define VALUE (common() + *where())\n");
  }

  void write_common(const std::string& text) const {
    scratch.write("include/common.h",
                  "#pragma once\n#ifndef EXTRA\n#define EXTRA 0\n#endif\n" + text);
  }

  [[nodiscard]] std::string header_of(const std::string& stage) const {
    return scratch / stage / "cmake_pch.hxx";
  }

  /// Makes the stage's header with the command that CMake writes.
  void precompile(const std::string& stage, Strings flags, bool through_launcher = true) const {
    const std::string header = header_of(stage);
    write_if_changed(header, "#pragma clang system_header\n#include <common.h>\n");
    write_if_changed(header + ".cxx", "");
    append(flags, {"-Winvalid-pch", "-fpch-instantiate-templates", "-Xclang", "-emit-pch",
                   "-Xclang", "-include", "-Xclang", header, "-x", "c++-header"});
    Command command =
        through_launcher ? launcher_command(stage, flags) : direct_command(stage, flags);
    command.args.resize(command.args.size() - 3);
    append(command.args, {header + ".pch", "-c", header + ".cxx"});
    const CompileOutput output = run(command);
    EXPECT_TRUE(output.status.ok()) << output.errors;
    EXPECT_EQ(output.outcome, through_launcher ? "direct precompiled-header" : "");
  }

  [[nodiscard]] std::string load(const std::string& stage, Strings flags = {}) const {
    append(flags, {"-Winvalid-pch", "-Xclang", "-include-pch", "-Xclang", header_of(stage) + ".pch",
                   "-Xclang", "-include", "-Xclang", header_of(stage)});
    const CompileOutput output = compare(stage, flags);
    EXPECT_TRUE(output.status.ok()) << output.errors;
    return output.outcome;
  }

  [[nodiscard]] std::string build(const std::string& stage, const Strings& flags = {}) const {
    precompile(stage, flags);
    return load(stage, flags);
  }
};

TEST_P(Precompiled, StagesShareOneParse) {
  const std::string use =
      "-fprofile-use=" + train({}, {"-fprofile-generate", "-include", "common.h"});
  env["PGO_BUILD_CC_LTO"] = "thin";
  EXPECT_EQ(build("instrumented", {"-fprofile-generate"}), "parsed");
  EXPECT_EQ(build("optimized", {use, "-flto=thin", "-Werror=backend-plugin"}), "reused");
  EXPECT_EQ(build("baseline"), "reused");
}

TEST_P(Precompiled, DebugInformationNamesNoStage) {
  EXPECT_EQ(build("instrumented", {"-g", "-fprofile-generate"}), "parsed");
  EXPECT_EQ(build("baseline", {"-g"}), "reused");
}

TEST_P(Precompiled, ALookupThatOnlyThePreprocessorKnowsIsStillShared) {
  scratch.write("src/main.cpp", "#define NAME <extra.h>\n"
                                "#if __has_include(NAME)\nint found = 1;\n#endif\n");
  EXPECT_EQ(build("one"), "parsed");
  EXPECT_EQ(build("two"), "reused");
  scratch.write("include/extra.h", "");
  EXPECT_EQ(load("two"), "parsed");
}

TEST_P(Precompiled, TheHeadersOwnFlagsCount) {
  EXPECT_EQ(build("one"), "parsed");
  precompile("two", {"-DEXTRA=5"});
  EXPECT_EQ(load("two"), "parsed");
}

TEST_P(Precompiled, AnEditThatTheBuildToolMissesIsNotStoredAsTheNewHeader) {
  write_common("inline int common() { return 1; }\nconst char* where();\n");
  precompile("stale", {});
  const fs::path common = scratch / "include/common.h";
  const fs::file_time_type written = fs::last_write_time(common);
  write_common("inline int common() { return 2; }\nconst char* where();\n");
  fs::last_write_time(common, written);
  EXPECT_EQ(load("stale"), "parsed");
  EXPECT_EQ(build("fresh"), "parsed");
}

TEST_P(Precompiled, AHeaderMadeByAnotherHandIsNotTrusted) {
  EXPECT_EQ(build("stage"), "parsed");
  precompile("stage", {"-DEXTRA=5"}, false);
  EXPECT_EQ(load("stage"), "direct precompiled-header");
}

TEST_P(Precompiled, VaryingMacrosOnEitherSideOfTheHeader) {
  const std::string test = "#ifdef __LLVM_INSTR_PROFILE_GENERATE\nint counted = 1;\n#endif\n";
  scratch.write("src/main.cpp", test);
  EXPECT_EQ(build("instrumented", {"-fprofile-generate"}), "direct varying-macro");
  scratch.write("src/main.cpp", "int other = 1;\n");
  for (const std::string& text : {test, std::string("#define WHEN __DATE__\n")}) {
    write_common(text);
    EXPECT_EQ(build("instrumented", {"-fprofile-generate"}), "direct precompiled-header");
  }
}

TEST_P(Precompiled, AnUnknownFlagOfTheHeaderAloneIsAnObstacle) {
  precompile("stage", {"-Xclang", "-DEXTRA=5"});
  EXPECT_EQ(load("stage"), "direct precompiled-header");
}

INSTANTIATE_TEST_SUITE_P(Clang, Precompiled, testing::Values(19, 22));

} // namespace
} // namespace pgo_build::test

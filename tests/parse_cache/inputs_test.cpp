// Whatever would change a direct compile's input makes the source be parsed again.
#include "workbench.hpp"

#include <fcntl.h>

namespace pgo_build::test {
namespace {

class Inputs : public Workbench {
protected:
  /// Once the parse is stored, writing `file` must be noticed.
  void expect_noticed(const fs::path& file, std::string_view contents, const Strings& flags = {}) {
    SCOPED_TRACE(file.string());
    const std::string before = run(launcher_command("stage", flags)).object;
    EXPECT_EQ(run(launcher_command("stage", flags)).outcome, "reused");
    scratch.write(file, contents);
    const CompileOutput after = compare("stage", flags);
    EXPECT_EQ(after.outcome, "parsed");
    EXPECT_TRUE(after.object != before);
  }
};

TEST_F(Inputs, AnEditedHeader) { expect_noticed("include/value.h", "#define VALUE 1234\n"); }

TEST_F(Inputs, AnEditThatKeepsSizeAndTime) {
  const fs::path header = scratch / "include/value.h";
  const auto time = fs::last_write_time(header);
  EXPECT_EQ(outcome("stage"), "parsed");
  Descriptor(header, O_WRONLY).write("#define VALUE 9\n", header);
  fs::last_write_time(header, time);
  EXPECT_EQ(outcome("stage"), "parsed");
}

TEST_F(Inputs, ATouchedOrUnrelatedFileChangesNothing) {
  EXPECT_EQ(outcome("stage"), "parsed");
  scratch.write("include/value.h", "#define VALUE 7\n");
  scratch.write("stage/generated/unrelated.h", "");
  EXPECT_EQ(outcome("stage"), "reused");
}

TEST_F(Inputs, AHeaderThatShadowsAnother) {
  expect_noticed("stage/generated/value.h", "#define VALUE 11\n");
  expect_noticed("src/value.h", "#define VALUE 13\n");
}

TEST_F(Inputs, AHeaderThatShadowsASystemHeader) {
  scratch.write("src/main.cpp", "#include <sysexits.h>\nint usage = EX_USAGE;\n");
  expect_noticed("include/sysexits.h", "#define EX_USAGE 1\n");
}

TEST_F(Inputs, AShadowInARelativeFolder) {
  scratch.write("src/main.cpp", "#include <deep/n.h>\nint n = N;\n");
  scratch.write("stage/deep/n.h", "#define N 1\n");
  expect_noticed("stage/first/deep/n.h", "#define N 2\n", {"-I./first/", "-I."});
}

TEST_F(Inputs, AShadowOfAComputedInclude) {
  scratch.write("src/main.cpp", "#define NAME \"value.h\"\n#  include NAME\nint n = VALUE;\n");
  expect_noticed("src/value.h", "#define VALUE 11\n");
}

TEST_F(Inputs, AShadowOfAForcedInclude) {
  scratch.write("src/main.cpp", "int n = VALUE;\n");
  expect_noticed("stage/value.h", "#define VALUE 11\n", {"-include", "value.h"});
}

TEST_F(Inputs, AHeaderThatIncludeNextWouldNowFind) {
  scratch.write("stage/generated/value.h", "#include_next <value.h>\n");
  scratch.write("last/value.h", "#define VALUE 3\n");
  fs::remove(scratch / "include/value.h");
  expect_noticed("include/value.h", "#define VALUE 11\n", {"-isystem", scratch / "last"});
}

TEST_F(Inputs, AHeaderThatHasIncludeLookedFor) {
  for (const char* test : {"#if __has_include(<extra.h>)", "#if __has_include (\"extra.h\")",
                           "#define HAS(x) __has_include(<x.h>)\n#if HAS(extra)"}) {
    SCOPED_TRACE(test);
    scratch.write("src/main.cpp", test + std::string("\nint found = 1;\n#endif\n"));
    expect_noticed("include/extra.h", "");
    fs::remove(scratch / "include/extra.h");
    EXPECT_EQ(outcome("stage"), "parsed");
  }
}

TEST_F(Inputs, AnEmbeddedFile) {
  scratch.write("src/main.cpp", "char data[] = {\n#embed \"data.bin\"\n};\n");
  scratch.write("src/data.bin", "one");
  expect_noticed("src/data.bin", "two");
}

TEST_F(Inputs, GeneratedHeadersThatDifferBetweenStages) {
  scratch.write("one/generated/value.h", "#define VALUE 1\n");
  scratch.write("same/generated/value.h", "#define VALUE 1\n");
  scratch.write("other/generated/value.h", "#define VALUE 2\n");
  EXPECT_EQ(outcome("none"), "parsed");
  EXPECT_EQ(outcome("one"), "parsed");
  EXPECT_EQ(outcome("same"), "reused");
  EXPECT_EQ(outcome("other"), "parsed");
  EXPECT_EQ(outcome("none"), "parsed");
}

TEST_F(Inputs, ASearchPathFromTheEnvironment) {
  scratch.write("src/main.cpp", "#include <n.h>\nint n = N;\n");
  for (const std::string number : {"1", "2"}) {
    env["CPATH"] = scratch.write(number + "/n.h", "#define N " + number).parent_path();
    EXPECT_EQ(outcome("stage"), "parsed");
  }
}

TEST_F(Inputs, AnEditDuringTheParseIsNotStored) {
  const std::string clang = llvm_tool(version, driver);
  const fs::path editor =
      scratch.write("bin/clang++", "#!/bin/sh\n" + clang +
                                       " \"$@\" || exit\n"
                                       "echo '#define VALUE 9' >../include/value.h\n");
  fs::permissions(editor, fs::perms::owner_all);
  env["PGO_BUILD_CC_COMPILER_DIR"] = editor.parent_path();
  Command command = launcher_command("stage", {});
  command.args[1] = editor;
  EXPECT_EQ(run(command).outcome, "parsed");
  EXPECT_THAT(entries(), testing::IsEmpty());
}

} // namespace
} // namespace pgo_build::test

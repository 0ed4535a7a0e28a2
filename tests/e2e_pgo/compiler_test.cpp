// The compiler and the commands that pgo-build gives it.
#include "harness/any_builder.hpp"
#include "harness/matchers.hpp"

namespace pgo_build::test {
namespace {

/// A compiler of the user's own: clang, with `flags` in front.
fs::path write_wrapper(const Project& project, const std::string& flags) {
  fs::path wrapper = project.scratch.write(
      "my-cc", "#!/bin/sh\nexec " + llvm_tool(19, "clang").string() + " " + flags + " \"$@\"\n");
  fs::permissions(wrapper, fs::perms::owner_all);
  return wrapper;
}

TEST_P(AnyBuilder, ACompilerThatIsReplacedAtItsPathRebuildsEveryObject) {
  const Project project(GetParam());
  project.write("main.c", "#include <stdio.h>\nint main(void) { return puts(WORD) < 0; }\n");
  project.succeed({"--compiler", write_wrapper(project, R"('-DWORD="old"')")});
  const Ran again = project.succeed({"--compiler", write_wrapper(project, R"('-DWORD="new"')")});
  EXPECT_TRUE(mentions(again.reason_of("instrumented.configure"), {"the compiler changed"}));
  EXPECT_EQ(output_of({.args = {project.out / "final/bin/app"}}), "new\n");
}

TEST(Compiler, WithoutAProfileRuntimeIsRefusedWithThePackage) {
  const Project project;
  const fs::path bare = write_wrapper(project, "-resource-dir=" + project.scratch.path().string());
  EXPECT_TRUE(
      ends_with(project.run({"--compiler", bare}), 2, {"profile runtime", "libclang-rt-19-dev"}));
  EXPECT_FALSE(fs::exists(project.out / "instrumented"));
}

TEST(Compiler, GetsTheSameFlagsFromPastedCommands) {
  const Project project(19, "my source");
  project.write("headers/extra.h", "#define EXTRA 1\n");
  project.edit("main.c", "#include <stdio.h>", "#include <stdio.h>\n#include <extra.h>");
  project.pipeline(R"({"cmake": {"cflags": ["-I${source}/headers"]}})");
  std::string script = "set -e\n";
  for (const std::string& line :
       split(project.succeed({"--dry-run", "--until=instrumented.build"}).out, '\n')) {
    const std::size_t end = line.rfind("` in ");
    script += "cd " + line.substr(end + 5) + "\n" + line.substr(9, end - 9) + "\n";
  }
  const std::string path =
      built_program("pgo-build").parent_path().string() + ":" + environment("PATH");
  output_of({.args = {"sh", "-c", script}, .env = {{"PATH", path}}});
  const fs::path raw = project.scratch / "by-hand.profraw";
  output_of({.args = {project.out / "instrumented/app", "7"}, .env = {{"LLVM_PROFILE_FILE", raw}}});
  EXPECT_TRUE(mentions(output_of({.args = {llvm_tool(19, "llvm-profdata"), "show", "--counts",
                                           "--function=work", raw}}),
                       {"Block counts: [7]"}));
}

} // namespace
} // namespace pgo_build::test

#include "workbench.hpp"

namespace pgo_build::test {
namespace {

std::string take_file(const fs::path& file) {
  std::string contents = fs::exists(file) ? read_file(file) : "";
  fs::remove(file);
  return contents;
}

/// clang keeps the names of local values when its input is bitcode. They never reach machine code.
std::string without_local_names(const std::string& object, int version) {
  if (!object.starts_with("BC"))
    return object;
  const Scratch folder;
  return output_of({.args = {llvm_tool(version, "opt"), "-S", "--discard-value-names"},
                    .stdin_file = folder.write("module.bc", object)});
}

} // namespace

const char* const sample_program = R"(#include "value.h"
volatile int sink;
__attribute__((noinline)) static void step(int i, int limit) {
  if (i < limit) { sink = i * VALUE; sink += 3; } else { sink ^= i; }
}
int main(int argc, char** argv) {
  (void)argv;
  for (int i = 0; i < 1000; ++i) step(i, argc > 1 ? 1 : 999);
  return 0;
}
)";

Workbench::Workbench() : source(scratch.write("src/main.cpp", sample_program)) {
  scratch.write("include/value.h", "#define VALUE 7\n");
}

Command Workbench::direct_command(const std::string& stage, const Strings& flags) const {
  const std::string build = scratch / stage;
  fs::create_directories(build);
  Command command{.args = {llvm_tool(version, driver), "-I" + build + "/generated", "-I",
                           scratch / "include", "-O2", "-ffile-prefix-map=" + build + "=."},
                  .cwd = build};
  append(command.args, flags);
  append(command.args, {"-MD", "-MT", "main.o", "-MF", "main.o.d", "-o", "main.o", "-c", source});
  return command;
}

Command Workbench::launcher_command(const std::string& stage, const Strings& flags) const {
  Command command = direct_command(stage, flags);
  Strings args{built_program("pgo-build-cc")};
  for (const std::string& word : via)
    args.push_back("--via=" + word);
  append(args, command.args);
  command.args = args;
  command.env = env;
  command.env.insert({{"PGO_BUILD_CC_CACHE", scratch / "cache"},
                      {"PGO_BUILD_CC_BUILD_DIR", command.cwd},
                      {"PGO_BUILD_CC_COMPILER", std::to_string(version)},
                      {"PGO_BUILD_CC_COMPILER_DIR", llvm_tool(version, driver).parent_path()},
                      {"PGO_BUILD_CC_STATS", scratch / "stats"}});
  return command;
}

CompileOutput Workbench::run(const Command& command) const {
  const Captured result = capture(command);
  const fs::path notes = command.cwd / "main.o.pgo-notes";
  return {.status = result.status,
          .errors = result.out + result.err,
          .object = take_file(command.cwd / "main.o"),
          .depfile = take_file(command.cwd / "main.o.d"),
          .notes = fs::exists(notes) ? read_file(notes) : "",
          .outcome = std::string(trim(take_file(scratch / "stats")))};
}

CompileOutput Workbench::compare(const std::string& stage, const Strings& flags) const {
  SCOPED_TRACE(stage + " " + join(flags, " "));
  Command direct = direct_command(stage, flags);
  direct.env = env;
  const CompileOutput expected = run(direct);
  CompileOutput actual = run(launcher_command(stage, flags));
  EXPECT_EQ(actual.status.describe(), expected.status.describe());
  EXPECT_EQ(actual.errors, expected.errors);
  EXPECT_EQ(actual.depfile, expected.depfile);
  EXPECT_EQ(actual.object.empty(), !expected.status.ok());
  EXPECT_TRUE(actual.object == expected.object || without_local_names(actual.object, version) ==
                                                      without_local_names(expected.object, version))
      << "the objects differ";
  return actual;
}

std::string Workbench::train(const Strings& args, const Strings& flags) const {
  Command build{.args = {llvm_tool(version, driver), "-O2", "-I", scratch / "include", source, "-o",
                         scratch / "trainee"}};
  append(build.args, flags);
  output_of(build);
  Command training{.args = {scratch / "trainee"}, .env = {{"LLVM_PROFILE_FILE", scratch / "raw"}}};
  append(training.args, args);
  output_of(training);
  output_of({.args = {llvm_tool(version, "llvm-profdata"), "merge", scratch / "raw", "-o",
                      scratch / "merged.profdata"}});
  return scratch / "merged.profdata";
}

} // namespace pgo_build::test

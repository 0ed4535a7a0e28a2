// Stages of LLVM also share the optimizer's work before the counters.
#include "pgo_build/parse_cache/simplified.hpp"
#include "workbench.hpp"

namespace pgo_build::test {
namespace {

using testing::HasSubstr;

class Simplified : public Workbench, public testing::WithParamInterface<int> {
protected:
  Simplified() {
    version = GetParam();
    env = {{"PGO_BUILD_CC_SIMPLIFY", "1"}, {"PGO_BUILD_CC_LTO", "thin"}};
    scratch.write("include/value.h", R"(
      #include <map>
      #include <string>
      struct Base { virtual int get(int key); std::map<int, std::string> seen; };
      int Base::get(int key) { return seen[key % 9].append("x").size(); }
      Base* base = new Base;
      #define VALUE base->get(i)
    )");
  }

  CompileOutput compile(const std::string& stage, const Strings& flags) const {
    return run(launcher_command(stage, flags));
  }

  /// The profile of a run of that object.
  std::string profile_of(const CompileOutput& instrumented) const {
    output_of(
        {.args = {llvm_tool(version, driver), "-fprofile-generate",
                  scratch.write("trainee.o", instrumented.object), "-o", scratch / "trainee"}});
    output_of({.args = {scratch / "trainee"}, .env = {{"LLVM_PROFILE_FILE", scratch / "raw"}}});
    output_of({.args = {llvm_tool(version, "llvm-profdata"), "merge", scratch / "raw", "-o",
                        scratch / "merged.profdata"}});
    return scratch / "merged.profdata";
  }

  std::string text_of(const CompileOutput& bitcode) const {
    return output_of({.args = {llvm_tool(version, "opt"), "-S"},
                      .stdin_file = scratch.write("module.bc", bitcode.object)});
  }
};

INSTANTIATE_TEST_SUITE_P(Clang, Simplified, testing::Values(19, 22),
                         testing::PrintToStringParamName());

TEST_P(Simplified, GivesAProfileThatFitsADirectCompileToo) {
  for (const char* level : {"-O2", "-O3"}) {
    const CompileOutput instrumented = compile("instrumented", {level, "-fprofile-generate"});
    EXPECT_EQ(instrumented.outcome, "parsed simplified");
    const Strings use{level,        "-fprofile-use=" + profile_of(instrumented),
                      "-flto=thin", "-Werror=backend-plugin",
                      "-mllvm",     "-no-pgo-warn-mismatch-comdat-weak=false"};
    const CompileOutput optimized = compile("optimized", use);
    EXPECT_EQ(optimized.outcome, "reused simplified");
    EXPECT_EQ(optimized.errors, "");
    EXPECT_THAT(text_of(optimized), HasSubstr("\"function_entry_count\", i64 1000}"));

    Command direct = launcher_command("optimized", use);
    direct.env["PGO_BUILD_CC_CACHE"] = "";
    const CompileOutput expected = run(direct);
    EXPECT_EQ(expected.errors, "");
    EXPECT_THAT(optimized.notes, HasSubstr(" _ZN4Base3getEi\n"));
    EXPECT_EQ(optimized.notes, expected.notes);
    EXPECT_EQ(optimized.depfile, expected.depfile);
  }
}

TEST_P(Simplified, FollowsAnEditAndLeavesAStaleProfileToClang) {
  const std::string use = "-fprofile-use=" + profile_of(compile("stage", {"-fprofile-generate"}));
  scratch.write("src/main.cpp", "int main() { return 41 + 1; }\n");
  const CompileOutput stale = compare("optimized", {use, "-flto=thin"});
  EXPECT_THAT(stale.errors, HasSubstr("hash mismatch"));
  EXPECT_EQ(stale.outcome, "parsed");
  const CompileOutput quick = compile("tests", {"-fno-rtti", "-Xclang", "-O0"});
  EXPECT_EQ(quick.outcome, "parsed");
  EXPECT_EQ(compile("tests", {"-Xclang", "-O0"}).outcome, "reused simplified");
}

TEST_P(Simplified, IsNotUsedWhereClangWouldDoOtherWork) {
  const std::string use = "-fprofile-use=" + train();
  EXPECT_EQ(outcome("stage", {use}), "parsed");
  EXPECT_EQ(outcome("stage", {use, "-flto=thin", "-fcs-profile-generate"}), "reused");
  EXPECT_EQ(outcome("stage", {"-flto=thin"}), "reused");
  EXPECT_EQ(outcome("stage", {"-fprofile-generate", "-Os"}), "parsed");
  env.erase("PGO_BUILD_CC_SIMPLIFY");
  EXPECT_EQ(outcome("stage", {"-Xclang", "-O0"}), "direct flag:-Xclang");
}

TEST(PassesBeforeCounters, AreEmptyForAPipelineThatIsNotKnown) {
  const std::string start = "inferattrs,ipsccp,globalopt";
  const std::string inliner = ",cgscc(inline<only-mandatory>,inline,function(sroa<a,b>)),globaldce";
  const std::string rest = ",pgo-instr-gen,instrprof";
  EXPECT_EQ(passes_before_counters(start + inliner + rest, false), start + inliner);
  EXPECT_THAT(passes_before_counters(start + inliner + rest, true), HasSubstr("<no-func-spec>"));
  for (const std::string& other : {start + ",new-pass" + inliner + rest, start + inliner,
                                   start + rest, start + inliner + inliner + rest, std::string()})
    EXPECT_EQ(passes_before_counters(other, true), "") << other;
}

} // namespace
} // namespace pgo_build::test

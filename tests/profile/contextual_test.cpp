// Contextual profiles: the collector in a real program, and clang 22 as the reader of the result.
#include "pgo_build/profile/contextual.hpp"

#include "fixture.hpp"
#include "pgo_build/profile/context_tree.hpp"
#include "pgo_build/support/json.hpp"

#include <numeric>
#include <rapidcheck.h>

namespace pgo_build::test {
namespace {

constexpr std::string_view served_source = R"(
  void exit(int);
  volatile int sink;
  __attribute__((noinline)) static void work(int large) {
    if (large) { for (int i = 0; i < large; ++i) sink += i; } else sink = 0;
  }
  __attribute__((noinline)) void serve(int last) { work(0); work(7); if (last) exit(0); }
  __attribute__((noinline)) void idle(void) { sink = 1; }
)";
constexpr std::string_view serving_main = R"(
  void serve(int);
  int main(int argc, char** argv) { for (int i = 1; i <= 100; ++i) serve(argc > 1 && i == 50); }
)";

class Contextual : public ProfileTest {
protected:
  void compile(const Strings& files, const Strings& flags) {
    Strings args{llvm_tool(22, "clang"), "-O2", "-flto=thin", "-fuse-ld=lld"};
    append(args, files);
    append(args, flags);
    run(args);
  }

  void instrument(const Strings& files) {
    if (!fs::exists(scratch / "collector.o"))
      run({llvm_tool(22, "clang"), "-O2", "-fPIC", "-Wall", "-Wextra", "-Werror", "-c",
           checkout_path("caches/contextual_collector.c"), "-o", "collector.o"});
    const std::string builtins(
        trim(run({llvm_tool(22, "clang"), "--rtlib=compiler-rt", "--print-libgcc-file-name"})));
    compile(files, {"-fprofile-generate", "-mllvm", "-profile-context-root=serve", "-mllvm",
                    "-profile-context-root=idle", "-noprofilelib", "collector.o",
                    replace_all(builtins, "builtins", "ctx_profile"), "-lstdc++"});
  }

  void build_app() {
    scratch.write("serve.c", served_source);
    scratch.write("main.c", serving_main);
    instrument({"serve.c", "main.c", "-o", "app"});
  }

  fs::path train(const std::string& folder, Strings args = {}) {
    args.insert(args.begin(), scratch / "app");
    const Captured ran = capture({args, scratch.path(), {{"PGO_BUILD_PROFILE_DIR", folder}}});
    EXPECT_TRUE(ran.status.ok());
    EXPECT_EQ(ran.err, "");
    return scratch / folder;
  }
};

TEST(FunctionGuid, IsTheStartOfTheMd5) {
  EXPECT_EQ(function_guid(""), 0x04b2008fd98c1dd4);
  EXPECT_EQ(function_guid("main"), 15822663052811949562U);
  const Scratch scratch;
  for (const std::size_t size : {55, 56, 64, 200}) {
    const std::string name(size, 'x');
    EXPECT_EQ(fmt::format("{:016x}", __builtin_bswap64(function_guid(name))),
              output_of({{"md5sum", scratch.write("name", name)}}).substr(0, 16));
  }
}

TEST_F(Contextual, ACalleeHasCountersForEachCallSite) {
  build_app();
  train("raw");
  EXPECT_EQ(files_under(train("raw")).size(), 2);
  merge({{3, scratch / "raw"}});
  name_contextual_functions(merged, {"main", "serve", "idle", "work.llvm.123"},
                            {"main.c", "serve.c"});
  merge({{1, merged}});

  const std::vector<ContextualRoot> roots = contextual_roots(merged);
  ASSERT_EQ(roots.size(), 1);
  EXPECT_TRUE(roots[0].is("serve"));
  EXPECT_FALSE(roots[0].is("idle"));
  EXPECT_EQ(roots[0].entries, 600);

  const Json callees = parse_json(show_profile(merged, tools, true))["roots"][0]["callees"];
  ASSERT_EQ(callees.size(), 2);
  EXPECT_EQ(callees[0]["name"], "serve.c;work");
  EXPECT_EQ(callees[1]["counters"][0], 600);
  EXPECT_NE(callees[0]["counters"], callees[1]["counters"]);
  EXPECT_THAT(show_profile(merged, tools, false),
              AllOf(HasSubstr("\n  serve [600"), HasSubstr("\n    call 1: serve.c;work [600"),
                    HasSubstr("outside any root:\n  main [6")));
}

TEST_F(Contextual, EachInlinedCopyGetsTheBranchWeightsOfItsOwnContext) {
  scratch.write("work.c", "volatile int sink;\n"
                          "void work(int large) { if (large) { sink = 1; sink = 2; } }");
  scratch.write("serve.c", "void work(int);\nvolatile int one = 1;\n__attribute__((noinline))\n"
                           "void serve(int zero) { work(zero); work(one); }");
  instrument({"work.c", "serve.c", scratch.write("main.c", serving_main), "-o", "app"});
  merge({{1, train("raw")}});
  name_contextual_functions(merged, {"main", "serve", "work"}, {});
  compile({"work.c", "serve.c", "main.c"}, {"-c", "-mllvm", "-use-ctx-profile=merged"});
  compile({"work.o", "serve.o", "main.o"},
          {"-o", "fast", "-Wl,-mllvm,-use-ctx-profile=merged",
           "-Wl,-mllvm,-ctx-profile-force-is-specialized", "-Wl,--save-temps"});
  run({scratch / "fast"});
  const std::string optimized = run({llvm_tool(22, "llvm-dis"), "serve.o.4.opt.bc", "-o", "-"});
  // Over both calls the branch is even. LLVM multiplies counters by the root's 100 entries.
  EXPECT_THAT(optimized, AllOf(HasSubstr("\"branch_weights\", i32 10000, i32 0}"),
                               HasSubstr("\"branch_weights\", i32 0, i32 10000}")));
}

TEST_F(Contextual, TheCollectorSurvivesExitBelowARootAndIsIdleWithoutAFolder) {
  build_app();
  EXPECT_EQ(contextual_roots(train("raw", {"exit"})).at(0).entries, 50);
  const Paths before = files_under(scratch.path());
  train("");
  EXPECT_EQ(files_under(scratch.path()), before);

  const fs::path good = files_under(scratch / "raw").at(0);
  const std::string whole = read_file(good);
  for (std::size_t size = 0; size < whole.size(); ++size)
    ASSERT_THAT(refusal({{1, good}, {1, scratch.write("cut", whole.substr(0, size))}}),
                HasSubstr("/cut is "))
        << size;
  EXPECT_THAT(refusal({{1'000'000'000'000'000'000, good}}), HasSubstr("overflow"));
  EXPECT_THAT(refusal({{1, good}}, true), HasSubstr("no text form"));
}

TEST_F(Contextual, AProgramAndItsLibraryWriteOneProfile) {
  instrument({scratch.write("serve.c", served_source), "-fPIC", "-shared", "-o", "libserve.so"});
  instrument({scratch.write("main.c", serving_main), scratch / "libserve.so", "-o", "app"});
  EXPECT_EQ(files_under(train("raw")).size(), 1);
  EXPECT_EQ(contextual_roots(scratch / "raw").at(0).entries, 100);
}

/// A tree whose context number `index` hangs below `parents[index]`, an earlier one.
ContextTree tree_of(const std::vector<std::uint64_t>& parents, std::uint64_t count) {
  ContextTree tree(ProfileFiles{});
  tree.contexts[{ContextTree::roots, 0, 1}] = {2, {count}, count};
  for (std::uint64_t index = 0; index < parents.size(); ++index)
    tree.contexts[{2 + parents[index], static_cast<std::int64_t>(index % 3), index}] = {
        3 + index, {count, count * index}};
  return tree;
}

TEST_F(Contextual, SumsAnyTreeContextByContext) {
  EXPECT_TRUE(rc::check([&] {
    std::vector<std::uint64_t> parents(*rc::gen::inRange(0, 30));
    for (std::uint64_t index = 0; index < parents.size(); ++index)
      parents[index] = *rc::gen::inRange<std::uint64_t>(0, index + 1);
    const std::uint64_t one = *rc::gen::arbitrary<std::uint32_t>();
    const std::uint64_t two = *rc::gen::arbitrary<std::uint32_t>();
    RC_ASSERT(merge({{5, scratch.write("one", tree_of(parents, one).bytes())},
                     {1, scratch.write("two", tree_of(parents, two).bytes())}}) ==
              tree_of(parents, (5 * one) + two).bytes());
  }));
}

TEST_F(Contextual, HandlesTheTreeOfADeepRecursion) {
  std::vector<std::uint64_t> chain(20'000);
  std::iota(chain.begin(), chain.end(), 0);
  EXPECT_TRUE(merge({{2, scratch.write("deep", tree_of(chain, 1).bytes())}}) ==
              tree_of(chain, 2).bytes());
  EXPECT_THAT(show_profile(merged, tools, false), HasSubstr("(callees not shown)"));
}

} // namespace
} // namespace pgo_build::test

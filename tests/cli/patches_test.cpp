// Flags change the pipeline's document, and the reader sees only the result.
#include "harness/scratch.hpp"
#include "pgo_build/cli/patches.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/pipeline/pipeline_file.hpp"
#include "pgo_build/pipeline/reader.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

/// A file in the current folder that has `members`, after these flags.
Document flagged(const std::string& members, const Strings& flags) {
  Document document = parse_document(R"({"targets": ["app"], "train": [], )" + members + "}",
                                     "p.json", fs::current_path(), pgo_mode_names());
  apply_flags(std::get<BuildArguments>(parse_arguments(flags)), document);
  return document;
}

Pipeline pipeline_of(const Document& document) { return read_pipeline(document, pgo_mode_names()); }

TEST(Flags, GiveTheDocumentThatTheirKeysWould) {
  const Strings flags =
      split("--target=a --helper=h --compiler=gcc -C c.cmake --preset=p --toolchain=t/../t.cmake "
            "--emulator=qemu --external-projects --uninstrumented=u --pgo=CS --lto=full "
            "--bolt=perf --bolt-arg=-x --bolt-instrument-arg=-y --benchmark-time=2.5 --tune "
            "--tune-allow=non-pie,compiler --allocator=jemalloc --prefix=/opt/a/ "
            "--check-target=test --non-pie -DA=1 --train=true --benchmark=false --input=data",
            ' ');
  EXPECT_EQ(parse_json(flagged(R"("version": 1)", flags).text()), parse_json(R"({
    "version": 1, "targets": ["a"], "helpers": ["h"], "compiler": "gcc", "preset": "p",
    "cmake": {"caches": ["c.cmake"], "defines": {"A": "1"}}, "toolchain": "t.cmake",
    "emulator": ["qemu"], "external_projects": true, "uninstrumented": ["u"], "pgo": "cs",
    "lto": "full", "bolt": "perf", "bolt_args": ["-x"], "bolt_instrument_args": ["-y"],
    "benchmark_time": 2.5, "tune_allow": ["non-pie", "compiler"], "allocator": "jemalloc",
    "prefix": "/opt/a", "check_targets": ["test"], "non_pie": true,
    "train": [{"shell": "true", "cwd": ".", "inputs": ["data"]}],
    "benchmark": [{"shell": "false", "cwd": ".", "inputs": ["data"]}]})"));
}

TEST(Flags, AddToSomeListsAndReplaceOthers) {
  const Pipeline pipeline = pipeline_of(
      flagged(R"("helpers": ["a"], "tune_allow": ["all"], "bolt_args": ["-x=1", "-y"])",
              {"--helper=b", "--helper=a", "--tune", "--tune-allow=allocator", "--bolt-arg=-x=2"}));
  EXPECT_THAT(pipeline.helpers, ElementsAre("a", "b"));
  EXPECT_THAT(pipeline.tune_allow, ElementsAre("allocator"));
  EXPECT_THAT(pipeline.bolt_args, ElementsAre("-y", "-x=2"));
}

TEST(Flags, ADefinitionWinsOverEveryOtherWayToSetItsVariable) {
  const Pipeline pipeline = pipeline_of(flagged(
      R"("prefix": "/opt", "cmake": {"defines": {"A:BOOL": true, "V": 3.10}},
         "stages": {"optimized": {"defines": {"A": 1}}})",
      {"-DA:BOOLEAN=OFF", "-DCMAKE_INSTALL_PREFIX=/usr"}));
  EXPECT_THAT(pipeline.settings.defines,
              ElementsAre(Pair("A:STRING", "OFF"), Pair("CMAKE_INSTALL_PREFIX", "/usr"),
                          Pair("V", "3.10")));
  EXPECT_THAT(pipeline.stages.at(StageKind::Optimized).defines, IsEmpty());
  EXPECT_EQ(pipeline.prefix, "");
}

TEST(Flags, ADefinitionLeavesTheStagesOfLlvmThatItDoesNotReach) {
  const std::string own = R"({"defines": {"LLVM_TARGETS_TO_BUILD": "X86"}})";
  const Pipeline pipeline = pipeline_of(
      flagged(R"("kind": "llvm", "stages": {"stage1": )" + own + R"(, "optimized": )" + own + "}",
              {"-DLLVM_TARGETS_TO_BUILD=all"}));
  EXPECT_EQ(pipeline.stages.at(StageKind::Stage1).defines.size(), 1U);
  EXPECT_THAT(pipeline.stages.at(StageKind::Optimized).defines, IsEmpty());
}

TEST(Flags, TheirPathsStartInTheCurrentFolderWhereverTheFileIs) {
  const Pipeline pipeline =
      pipeline_of(flagged(R"("base": "/no/such", "toolchain": "t")", {"--train=true", "-Cc"}));
  EXPECT_EQ(pipeline.toolchain, "/no/such/t");
  EXPECT_THAT(pipeline.settings.caches, ElementsAre(fs::current_path() / "c"));
  EXPECT_EQ(pipeline.train.at(0).cwd, fs::current_path());
}

TEST(Flags, TheReaderBlamesTheirFaultsOnTheCommandLine) {
  EXPECT_THAT([] { pipeline_of(flagged(R"("version": 1)", {"--train=${taget:app}"})); },
              testing::ThrowsMessage<Error>(
                  HasSubstr("the command line: train[0].shell: unknown placeholder")));
}

} // namespace
} // namespace pgo_build::test

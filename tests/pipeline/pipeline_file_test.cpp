// What a valid pipeline file means.
#include "harness/scratch.hpp"
#include "pipeline/refusal.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(PipelineFile, NeedsOnlyTargetsAndTrain) {
  const Pipeline pipeline = parse_text(R"({"targets": ["app"], "train": []})");
  EXPECT_EQ(pipeline.targets, Strings{"app"});
  EXPECT_EQ(pipeline.pgo, "ir");
  EXPECT_EQ(pipeline.source, std::nullopt);
  EXPECT_EQ(pipeline.install, std::nullopt);
}

TEST(PipelineFile, ReadsTheProject) {
  const Pipeline pipeline = parse_text(file_with(R"(
    "$schema": "x", "version": 1, "kind": "llvm", "source": "./", "helpers": ["a", "b", "a"],
    "cmake": {"defines": {"A": true, "B:BOOL": false, "C": 3.10, "D": ["x", "y"], "E": "${ORIGIN}"},
              "caches": ["c.cmake", "/d.cmake"], "cflags": ["-g", "-g"], "ldflags": ["-s"]},
    "stages": {"stage1": {"targets": ["lld"]}})"));
  EXPECT_EQ(pipeline.kind, ProjectKind::Llvm);
  EXPECT_EQ(pipeline.source, "/base");
  EXPECT_THAT(pipeline.helpers, ElementsAre("a", "b"));
  const Definitions defines = {
      {"A", "ON"}, {"B:BOOL", "OFF"}, {"C", "3.10"}, {"D", "x;y"}, {"E", "${ORIGIN}"}};
  EXPECT_EQ(pipeline.settings.defines, defines);
  EXPECT_THAT(pipeline.settings.caches, ElementsAre("/base/c.cmake", "/d.cmake"));
  EXPECT_THAT(pipeline.settings.cflags, ElementsAre("-g", "-g"));
  EXPECT_THAT(pipeline.settings.ldflags, ElementsAre("-s"));
  EXPECT_THAT(pipeline.stages.at(StageKind::Stage1).targets, ElementsAre("lld"));
}

TEST(PipelineFile, ReadsTheOptimizations) {
  const Pipeline pipeline = parse_text(file_with(R"(
    "pgo": "contextual", "lto": "thin", "bolt": "LBR", "bolt_args": ["-a"],
    "bolt_instrument_args": ["-b"], "contextual_roots": ["serve"], "continuous": true,
    "atomic_counters": true, "partial_training": true)"));
  EXPECT_EQ(pipeline.pgo, "contextual");
  EXPECT_EQ(pipeline.lto, LtoMode::Thin);
  EXPECT_EQ(pipeline.bolt, BoltMode::Lbr);
  EXPECT_THAT(pipeline.bolt_args, ElementsAre("-a"));
  EXPECT_THAT(pipeline.bolt_instrument_args, ElementsAre("-b"));
  EXPECT_THAT(pipeline.contextual_roots, ElementsAre("serve"));
  EXPECT_TRUE(pipeline.continuous && pipeline.atomic_counters && pipeline.partial_training);
}

TEST(PipelineFile, InstallIsABooleanOrTargets) {
  EXPECT_EQ(parse_text(file_with(R"("install": true)")).install, std::nullopt);
  EXPECT_EQ(parse_text(file_with(R"("install": false)")).install, Strings{});
  EXPECT_EQ(parse_text(file_with(R"("install": ["put"])")).install, Strings{"put"});
}

TEST(PipelineFile, ReadsAWorkloadsOptions) {
  const Pipeline pipeline = parse_text(file_training(R"({
    "name": "a b/é", "run": ["${target:app}", ""], "weight": 3, "env": {"A": "${work}"},
    "cwd": "d", "stdin": "in", "expect": "ok", "only": "bolt", "timeout": 0.5,
    "allow_failure": true, "inputs": ["i"], "service": {"run": ["s"], "ready": ["r"], "stop": ["t"]}
  })"));
  const Workload& workload = pipeline.train.at(0);
  EXPECT_EQ(workload.name, "a b/é");
  EXPECT_THAT(std::get<RunWork>(workload.work).args, ElementsAre("${target:app}", ""));
  EXPECT_EQ(workload.base, "/base");
  EXPECT_EQ(workload.weight, 3U);
  EXPECT_EQ(workload.env.at("A"), "${work}");
  EXPECT_EQ(workload.cwd + workload.stdin_file + workload.inputs.at(0), "dini");
  EXPECT_EQ(workload.expect, "ok");
  EXPECT_EQ(workload.only, TrainOnly::Bolt);
  EXPECT_EQ(workload.timeout_seconds, 0.5);
  EXPECT_TRUE(workload.allow_failure);
  const Service service = workload.service.value_or(Service());
  EXPECT_EQ(service.run.at(0) + service.ready.at(0) + service.stop.at(0), "srt");
}

TEST(PipelineFile, ReadsEachKindOfWork) {
  const Pipeline pipeline = parse_text(R"({"targets": ["app"],
    "train": [{"profile": ["p"]},
              {"build": {"source": "s", "targets": ["t"], "defines": {"A": 1},
                         "replay": [{"under": "lib/", "largest": 2, "flags": ["-g"]}]}}],
    "benchmark": [{"shell": "true", "same_output": true, "weight": 2}],
    "check": [{"ctest": ["-R", "x"]}]})");
  EXPECT_THAT(std::get<ProfileWork>(pipeline.train.at(0).work).paths, ElementsAre("p"));
  const auto& build = std::get<BuildWork>(pipeline.train.at(1).work);
  EXPECT_EQ(build.source + build.targets.at(0) + build.defines.at("A"), "st1");
  EXPECT_EQ(build.replay.at(0).under + build.replay.at(0).flags.at(0), "lib/-g");
  EXPECT_EQ(build.replay.at(0).largest, 2U);
  EXPECT_EQ(std::get<ShellWork>(pipeline.benchmark.at(0).work).line, "true");
  EXPECT_EQ(pipeline.benchmark.at(0).same_output, true);
  EXPECT_THAT(std::get<TestWork>(pipeline.check.at(0).work).args, ElementsAre("-R", "x"));
}

TEST(PipelineFile, DefaultNamesAvoidTheGivenOnes) {
  const Pipeline pipeline = parse_text(
      file_training(R"({"shell": "a"}, {"shell": "b"}, {"shell": "c", "name": "workload-1"})"));
  EXPECT_EQ(pipeline.train.at(0).name, "workload-1-2");
  EXPECT_EQ(pipeline.train.at(1).name, "workload-2");
}

TEST(PipelineFile, AcceptsWhatWindowsEditorsSave) {
  const Scratch scratch;
  const fs::path file =
      scratch.write("é 1/p.json", "\xef\xbb\xbf// one\r\n{\"targets\": [\"app\"], /* two "
                                  "*/\r\n\"train\": [], \"source\": \"s\"}//");
  EXPECT_EQ(read_pipeline(load_document(file, {}), {}).source, real_path(scratch / "é 1/s"));
}

TEST(PipelineFile, TakesWorkloadsUpToTheLimit) {
  Strings workloads(10'000, R"({"run": ["a"]})");
  EXPECT_EQ(parse_text(file_training(join(workloads, ","))).train.back().name, "workload-10000");
  workloads.push_back(workloads.back());
  EXPECT_THAT(refusal_of_text(file_training(join(workloads, ","))), HasSubstr("limit of 10000"));
}

TEST(PipelineFile, EveryBuiltInPipelineParses) {
  const Strings names = builtin_pipeline_names();
  EXPECT_EQ(names.size() + 1, files_under(checkout_path("pipelines")).size());
  for (const std::string& name : names)
    EXPECT_FALSE(builtin_document(name, "/base").keys.at("targets").empty()) << name;
  EXPECT_THAT(refusal_of([] { builtin_document("pipeline.schema", "/base"); }),
              HasSubstr("unknown built-in pipeline"));
}

TEST(Modes, HaveNamesInAnyCase) {
  EXPECT_EQ(parse_lto_mode("Off"), LtoMode::Off);
  EXPECT_EQ(parse_bolt_mode("auto"), BoltMode::Auto);
  EXPECT_EQ(to_string(LtoMode::Full) + to_string(BoltMode::Perf), "fullperf");
  EXPECT_THAT(refusal_of([] { parse_lto_mode("thn"); }), HasSubstr(R"(did you mean "thin"?)"));
}

} // namespace
} // namespace pgo_build::test

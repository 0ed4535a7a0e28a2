// tuned.json holds all that the request did, and works from any folder.
#include "harness/scratch.hpp"
#include "pgo_build/pipeline/pipeline_file.hpp"
#include "pgo_build/support/json.hpp"
#include "pgo_build/tune/tuned_file.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

Json every_key() {
  return Json::parse(R"({"version": 1, "source": "/s", "targets": ["app"], "helpers": ["probe"],
    "compiler": "/bin/cc", "pgo": "ir", "lto": "full", "bolt": "perf", "partial_training": true,
    "allocator": "jemalloc", "non_pie": true, "static_cxx": true, "install": ["put"],
    "cmake": {"defines": {"A": ""}, "caches": ["/c"], "cflags": ["-g"], "ldflags": ["-s"]},
    "stages": {"baseline": {"targets": ["more"]}}, "uninstrumented": ["lib"], "preset": "p",
    "toolchain": "/t", "emulator": ["qemu"], "external_projects": true, "prefix": "/opt",
    "bolt_args": ["-a"], "bolt_instrument_args": ["-b"], "contextual_roots": ["f"],
    "continuous": true, "atomic_counters": true,
    "train": [{"name": "a", "run": ["${target:app}", ""], "weight": 2, "env": {"K": "v"},
               "cwd": "${source}/d", "stdin": "/in", "expect": "x", "only": "bolt", "timeout": 1.5,
               "allow_failure": true, "inputs": ["/i"],
               "service": {"run": ["s"], "ready": ["r"], "stop": ["t"]}},
              {"name": "b", "profile": ["/p"]},
              {"name": "c", "build": {"source": "/b", "targets": ["t"], "defines": {"B": "1"},
                                      "replay": [{"under": "u", "largest": 2, "flags": ["-g"]}]}}],
    "benchmark": [{"name": "d", "shell": "true", "same_output": true}], "benchmark_time": 2.5,
    "check_targets": ["test"],
    "check": [{"name": "e", "ctest": []}]})");
}

Json written(const std::string& text, const fs::path& base, const Definitions& extra = {}) {
  return Json::parse(tuned_file_text({.pipeline = parse_pipeline(text, "p.json", base, {"ir"}),
                                      .source = "/s",
                                      .extra_defines = extra}));
}

TEST(TunedFile, KeepsEveryKeyOfAPlainProject) {
  EXPECT_EQ(written(every_key().dump(), "/base"), every_key());
  Strings unwritten;
  const Json schema = read_json(checkout_path("pipelines/pipeline.schema.json"));
  for (const auto& [key, rule] : schema.at("properties").items())
    if (!every_key().contains(key))
      unwritten.push_back(key);
  EXPECT_THAT(unwritten, testing::IsSubsetOf({"$schema", "kind", "stage1", "precompiled_headers",
                                              "portable", "sysroot", "tune_allow"}));
}

TEST(TunedFile, MakesPathsAbsoluteAndTakesInTheCommandLinesDefinitions) {
  const Scratch scratch;
  const fs::path script = scratch.write("bin/train.sh", "");
  const Json keys = written(R"({"targets": ["app"], "install": false,
    "stages": {"optimized": {"defines": {"A:BOOL": true}}},
    "train": [{"run": ["bin/train.sh", "a/b"], "stdin": "in"}, {"shell": "x", "cwd": "."}]})",
                            scratch.path(), {{"A", "OFF"}});
  EXPECT_EQ(keys["train"][0]["run"], Json(Strings{script, "a/b"}));
  EXPECT_EQ(keys["train"][0]["stdin"], (scratch / "in").string());
  EXPECT_EQ(keys["train"][1]["cwd"], scratch.path().string());
  EXPECT_EQ(keys["cmake"]["defines"].dump(), R"({"A":"OFF"})");
  EXPECT_EQ(keys["stages"]["optimized"], Json::object());
  EXPECT_EQ(keys["install"], false);
}

} // namespace
} // namespace pgo_build::test

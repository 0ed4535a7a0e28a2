// What version 1 of each stored format holds still opens whole, and is still written.
#include "harness/project.hpp"
#include "pgo_build/engine/record.hpp"
#include "pgo_build/plan/candidate.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

fs::path sample(const std::string& name) {
  return checkout_path("tests/fixtures/version-1") / name;
}

/// The paths of a document's values, each with its type, and with the places in lists left out.
std::set<std::string> shape_of(const Json& document) {
  std::set<std::string> shape;
  const Json flat = document.flatten();
  for (const auto& [pointer, value] : flat.items()) {
    Strings parts = split(pointer, '/');
    std::erase_if(parts, [](const std::string& part) { return parse_unsigned(part).has_value(); });
    if (!value.is_null() && !contains(parts, "warnings"))
      shape.insert(join(parts, "/") + ": " + value.type_name());
  }
  return shape;
}

TEST(Version1, ItsRecordsGiveTodaysResults) {
  const fs::path folder = sample("out/.pgo-build/state");
  const RecordStore store(folder);
  for (const fs::path& file : files_under(folder))
    EXPECT_TRUE(store.load(file.stem()).value_or(Record()).finished) << file;
  const auto result = [&](const char* step) { return store.load(step).value_or(Record()).facts; };
  EXPECT_EQ(result("optimized.build").get<BuiltTree>().targets.at("app").type, TargetKind::Program);
  EXPECT_EQ(result("optimized.configure").get<Configured>().arguments.at(0), "cmake");
  EXPECT_EQ(result("train.loop").get<Trained>().ran, Strings{"app"});
  EXPECT_EQ(result("profile.merge").get<ProfileInfo>().training.at(0).name, "loop");
  EXPECT_EQ(result("bolt.optimize").get<BoltedPrefix>().files.at(0).file, "bin/app");
  EXPECT_EQ(result("final.prepare").get<Prefix>().products.at("app"), "bin/app");
}

TEST(Version1, ItsPipelineRunsInItsOutFolderAndEveryFieldIsStillWritten) {
  const Project project;
  project.write("pgo-build.json", read_file(sample("pgo-build.json")));
  fs::copy(sample("out"), project.out, fs::copy_options::recursive);
  for (const char* claimed : {"optimized/CMakeCache.txt", "pgo_profile.prof",
                              "optimized/.cmake/api/v1/query/client-pgo-build/codemodel-v2"})
    write_file(project.out / claimed, "");
  const fs::path archive = project.scratch / "app.tar.gz";
  const Ran ran = project.succeed({"--benchmark-time", "0.1", "--package", archive});
  EXPECT_THAT(shape_of(ran.report),
              testing::IsSupersetOf(shape_of(read_json(sample("report.json")))));
  const std::string manifest = "pgo-build-manifest.json";
  EXPECT_THAT(shape_of(parse_json(output_of({.args = {"tar", "xOf", archive, manifest}}))),
              testing::IsSupersetOf(shape_of(read_json(sample(manifest)))));
}

} // namespace
} // namespace pgo_build::test

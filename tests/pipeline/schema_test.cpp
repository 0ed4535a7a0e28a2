// The schema, the manual and the parser agree. The parser lists what it knows when it refuses.
#include "harness/scratch.hpp"
#include "pgo_build/support/json.hpp"
#include "pipeline/refusal.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

Json schema_at(const std::string& pointer) {
  return read_json(checkout_path("pipelines/pipeline.schema.json")).at(Json::json_pointer(pointer));
}

Strings names_offered_for(const std::string& text) {
  const std::string evidence = split(refusal_of_text(text), '\n').at(1);
  return split(replace_all(evidence.substr(evidence.find(':') + 1), ",", ""), ' ');
}

TEST(Schema, HasTheParsersKeysAndSoHasTheManual) {
  const std::map<std::string, std::string> probes = {
      {"", file_with(R"("?": 1)")},
      {"/definitions/cmake", file_with(R"("cmake": {"?": 1})")},
      {"/definitions/meson", file_with(R"("kind": "meson", "meson": {"?": 1})")},
      {"/definitions/make", file_with(R"("kind": "make", "make": {"?": 1})")},
      {"/definitions/stages", file_with(R"("stages": {"?": 1})")},
      {"/definitions/stage", file_with(R"("stages": {"optimized": {"?": 1}})")},
      {"/definitions/workload", file_training(R"({"?": 1})")},
      {"/definitions/build", file_training(R"({"build": {"?": 1}})")},
      {"/definitions/replay", file_training(R"({"build": {"replay": [{"?": 1}]}})")},
      {"/definitions/service", file_training(R"({"shell": "a", "service": {"?": 1}})")}};
  const std::string manual = read_file(checkout_path("docs/pipeline-file.md"));
  for (const auto& [pointer, text] : probes) {
    const Json properties = schema_at(pointer + "/properties");
    Strings keys;
    for (const auto& property : properties.items()) {
      keys.push_back(property.key());
      EXPECT_TRUE(contains(manual, "`" + property.key() + "`")) << property.key();
    }
    Strings offered = names_offered_for(text);
    if (pointer == "/definitions/stage") // Its keys depend on the build system.
      append_new(offered, names_offered_for(
                              replace_all(text, R"("stages")", R"("kind": "meson", "stages")")));
    EXPECT_THAT(offered, testing::UnorderedElementsAreArray(keys)) << pointer;
  }
}

TEST(Schema, HasTheParsersValues) {
  for (const std::string key : {"kind", "pgo", "lto", "bolt"})
    EXPECT_EQ(names_offered_for(file_with("\"" + key + R"(": "?")")),
              schema_at("/properties/" + key + "/enum").get<Strings>());
  EXPECT_EQ(names_offered_for(file_training(R"({"shell": "a", "only": "?"})")),
            schema_at("/definitions/workload/properties/only/enum").get<Strings>());
}

} // namespace
} // namespace pgo_build::test

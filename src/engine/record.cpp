#include "pgo_build/engine/record.hpp"

#include "pgo_build/engine/out_folder.hpp"
#include "pgo_build/support/hash.hpp"

namespace pgo_build {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Usage, cpu_seconds, max_rss_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cost, wall_seconds, usage)
PGO_BUILD_JSON(Record, finished, inputs, outputs, digest, facts, warnings, released, spent,
               unfinished)

namespace {

constexpr int record_version = 1;

} // namespace

fs::path RecordStore::file_of(const std::string& step) const {
  return folder_ / (safe_file_name(step) + ".json");
}

std::optional<Record> RecordStore::load(const std::string& step) const {
  try {
    const Json stored = read_json(file_of(step));
    const Json& record = stored.at("record");
    if (stored.at("version") == record_version &&
        stored.at("checksum") == hash_text(to_text(record)))
      return record.get<Record>();
    return std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void RecordStore::save(const std::string& step, const Record& record) const {
  const Json json = record;
  write_file(file_of(step), to_text(Json{{"version", record_version},
                                         {"checksum", hash_text(to_text(json))},
                                         {"record", json}}));
}

} // namespace pgo_build

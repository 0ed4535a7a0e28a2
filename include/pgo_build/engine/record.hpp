// What is saved of a step's last run.
#pragma once

#include "pgo_build/engine/events.hpp"
#include "pgo_build/engine/inputs.hpp"
#include "pgo_build/support/json.hpp"

namespace pgo_build {

struct Record {
  bool finished = false; ///< False from the moment a step starts until its outputs are whole.
  Description inputs;
  Description outputs; ///< Hashes by path; an empty one only has to exist.
  std::string digest;  ///< Stands for the result in the inputs of the steps that need it.
  Json facts = Json::object();
  Strings warnings;
  bool released = false; ///< Its files were deleted to save disk.
  Cost spent;            ///< On the last result.
  Cost unfinished;       ///< By runs that failed or were interrupted since.
};

class RecordStore {
public:
  explicit RecordStore(fs::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] bool has(const std::string& step) const { return fs::exists(file_of(step)); }
  /// Nothing if the record is absent or damaged.
  [[nodiscard]] std::optional<Record> load(const std::string& step) const;
  void save(const std::string& step, const Record& record) const;

private:
  [[nodiscard]] fs::path file_of(const std::string& step) const;

  fs::path folder_;
};

} // namespace pgo_build

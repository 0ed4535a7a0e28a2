// Makes the prefix that is verified, checked and published: the chosen one, stripped if asked.
#pragma once

#include "pgo_build/measure/measurement.hpp"

namespace pgo_build {

struct Prepared : Prefix {
  std::string variant; ///< The candidate's name.
};
PGO_BUILD_JSON(Prepared, root, products, library_folders, size, variant)

/// What is about to ship: one of `candidates`, as the step `prepared` leaves it in `root`.
struct Shipment {
  std::vector<Candidate> candidates;
  StepRef<Prepared> prepared;
  fs::path root;

  /// In a dry run, the last one.
  [[nodiscard]] const Candidate& chosen(const Results& results) const;
  [[nodiscard]] Prefix prefix(const Results& results) const;
};

/// Takes the measurement's choice, or else the last of `candidates` that was built.
Shipment add_prepare(Plan& plan, const std::vector<Candidate>& candidates,
                     const std::optional<Measurement>& measurement);

} // namespace pgo_build

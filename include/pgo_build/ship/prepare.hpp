// Makes the prefix that is verified, checked and published: the chosen one, stripped if asked.
#pragma once

#include "pgo_build/measure/measurement.hpp"

namespace pgo_build {

struct Prepared : Prefix {
  std::string variant;      ///< The candidate's name.
  Strings needed_libraries; ///< Those that its files load, and that it does not hold.
  std::string least_glibc;
  std::string least_cpu;
  std::map<std::string, std::uint64_t> sizes; ///< Of each product.
};
PGO_BUILD_JSON(Prepared, PGO_BUILD_PREFIX_FIELDS, variant, needed_libraries, least_glibc, sizes,
               least_cpu)

/// What is about to ship: one of `candidates`, as the step `prepared` leaves it in `root`.
struct Shipment {
  std::vector<Candidate> candidates;
  StepRef<Prepared> prepared;
  fs::path root;

  /// In a dry run, the last one.
  [[nodiscard]] const Candidate& chosen(const Results& results) const;
  [[nodiscard]] Prefix prefix(const Results& results) const;
  /// Lets a step read the result of each candidate's build, and `before_bolt`.
  void wait_for_builds(Step& step, bool uses_their_trees) const;
  /// The prefix that BOLT started from; without a root if BOLT's files were not chosen.
  [[nodiscard]] Prefix before_bolt(const Results& results) const;
};

/// Strips every program and shared library under --strip, and else those that the project would.
void strip_prefix(const Plan& plan, const Prefix& prefix, StepContext& context);

/// Takes the measurement's choice, or else the last of `candidates` that was built.
Shipment add_prepare(Plan& plan, const std::vector<Candidate>& candidates,
                     const std::optional<Measurement>& measurement);

} // namespace pgo_build

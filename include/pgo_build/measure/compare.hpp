// The steps that compare the candidates, and that hold the result to --min-speedup.
#pragma once

#include "pgo_build/measure/benchmark.hpp"
#include "pgo_build/measure/choice.hpp"

namespace pgo_build {

/// By the benchmark's name.
using BenchmarkSteps = std::map<std::string, StepRef<Timed>>;

/// `candidates` are in the order of the pipeline, from the baseline.
StepRef<Choice> add_comparison(Plan& plan, const BenchmarkSteps& benchmarks,
                               const std::vector<Candidate>& candidates);

StepId add_speedup_gate(Plan& plan, const StepRef<Choice>& choice, double min_speedup);

/// Timings under an emulator decide nothing.
ShipRule ship_rule(const Plan& plan);

} // namespace pgo_build

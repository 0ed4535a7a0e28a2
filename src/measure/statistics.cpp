#include "pgo_build/measure/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace pgo_build {

LogRatio estimate_speedup(const std::vector<double>& baseline, const std::vector<double>& variant) {
  std::vector<double> logs;
  logs.reserve(baseline.size());
  for (std::size_t round = 0; round < baseline.size(); ++round)
    logs.push_back(std::log(baseline[round] / variant.at(round)));
  std::ranges::sort(logs);
  const std::ptrdiff_t cut = std::ssize(logs) / 5;
  const auto kept = static_cast<double>(std::ssize(logs) - (2 * cut));
  const double trimmed_mean = std::accumulate(logs.begin() + cut, logs.end() - cut, 0.0) / kept;

  // The spread of a trimmed mean is that of the sample with its tails pulled in.
  std::fill(logs.begin(), logs.begin() + cut, *(logs.begin() + cut));
  std::fill(logs.end() - cut, logs.end(), *(logs.end() - cut - 1));
  const double centre =
      std::accumulate(logs.begin(), logs.end(), 0.0) / static_cast<double>(logs.size());
  double squares = 0;
  for (const double value : logs)
    squares += (value - centre) * (value - centre);
  return {trimmed_mean, squares / (kept * (kept - 1)), kept - 1};
}

Interval speedup_interval(const std::vector<LogRatio>& estimates) {
  double sum = 0;
  double variance = 0;
  double welch = 0;
  double weights = 0;
  for (const LogRatio& estimate : estimates) {
    const double spread = estimate.weight * estimate.weight * estimate.variance;
    sum += estimate.weight * estimate.mean;
    variance += spread;
    welch += spread * spread / estimate.degrees_of_freedom;
    weights += estimate.weight;
  }
  const boost::math::students_t distribution(welch > 0 ? variance * variance / welch : 1);
  const double margin = boost::math::quantile(distribution, 0.975) * std::sqrt(variance);
  return {std::exp(sum / weights), std::exp((sum - margin) / weights),
          std::exp((sum + margin) / weights)};
}

double median(std::vector<double> values) {
  if (values.empty())
    return 0;
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

} // namespace pgo_build

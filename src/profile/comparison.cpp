#include "pgo_build/profile/comparison.hpp"

#include "pgo_build/profile/kind.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/json.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

/// A second round's records count again what the first round's hold.
bool repeats_first_round(const FunctionCounts& function) {
  return function.context_sensitive && !function.blocks.empty();
}

std::string without_folder(const std::string& name) {
  const std::size_t file_end = name.rfind(';');
  return file_end == std::string::npos ? name : name.substr(name.rfind('/', file_end) + 1);
}

UntrainedFunction untrained_part(const FunctionCounts& function, const std::vector<bool>& ran) {
  UntrainedFunction missed{.name = function.name, .was_entered = !ran.empty()};
  for (std::size_t block = 0; block < function.blocks.size(); ++block) {
    if (function.blocks[block] == 0 || (block < ran.size() && ran[block]))
      continue;
    missed.count = saturating_sum(missed.count, function.blocks[block]);
  }
  return missed;
}

/// The counts of a profile's functions that ran.
struct BlockCounts {
  using Body = std::pair<std::string, std::uint64_t>; ///< A name, and a hash of the control flow.

  BlockCounts(const fs::path& profile, const ProfileTools& tools) {
    for_each_function(profile, tools, [&](const FunctionCounts& function) {
      if (function.count == 0 || repeats_first_round(function))
        return;
      std::vector<float>& sum = bodies[{without_folder(function.name), function.hash}];
      sum.resize(std::max({sum.size(), function.blocks.size(), std::size_t{1}}));
      if (function.blocks.empty())
        sum[0] += static_cast<float>(function.count);
      for (std::size_t block = 0; block < function.blocks.size(); ++block)
        sum[block] += static_cast<float>(function.blocks[block]);
    });
    for (const auto& [body, counts] : bodies)
      for (const float count : counts)
        total += count;
    if (total == 0)
      throw bad_input("the profile " + profile.string() + " has no counts", "train again");
  }

  [[nodiscard]] double share(const Body& body, std::size_t block) const {
    const auto found = bodies.find(body);
    return found == bodies.end() || block >= found->second.size() ? 0
                                                                  : found->second[block] / total;
  }

  std::map<Body, std::vector<float>> bodies;
  double total = 0;
};

} // namespace

Coverage training_coverage(const fs::path& training, const fs::path& use,
                           const ProfileTools& tools) {
  std::map<std::uint64_t, std::vector<bool>> trained;
  for_each_function(training, tools, [&](const FunctionCounts& function) {
    if (function.count != 0)
      trained[hash_number(function.name, function.hash)].assign(function.blocks.begin(),
                                                                function.blocks.end());
  });
  Coverage coverage;
  std::vector<UntrainedFunction>& listed = coverage.untrained;
  double total = 0;
  double outside = 0;
  for_each_function(use, tools, [&](const FunctionCounts& function) {
    if (function.count == 0 || repeats_first_round(function))
      return;
    const std::vector<bool>& ran = trained[hash_number(function.name, function.hash)];
    const UntrainedFunction missed = untrained_part(function, ran);
    total += static_cast<double>(function.count);
    outside += static_cast<double>(missed.count);
    if (missed.count == 0)
      return;
    listed.insert(
        std::ranges::upper_bound(listed, missed.count, std::greater<>(), &UntrainedFunction::count),
        missed);
    listed.resize(std::min(listed.size(), untrained_listed));
  });
  if (total > 0)
    coverage.share = 1 - (outside / total);
  return coverage;
}

ProfileDifference diff_profiles(const fs::path& a, const fs::path& b, const ProfileTools& tools) {
  if (const std::string kind = profile_kind(a), other = profile_kind(b); kind != other)
    throw bad_input(fmt::format("cannot compare {} with {}", a.string(), b.string()),
                    "give two profiles of one kind",
                    {a.string() + ": " + kind, b.string() + ": " + other});
  const BlockCounts first(a, tools);
  const BlockCounts second(b, tools);
  ProfileDifference result;
  std::map<std::string_view, FunctionDifference> by_name;
  for (const auto& [body, counts] : first.bodies) {
    FunctionDifference& function = by_name[body.first];
    for (std::size_t block = 0; block < counts.size(); ++block) {
      const double share = counts[block] / first.total;
      const double common = std::min(share, second.share(body, block));
      function.share_a += share;
      function.difference -= common;
      result.overlap += common;
    }
  }
  for (const auto& [body, counts] : second.bodies)
    for (const float count : counts)
      by_name[body.first].share_b += count / second.total;

  constexpr double rounding_error = 1e-9;
  constexpr std::size_t most_listed = 20;
  for (auto& [name, function] : by_name) {
    function.name = name;
    function.difference += (function.share_a + function.share_b) / 2;
    if (function.difference > rounding_error)
      result.functions.push_back(std::move(function));
  }
  std::ranges::sort(result.functions, {}, [](const FunctionDifference& function) {
    return std::pair(-function.difference, std::string_view(function.name));
  });
  result.functions.resize(std::min(result.functions.size(), most_listed));
  result.overlap = result.functions.empty() ? 1 : std::min(result.overlap, 1.0);
  return result;
}

std::string show_difference(const ProfileDifference& difference, bool json) {
  constexpr int layout_version = 1;
  std::string text = fmt::format("overlap: {:.1f}%\n", 100 * difference.overlap);
  if (!difference.functions.empty())
    text += "\nlargest differences:\n  difference    in A    in B  function\n";
  auto functions = nlohmann::ordered_json::array();
  for (const FunctionDifference& function : difference.functions) {
    text += fmt::format("  {:9.1f}%  {:5.1f}%  {:5.1f}%  {}\n", 100 * function.difference,
                        100 * function.share_a, 100 * function.share_b, function.name);
    functions.push_back({{"name", function.name},
                         {"difference", function.difference},
                         {"share_a", function.share_a},
                         {"share_b", function.share_b}});
  }
  if (!json)
    return text;
  return to_text(nlohmann::ordered_json{
      {"version", layout_version}, {"overlap", difference.overlap}, {"functions", functions}});
}

} // namespace pgo_build

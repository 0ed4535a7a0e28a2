// The operations on profiles, handed to the kind that the files turn out to be.
#include "pgo_build/profile/kind.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <tuple>

namespace pgo_build {
namespace {

void keep_if_hot(std::vector<FunctionCounts>& hottest, const FunctionCounts& function) {
  constexpr std::size_t most = 20;
  const auto hotter = [](const FunctionCounts& left, const FunctionCounts& right) {
    return std::tie(right.count, left.name, left.hash) <
           std::tie(left.count, right.name, right.hash);
  };
  if (hottest.size() == most && !hotter(function, hottest.back()))
    return;
  hottest.insert(std::ranges::upper_bound(hottest, function, hotter), function);
  hottest.resize(std::min(hottest.size(), most));
}

/// Publishing replaces what is at `output`, which must not cost the user anything but a profile.
void check_replaceable(const fs::path& output, const ProfileKind::Traits& kind) {
  if (output.empty())
    throw bad_input("the output has no name", "give a path with -o");
  if (!fs::exists(output))
    return;
  const bool folder = !kind.member_extension.empty();
  const std::string shape = folder ? "folder" : "file";
  if (folder ? !fs::is_directory(output) : !fs::is_regular_file(output))
    throw bad_input(
        fmt::format("the output {} is not a {}", output.string(), shape),
        fmt::format("a merged {} profile is a {}: choose another path", kind.name, shape));
  if (!folder)
    return;
  for (const fs::path& file : files_under(output))
    if (file.extension() != kind.member_extension)
      throw bad_input(fmt::format("the output {} holds more than a profile", output.string()),
                      "choose a new folder: the merged profile replaces all of it",
                      {"found " + file.string()});
}

} // namespace

std::string profile_kind(const fs::path& path) {
  return identify_profiles({{1, path}}).kind->traits.name;
}

void for_each_function(const fs::path& path, const ProfileTools& tools, const FunctionSink& sink) {
  const ProfileSet set = identify_profiles({{1, path}});
  set.kind->for_each_function(set.files, tools, sink);
}

ProfileSummary summarize_profile(const fs::path& path, const ProfileTools& tools) {
  const ProfileSet set = identify_profiles({{1, path}});
  const ProfileFormat& format = set.files.front().format;
  ProfileSummary summary{set.kind->traits.name, format.flavor, format.encoding, format.version};
  set.kind->for_each_function(set.files, tools, [&](const FunctionCounts& function) {
    ++summary.functions;
    summary.total_count = saturating_sum(summary.total_count, function.count);
    summary.max_count = std::max(summary.max_count, function.max);
    if (function.context_sensitive)
      summary.context_sensitive_count =
          saturating_sum(summary.context_sensitive_count, function.count);
    keep_if_hot(summary.hottest, function);
  });
  return summary;
}

void merge_profiles(const std::vector<WeightedInput>& inputs, const fs::path& output,
                    const ProfileTools& tools, bool text) {
  const ProfileSet set = identify_profiles(inputs);
  const ProfileKind::Traits& kind = set.kind->traits;
  if (text && !kind.has_text_form)
    throw bad_input(fmt::format("{} is a {} profile, which has no text form",
                                set.files.front().path.string(), kind.name),
                    "leave out --text; `pgo-build profile show` prints what a profile holds");
  check_replaceable(output, kind);
  const TemporaryFolder scratch;
  set.kind->merge(set.files, scratch.path() / "merged", tools, text);
  publish_copy(scratch.path() / "merged", real_path(output));
}

std::uint64_t parse_weight(std::string_view text) {
  const std::uint64_t weight = parse_unsigned(text).value_or(0);
  if (weight == 0)
    throw bad_input(fmt::format("the weight \"{}\" is not a positive integer below 2^64", text),
                    "use whole numbers, such as 3 and 2 for 1.5 and 1");
  return weight;
}

WeightedInput parse_weighted_input(std::string_view text) {
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos || comma + 1 == text.size())
    throw bad_input(fmt::format("the weighted input \"{}\" is not WEIGHT,FILE", text),
                    "write it like --weighted-input=3,server.profdata");
  try {
    return {parse_weight(text.substr(0, comma)), text.substr(comma + 1)};
  } catch (Error& error) {
    error.evidence.push_back(fmt::format("in --weighted-input={}", text));
    throw;
  }
}

} // namespace pgo_build

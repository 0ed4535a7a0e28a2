// Profiles of every kind: what one is, what it holds, and their weighted sum.
#pragma once

#include "pgo_build/support/runner.hpp"

namespace pgo_build {

/// The programs that read formats which belong to a compiler. An empty path is a missing tool.
struct ProfileTools {
  Runner& runner;
  fs::path llvm_profdata;
};

struct WeightedInput {
  std::uint64_t weight = 1;
  fs::path path; ///< A file, or a folder of them.
};

/// One function's share of a profile.
struct FunctionCounts {
  std::string name;        ///< As the profile spells it: "FILE;NAME" for a static function.
  std::uint64_t hash = 0;  ///< Of its control flow, where the kind records one.
  std::uint64_t count = 0; ///< The sum of its counters or samples.
  std::uint64_t max = 0;   ///< The largest of them.
  bool context_sensitive = false;
  /// The counter of each instrumented block, in the compiler's order. Empty for the kinds that have
  /// no such counters, and in GCC's profiles for a function that never ran.
  std::vector<std::uint64_t> blocks;
};

struct ProfileSummary {
  std::string kind;     ///< "instrumentation", "sample", "bolt", "gcc" or "contextual".
  std::string flavor;   ///< "IR", "front-end", "LBR", "no-LBR" or empty. Flavors do not mix.
  std::string encoding; ///< "raw", "indexed", "text" or "binary".
  unsigned version = 0; ///< Of the format; 0 if it has none.
  std::uint64_t functions = 0;
  std::uint64_t total_count = 0;
  std::uint64_t max_count = 0;
  std::uint64_t context_sensitive_count = 0; ///< The part of the total from such records.
  std::vector<FunctionCounts> hottest;       ///< At most 20, hottest first.
};

/// The `kind` of a file, or of a folder of GCC's, told from its contents. Runs no tool.
std::string profile_kind(const fs::path& path);

/// Streams the functions of a profile, context-sensitive records too, in bounded memory.
void for_each_function(const fs::path& path, const ProfileTools& tools,
                       const std::function<void(const FunctionCounts&)>& sink);

/// A file that is missing, damaged, no profile, or too new for the tools is bad input.
ProfileSummary summarize_profile(const fs::path& path, const ProfileTools& tools);

/// Writes the weighted sum to `output`, which may be among the inputs. The same counts give the
/// same bytes, whatever the order of the inputs. Mixed kinds, a damaged input and counts that would
/// overflow are bad input that names the file, and leave `output` alone.
void merge_profiles(const std::vector<WeightedInput>& inputs, const fs::path& output,
                    const ProfileTools& tools, bool text = false);

/// The paths in the names of an instrumentation profile's static functions.
std::set<std::string> profiled_source_files(const fs::path& profile, const ProfileTools& tools);

/// Copies an instrumentation profile, giving static functions of the files in `new_paths` the new
/// path, in their own records and among indirect-call targets.
void rename_source_files(const fs::path& input, const fs::path& output,
                         const std::map<std::string, std::string>& new_paths,
                         const ProfileTools& tools);

/// A positive integer. Anything else is bad input.
std::uint64_t parse_weight(std::string_view text);

/// "WEIGHT,FILE", split at the first comma.
WeightedInput parse_weighted_input(std::string_view text);

/// The whole output of `profile show`.
std::string show_profile(const fs::path& path, const ProfileTools& tools, bool json);

} // namespace pgo_build

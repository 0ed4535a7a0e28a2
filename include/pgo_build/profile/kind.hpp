// What a kind of profile implements. A new kind is one file, and one entry in `profile_kinds`.
#pragma once

#include "pgo_build/profile/profile.hpp"
#include "pgo_build/support/error.hpp"

#include <limits>
#include <nlohmann/json_fwd.hpp>

namespace pgo_build {

/// What the first bytes of a file say about it.
struct ProfileFormat {
  std::string flavor; ///< As in ProfileSummary, like the next two.
  std::string encoding;
  unsigned version = 0;
  std::string variant; ///< Any other setting that changes what counts mean. Variants do not mix.
};

struct ProfileFile {
  fs::path path;
  fs::path name; ///< Relative to the folder that was given, or else the last part of `path`.
  std::uint64_t weight = 1;
  ProfileFormat format;
};

/// At least one file, all of one kind, flavor and variant.
using ProfileFiles = std::vector<ProfileFile>;
using FunctionSink = std::function<void(const FunctionCounts&)>;

class ProfileKind {
public:
  struct Traits {
    std::string name;
    bool has_text_form = false;
    /// Set if a profile is a folder of files with this extension, instead of one file.
    std::string member_extension;
  };

  explicit ProfileKind(Traits traits) : traits(std::move(traits)) {}
  virtual ~ProfileKind() = default;

  /// The format of a file that starts with `head`, if it is of this kind.
  [[nodiscard]] virtual std::optional<ProfileFormat> identify(std::string_view head) const = 0;

  /// Streams the functions of the sum of `files`, whose weights are 1.
  virtual void for_each_function(const ProfileFiles& files, const ProfileTools& tools,
                                 const FunctionSink& sink) const = 0;

  /// Creates `output`, a path in a temporary folder, as the weighted sum.
  virtual void merge(const ProfileFiles& files, const fs::path& output, const ProfileTools& tools,
                     bool text) const = 0;

  /// What `profile show` adds to the summary that all kinds have.
  virtual void add_details(const ProfileFiles& /*files*/, nlohmann::ordered_json& /*json*/) const {}
  [[nodiscard]] virtual std::string details(const ProfileFiles& /*files*/) const { return {}; }

  const Traits traits;
};

const ProfileKind& instrumentation_profiles();
const ProfileKind& sample_profiles();
const ProfileKind& bolt_profiles();
const ProfileKind& gcc_profiles();
const ProfileKind& contextual_profiles();

/// Files that may be added up, and their kind.
struct ProfileSet {
  const ProfileKind* kind = nullptr;
  ProfileFiles files;
};

/// Expands folders and identifies every file. Refuses what is no profile, and what does not mix.
ProfileSet identify_profiles(const std::vector<WeightedInput>& inputs);

/// What a parser throws, not knowing which file it reads. See `reading`.
struct MalformedProfile : std::runtime_error {
  using std::runtime_error::runtime_error;
};
struct CountOverflow : std::exception {};

Error damaged_profile(const fs::path& file, Strings evidence);
Error overflowing_profile(const ProfileFile& file, Strings evidence = {});

/// Calls `read`, and names `file` in what it throws.
void reading(const ProfileFile& file, const std::function<void()>& read);

/// Adds `count` times `weight` to `sum`. Throws CountOverflow if that would exceed `limit`.
void add_weighted(std::uint64_t& sum, std::uint64_t count, std::uint64_t weight,
                  std::uint64_t limit = std::numeric_limits<std::uint64_t>::max());

/// For totals, which are only shown: they stop at the largest number.
std::uint64_t saturating_sum(std::uint64_t left, std::uint64_t right);
void add_counter(FunctionCounts& function, std::uint64_t count);

/// The number in at most 8 bytes, least significant first.
std::uint64_t little_endian(std::string_view bytes);

/// The first `count` lines of `head` that are neither empty nor comments.
Strings first_statements(std::string_view head, std::size_t count);

} // namespace pgo_build

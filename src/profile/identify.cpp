// From the paths that a user gave to files of one known kind.
#include "pgo_build/profile/kind.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fstream>
#include <unistd.h>

namespace pgo_build {
namespace {

/// Binary formats first: their magic numbers are surer than the look of a line.
std::vector<const ProfileKind*> profile_kinds() {
  return {&gcc_profiles(), &contextual_profiles(), &instrumentation_profiles(), &sample_profiles(),
          &bolt_profiles()};
}

struct IdentifiedFile {
  const ProfileKind* kind = nullptr; ///< Null for a file that is no profile.
  ProfileFile file;

  [[nodiscard]] std::string describe() const {
    const ProfileFormat& format = file.format;
    return join(split(format.flavor + " " + kind->traits.name, ' '), " ") + " profile" +
           (format.variant.empty() ? "" : " (" + format.variant + ")");
  }
};

bool ends_with_newline(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  return stream.seekg(-1, std::ios::end).get() == '\n';
}

IdentifiedFile identify_file(ProfileFile file) {
  if (::access(file.path.c_str(), R_OK) != 0)
    throw bad_input(system_failure("cannot read the profile " + file.path.string()).what(),
                    "check the path");
  if (!fs::is_regular_file(file.path))
    throw bad_input(file.path.string() + " is not a regular file", "save the profile in a file");
  const std::string head = read_head(file.path, 65536);
  for (const ProfileKind* kind : profile_kinds()) {
    if (std::optional<ProfileFormat> format = kind->identify(head)) {
      // A text file that was cut inside its last number still parses.
      if (format->encoding == "text" && !ends_with_newline(file.path))
        throw damaged_profile(file.path, {"it is cut short: its last line has no newline"});
      file.format = std::move(*format);
      return {kind, std::move(file)};
    }
  }
  return {nullptr, std::move(file)};
}

Error not_a_profile(const fs::path& path) {
  if (fs::is_empty(path))
    return damaged_profile(path, {"it is empty: its writer was killed, or the disk was full"});
  Strings names;
  for (const ProfileKind* kind : profile_kinds())
    names.push_back(kind->traits.name);
  return bad_input(path.string() + " is not a profile", "check the path, or leave the file out",
                   {"known kinds: " + join(names, ", ")});
}

std::vector<IdentifiedFile> identify_input(const WeightedInput& input) {
  std::error_code reported_later;
  if (!fs::is_directory(input.path, reported_later))
    return {identify_file({input.path, input.path.filename(), input.weight})};
  std::vector<IdentifiedFile> files;
  std::string member_extension;
  for (const fs::path& path : files_under(input.path)) {
    files.push_back(identify_file({path, path.lexically_relative(input.path), input.weight}));
    if (files.back().kind != nullptr && member_extension.empty())
      member_extension = files.back().kind->traits.member_extension;
  }
  if (files.empty())
    throw bad_input("the folder " + input.path.string() + " holds no profile",
                    "check the path, and that the training wrote its profiles there");
  // GCC writes its files among the objects unless it is told otherwise.
  if (!member_extension.empty())
    std::erase_if(files, [&](const IdentifiedFile& found) {
      return found.kind == nullptr && found.file.path.extension() != member_extension;
    });
  return files;
}

void check_mixable(const IdentifiedFile& first, const IdentifiedFile& other) {
  if (first.describe() != other.describe())
    throw bad_input(
        fmt::format("cannot mix {} with {}", first.file.path.string(), other.file.path.string()),
        "merge profiles of one kind at a time",
        {first.file.path.string() + ": " + first.describe(),
         other.file.path.string() + ": " + other.describe()});
}

} // namespace

ProfileSet identify_profiles(const std::vector<WeightedInput>& inputs) {
  ProfileSet set;
  for (const WeightedInput& input : inputs) {
    if (input.weight == 0)
      throw bad_input("the weight of " + input.path.string() + " is 0", "use a positive integer");
    for (IdentifiedFile& found : identify_input(input)) {
      if (found.kind == nullptr)
        throw not_a_profile(found.file.path);
      if (set.kind != nullptr)
        check_mixable({set.kind, set.files.front()}, found);
      set.kind = found.kind;
      set.files.push_back(std::move(found.file));
    }
  }
  if (set.kind == nullptr)
    throw bad_input("no profile was given", "name at least one file or folder");
  return set;
}

} // namespace pgo_build

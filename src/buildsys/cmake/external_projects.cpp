#include "pgo_build/buildsys/cmake/external_projects.hpp"

#include "pgo_build/support/hash.hpp"

namespace pgo_build {

std::string ExternalProject::hash_inputs(const fs::path& source, FileHashes& hashes) const {
  const PathTest is_no_source = [&](const fs::path& path) {
    return path.filename() == ".git" || path.filename() == "__pycache__" || hashes.is_ours(path) ||
           (fs::exists(path / "CMakeCache.txt") && !fs::exists(path / "CMakeLists.txt"));
  };
  Hasher hasher;
  for (const fs::path& input : inputs) {
    // The scan of the source folder knows which of its files the runs themselves write.
    const bool is_whole_source = is_within(source, real_path(input));
    hasher.add_field(input.native(), is_whole_source ? hashes.sources().version(source, {}).id
                                                     : hashes.of(input, is_no_source));
  }
  return hasher.digest();
}

bool ExternalProject::start_over(const fs::path& tree, const OutFolder& out) const {
  const fs::path first_step = stamps / (name + "-mkdir");
  if (!is_within(stamps, tree) || !fs::exists(first_step))
    return false;
  const bool is_outer_folder = is_within(stamps, build) || (fs::exists(build / "CMakeFiles") &&
                                                            !fs::exists(build / "CMakeCache.txt"));
  out.discard(stamps / (name + "-gitclone-lastrun.txt")); // A patch needs a clean checkout.
  if (is_within(build, tree) && !is_outer_folder)
    out.make_empty(build);
  out.discard(first_step);
  return true;
}

void ExternalProject::build_again(const fs::path& tree, const OutFolder& out) const {
  if (is_within(stamps, tree))
    out.discard(stamps / (name + "-build"));
}

std::vector<ExternalProject> read_external_projects(const fs::path& list) {
  std::vector<ExternalProject> projects;
  if (fs::exists(list))
    for_each_line(list, [&](std::string_view line) {
      if (const Strings fields = split(line, '\t'); fields.size() >= 3)
        projects.push_back({.name = fields[0],
                            .stamps = fs::path(fields[1]).lexically_normal(),
                            .build = fs::path(fields[2]).lexically_normal(),
                            .inputs = {fields.begin() + 3, fields.end()}});
    });
  return projects;
}

} // namespace pgo_build

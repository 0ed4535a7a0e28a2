#include "pgo_build/build/profile_copy.hpp"

#include "pgo_build/profile/profile.hpp"

namespace pgo_build {
namespace {

struct BuiltSource {
  std::string path;
  std::string ending; ///< Its path below its root, from the slash.
  bool generated = false;
};

/// How well `path` fits the candidate; 0 if it does not.
std::size_t fit(const std::string& path, const BuiltSource& candidate) {
  if (!("/" + path).ends_with(candidate.ending))
    return 0;
  const std::string_view root(path.data(), path.size() + 1 - candidate.ending.size());
  const bool from_a_stage = root.ends_with("instrumented/") || root.ends_with("/optimized/");
  return (2 * candidate.ending.size()) + (from_a_stage == candidate.generated ? 1 : 0);
}

} // namespace

std::map<std::string, std::string> match_moved_sources(const std::set<std::string>& profiled,
                                                       const Paths& sources,
                                                       const fs::path& source_dir,
                                                       const fs::path& tree) {
  std::multimap<fs::path, BuiltSource> by_name;
  for (const fs::path& source : sources) {
    const bool generated = is_within(source, tree);
    const std::string relative = source.lexically_relative(generated ? tree : source_dir);
    by_name.emplace(source.filename(),
                    BuiltSource{source, "/" + replace_all(relative, "../", ""), generated});
  }
  std::map<std::string, std::string> moved;
  for (const std::string& path : profiled) {
    const auto [first, last] = by_name.equal_range(fs::path(path).filename());
    std::size_t best = 0;
    std::string match;
    for (auto entry = first; entry != last; ++entry) {
      const std::size_t score = entry->second.path == path ? SIZE_MAX : fit(path, entry->second);
      if (score > best)
        match = entry->second.path;
      best = std::max(best, score);
    }
    if (best > 0 && match != path)
      moved[path] = match;
  }
  return moved;
}

void place_profile(const ProfileCopy& copy, const OutFolder& out) {
  out.make_empty(copy.to.parent_path());
  publish_copy(copy.from, copy.to);
}

void adapt_profile(const ProfileCopy& copy, const Paths& sources, const fs::path& source_dir,
                   const fs::path& tree, Runner& runner) {
  if (copy.llvm_profdata.empty())
    return;
  const ProfileTools tools{runner, copy.llvm_profdata};
  std::set<std::string> profiled;
  for_each_function(copy.from, tools, [&](const FunctionCounts& function) {
    if (const std::size_t end = function.name.rfind(';'); end != std::string::npos)
      profiled.insert(function.name.substr(0, end));
  });
  if (const auto moved = match_moved_sources(profiled, sources, source_dir, tree); !moved.empty())
    rename_source_files(copy.from, copy.to, moved, tools);
}

} // namespace pgo_build

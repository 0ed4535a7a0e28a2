#include "pgo_build/build/survey.hpp"
#include "pgo_build/buildsys/kinds.hpp"
#include "pgo_build/cli/init.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

bool may_hold_the_project(const fs::directory_entry& entry) {
  const std::string name = to_lower(entry.path().filename().string());
  const Strings others{"3rdparty", "bench", "contrib", "deps",  "doc",    "example",
                       "ext",      "fuzz",  "sample",  "third", "vendor", "."};
  return entry.is_directory() && !entry.is_symlink() && !has_testing_word(name) &&
         !is_build_folder(entry.path()) &&
         std::ranges::none_of(others, [&](const auto& start) { return name.starts_with(start); });
}

} // namespace

fs::path find_top_folder(const fs::path& folder) {
  constexpr int deepest = 3;
  Paths level{folder};
  for (int depth = 0; depth <= deepest; ++depth) {
    Strings found;
    Paths next;
    for (const fs::path& place : level) {
      if (kind_of_project(place))
        found.push_back(place.lexically_relative(folder));
      std::error_code unreadable;
      for (const fs::directory_entry& entry : fs::directory_iterator(place, unreadable))
        if (found.empty() && may_hold_the_project(entry))
          next.push_back(entry.path());
    }
    std::ranges::sort(found);
    if (found.size() > 1)
      throw bad_input(folder.string() + " holds no project itself, and several folders in it do",
                      "choose one with --source-dir", found);
    if (!found.empty())
      return real_path(folder / found.front());
    level = std::move(next);
  }
  throw no_project_in(folder, "run init in a project, or give --source-dir");
}

} // namespace pgo_build

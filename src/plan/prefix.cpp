#include "pgo_build/plan/prefix.hpp"

#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>
#include <set>

namespace pgo_build {

std::map<std::string, fs::path> Prefix::target_files() const {
  std::map<std::string, fs::path> files = products;
  files.insert(libraries.begin(), libraries.end());
  return files;
}

void Prefix::describe(Inputs& inputs) const {
  inputs.digest("a mode or a link among the installed files", shape);
  inputs.digest("the role of an installed file",
                hash_text(to_text(Json{target_files(), outside, to_strip})));
}

void Prefix::measure() {
  size = 0;
  std::set<fs::path> counted;
  for (const auto& [name, path] : target_files())
    size += count_size_once(root / path, counted);
}

Prefix Prefix::linked_at(const fs::path& new_root, const OutFolder& out) const {
  out.discard(new_root);
  link_tree(root, new_root);
  Prefix copy = *this;
  copy.root = new_root;
  return copy;
}

void Prefix::copy_to(const fs::path& new_root, StepContext& context) const {
  context.out().discard(new_root);
  fs::create_directories(new_root.parent_path());
  context.check({.args = {"cp", "-a", "--reflink=auto", root, new_root}},
                "check the free disk space");
}

void Prefix::stand_in(Variant& variant, bool in_tree) const {
  for (const auto& [name, path] : target_files()) {
    const auto built = variant.built.targets.find(name);
    if (in_tree && built != variant.built.targets.end() && built->second.is_loadable())
      variant.swaps[built->second.file] = root / path;
    variant.files[name] = root / path;
  }
  // A file that stands in for one of the tree has the RPATH of the prefix.
  if (in_tree)
    for (const fs::path& folder : library_folders)
      variant.library_path.push_back(root / folder);
}

std::string shape_of(const fs::path& root) {
  Paths entries{fs::recursive_directory_iterator(root), {}};
  std::ranges::sort(entries);
  Hasher hasher;
  for (const fs::path& entry : entries)
    hasher.add_field(entry.lexically_relative(root).string(),
                     fs::is_symlink(entry)
                         ? fs::read_symlink(entry).string()
                         : std::to_string(static_cast<unsigned>(fs::status(entry).permissions())));
  return hasher.digest();
}

Paths loadable_files(const fs::path& root) {
  Paths files = files_under(root);
  std::erase_if(files, [](const fs::path& file) {
    return !is_plain_file(file) || !is_elf(file) || !read_elf(file).loadable;
  });
  return files;
}

} // namespace pgo_build

#include "pgo_build/actions/prefix.hpp"

#include "pgo_build/support/elf.hpp"

#include <set>

namespace pgo_build {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Prefix, root, products, library_folders, size)

Prefix Prefix::from(const Json& facts) { return facts.empty() ? Prefix() : facts.get<Prefix>(); }

Json Prefix::to_facts() const {
  Prefix measured = *this;
  measured.size = 0;
  std::set<fs::path> counted;
  for (const auto& [name, path] : products)
    measured.size += count_size_once(root / path, counted);
  return measured;
}

Prefix Prefix::linked_at(const fs::path& new_root) const {
  link_tree(root, new_root);
  Prefix copy = *this;
  copy.root = new_root;
  return copy;
}

Paths loadable_files(const fs::path& root) {
  Paths files = files_under(root);
  std::erase_if(files, [](const fs::path& file) {
    return !is_plain_file(file) || !is_elf(file) || !read_elf(file).loadable;
  });
  return files;
}

} // namespace pgo_build

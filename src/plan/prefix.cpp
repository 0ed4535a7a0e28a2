#include "pgo_build/plan/prefix.hpp"

#include "pgo_build/support/elf.hpp"

#include <set>

namespace pgo_build {

void Prefix::measure() {
  size = 0;
  std::set<fs::path> counted;
  for (const auto& [name, path] : products)
    size += count_size_once(root / path, counted);
}

Prefix Prefix::linked_at(const fs::path& new_root, const OutFolder& out) const {
  out.discard(new_root);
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

#include "pgo_build/build/swap.hpp"

namespace pgo_build {
namespace {

fs::path journal_of(const fs::path& tree) { return tree / ".pgo-build-originals"; }

} // namespace

SwappedFiles::SwappedFiles(fs::path tree, const Swaps& swaps, const OutFolder& out)
    : tree_(std::move(tree)), out_(out) {
  try {
    for (const auto& [name, stand_in] : swaps) {
      const fs::path file = fs::canonical(name);
      const fs::path kept = journal_of(tree_) / file.lexically_relative(fs::canonical(tree_));
      if (fs::exists(kept)) // Another name for a file that is swapped already.
        continue;
      fs::create_directories(kept.parent_path());
      fs::rename(file, kept);
      // A link keeps the cached pages, so that no variant is timed on a fresh copy.
      std::error_code other_disk;
      fs::create_hard_link(fs::canonical(stand_in), file, other_disk);
      if (other_disk)
        fs::copy_file(stand_in, file);
      // A build tool then finds nothing to do, for this file or for those that depend on it.
      fs::last_write_time(file, dates_[file] = fs::last_write_time(kept));
    }
  } catch (...) {
    restore_swapped_files(tree_, out_);
    throw;
  }
}

SwappedFiles::~SwappedFiles() {
  try {
    restore_swapped_files(tree_, out_);
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the journal is still there.
  }
}

fs::path SwappedFiles::replaced() const {
  std::error_code gone;
  for (const auto& [file, date] : dates_)
    if (fs::last_write_time(file, gone) != date)
      return file;
  return {};
}

void restore_swapped_files(const fs::path& tree, const OutFolder& out) {
  const fs::path journal = journal_of(tree);
  for (const fs::path& original : files_under(journal))
    fs::rename(original, tree / original.lexically_relative(journal));
  out.discard(journal);
}

} // namespace pgo_build

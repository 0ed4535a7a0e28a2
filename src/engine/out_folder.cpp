#include "pgo_build/engine/out_folder.hpp"

#include "pgo_build/support/descendants.hpp"
#include "pgo_build/support/error.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>
#include <cctype>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

namespace pgo_build {
namespace {

constexpr std::string_view gitignore_header = "# Written by pgo-build.\n";
constexpr std::string_view layout_prefix = "pgo-build out folder ";
constexpr std::uint64_t layout_version = 1;

/// A POSIX lock, because a child does not inherit it and it dies with its process.
Descriptor lock_folder(const fs::path& root) {
  Descriptor file;
  try {
    fs::create_directories(root / private_folder_name);
    file = Descriptor(root / private_folder_name / "lock", O_RDWR | O_CREAT);
  } catch (const std::exception& error) {
    throw bad_input("cannot use " + root.string() + " as the out folder",
                    "give --out-dir a folder that you can write to", {error.what()});
  }
  struct flock request{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (::fcntl(file.get(), F_SETLK, &request) == 0)
    return file;
  ::fcntl(file.get(), F_GETLK, &request);
  throw bad_input(fmt::format("another pgo-build (process {}) is already running in {}, and has it "
                              "locked",
                              request.l_pid, root.string()),
                  "wait for it to end, or give this run another --out-dir");
}

void check_layout_version(const fs::path& file) {
  const std::string text = fs::is_regular_file(file) ? read_head(file, 100) : "";
  if (text.starts_with(layout_prefix) &&
      parse_unsigned(trim(text.substr(layout_prefix.size()))).value_or(0) > layout_version)
    throw bad_input("a newer pgo-build wrote the out folder " +
                        file.parent_path().parent_path().string(),
                    "use that release, or another --out-dir");
  write_if_changed(file, fmt::format("{}{}\n", layout_prefix, layout_version));
}

bool is_present(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

/// A tree of version 1 of the out folder may have only our query to CMake's File API.
bool has_our_marker(const fs::path& folder) {
  return fs::exists(folder / tree_marker_name) ||
         fs::exists(folder / ".cmake/api/v1/query/client-pgo-build");
}

bool is_foreign_build(const fs::path& folder) {
  return !has_our_marker(folder) && fs::exists(folder / "CMakeCache.txt") &&
         !fs::exists(folder / "CMakeLists.txt");
}

/// A new file system has lost+found.
bool is_unused_folder(const fs::path& path) {
  return fs::is_directory(path) &&
         std::all_of(fs::directory_iterator(path), {},
                     [](const fs::path& entry) { return entry.filename() == "lost+found"; });
}

} // namespace

OutFolder::OutFolder(fs::path root, const Paths& inputs)
    : root_(std::move(root)), lock_(lock_folder(root_)) {
  check_layout_version(private_folder() / "version");
  // The lock file is empty only after a run that ended in order.
  if (::lseek(lock_.get(), 0, SEEK_END) > 0)
    end_descendants(mark(), Seconds(0));
  else
    lock_.write("running\n", private_folder() / "lock");
  fs::create_directories(claims());
  drop_unused_claims();
  for (const fs::path& input : inputs)
    if (input != root_ && is_within(input, root_))
      inputs_.push_back(input);
}

OutFolder::~OutFolder() {
  drop_unused_claims();
  [[maybe_unused]] const int ignored = ::ftruncate(lock_.get(), 0);
}

void OutFolder::drop_unused_claims() const {
  std::error_code ignored;
  for (const fs::path& claim : Paths(fs::directory_iterator(claims(), ignored), {}))
    if (fs::symlink_status(root_ / claim.filename(), ignored).type() == fs::file_type::not_found)
      fs::remove(claim, ignored);
}

void OutFolder::claim(const Strings& names) const {
  for (const std::string& name : names) {
    const fs::path path = root_ / name;
    if (fs::exists(claims() / name))
      continue;
    if (is_present(path) && !is_unused_folder(path))
      throw bad_input(
          path.string() + " exists, and pgo-build has no record of creating it",
          fs::exists(path / "CMakeCache.txt")
              ? "add --fresh to move this build folder aside, or choose another --out-dir"
              : "move it away, or choose another --out-dir");
    // Only the name counts, so no damage to a file's contents can lose a claim.
    write_file(claims() / name, "");
  }
  write_gitignore();
}

void OutFolder::claim_trees(const Strings& names) const {
  for (const std::string& name : names)
    if (!has_our_marker(root_ / name))
      fs::remove(claims() / name);
  claim(names);
}

bool OutFolder::holds_input(const fs::path& folder) const {
  return std::ranges::any_of(inputs_,
                             [&](const fs::path& input) { return is_within(input, folder); });
}

void OutFolder::start_over(const Strings& trees, const std::string& kept) const {
  discard(private_folder() / "state");
  for (const fs::path& entry : Paths(fs::directory_iterator(private_folder()), {}))
    if (!contains({"lock", "version", "owned", kept}, entry.filename().string()))
      discard(entry);
  for (const fs::path& entry : Paths(fs::directory_iterator(root_), {})) {
    const bool is_wanted = contains(trees, entry.filename().string());
    if (holds_input(entry))
      continue;
    if (is_wanted && is_foreign_build(entry)) {
      move_aside(entry);
    } else if ((is_ours(entry) || is_wanted) && has_our_marker(entry)) {
      write_file(claims() / entry.filename(), "");
      discard(entry);
    }
  }
}

void OutFolder::move_aside(const fs::path& path) {
  fs::path aside = path;
  while (is_present(aside))
    aside += ".old";
  fs::rename(path, aside);
}

void OutFolder::remove_entry(const fs::path& path) const {
  if (is_mount_point(path) || std::ranges::find(inputs_, path) != inputs_.end())
    return;
  const bool is_folder = fs::is_directory(fs::symlink_status(path));
  if (is_folder)
    remove_contents(path);
  if (!is_folder || fs::is_empty(path))
    fs::remove(path);
}

void OutFolder::remove_contents(const fs::path& folder) const {
  std::error_code not_the_owner;
  fs::permissions(folder, fs::perms::owner_all, fs::perm_options::add, not_the_owner);
  for (const fs::path& entry : Paths(fs::directory_iterator(folder), {}))
    if (entry.filename() != tree_marker_name &&
        !(entry.filename() == "lost+found" && is_mount_point(real_path(folder))))
      remove_entry(entry);
  fs::remove(folder / tree_marker_name);
}

void OutFolder::discard(const fs::path& path) const {
  if (!is_present(path))
    return;
  if (!is_ours(path))
    throw std::logic_error(path.string() + " is not pgo-build's to delete");
  if (std::ranges::find(inputs_, path) != inputs_.end())
    return;
  const bool top_level = path.parent_path() == root_;
  if (fs::is_directory(top_level ? fs::status(path) : fs::symlink_status(path))) {
    // The empty marker goes last, so that a kill cannot leave half a folder that passes for whole.
    const Descriptor marker(
        ::open((path / tree_marker_name).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (fs::is_symlink(path) || is_mount_point(path)) {
      remove_contents(path);
      return;
    }
  }
  remove_entry(path);
  if (top_level && !is_present(path))
    fs::remove(claims() / path.filename());
}

void OutFolder::make_empty(const fs::path& folder) const {
  if (is_ours(folder) || folder.parent_path() != root_)
    discard(folder);
  if (folder.parent_path() != root_) {
    fs::create_directories(folder);
    return;
  }
  claim({folder.filename()});
  write_file(folder / tree_marker_name, "");
}

bool OutFolder::is_discarded(const fs::path& folder) {
  std::error_code unmarked;
  return !fs::exists(folder) || is_unused_folder(folder) ||
         fs::file_size(folder / tree_marker_name, unmarked) == 0;
}

bool OutFolder::is_ours(const fs::path& path) const {
  if (!is_within(path, root_) || path == root_)
    return false;
  const std::string name = *path.lexically_relative(root_).begin();
  return contains({private_folder_name, "logs", ".gitignore"}, name) || fs::exists(claims() / name);
}

fs::path OutFolder::log_of(const std::string& step) const {
  return root_ / "logs" / (safe_file_name(step) + ".log");
}

std::string OutFolder::mark(const std::string& step) const {
  return hash_text(root_.string()) + (step.empty() ? "" : hash_text(step));
}

void OutFolder::write_gitignore() const {
  const fs::path file = root_ / ".gitignore";
  if (fs::exists(file) && !read_file(file).starts_with(gitignore_header))
    return;
  std::string patterns = "*\n";
  const auto ours = [&](const fs::directory_entry& entry) { return is_ours(entry.path()); };
  if (!std::all_of(fs::directory_iterator(root_), {}, ours)) {
    // The user's own files are here too, and git must go on seeing them.
    patterns = fmt::format("/.gitignore\n/{}\n/logs/*.log\n", private_folder_name);
    for (const fs::path& claim : files_under(claims()))
      patterns += "/" + claim.filename().string() + "\n";
  }
  write_if_changed(file, std::string(gitignore_header) + patterns);
}

std::string safe_file_name(const std::string& text) {
  std::string name = text.substr(0, 100);
  for (char& letter : name)
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 &&
        !contains("._-+", std::string_view(&letter, 1)))
      letter = '_';
  const bool plain = name == text && !name.empty() && !name.starts_with('.');
  return plain ? name : name + "-" + hash_text(text).substr(0, 12);
}

} // namespace pgo_build

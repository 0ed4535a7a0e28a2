#include "pgo_build/engine/source_index.hpp"

#include "pgo_build/engine/file_status.hpp"
#include "pgo_build/engine/out_folder.hpp"
#include "pgo_build/support/error.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/interrupt.hpp"

#include <array>
#include <chrono>
#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <memory>
#include <unistd.h>

namespace pgo_build {
namespace {

constexpr std::string_view index_header = "pgo-build source index 1";

/// A file, or the list of names in a folder. It holds only hashes: LLVM's tree takes 4 MB.
struct IndexEntry {
  std::uint64_t path = 0;
  std::uint64_t stamp = 0;
  std::uint64_t contents : 60 = 0;
  std::uint64_t runs : 2 = 0;   ///< During how many runs in a row it changed.
  std::uint64_t recent : 1 = 0; ///< It was so new that it could change again under the same stamp.
  std::uint64_t seen : 1 = 0;
};

constexpr std::uint64_t contents_mask = (std::uint64_t{1} << 60) - 1;

template <typename Numbers> std::string_view bytes_of(const Numbers& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof numbers[0]};
}

bool is_clutter(std::string_view name) {
  constexpr std::array names{".",   "..",          ".git",   ".hg",      ".svn",
                             ".jj", "__pycache__", ".cache", "nohup.out"};
  return std::ranges::find(names, name) != names.end() || name.ends_with(".log") ||
         name.ends_with(".swp") || name.ends_with('~');
}

fs::path last_run_file(const fs::path& store) { return store.string() + ".last-run"; }

class Scan {
public:
  Scan(fs::path store, const PathTest& is_ours, const Paths& ignored)
      : store_(std::move(store)), is_ours_(is_ours), ignored_(ignored.begin(), ignored.end()) {
    load();
    std::ifstream(last_run_file(store_)) >> last_start_ >> last_end_;
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
      if (struct stat status{}; ::fstat(stream, &status) == 0)
        own_output_.emplace(status.st_dev, status.st_ino);
  }

  SourceVersion run(const std::string& root) {
    walk(root, true);
    altered_ =
        std::erase_if(entries_, [](const IndexEntry& old) { return !old.seen; }) > 0 || altered_;
    if (changes_ > 0 || version_.id.empty())
      version_ = {hash_text(fmt::format("{} {}", version_.id, now_)), describe_changes()};
    if (altered_)
      save();
    return version_;
  }

private:
  void load() {
    std::ifstream file(store_, std::ios::binary);
    std::array<std::string, 4> lines; // The header, the checksum, the id and the change.
    for (std::string& line : lines)
      std::getline(file, line);
    if (!file || lines[0] != index_header)
      return;
    entries_.resize((fs::file_size(store_) - static_cast<std::size_t>(file.tellg())) /
                    sizeof(IndexEntry));
    file.read(reinterpret_cast<char*>(entries_.data()), std::ssize(bytes_of(entries_)));
    if (lines[1] == hash_text(bytes_of(entries_)))
      version_ = {lines[2], lines[3]};
    else
      entries_.clear();
    known_ = std::ssize(entries_);
  }

  void save() {
    std::ranges::sort(entries_, {}, &IndexEntry::path);
    for (IndexEntry& entry : entries_)
      entry.seen = 0;
    write_file(store_, fmt::format("{}\n{}\n{}\n{}\n", index_header, hash_text(bytes_of(entries_)),
                                   version_.id, version_.change)
                           .append(bytes_of(entries_)));
  }

  [[nodiscard]] std::string describe_changes() const {
    if (version_.id.empty())
      return "nothing is known of the source folder";
    return replace_all(first_change_, "\n", " ") +
           (changes_ > 1 ? fmt::format(" and {} more", changes_ - 1) : "") + " changed";
  }

  /// False for a folder that is left out.
  bool walk(const std::string& folder, bool is_root = false) {
    throw_if_interrupted();
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
    if (!listing)
      return true;
    Strings names;
    while (const dirent* entry = ::readdir(listing.get()))
      if (!is_clutter(entry->d_name))
        names.emplace_back(entry->d_name);
    const bool is_out_folder = contains(names, private_folder_name);
    const bool is_generated =
        is_out_folder ? !is_ours_(fs::path(folder) / private_folder_name)
                      : contains(names, "CMakeCache.txt") || contains(names, "meson-private");
    if (is_generated && !is_root && !contains(names, "CMakeLists.txt"))
      return false;
    std::uint64_t all_names = 0;
    for (const std::string& name : names) {
      const std::string path = fmt::format("{}/{}", folder, name);
      if (!ignored_.contains(path) && !(is_out_folder && is_ours_(path)) &&
          visit(::dirfd(listing.get()), name, path))
        all_names += hash_number(name);
    }
    compare_folder(folder, all_names & contents_mask);
    return true;
  }

  /// False for an entry that is left out.
  bool visit(int folder, const std::string& name, const std::string& path) {
    struct stat status{};
    if (::fstatat(folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        own_output_.contains({status.st_dev, status.st_ino}))
      return false;
    if (S_ISDIR(status.st_mode))
      return walk(path);
    if (struct stat target{};
        S_ISLNK(status.st_mode) && ::stat(path.c_str(), &target) == 0 && S_ISREG(target.st_mode))
      status = target;
    if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode))
      compare_file(path, status);
    return true;
  }

  /// Null for a path that is new.
  IndexEntry* find(const std::string& path) {
    const std::uint64_t key = hash_number(path);
    const auto last = entries_.begin() + known_;
    const auto found = std::ranges::lower_bound(entries_.begin(), last, key, {}, &IndexEntry::path);
    if (found == last || found->path != key)
      return nullptr;
    found->seen = 1;
    return &*found;
  }

  void add(const std::string& path, IndexEntry entry) {
    entry.path = hash_number(path);
    entry.seen = 1;
    entries_.push_back(entry);
    altered_ = true;
  }

  [[nodiscard]] bool changed_during_last_run(const std::string& path) const {
    const std::int64_t time = changed_at(path);
    return time >= last_start_ && time <= last_end_;
  }

  /// Counts a change. A file that has changed during `most_runs` runs in a row is one that the runs
  /// write, and no longer counts.
  void note_change(IndexEntry& entry, bool during_run, unsigned most_runs,
                   const std::string& what) {
    const unsigned runs = during_run ? std::min<unsigned>(entry.runs + 1, most_runs) : 0;
    entry.runs = runs & 3U;
    altered_ = true;
    if (runs < most_runs && changes_++ == 0)
      first_change_ = what;
  }

  void forget_runs(IndexEntry& entry) {
    altered_ = altered_ || entry.runs != 0;
    entry.runs = 0;
  }

  void compare_folder(const std::string& folder, std::uint64_t names) {
    IndexEntry* entry = find(folder);
    if (entry == nullptr) {
      add(folder, {.contents = names & contents_mask});
    } else if (entry->contents == names) {
      forget_runs(*entry);
    } else {
      entry->contents = names & contents_mask;
      note_change(*entry, changed_during_last_run(folder), 3, "the list of files in " + folder);
    }
  }

  /// A file that is new or gone shows in its folder's list.
  void compare_file(const std::string& path, const struct stat& status) {
    constexpr std::int64_t coarsest_clock = 2'000'000'000;
    const std::uint64_t stamp = stamp_of(status);
    const bool recent = now_ - nanoseconds(status.st_ctim) < coarsest_clock;
    IndexEntry* entry = find(path);
    if (entry == nullptr) {
      add(path, {.stamp = stamp,
                 .contents = contents_of(path, status) & contents_mask,
                 .runs = known_ > 0 && changed_during_last_run(path),
                 .recent = recent});
      return;
    }
    const bool touched = entry->stamp != stamp;
    const std::uint64_t contents =
        touched || entry->recent ? contents_of(path, status) & contents_mask : entry->contents;
    // A file that came back to its old contents during a run may have been read in between.
    const bool during_run = touched && changed_during_last_run(path);
    if (contents != entry->contents || during_run)
      note_change(*entry, during_run, 2, path);
    else if (entry->runs == 1)
      forget_runs(*entry);
    altered_ = altered_ || touched || entry->recent != recent;
    entry->stamp = stamp;
    entry->contents = contents & contents_mask;
    entry->recent = recent;
  }

  /// Big files are not worth reading: for them, any new stamp is a change.
  std::uint64_t contents_of(const std::string& path, const struct stat& status) {
    constexpr std::int64_t largest_read = std::int64_t{32} << 20;
    if (status.st_size > std::min(largest_read, bytes_left_))
      return stamp_of(status);
    bytes_left_ -= status.st_size;
    std::error_code no_link;
    const std::uint64_t hash =
        hash_number(fs::read_symlink(path, no_link).native(), status.st_mode);
    try {
      return S_ISREG(status.st_mode) ? hash_number(hash_file(path), hash) : hash;
    } catch (const Error&) {
      return stamp_of(status);
    }
  }

  fs::path store_;
  const PathTest& is_ours_;
  std::set<std::string> ignored_;
  std::set<std::pair<dev_t, ino_t>> own_output_;
  std::int64_t now_ = file_clock_now();
  std::int64_t last_start_ = 0;
  std::int64_t last_end_ = 0;
  std::int64_t bytes_left_ = std::int64_t{4} << 30;

  SourceVersion version_;
  std::vector<IndexEntry> entries_; ///< The first `known_` are sorted by path; new ones follow.
  std::ptrdiff_t known_ = 0;
  bool altered_ = false;
  std::size_t changes_ = 0;
  std::string first_change_;
};

} // namespace

SourceVersion SourceIndex::version(const fs::path& root, const Paths& ignored) {
  const std::scoped_lock lock(mutex_);
  if (!version_) {
    scanned_at_ = file_clock_now();
    version_ = Scan(store_, is_ours_, ignored).run(root);
  }
  return *version_;
}

void SourceIndex::end_run() const {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  if (version_)
    write_file(last_run_file(store_), fmt::format("{} {}\n", scanned_at_, now.count()));
}

} // namespace pgo_build

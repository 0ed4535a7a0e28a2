#include "pgo_build/buildsys/afresh/source_copy.hpp"

#include "pgo_build/buildsys/dates.hpp"
#include "pgo_build/buildsys/kinds.hpp"
#include "pgo_build/buildsys/observations.hpp"
#include "pgo_build/engine/file_status.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/git.hpp"
#include "pgo_build/support/interrupt.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <unistd.h>

namespace pgo_build {
namespace {

constexpr std::uintmax_t most_gibibytes_copied = 4;

bool is_compiled(const fs::path& file) {
  return is_elf(file) || is_archive(file) || is_bitcode(read_head(file, 4)) ||
         contains({".lo", ".la", ".gch", ".pch"}, file.extension().string());
}

} // namespace

fs::path checkout_of(const fs::path& source) {
  const fs::path top = ask_git(source, {"rev-parse", "--show-toplevel"});
  const bool tracks_it = !top.empty() && top != source && is_within(source, top) &&
                         !ask_git(source, {"ls-tree", "--name-only", "HEAD"}).empty();
  return tracks_it ? top : source;
}

SourceCopy::SourceCopy(fs::path from, fs::path to, PathTest is_left_out)
    : from_(std::move(from)), to_(std::move(to)), is_left_out_(std::move(is_left_out)) {
  list(from_);
  for (const fs::path& name : entries_) {
    throw_if_interrupted();
    if (name.filename() == ".git")
      stand_in_for_git(name.parent_path());
    else if (fs::is_symlink(from_ / name))
      copy_link(name);
    else if (fs::is_directory(from_ / name))
      fs::create_directory(to_ / name);
    else
      copy_file(name);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the source folder.
void SourceCopy::list(const fs::path& folder) {
  for (const std::string& name : names_in(folder)) {
    const fs::path path = folder / name;
    const fs::file_status status = fs::symlink_status(path);
    const bool is_folder = fs::is_directory(status) && name != ".git";
    const fs::path state = path / private_folder_name;
    if (is_left_out_(path) || contains({".hg", ".svn", ".jj", private_folder_name}, name) ||
        fs::is_other(status) || (!fs::is_symlink(status) && ::access(path.c_str(), R_OK) != 0) ||
        (is_folder && (is_build_folder(path) || (fs::exists(state) && !is_left_out_(state)))))
      continue;
    const std::size_t place = entries_.size();
    entries_.push_back(path.lexically_relative(from_));
    if (is_folder)
      list(path);
    if (is_folder && entries_.size() == place + 1 && fs::exists(state)) // The out folder.
      entries_.pop_back();
    bytes_ += fs::is_regular_file(status) ? fs::file_size(path) : 0;
    if (bytes_ > most_gibibytes_copied << 30U)
      throw bad_input(fmt::format("each stage builds in a copy of {}, which holds more than {} GiB",
                                  from_.string(), most_gibibytes_copied),
                      "move data and old builds out of it", {"counted up to: " + path.string()});
  }
}

void SourceCopy::copy_file(const fs::path& name) {
  const fs::path copy = to_ / name;
  fs::copy_file(from_ / name, copy);
  fs::permissions(copy, fs::perms::owner_write, fs::perm_options::add);
  set_date(copy, std::min(date_of(from_ / name), file_clock_now()));
  if (is_compiled(copy))
    binaries_.push_back(copy);
}

/// It leads to the copy of its target, or else to the same place outside.
void SourceCopy::copy_link(const fs::path& name) const {
  const fs::path text = fs::read_symlink(from_ / name);
  const fs::path target = (from_ / name.parent_path() / text).lexically_normal();
  if (!is_within(target, from_))
    fs::create_symlink(target, to_ / name);
  else
    fs::create_symlink(text.is_relative() ? text : to_ / target.lexically_relative(from_),
                       to_ / name);
}

void SourceCopy::stand_in_for_git(const fs::path& folder) const {
  const Strings places =
      split(ask_git(from_ / folder, {"rev-parse", "--git-dir", "--git-common-dir"}), '\n');
  if (places.size() != 2)
    return;
  const fs::path copy = to_ / folder / ".git";
  write_file(copy / "commondir", real_path(from_ / folder / places[1]).string() + "\n");
  // git reads the first two, and makefiles name the others as prerequisites.
  for (const char* name : {"HEAD", "index", "logs/HEAD", "packed-refs", "refs"})
    if (const fs::path original = from_ / folder / places[0] / name; fs::exists(original))
      publish_copy(original, copy / name);
}

bool SourceCopy::has_own_objects() const {
  std::set<std::string> stems;
  for (const fs::path& name : entries_)
    if (contains({".c", ".cc", ".cpp", ".cxx"}, name.extension().string()))
      stems.insert(name.stem());
  return std::ranges::any_of(binaries_, [&](const fs::path& file) {
    return file.extension() == ".o" && stems.contains(file.stem()) && fs::exists(file);
  });
}

void SourceCopy::redirect_generated_files() const {
  for (const fs::path& name : entries_) {
    const fs::path file = to_ / name;
    const std::string base = to_lower(name.filename().string());
    const bool is_for_make = contains(base, "make") || base.starts_with("config") ||
                             base == "libtool" ||
                             contains(Strings{".mk", ".mak"}, name.extension().string());
    const std::string text = is_for_make && is_plain_file(file) ? read_file(file) : "";
    if (!contains(text, from_.string()) || text.find('\0') != std::string::npos)
      continue;
    const std::int64_t date = date_of(file);
    write_file(file, replace_all(text, from_.string(), to_.string()));
    fs::permissions(file, fs::status(from_ / name).permissions() | fs::perms::owner_write);
    set_date(file, date);
  }
}

void SourceCopy::backdate_binaries() const {
  constexpr std::int64_t long_ago = 1'000'000'000;
  for (const fs::path& file : binaries_)
    if (is_plain_file(file))
      set_date(file, long_ago);
}

} // namespace pgo_build

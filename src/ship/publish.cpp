#include "pgo_build/ship/publish.hpp"

#include "pgo_build/ship/published.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <ranges>
#include <unistd.h>

namespace pgo_build {
namespace {

constexpr const char* publish_fix = "check the free disk space, and the permissions of final/";
/// Where the new files wait inside a final/ that is a link or a mount point.
constexpr const char* staging_name = ".pgo-build-next";

struct Publish {
  fs::path from;
  fs::path final_folder;
  fs::path work;  ///< A private folder, which keeps the record of what was published.
  fs::path aside; ///< Gets each file of the user's whose name the project installs.

  [[nodiscard]] Commands preview() const {
    return {{.args = {"cp", "-RT", from, final_folder}, .cwd = final_folder.parent_path()}};
  }
  Outcome<> run(StepContext& context) const;
};

bool is_real_folder(const fs::path& path) { return fs::is_directory(fs::symlink_status(path)); }

/// The kernel caches a file in the pieces that it was written in. After one large write, a program
/// can have its code on huge pages from its first start.
void cache_in_huge_pages(const fs::path& file) {
  constexpr std::uintmax_t least_size = 4 << 20;
  if (fs::file_size(file) < least_size)
    return;
  const fs::perms permissions = fs::status(file).permissions();
  write_file(file, read_file(file));
  fs::permissions(file, permissions);
}

bool holds_mount_point(const fs::path& folder) {
  return is_mount_point(folder) ||
         std::ranges::any_of(fs::recursive_directory_iterator(
                                 folder, fs::directory_options::skip_permission_denied),
                             [](const fs::path& path) { return is_mount_point(path); });
}

/// Whose each entry of a final/ is. Names are relative, and a folder comes before its contents.
class Ownership {
public:
  Ownership(const fs::path& root, const Entries& incoming, const Published& published,
            FileHashes& hashes)
      : root_(root), incoming_(incoming), published_(published), hashes_(hashes) {
    visit_contents("", false);
  }

  Paths ours;
  Paths users;      ///< A folder stands for all that it holds.
  Paths in_the_way; ///< The user's, at a name that the new files take.
  /// New files go into a folder of the user's, or through a link of theirs.
  bool shares_a_folder = false;

private:
  void visit_contents(const fs::path& folder, bool becomes_a_file) {
    for (const fs::path& path : fs::directory_iterator(root_ / folder))
      if (path.filename() != staging_name)
        visit(folder / path.filename(), becomes_a_file);
  }

  void visit(const fs::path& name, bool in_doomed_folder) {
    const fs::path path = root_ / name;
    const auto found = incoming_.find(name);
    const bool comes = found != incoming_.end();
    const bool folder_comes = comes && found->second.starts_with("folder:");
    // A file of the user's may be huge, so it is read only if its name has ever been ours.
    const bool known = comes || published_.has(name);
    const std::string digest = known ? entry_digest(path, hashes_) : "";
    const bool owned = published_.owns(name, digest) || (comes && found->second == digest);
    const bool leads_out = fs::is_symlink(path) && !is_within(real_path(path), real_path(root_));
    if (folder_comes && fs::is_directory(path) && (!owned || leads_out)) {
      shares_a_folder = true;
      visit_contents(name, false);
    } else if (owned) {
      ours.push_back(name);
      if (is_real_folder(path))
        visit_contents(name, in_doomed_folder || (comes && !folder_comes));
    } else {
      (comes || in_doomed_folder ? in_the_way : users).push_back(name);
    }
  }

  fs::path root_;
  const Entries& incoming_;
  const Published& published_;
  FileHashes& hashes_;
};

class Publication : Publish {
public:
  Publication(const Publish& step, StepContext& context)
      : Publish(step), context_(context), incoming_(entries_under(from, context.hashes())),
        published_(work, context.out()),
        stays_(fs::is_symlink(final_folder) || is_mount_point(final_folder)),
        next_(stays_ ? final_folder / staging_name : work / "next") {}

  Outcome<> publish() {
    fs::create_directories(work);
    if (fs::is_symlink(final_folder))
      fs::create_directories(final_folder.parent_path() / fs::read_symlink(final_folder));
    context_.out().discard(next_);
    fs::copy(from, next_, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    for (const fs::path& file : loadable_files(next_))
      cache_in_huge_pages(file);
    published_.add(incoming_);
    if (fs::exists(final_folder))
      replace();
    else
      fs::rename(next_, final_folder);
    published_.keep_only(incoming_);
    context_.out().discard(next_);

    Outcome<> outcome;
    for (const auto& [name, digest] : incoming_)
      if (const fs::path path = final_folder / name; fs::exists(path))
        (fs::is_directory(path) ? outcome.markers : outcome.outputs).push_back(path);
    return outcome;
  }

private:
  [[nodiscard]] Ownership ownership(const fs::path& root) const {
    return {root, incoming_, published_, context_.hashes()};
  }

  void replace() {
    const Ownership old = ownership(final_folder);
    for (const fs::path& name : old.in_the_way)
      set_aside(name);
    if (!stays_ && !old.shares_a_folder && !holds_mount_point(final_folder) && link_in(old.users))
      exchange();
    else
      replace_one_by_one(old);
  }

  void set_aside(const fs::path& name) {
    fs::create_directories((aside / name).parent_path());
    context_.check({.args = {"mv", "--backup=numbered", "-T", final_folder / name, aside / name}},
                   publish_fix);
    context_.warn(fmt::format("final/{} was made or edited by someone else, and the project "
                              "installs a file there; it was moved to {}",
                              name.string(), (aside / name).string()));
  }

  /// Gives the user's files a second name among the new ones, so that final/ holds them at every
  /// instant. False if the system forbids that, as it may for another owner's.
  bool link_in(const Paths& names) {
    return std::ranges::all_of(names, [&](const fs::path& name) {
      fs::create_directories((next_ / name).parent_path());
      if (is_real_folder(final_folder / name))
        return context_.run({.args = {"cp", "-al", final_folder / name, next_ / name}}, {}).ok();
      std::error_code refused;
      fs::create_hard_link(final_folder / name, next_ / name, refused);
      return !refused;
    });
  }

  void exchange() {
    fs::permissions(next_, fs::status(final_folder).permissions());
    exchange_folders(next_, final_folder);
    // The user's own folders follow, since a process may work in one, and so does what is new.
    for (const fs::path& name : ownership(next_).users) {
      fs::create_directories((final_folder / name).parent_path());
      if (!is_real_folder(next_ / name))
        fs::rename(next_ / name, final_folder / name);
      else if (::access((next_ / name).c_str(), W_OK) == 0) // A read-only folder cannot move.
        exchange_folders(next_ / name, final_folder / name);
    }
  }

  void replace_one_by_one(const Ownership& old) {
    for (const fs::path& name : std::views::reverse(old.ours)) {
      const bool is_folder = is_real_folder(final_folder / name);
      const bool lasts = incoming_.contains(name) && is_folder == is_real_folder(from / name);
      if (lasts && is_folder)
        fs::permissions(final_folder / name, fs::status(from / name).permissions());
      else if (!lasts && !is_mount_point(final_folder / name) &&
               (!is_folder || fs::is_empty(final_folder / name)))
        context_.out().discard(final_folder / name);
    }
    for (const auto& [name, digest] : incoming_) {
      std::error_code on_another_disk;
      if (is_real_folder(from / name))
        fs::create_directory(final_folder / name, from / name);
      else
        fs::rename(next_ / name, final_folder / name, on_another_disk);
      if (on_another_disk)
        context_.check({.args = {"mv", "-fT", next_ / name, final_folder / name}}, publish_fix);
    }
  }

  StepContext& context_;
  Entries incoming_;
  Published published_;
  bool stays_; ///< final/ is the user's link or mount point, which cannot be exchanged.
  fs::path next_;
};

Outcome<> Publish::run(StepContext& context) const { return Publication(*this, context).publish(); }

} // namespace

StepId add_publish(Plan& plan, const Shipment& shipment, const StepIds& gates) {
  const Layout& layout = plan.layout;
  plan.will_write(layout.final_folder());
  Publish publish{shipment.root, layout.final_folder(), layout.publishing(),
                  layout.out / "final-replaced"};
  return plan.graph.add({"final.publish", {shipment.prepared}, gates},
                        [publish](const Results&) { return publish; });
}

} // namespace pgo_build

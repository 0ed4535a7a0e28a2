#include "pgo_build/actions/package.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

constexpr const char* package_fix = "check the free disk space and the folder's permissions";

/// The commit, with "-dirty" if tracked files differ from it; null outside a git checkout.
Json source_revision(const fs::path& source) {
  if (find_program("git").empty())
    return nullptr;
  const Captured described =
      capture({.args = {"git", "describe", "--always", "--dirty", "--abbrev=64", "--exclude=*"},
               .cwd = source});
  return described.status.ok() ? Json(trim(described.out)) : Json();
}

/// The files, links and empty folders below `root`, sorted. The umask is taken out of the folders.
Paths archive_entries(const fs::path& root) {
  Paths entries = files_under(root);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    if (!entry.is_symlink() && entry.is_directory() && fs::is_empty(entry)) {
      fs::permissions(entry, static_cast<fs::perms>(0755));
      entries.push_back(entry);
    }
  }
  std::ranges::sort(entries);
  return entries;
}

class PackageAction final : public Action, Package {
public:
  explicit PackageAction(Package settings) : Package(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override { return {pack_command(archive)}; }
  [[nodiscard]] Demand demand() const override { return Demand::WholeMachine; }

  void describe(Inputs& inputs) const override {
    inputs.commands(preview());
    inputs.digest("the manifest", to_text(full_manifest()));
  }

  Outcome run(StepContext& context) override {
    make_empty(contents.work);
    const Prefix packed = contents.prefix.linked_at(packed_root());
    const fs::path manifest_file = packed.root / "pgo-build-manifest.json";
    write_file(manifest_file, to_text(full_manifest()));
    fs::permissions(manifest_file, static_cast<fs::perms>(0644));
    // Named one by one, the files are archived in this order, not in the file system's.
    std::string list;
    for (const fs::path& file : archive_entries(packed.root)) {
      const std::string name = file.lexically_relative(packed.root);
      list += (name.starts_with('-') ? "--add-file=" : "") + name + "\n";
    }
    write_file(contents.work / "files", list);
    const fs::path unpublished = contents.work / archive.filename();
    context.check(pack_command(unpublished), package_fix);
    verify_archive(unpublished, context);

    std::string checksum;
    context.check({.args = {"cmake", "-E", "sha256sum", archive.filename()}, .cwd = contents.work},
                  package_fix, {.on_stdout = [&](std::string_view bytes) { checksum += bytes; }});
    const fs::path checksum_file = archive.string() + ".sha256";
    publish_copy(unpublished, archive);
    write_file(checksum_file, checksum);
    fs::remove_all(contents.work);
    return {.outputs = {archive, checksum_file}};
  }

private:
  [[nodiscard]] fs::path packed_root() const { return contents.work / "packed"; }

  [[nodiscard]] Json full_manifest() const {
    Json full = manifest;
    full["source_revision"] = source_revision(source);
    return full;
  }

  [[nodiscard]] Command pack_command(const fs::path& output) const {
    // gzip's header has a time of its own, which only the variable fixes.
    const std::string epoch =
        std::to_string(parse_unsigned(environment("SOURCE_DATE_EPOCH")).value_or(0));
    const Strings compression = compression_args(archive);
    Command command{.args = {"cmake", "-E", "tar", compression[0], output},
                    .cwd = packed_root(),
                    .env = {{"SOURCE_DATE_EPOCH", epoch}, {"TZ", "UTC"}}};
    append(command.args, {compression.begin() + 1, compression.end()});
    append(command.args, {"--format=gnutar", "--files-from=" + (contents.work / "files").string()});
    return command;
  }

  void verify_archive(const fs::path& file, StepContext& context) const {
    Verify unpacked = contents;
    unpacked.prefix.root = contents.work / "unpacked";
    make_empty(unpacked.prefix.root);
    context.check({.args = {"cmake", "-E", "tar", "xf", file}, .cwd = unpacked.prefix.root},
                  package_fix);
    for (const fs::path& original : files_under(packed_root())) {
      const fs::path name = original.lexically_relative(packed_root());
      if (context.hashes().of(unpacked.prefix.root / name) != context.hashes().of(original))
        throw failure(name.string() + " did not come out of the archive as it went in",
                      package_fix);
    }
    verify_prefix(unpacked, context);
  }
};

} // namespace

Strings compression_args(const fs::path& archive) {
  const std::string name = archive.filename();
  if (name.ends_with(".tar.gz"))
    return {"czf"};
  if (name.ends_with(".tar.xz"))
    return {"cJf"};
  if (name.ends_with(".tar.zst"))
    return {"cf", "--zstd"};
  throw bad_input("--package cannot write " + name, "end its name in .tar.zst, .tar.xz or .tar.gz");
}

std::unique_ptr<Action> make_action(Package settings) {
  return std::make_unique<PackageAction>(std::move(settings));
}

} // namespace pgo_build

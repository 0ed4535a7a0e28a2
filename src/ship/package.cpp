#include "pgo_build/ship/package.hpp"

#include "pgo_build/ship/verify.hpp"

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

struct Package {
  const Plan& plan;
  Prefix prefix;
  fs::path work;
  fs::path archive;
  Json manifest;

  [[nodiscard]] Commands preview() const { return {pack_command(archive)}; }
  static Demand demand() { return Demand::WholeMachine; }

  void describe(Inputs& inputs) const {
    inputs.commands(preview());
    inputs.digest("the manifest", to_text(full_manifest()));
  }

  Outcome<> run(StepContext& context) const {
    context.out().make_empty(work);
    const Prefix packed = prefix.linked_at(packed_root(), context.out());
    const fs::path manifest_file = packed.root / "pgo-build-manifest.json";
    write_file(manifest_file, to_text(full_manifest()));
    fs::permissions(manifest_file, static_cast<fs::perms>(0644));
    // Named one by one, the files are archived in this order, not in the file system's.
    std::string list;
    for (const fs::path& file : archive_entries(packed.root)) {
      const std::string name = file.lexically_relative(packed.root);
      list += (name.starts_with('-') ? "--add-file=" : "") + name + "\n";
    }
    write_file(work / "files", list);
    const fs::path unpublished = work / archive.filename();
    context.check(pack_command(unpublished), package_fix);
    verify_archive(unpublished, context);

    std::string checksum;
    context.check({.args = {"cmake", "-E", "sha256sum", archive.filename()}, .cwd = work},
                  package_fix, {.on_stdout = [&](std::string_view bytes) { checksum += bytes; }});
    const fs::path checksum_file = archive.string() + ".sha256";
    publish_copy(unpublished, archive);
    write_file(checksum_file, checksum);
    context.out().discard(work);
    return {.outputs = {archive, checksum_file}};
  }

private:
  [[nodiscard]] fs::path packed_root() const { return work / "packed"; }

  [[nodiscard]] Json full_manifest() const {
    Json full = manifest;
    full["source_revision"] = source_revision(plan.request.source);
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
    append(command.args, {"--format=gnutar", "--files-from=" + (work / "files").string()});
    return command;
  }

  void verify_archive(const fs::path& file, StepContext& context) const {
    Prefix unpacked = prefix;
    unpacked.root = work / "unpacked";
    context.out().make_empty(unpacked.root);
    context.check({.args = {"cmake", "-E", "tar", "xf", file}, .cwd = unpacked.root}, package_fix);
    for (const fs::path& original : files_under(packed_root())) {
      const fs::path name = original.lexically_relative(packed_root());
      if (context.hashes().of(unpacked.root / name) != context.hashes().of(original))
        throw failure(name.string() + " did not come out of the archive as it went in",
                      package_fix);
    }
    verify_prefix(plan, unpacked, work, context);
  }
};

/// How the archive's contents were made. It names no folder of this machine.
Json manifest_for(const Plan& plan, const Candidate& shipped, const Results& results) {
  const Configured configured = results[shipped.tree.configure];
  Strings flags;
  for (std::string arg : configured.arguments) {
    if (!arg.starts_with("-D") || contains(arg, "LINK_JOBS="))
      continue;
    arg = replace_all(arg, plan.layout.out.string(), "${out}");
    flags.push_back(replace_all(arg, plan.request.source.string(), "${source}"));
  }
  const std::optional<Profile>& profile = shipped.settings.profile;
  return {{"version", 1},
          {"variant", shipped.name},
          {"compiler", {{"name", plan.tools.compiler.name()}, {"hash", configured.compiler}}},
          {"pgo", profile ? plan.request.pipeline.pgo : no_pgo},
          {"lto", to_string(shipped.settings.lto)},
          {"stripped", plan.request.ship.strip},
          {"flags", flags},
          {"bolt_flags", shipped.bolt ? results[shipped.bolt->rewrite].args : Strings()},
          {"profile_hashes",
           {{"pgo", profile ? Json(results[profile->step].hash) : Json()},
            {"bolt", (shipped.bolt ? results[shipped.bolt->profiles] : BoltHashes()).hashes}}}};
}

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

void add_package(Plan& plan, const Shipment& shipment, const StepId& publish) {
  Step step{"final.package", {shipment.prepared}, {publish}};
  for (const Candidate& candidate : shipment.candidates) { // For the manifest.
    if (candidate.bolt)
      step.after.insert(step.after.end(), {candidate.bolt->profiles, candidate.bolt->rewrite});
    else
      step.after.push_back(candidate.tree.configure);
    if (!candidate.bolt && candidate.settings.profile)
      step.after.push_back(candidate.settings.profile->step);
  }
  plan.graph.add(step, [&plan, shipment, work = plan.layout.work(step.id)](const Results& results) {
    return Package{plan, shipment.prefix(results), work, plan.request.ship.package,
                   manifest_for(plan, shipment.chosen(results), results)};
  });
}

} // namespace pgo_build

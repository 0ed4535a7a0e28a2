#include "pgo_build/ship/package.hpp"

#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/plan/privacy.hpp"
#include "pgo_build/ship/verify.hpp"
#include "pgo_build/support/git.hpp"
#include "pgo_build/support/version.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

constexpr const char* package_fix = "check the free disk space and the folder's permissions";

/// The mode and options for `cmake -E tar`.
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

/// A checkout that changed during the run may have been built in any state on the way.
Json built_revision(const std::string& at_start, const fs::path& source) {
  if (at_start.empty())
    return nullptr;
  const bool stands = at_start.ends_with("-dirty") || at_start == git_revision(source);
  return stands ? at_start : at_start + "-dirty";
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
    inputs.digest("the manifest", to_text(manifest));
    inputs.value("--package-folder", folder());
  }

  Outcome<> run(StepContext& context) const {
    context.out().make_empty(work);
    const Prefix packed = prefix.linked_at(packed_root() / folder(), context.out());
    const fs::path manifest_file = packed.root / "pgo-build-manifest.json";
    write_file(manifest_file, to_text(manifest));
    fs::permissions(manifest_file, static_cast<fs::perms>(0644));
    // Named one by one, the files are archived in this order, not in the file system's.
    std::string list;
    for (const fs::path& file : archive_entries(packed_root())) {
      const std::string name = file.lexically_relative(packed_root());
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
  [[nodiscard]] std::string folder() const { return plan.request.ship.package_folder; }
  [[nodiscard]] fs::path packed_root() const { return work / "packed"; }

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
    unpacked.root = real_path(unpacked.root / folder());
    verify_prefix(plan, unpacked, work, context);
  }
};

/// How the archive's contents were made. It names no folder of this machine.
Json manifest_for(const Plan& plan, const Shipment& shipment, const Results& results) {
  const Candidate& shipped = shipment.chosen(results);
  const Prepared prepared = results[shipment.prepared];
  const Configured configured = results[shipped.tree.configure];
  Strings flags;
  for (const std::string& arg : configured.arguments) {
    const std::size_t equals = arg.find('=');
    if (!arg.starts_with("-D") || equals == std::string::npos || contains(arg, "LINK_JOBS="))
      continue;
    const std::string name = variable_name(arg.substr(2, equals - 2));
    flags.push_back(arg.substr(0, equals + 1) +
                    shareable_value(name, arg.substr(equals + 1), plan.request));
  }
  Strings bolt_flags = shipped.bolt ? results[shipped.bolt->rewrite].args : Strings();
  for (std::string& flag : bolt_flags)
    flag = without_places(flag, plan.request);
  const std::optional<Profile>& profile = shipped.settings.profile;
  return {{"version", 1},
          {"pgo_build_version", pgo_build_version()},
          {"variant", shipped.name},
          {"compiler", {{"name", plan.tools.compiler.name()}, {"hash", configured.compiler}}},
          {"pgo", profile ? plan.request.pipeline.pgo : no_pgo},
          {"lto", to_string(shipped.settings.lto)},
          {"stripped", plan.request.ship.strip},
          {"needed_libraries", prepared.needed_libraries},
          {"least_glibc", prepared.least_glibc.empty() ? Json() : Json(prepared.least_glibc)},
          {"least_cpu", prepared.least_cpu.empty() ? Json() : Json(prepared.least_cpu)},
          {"outside_prefix", prepared.outside},
          {"flags", flags},
          {"bolt_flags", bolt_flags},
          {"profile_hashes",
           {{"pgo", profile ? Json(results[profile->step].hash) : Json()},
            {"bolt", (shipped.bolt ? results[shipped.bolt->profiles] : BoltHashes()).hashes}}}};
}

} // namespace

void check_package_flags(const ShipOptions& options) {
  if (!options.package.empty())
    compression_args(options.package);
  const std::string& folder = options.package_folder;
  if (!folder.empty() && options.package.empty())
    throw bad_input("--package-folder names a folder of an archive, but there is none",
                    "add --package FILE");
  if (folder == "." || folder == ".." || folder.find_first_of("/\n") != std::string::npos)
    throw bad_input("--package-folder takes the name of one folder, not \"" + folder + "\"",
                    "give a name such as app-1.0");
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
  const std::string at_start = git_revision(plan.request.source);
  plan.graph.add(step, [=, &plan, work = plan.layout.work(step.id)](const Results& results) {
    Json manifest = manifest_for(plan, shipment, results);
    manifest["source_revision"] = built_revision(at_start, plan.request.source);
    return Package{plan, shipment.prefix(results), work, plan.request.ship.package, manifest};
  });
}

} // namespace pgo_build

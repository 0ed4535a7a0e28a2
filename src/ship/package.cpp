#include "pgo_build/ship/package.hpp"

#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/plan/privacy.hpp"
#include "pgo_build/ship/archive.hpp"
#include "pgo_build/ship/verify.hpp"
#include "pgo_build/support/git.hpp"
#include "pgo_build/support/version.hpp"

namespace pgo_build {
namespace {

/// A checkout that changed during the run may have been built in any state on the way.
Json built_revision(const std::string& at_start, const fs::path& source) {
  if (at_start.empty())
    return nullptr;
  const bool stands = at_start.ends_with("-dirty") || at_start == git_revision(source);
  return stands ? at_start : at_start + "-dirty";
}

struct Package {
  const Plan& plan;
  Prefix prefix;
  fs::path work;
  fs::path archive;
  Json manifest;

  /// pgo-build writes the archive itself.
  [[nodiscard]] Commands preview() const {
    return {{.args = {"tar", "caf", archive, "--sort=name", "--owner=0", "--group=0",
                      "--mtime=@" + std::to_string(time()), "."},
             .cwd = packed_root()}};
  }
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
    const fs::path unpublished = work / archive.filename();
    write_archive(unpublished, packed_root(), time());
    verify_archive(unpublished, context);

    const std::string checksum = checksum_line(unpublished);
    const fs::path checksum_file = archive.string() + ".sha256";
    publish_copy(unpublished, archive);
    write_file(checksum_file, checksum);
    context.out().discard(work);
    return {.outputs = {archive, checksum_file}};
  }

private:
  [[nodiscard]] std::string folder() const { return plan.request.ship.package_folder; }
  [[nodiscard]] fs::path packed_root() const { return work / "packed"; }

  static std::int64_t time() {
    return static_cast<std::int64_t>(parse_unsigned(environment("SOURCE_DATE_EPOCH")).value_or(0));
  }

  void verify_archive(const fs::path& file, StepContext& context) const {
    Prefix unpacked = prefix;
    unpacked.root = work / "unpacked";
    context.out().make_empty(unpacked.root);
    unpack_archive(file, unpacked.root);
    for (const fs::path& original : files_under(packed_root())) {
      const fs::path name = original.lexically_relative(packed_root());
      if (context.hashes().of(unpacked.root / name) != context.hashes().of(original))
        throw failure(name.string() + " did not come out of the archive as it went in",
                      "check the free disk space");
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
    check_archive_name(options.package);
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

#include "pgo_build/build/install.hpp"

#include "pgo_build/build/build_system.hpp"
#include "pgo_build/build/deferred_strip.hpp"
#include "pgo_build/build/native_code.hpp"
#include "pgo_build/build/run_path.hpp"
#include "pgo_build/journal/settings.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/toolchain/flags.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace pgo_build {
namespace {

/// A built file and the symbolic links beside it that lead to it, such as libz.so and libz.so.1.
Paths names_of(const fs::path& built) {
  const fs::path real = real_path(built);
  Paths names{real};
  for (const fs::directory_entry& entry : fs::directory_iterator(real.parent_path()))
    if (entry.is_symlink() && real_path(entry.path()) == real)
      names.push_back(entry.path());
  return names;
}

void warn_of_files_outside(const Prefix& prefix, StepContext& context) {
  for (const fs::path& name : prefix.outside) // A step gives each warning once.
    context.warn(fmt::format("the project installs files outside its prefix, in /{0}; they are "
                             "shipped in final/{0}",
                             name.parent_path().string()));
}

struct Installed : Prefix {
  std::string from_rules; ///< A hash of what the rules installed.
};
PGO_BUILD_JSON(Installed, PGO_BUILD_PREFIX_FIELDS, from_rules)

struct Install {
  const BuildSystem& system;
  std::string jobs;
  Toolchain toolchain;
  fs::path tree;
  BuiltTree built;
  std::optional<Strings> targets; ///< Those that install. Unset: the project's rules.
  Strings products;               ///< Each is shipped, whether or not a rule installs it.
  fs::path root;
  fs::path own_libraries; ///< Shared libraries that pgo-build itself links in.
  bool is_llvm = false;
  bool prefix_given = false; ///< By --prefix.

  std::set<fs::path> copied; ///< From the tree, since no rule installs them.

  [[nodiscard]] Commands preview() const { return system.preview_install(job()); }
  static Demand demand() { return Demand::WholeMachine; }
  [[nodiscard]] Runs runs() const {
    return system.installs_in_each_run() ? Runs::Incrementally : Runs::WhenStale;
  }

  /// --low-disk builds a deleted tree again after any change, and a rule may read what changed.
  [[nodiscard]] std::string find_change(FileHashes& /*hashes*/, bool released) const {
    return released && system.installs_in_each_run() && !OutFolder::is_discarded(tree)
               ? "its rules can run again"
               : "";
  }

  void describe(Inputs& inputs) const {
    inputs.value("\"install\"", targets ? join(*targets, " ") : "the project's rules");
    inputs.value("the list of targets", join(products, " "));
    if (!system.installs_in_each_run()) {
      inputs.digest("what the build tool made", built.generation);
      inputs.digest("what the configure generated", built.revision);
    }
    // For once --low-disk has deleted the tree, and the rules cannot run.
    for (const Paths& files :
         {built.install.scripts, built.install.files, built.install.optional_files})
      for (const fs::path& file : files)
        inputs.file(file);
  }

  Outcome<Installed> run(StepContext& context) {
    context.out().make_empty(destdir());
    const InstalledTo place = system.install(job(), context);
    context.out().discard(job().temporary_folder());
    Installed prefix{{.root = root}, context.hashes().of_tree(destdir())};
    const bool same = context.previous.value("from_rules", "") == prefix.from_rules;
    if (same)
      prefix = context.previous.get<Installed>();
    else
      complete(prefix, place, context);
    context.out().discard(destdir());
    if (!prefix_given)
      warn_of_files_outside(prefix, context);
    return {.result = prefix,
            .outputs = {root},
            .idle = same,
            .reason = "the install rules gave other files"};
  }

private:
  [[nodiscard]] fs::path destdir() const { return root.string() + ".destdir"; }

  [[nodiscard]] InstallJob job() const { return {tree, destdir(), targets, jobs}; }

  /// Makes the prefix out of what the rules installed.
  void complete(Prefix& prefix, const InstalledTo& place, StepContext& context) {
    context.out().discard(root);
    const Strings contextual = contextual_link_flags_in(WrapperSettings::read(tree).words("link"));
    prefix.outside = take_prefix(place.destination);
    for (const std::string& name : products)
      if (built.targets.contains(name))
        prefix.products[name] = ship(built.targets.at(name)).lexically_relative(root);
    for (const auto& [name, path] : prefix.products)
      if (const fs::path& original = built.targets.at(name).file; is_thin_archive(root / path))
        repack_archive(original, root / path, {toolchain, contextual, jobs}, destdir(), context);
    // In a superbuild, they are known only by what the rules installed.
    if (prefix.products.empty())
      for (const fs::path& file : loadable_files(root))
        prefix.products[file.filename()] = file.lexically_relative(root);
    if (prefix.products.empty())
      throw failure(
          "none of the targets is a program or a library, so there is nothing to ship",
          "list one in \"targets\"; a superbuild needs an install rule for what it makes");
    ship_libraries(prefix);
    for (const fs::path& file : loadable_files(root))
      if (remove_strip_mark(file))
        prefix.to_strip.push_back(file.lexically_relative(root));
    for (const fs::path& file : files_under(root))
      if (is_plain_file(file) && toolchain.is_clang())
        make_native(file, {toolchain, contextual, jobs}, destdir(), context);
    prefix.library_folders = make_relocatable({root,
                                               place.configured,
                                               {tree, own_libraries},
                                               copied,
                                               prefix_given ? prefix.outside : Paths()},
                                              context.out());
    prefix.measure();
    prefix.shape = shape_of(root);
  }

  /// Moves the prefix to `root`, and then the files and empty folders outside it. Returns those.
  [[nodiscard]] Paths take_prefix(const fs::path& configured) const {
    const fs::path installed = real_path(destdir() / configured.relative_path());
    fs::create_directories(installed);
    fs::rename(installed, root);
    fs::create_directories(destdir());
    Paths outside;
    for (const fs::path& path : Paths(fs::recursive_directory_iterator(destdir()), {})) {
      const fs::path name = path.lexically_relative(destdir());
      const bool is_folder = fs::is_directory(fs::symlink_status(path));
      if (!is_folder || (fs::is_empty(path) && !is_within(configured.relative_path(), name)))
        outside.push_back(name);
    }
    std::ranges::sort(outside);
    for (const fs::path& name : outside) {
      if (fs::exists(root / name) && !fs::is_directory(destdir() / name))
        throw failure(fmt::format("the project installs both /{0} and {1}/{0}, and final/ has one "
                                  "place for them",
                                  name.string(), configured.string()),
                      "give one of them another destination");
      fs::create_directories((root / name).parent_path());
      if (!fs::exists(root / name))
        fs::rename(destdir() / name, root / name);
    }
    return outside;
  }

  /// Where a rule installed the target's file; empty if none did.
  [[nodiscard]] fs::path find_installed(const BuiltTarget& target) const {
    const fs::path real = real_path(target.file);
    const ElfInfo own = target.is_loadable() ? read_elf(real) : ElfInfo();
    fs::path found;
    for (const fs::path& file : files_under(root)) {
      if (file.filename() != real.filename() || !is_plain_file(file))
        continue;
      // A script or another program may have the same name. libtool links a library once more.
      const ElfInfo other = is_elf(file) ? read_elf(file) : ElfInfo();
      const bool is_same =
          other.build_id == own.build_id || (!own.soname.empty() && other.soname == own.soname);
      if (target.is_loadable() ? other.loadable && is_same : is_archive(file))
        found = file;
    }
    const fs::path link = found.parent_path() / target.file.filename();
    return !found.empty() && fs::exists(link) ? link : found;
  }

  fs::path ship(const BuiltTarget& target) {
    if (fs::path installed = find_installed(target); !installed.empty())
      return installed;
    const fs::path folder = root / (target.type == TargetKind::Program ? "bin" : "lib");
    fs::create_directories(folder);
    const Paths names = names_of(target.file);
    const fs::path copy = folder / names[0].filename();
    if (fs::exists(copy))
      throw failure("two files would be shipped as " + copy.lexically_relative(root).string(),
                    "give the targets install rules with different destinations");
    fs::copy_file(names[0], copy);
    // As an install rule would set them, whatever the umask.
    fs::permissions(copy, static_cast<fs::perms>(target.is_loadable() ? 0755 : 0644));
    copied.insert(copy);
    for (const fs::path& link : names)
      if (!fs::exists(fs::symlink_status(folder / link.filename())))
        fs::create_symlink(copy.filename(), folder / link.filename());
    return folder / target.file.filename();
  }

  /// Adds the project's own shared libraries that shipped files need, but no rule installs, and
  /// lists all that ship. Those that LLVM's programs do not load themselves are left unlisted.
  void ship_libraries(Prefix& prefix) {
    std::map<std::string, std::string> target_of;
    for (const auto& [name, target] : built.targets) {
      if (!target.is_loadable() || target.type == TargetKind::Program)
        continue;
      for (const fs::path& file : names_of(target.file))
        target_of[file.filename()] = name;
      if (const fs::path file = is_llvm ? "" : find_installed(target); !file.empty())
        prefix.libraries[name] = file.lexically_relative(root);
    }
    for (Paths pending = loadable_files(root); !pending.empty();) {
      const Strings needed = read_elf(pending.back()).needed;
      pending.pop_back();
      for (const std::string& name : needed) {
        if (const auto library = target_of.extract(name)) {
          pending.push_back(ship(built.targets.at(library.mapped())));
          prefix.libraries[library.mapped()] = pending.back().lexically_relative(root);
        } else if (fs::exists(own_libraries / name) && !fs::exists(root / "lib" / name)) {
          ship({TargetKind::SharedLibrary, own_libraries / name});
        }
      }
    }
    for (const std::string& name : products)
      prefix.libraries.erase(name);
  }
};

} // namespace

Command InstallJob::confined(Command command, const OutFolder& out) const {
  out.make_empty(temporary_folder());
  command.env["TMPDIR"] = temporary_folder();
  command.env["CCACHE_DISABLE"] = "1";
  command.writable.insert(command.writable.end(), {out.private_folder(), tree, "/dev"});
  return command;
}

void InstallJob::run(const Command& command, StepContext& context) const {
  context.check(
      confined(command, context.out()),
      R"(correct the install rules, which must write below DESTDIR; or set "install" to the )"
      "targets that install, or to false",
      with_progress(context));
  // Only root can move files into and out of a read-only folder.
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(destdir))
    if (!entry.is_symlink() && entry.is_directory() && ::geteuid() != 0)
      fs::permissions(entry, fs::perms::owner_all, fs::perm_options::add);
}

StepRef<Prefix> add_install(Plan& plan, const std::string& id, const Tree& tree,
                            const StepIds& after) {
  const fs::path root = plan.layout.prefix(tree.name);
  StepRef<Prefix> step = plan.graph.add(
      {id, plan.with_compiler({tree.build}), after}, [&plan, tree, root](const Results& results) {
        return Install{.system = plan.build_system(),
                       .jobs = std::to_string(plan.request.jobs),
                       .toolchain = plan.tools.compiler,
                       .tree = tree.path,
                       .built = results[tree.build],
                       .targets = plan.project->install_targets(),
                       .products = plan.project->products(),
                       .root = root,
                       .own_libraries = plan.layout.libraries(),
                       .is_llvm = plan.project->traits().is_llvm,
                       .prefix_given = !plan.request.pipeline.prefix.empty()};
      });
  plan.graph.add(Disposable{{step}, {root}});
  return step;
}

} // namespace pgo_build

#include "pgo_build/build/install.hpp"

#include "pgo_build/build/build.hpp"
#include "pgo_build/build/native_code.hpp"
#include "pgo_build/build/run_path.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/toolchain/flags.hpp"

#include <fmt/format.h>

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

struct Install {
  BuildTool tool;
  Toolchain toolchain;
  fs::path tree;
  BuiltTree built;
  std::optional<Strings> targets; ///< Those that install. Unset: the project's rules.
  Strings products;               ///< Each is shipped, whether or not a rule installs it.
  fs::path root;

  std::set<fs::path> copied; ///< From the tree, since no rule installs them.

  [[nodiscard]] Commands preview() const {
    if (targets && targets->empty())
      return {};
    Command command = targets ? tool.command(tree, *targets)
                              : Command{.args = {"cmake", "--install", tree}, .cwd = tree};
    command.env["DESTDIR"] = destdir();
    return {command};
  }

  static Demand demand() { return Demand::WholeMachine; }

  void describe(Inputs& inputs) const {
    inputs.value("\"install\"", targets ? join(*targets, " ") : "the project's rules");
    inputs.value("the list of targets", join(products, " "));
    if (targets && !targets->empty()) // What such a target reads is known only to the build tool.
      inputs.digest("what the build tool made", built.generation);
    for (const Paths& files :
         {built.install.scripts, built.install.files, built.install.optional_files})
      for (const fs::path& file : files)
        inputs.file(file);
  }

  Outcome<Prefix> run(StepContext& context) {
    context.out().make_empty(destdir());
    context.out().discard(root);
    for (const Command& command : preview())
      context.check(
          command,
          R"(correct the install rules, or set "install" to the targets that install, or )"
          "to false",
          with_progress(context));
    const fs::path configured = cached_value(tree, "CMAKE_INSTALL_PREFIX");
    take_prefix(configured, context);

    Prefix prefix{.root = root};
    for (const std::string& name : products)
      if (built.targets.contains(name))
        prefix.products[name] = ship(built.targets.at(name)).lexically_relative(root);
    if (prefix.products.empty())
      throw failure("none of the targets is a program or a library, so there is nothing to ship",
                    "list one in \"targets\"");
    ship_needed_libraries();
    const Strings contextual =
        contextual_link_flags_in(shell_split(cached_value(tree, "PGO_BUILD_LINK_OPTIONS")));
    for (const fs::path& file : files_under(root))
      if (is_plain_file(file) && toolchain.is_clang())
        make_native(file, toolchain, contextual, destdir(), context);
    prefix.library_folders = make_relocatable(
        {.root = root, .configured = configured, .tree = tree, .copied = copied}, context.out());
    context.out().discard(destdir());
    prefix.measure();
    return {.result = prefix, .outputs = {root}};
  }

private:
  [[nodiscard]] fs::path destdir() const { return root.string() + ".destdir"; }

  void take_prefix(const fs::path& configured, StepContext& context) const {
    const fs::path installed = real_path(destdir() / (tree / configured).relative_path());
    fs::create_directories(installed);
    fs::rename(installed, root);
    for (const fs::path& file : files_under(destdir())) {
      const fs::path relative = file.lexically_relative(destdir());
      context.warn(fmt::format("the project installs files outside its prefix, in /{0}; they are "
                               "shipped in final/{0}",
                               relative.parent_path().string()));
      fs::create_directories((root / relative).parent_path());
      fs::rename(file, root / relative);
    }
    fs::create_directories(destdir());
  }

  /// Where a rule installed the target's file; empty if none did.
  [[nodiscard]] fs::path find_installed(const BuiltTarget& target) const {
    const fs::path real = real_path(target.file);
    const std::string id = target.is_loadable() ? read_elf(real).build_id : "";
    fs::path found;
    for (const fs::path& file : files_under(root)) {
      if (file.filename() != real.filename() || !is_plain_file(file))
        continue;
      // A script or another program may have the same name.
      if (target.is_loadable() ? is_elf(file) && read_elf(file).build_id == id : is_archive(file))
        found = file;
    }
    const fs::path link = found.parent_path() / target.file.filename();
    return !found.empty() && fs::exists(link) ? link : found;
  }

  fs::path ship(const BuiltTarget& target) {
    if (fs::path installed = find_installed(target); !installed.empty())
      return installed;
    const fs::path folder = root / (target.type == "EXECUTABLE" ? "bin" : "lib");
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

  /// Adds the project's own shared libraries that shipped files need, but no rule installs.
  void ship_needed_libraries() {
    std::map<std::string, const BuiltTarget*> libraries;
    for (const auto& [name, target] : built.targets)
      if (target.type == "SHARED_LIBRARY")
        for (const fs::path& file : names_of(target.file))
          libraries[file.filename()] = &target;
    for (Paths pending = loadable_files(root); !pending.empty();) {
      const Strings needed = read_elf(pending.back()).needed;
      pending.pop_back();
      for (const std::string& name : needed)
        if (const auto library = libraries.extract(name))
          pending.push_back(ship(*library.mapped()));
    }
  }
};

} // namespace

StepRef<Prefix> add_install(Plan& plan, const std::string& id, const Tree& tree,
                            const StepIds& after) {
  const fs::path root = plan.layout.prefix(tree.name);
  StepRef<Prefix> step = plan.graph.add({id, plan.with_compiler({tree.build}), after},
                                        [&plan, tree, root](const Results& results) {
                                          return Install{.tool = plan.build_tool(),
                                                         .toolchain = plan.tools.compiler,
                                                         .tree = tree.path,
                                                         .built = results[tree.build],
                                                         .targets = plan.project->install_targets(),
                                                         .products = plan.project->products(),
                                                         .root = root};
                                        });
  plan.graph.add(Disposable{{step}, {root}});
  return step;
}

} // namespace pgo_build

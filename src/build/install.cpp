#include "pgo_build/build/install.hpp"

#include "pgo_build/build/build.hpp"
#include "pgo_build/build/native_code.hpp"
#include "pgo_build/build/prefix_alias.hpp"
#include "pgo_build/build/run_path.hpp"
#include "pgo_build/build/swap.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/toolchain/flags.hpp"

#include <fmt/format.h>
#include <fstream>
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

/// True if the file had the mark.
bool remove_strip_mark(const fs::path& file) {
  std::string end(strip_mark.size(), '\0');
  const std::uintmax_t size = fs::file_size(file) - end.size();
  std::ifstream(file)
      .seekg(static_cast<std::streamoff>(size))
      .read(end.data(), static_cast<std::streamsize>(end.size()));
  if (end != strip_mark)
    return false;
  const fs::perms permissions = fs::status(file).permissions();
  fs::permissions(file, permissions | fs::perms::owner_write);
  fs::resize_file(file, size);
  fs::permissions(file, permissions);
  return true;
}

struct Installed : Prefix {
  std::string from_rules; ///< A hash of what the rules installed.
};
PGO_BUILD_JSON(Installed, PGO_BUILD_PREFIX_FIELDS, from_rules)

struct Install {
  BuildTool tool;
  Toolchain toolchain;
  fs::path source;
  fs::path tree;
  BuiltTree built;
  std::optional<Strings> targets; ///< Those that install. Unset: the project's rules.
  Strings products;               ///< Each is shipped, whether or not a rule installs it.
  fs::path root;
  fs::path own_libraries; ///< Shared libraries that pgo-build itself links in.
  bool is_llvm = false;
  bool prefix_given = false; ///< By --prefix.

  std::set<fs::path> copied; ///< From the tree, since no rule installs them.

  [[nodiscard]] Commands preview() const {
    if (targets && targets->empty())
      return {};
    Command command = targets ? tool.command(tree, *targets)
                              : Command{.args = {"cmake", "--install", tree}, .cwd = tree};
    command.env["DESTDIR"] = destdir();
    if (!environment("CMAKE_INSTALL_MODE").empty()) // Links would lead out of final/.
      command.env["CMAKE_INSTALL_MODE"] = "COPY";
    return {command};
  }

  static Demand demand() { return Demand::WholeMachine; }
  /// Nothing tells what a rule reads, so it runs each time, unless that takes seconds.
  [[nodiscard]] Runs runs() const { return is_llvm ? Runs::WhenStale : Runs::Incrementally; }

  /// --low-disk builds a deleted tree again after any change, and a rule may read what changed.
  [[nodiscard]] std::string find_change(FileHashes& /*hashes*/, bool released) const {
    return released && !is_llvm && !OutFolder::is_discarded(tree) ? "its rules can run again" : "";
  }

  void describe(Inputs& inputs) const {
    inputs.value("\"install\"", targets ? join(*targets, " ") : "the project's rules");
    inputs.value("the list of targets", join(products, " "));
    if (is_llvm) {
      inputs.digest("what the build tool made", built.generation);
      inputs.digest("what CMake generated", built.revision);
    }
    // For once --low-disk has deleted the tree, and the rules cannot run.
    for (const Paths& files :
         {built.install.scripts, built.install.files, built.install.optional_files})
      for (const fs::path& file : files)
        inputs.file(file);
  }

  Outcome<Installed> run(StepContext& context) {
    const fs::path configured =
        (tree / cached_value(tree, "CMAKE_INSTALL_PREFIX")).lexically_normal();
    run_rules(destination(configured), context);
    Installed prefix{{.root = root}, context.hashes().of_tree(destdir())};
    const bool same = context.previous.value("from_rules", "") == prefix.from_rules;
    if (same)
      prefix = context.previous.get<Installed>();
    else
      complete(prefix, configured, context);
    context.out().discard(destdir());
    std::set<fs::path> folders;
    for (const fs::path& name : prefix_given ? Paths() : prefix.outside)
      if (folders.insert(name.parent_path()).second)
        context.warn(fmt::format("the project installs files outside its prefix, in /{0}; they are "
                                 "shipped in final/{0}",
                                 name.parent_path().string()));
    return {.result = prefix,
            .outputs = {root},
            .idle = same,
            .reason = "the install rules gave other files"};
  }

private:
  [[nodiscard]] fs::path destdir() const { return root.string() + ".destdir"; }

  /// Where the rules put the files. With CMAKE_STAGING_PREFIX, that is not where they will live.
  [[nodiscard]] fs::path destination(const fs::path& configured) const {
    constexpr std::string_view start = "  set(CMAKE_INSTALL_PREFIX \"";
    const fs::path script = tree / "cmake_install.cmake";
    for (const std::string& line : split(fs::exists(script) ? read_head(script, 16384) : "", '\n'))
      if (line.starts_with(start) && line.ends_with("\")") && line[start.size()] == '/')
        return line.substr(start.size(), line.size() - start.size() - 2);
    return configured;
  }

  /// A rule that ignores DESTDIR must not reach a live installation.
  [[nodiscard]] Command confined(Command command, const fs::path& configured,
                                 const OutFolder& out) const {
    const fs::path temporary = root.string() + ".tmp";
    out.make_empty(temporary);
    command.env["TMPDIR"] = temporary;
    command.env["CCACHE_DISABLE"] = "1";
    command.writable = {out.private_folder(), tree, "/dev"};
    // Tools such as Python's setuptools leave files among the sources.
    if (!is_within(configured, source) || is_within(configured, out.root()))
      command.writable.push_back(source);
    return command;
  }

  void run_rules(const fs::path& configured, StepContext& context) const {
    context.out().make_empty(destdir());
    const bool has_rules = targets || fs::exists(tree / "cmake_install.cmake");
    const InstallRules rules =
        is_llvm || preview().empty() ? InstallRules() : CodeModel(tree).install_rules();
    const PrefixAlias alias{configured,
                            destdir(),
                            root.string() + ".alias",
                            {source, tree, find_program("cmake"), toolchain.cc}};
    const bool guards = rules.runs_code && configured.has_relative_path();
    const SwappedFiles swapped(tree, guards ? alias.set_up(rules.scripts, context.out()) : Swaps(),
                               context.out());
    for (const Command& command : has_rules ? preview() : Commands())
      context.check(
          confined(command, configured, context.out()),
          R"(correct the install rules, which must write below $ENV{DESTDIR}; or set "install" to )"
          "the targets that install, or to false",
          with_progress(context));
    context.out().discard(root.string() + ".tmp");
    // Only root can move files into and out of a read-only folder.
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(destdir()))
      if (!entry.is_symlink() && entry.is_directory() && ::geteuid() != 0)
        fs::permissions(entry, fs::perms::owner_all, fs::perm_options::add);
    if (guards)
      alias.take_down(context.out());
  }

  /// Makes the prefix out of what the rules installed.
  void complete(Prefix& prefix, const fs::path& configured, StepContext& context) {
    context.out().discard(root);
    prefix.outside = take_prefix(destination(configured));
    for (const std::string& name : products)
      if (built.targets.contains(name))
        prefix.products[name] = ship(built.targets.at(name)).lexically_relative(root);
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
    const Strings contextual = contextual_link_flags_in(stage_words_in(tree, "LINK_OPTIONS"));
    for (const fs::path& file : files_under(root))
      if (is_plain_file(file) && toolchain.is_clang())
        make_native(file, {toolchain, contextual, tool.jobs}, destdir(), context);
    prefix.library_folders = make_relocatable(
        {root, configured, {tree, own_libraries}, copied, prefix_given ? prefix.outside : Paths()},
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

  /// Adds the project's own shared libraries that shipped files need, but no rule installs, and
  /// lists all that ship. Those that LLVM's programs do not load themselves are left unlisted.
  void ship_libraries(Prefix& prefix) {
    std::map<std::string, std::string> target_of;
    for (const auto& [name, target] : built.targets) {
      if (!target.is_loadable() || target.type == "EXECUTABLE")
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
          ship({"SHARED_LIBRARY", own_libraries / name});
        }
      }
    }
    for (const std::string& name : products)
      prefix.libraries.erase(name);
  }
};

} // namespace

StepRef<Prefix> add_install(Plan& plan, const std::string& id, const Tree& tree,
                            const StepIds& after) {
  const fs::path root = plan.layout.prefix(tree.name);
  StepRef<Prefix> step = plan.graph.add(
      {id, plan.with_compiler({tree.build}), after}, [&plan, tree, root](const Results& results) {
        return Install{.tool = plan.build_tool(),
                       .toolchain = plan.tools.compiler,
                       .source = plan.request.source,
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

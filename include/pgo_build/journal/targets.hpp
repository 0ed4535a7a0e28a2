// What a tree builds, in no build system's terms.
#pragma once

#include "pgo_build/support/files.hpp"

#include <set>

namespace pgo_build {

enum class TargetKind : std::uint8_t {
  Other, ///< It runs commands of the project's own.
  Program,
  SharedLibrary,
  Plugin,
  StaticLibrary,
  Objects
};

inline bool is_loadable_kind(TargetKind kind) {
  return kind == TargetKind::Program || kind == TargetKind::SharedLibrary ||
         kind == TargetKind::Plugin;
}

struct Target {
  std::string name;
  TargetKind type = TargetKind::Other;
  fs::path file;                  ///< Empty unless it is a program or a library.
  fs::path object_dir;            ///< If it has one, all of its own objects lie below it.
  std::set<fs::path> own_objects; ///< Otherwise they are these.
  Paths sources;                  ///< Those that are compiled, absolute.
  Paths objects;  ///< Those among its sources, from a custom command or an object library.
  Paths prebuilt; ///< Code in the tree that it links, and that pgo-build-cc never saw.
  Strings link_flags;
  Strings dependencies;

  [[nodiscard]] bool is_loadable() const { return is_loadable_kind(type); }
  [[nodiscard]] bool owns(const fs::path& object) const {
    return object_dir.empty() ? own_objects.contains(object) : is_within(object, object_dir);
  }
};

/// Sources of one target that are compiled alike.
struct CompileGroup {
  std::string language;
  std::string flags;
  Paths sources;
};

/// What an install reads, as far as that is known.
struct InstallRules {
  Strings targets;
  Paths files; ///< Files and folders that are installed as they are.
  Paths optional_files;
  Paths scripts;
  bool runs_code = false; ///< There is an install(CODE) or an install(SCRIPT).
};

class TreeModel {
public:
  virtual ~TreeModel() = default;

  [[nodiscard]] virtual Strings target_names() const = 0;
  [[nodiscard]] virtual bool has(const std::string& name) const = 0;
  [[nodiscard]] virtual Target target(const std::string& name) const = 0;
  [[nodiscard]] virtual std::vector<CompileGroup>
  compile_groups(const std::string& target) const = 0;
  [[nodiscard]] virtual InstallRules install_rules() const = 0;
  /// The commands that are known to run after a target's link, perhaps among other text.
  [[nodiscard]] virtual std::string after_link_of(const Target& /*target*/) const { return ""; }

  /// Visits those of `names` that are targets, and all that they depend on, once each.
  void for_each_needed(const Strings& names,
                       const std::function<void(const Target&)>& visit) const {
    std::set<std::string> seen;
    for (Strings pending = names; !pending.empty();) {
      const std::string name = std::move(pending.back());
      pending.pop_back();
      if (!has(name) || !seen.insert(name).second)
        continue;
      const Target found = target(name);
      visit(found);
      append(pending, found.dependencies);
    }
  }
};

} // namespace pgo_build

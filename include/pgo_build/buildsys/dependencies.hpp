// Which file of a build tree was made from which, by the build files and pgo-build-cc's journal.
#pragma once

#include "pgo_build/cmake/invocation.hpp"
#include "pgo_build/engine/out_folder.hpp"

#include <set>

namespace pgo_build {

struct Dependencies {
  using Ids = std::vector<std::uint32_t>; ///< Places in `files`.

  struct File {
    std::string path;          ///< Absolute.
    bool is_made = false;      ///< Some rule makes it.
    bool is_named = false;     ///< False if only the text of a command suggests that it is read.
    bool is_generated = false; ///< A custom command makes it.
  };
  struct Rule {
    Ids outputs;
    Ids inputs;
    std::optional<Command> script;  ///< Set for a custom command without a depfile.
    bool has_link_commands = false; ///< The project's own, as PRE_LINK and POST_BUILD add them.
    std::string definitions;        ///< The -D flags of a compile.
  };

  [[nodiscard]] bool compiles(const Rule& rule) const;
  [[nodiscard]] bool links(const Rule& rule) const;
  /// Deletes those of a rule's outputs that lie in the tree. False if there were none.
  bool delete_outputs(const Rule& rule, const OutFolder& out) const;
  /// CMake leaves a command's depfile empty if it lists no input. ninja takes that for a missing
  /// one, and would run the command in every build.
  void fill_empty_depfiles() const;

  fs::path tree;
  std::vector<File> files;
  std::vector<Rule> rules;       ///< Those with an output that exists.
  std::set<std::string> folders; ///< Named in their commands, as by -I and -L.
  /// Those of ninja's that are in no journal, each with ninja's name for the output.
  std::map<fs::path, std::string> depfiles;
};

/// Covers the build files, the depfiles of compilers, linkers and custom commands, and
/// files that a flag or a custom command names. Starts no process, so it works after an interrupt.
/// Without a generator, it covers only the journal, and all of that.
Dependencies read_dependencies(std::optional<Generator> generator, const fs::path& tree);

/// Reads them at the first use, for all who look at a tree between two runs of its build tool.
class LazyDependencies {
public:
  LazyDependencies(std::optional<Generator> generator, fs::path tree)
      : generator_(generator), tree_(std::move(tree)) {}

  const Dependencies& get() {
    if (!graph_)
      graph_ = read_dependencies(generator_, tree_);
    return *graph_;
  }

private:
  std::optional<Generator> generator_;
  fs::path tree_;
  std::optional<Dependencies> graph_;
};

/// What a linker's depfile lists, from `folder`.
Paths linked_files_in(const fs::path& depfile, const fs::path& folder);

} // namespace pgo_build

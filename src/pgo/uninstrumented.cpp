// Finds the code that a build makes and links into a product, but compiles without the profile.
#include "pgo_build/journal/journal.hpp"
#include "pgo_build/pgo/review.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/flag_kinds.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {

struct Uninstrumented {
  Strings paths;
};
PGO_BUILD_JSON(Uninstrumented, paths)

namespace {

/// The libraries and objects on a target's link line, given by path or by -L and -l.
Paths linked_files(const Target& target, const fs::path& tree) {
  const Paths bases{tree, target.object_dir.parent_path().parent_path()};
  Paths folders;
  for (const std::string& word : target.link_flags)
    if (word.starts_with("-L"))
      folders.emplace_back(word.substr(2));
  Paths named;
  for (const std::string& word : target.link_flags) {
    if (!word.starts_with('-'))
      named.emplace_back(word);
    if (!word.starts_with("-l"))
      continue;
    for (const fs::path& folder : folders)
      for (const char* ending : {".so", ".a"})
        named.push_back(folder / fmt::format("lib{}{}", word.substr(2), ending));
  }
  Paths files;
  for (const fs::path& name : named)
    for (const fs::path& base : bases)
      if (const fs::path file = (base / name).lexically_normal(); is_archive(file) || is_elf(file))
        files.push_back(file);
  return files;
}

class LinkedCode {
public:
  LinkedCode(const Plan& plan, const fs::path& tree, const Strings& products)
      : request_(plan.request), system_(plan.build_system()), tree_(tree),
        model_(system_.model(tree)) {
    model_->for_each_needed(products, [&](const Target& target) {
      if (!target.file.empty())
        target_by_file_[real_path(target.file)] = target.name;
      if (target.type == TargetKind::Objects)
        target_by_object_dir_[target.object_dir] = target.name;
      runs_other_builds_ = runs_other_builds_ || target.type == TargetKind::Other;
    });
    for (const JournalEntry& compile : Journal(tree).compiles()) {
      if (compile.is_external)
        external_objects_.insert(compile.output.filename());
      if (std::ranges::any_of(compile.args, reads_a_profile))
        objects_with_profile_[compile.source].push_back(compile.output);
    }
    for (const std::string& product : products)
      if (model_->has(product))
        pending_.push_back(product);
    for (std::set<std::string> seen; !pending_.empty();) {
      const std::string name = std::move(pending_.back());
      pending_.pop_back();
      if (seen.insert(name).second)
        add_target(model_->target(name));
    }
  }

  std::set<std::string> paths;
  /// Those of them that the user may not expect: no assembly, and nothing left out on purpose.
  std::set<std::string> names;
  bool from_other_builds = false;
  bool has_prebuilt = false;

private:
  void add_target(const Target& target) {
    for (const CompileGroup& group : model_->compile_groups(target.name)) {
      for (const fs::path& source : group.sources) {
        const auto is_own = [&](const fs::path& object) { return target.owns(object); };
        if (std::ranges::any_of(objects_with_profile_[source.lexically_normal()], is_own))
          continue;
        const fs::path original = system_.original_of(source, tree_);
        paths.insert(original);
        const auto names_it = [&](const std::string& place) {
          return place == target.name ||
                 is_within(original, (request_.source / place).lexically_normal());
        };
        if (std::ranges::none_of(request_.pipeline.uninstrumented, names_it) &&
            !group.language.starts_with("ASM"))
          names.insert(fmt::format("{} ({})", source.filename().string(), group.language));
      }
    }
    for (const fs::path& file : target.prebuilt) {
      paths.insert(system_.original_of(file, tree_));
      names.insert(file.filename());
      has_prebuilt = true;
    }
    if (target.object_dir.empty()) { // Its model was made from the links themselves.
      append(pending_, target.dependencies);
      return;
    }
    for (const fs::path& object : target.objects)
      add_file(object);
    for (const fs::path& file : linked_files(target, tree_))
      add_file(file);
  }

  void add_file(const fs::path& file) {
    const auto holds_it = [&](const auto& entry) { return is_within(file, entry.first); };
    if (const auto own = target_by_file_.find(real_path(file)); own != target_by_file_.end()) {
      pending_.push_back(own->second);
    } else if (const auto library = std::ranges::find_if(target_by_object_dir_, holds_it);
               library != target_by_object_dir_.end()) {
      pending_.push_back(library->second);
    } else if (is_made_by_the_build(file) && !got_our_flags(file)) {
      paths.insert(file);
      names.insert(file.filename());
      from_other_builds = true;
    }
  }

  /// A makefile that the build starts may leave its library among the sources.
  [[nodiscard]] bool is_made_by_the_build(const fs::path& file) const {
    return is_within(file, tree_) || (runs_other_builds_ && is_within(file, request_.source) &&
                                      !is_within(file, request_.out));
  }

  /// Through --external-projects.
  [[nodiscard]] bool got_our_flags(const fs::path& file) const {
    if (external_objects_.empty() || !is_archive(file))
      return !external_objects_.empty();
    bool found = false;
    for_each_member(file, [&](const std::string& member, std::string_view) {
      found = found || external_objects_.contains(member);
    });
    return found;
  }

  const Request& request_;
  const BuildSystem& system_;
  fs::path tree_;
  std::unique_ptr<TreeModel> model_;
  std::map<fs::path, std::string> target_by_file_;
  std::map<fs::path, std::string> target_by_object_dir_;
  std::map<fs::path, Paths> objects_with_profile_; ///< By source.
  std::set<std::string> external_objects_;
  bool runs_other_builds_ = false;
  Strings pending_;
};

struct FindUninstrumented {
  const Plan& plan;
  fs::path tree;
  Strings products;

  void describe(Inputs& inputs) const { inputs.value("the list of targets", join(products, " ")); }

  Outcome<Uninstrumented> run(StepContext& context) const {
    constexpr std::size_t most_named = 4;
    const LinkedCode code(plan, tree, products);
    Strings names(code.names.begin(), code.names.end());
    if (names.size() > most_named) {
      names.resize(most_named);
      names.push_back(fmt::format("and {} more", code.names.size() - most_named));
    }
    std::string fix = "PGO covers C and C++, and Fortran with --compiler gcc";
    if (code.has_prebuilt)
      fix = "if it is C or C++, let the build compile it with $CC or $CXX";
    else if (code.from_other_builds)
      fix = plan.request.pipeline.external_projects
                ? "let its build use $CC and $CXX, or make it a CMake target"
                : "if an ExternalProject or a makefile builds it, add --external-projects";
    if (!names.empty())
      context.warn(fmt::format("no profile reaches {}, which the build links in; {}",
                               join(names, ", "), fix));
    return {.result = {Strings(code.paths.begin(), code.paths.end())}};
  }
};

} // namespace

void plan_uninstrumented(Plan& plan, const Tree& tree) {
  const std::string id = "profile.uninstrumented";
  if (plan.graph.has(id))
    return;
  const StepRef<Uninstrumented> found = plan.graph.add(
      diagnostic_step(id, {tree.configure, tree.build}), [&plan, tree](const Results&) {
        return FindUninstrumented{plan, tree.path, plan.project->products()};
      });
  plan.reporters.emplace_back([found](RunReport& report, const Results& results) {
    if (results.has(found))
      report.uninstrumented = results[found].paths;
  });
}

} // namespace pgo_build

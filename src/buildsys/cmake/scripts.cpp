#include "pgo_build/buildsys/cmake/scripts.hpp"

#include "pgo_build/buildsys/dates.hpp"
#include "pgo_build/buildsys/observations.hpp"
#include "pgo_build/support/elf.hpp"

#include <algorithm>
#include <thread>

namespace pgo_build {
namespace {

/// ExternalProject_Add keeps NAME-STEP files beside NAME-mkdir. Its steps cannot run alone.
bool is_external_project_stamp(const fs::path& file) {
  const std::string name = file.filename();
  for (std::size_t dash = name.find('-'); dash != std::string::npos;
       dash = name.find('-', dash + 1))
    if (fs::exists(file.parent_path() / (name.substr(0, dash) + "-mkdir")))
      return true;
  return name.ends_with("-complete") && file.parent_path().filename() == "CMakeFiles";
}

/// A file as it was before the commands ran.
struct FormerFile {
  std::string contents; ///< Its hash.
  std::int64_t date = 0;
  fs::path copy; ///< Empty for a source file.
};

class Scripts {
public:
  Scripts(const ScriptRerun& rerun, StepContext& context)
      : rerun_(rerun), graph_(rerun.graph), context_(context) {
    const auto can_run_alone = [&](std::uint32_t output) {
      const fs::path file = graph_.files[output].path;
      return fs::exists(file) && !is_external_project_stamp(file);
    };
    for (const Dependencies::Rule& rule : graph_.rules)
      if (rule.script && std::ranges::all_of(rule.outputs, can_run_alone))
        scripts_.push_back(&rule);
  }

  fs::path run() {
    if (scripts_.empty())
      return {};
    remember_files();
    if (run_all() && !rerun_.has_known_cause && !first_changed().empty())
      restore_what_varies();
    for (const auto& [file, former] : former_)
      if (date_of(file) != former.date && look(file) == former.contents)
        set_date(file, former.date);
    context_.out().discard(rerun_.scratch);
    return first_changed();
  }

private:
  [[nodiscard]] std::string look(const fs::path& file) const {
    return look_at_file(file, context_.hashes());
  }

  /// A command may write more files than it declares, so this covers what the build reads too.
  void remember_files() {
    context_.out().make_empty(rerun_.scratch);
    for (const Dependencies::File& file : graph_.files) {
      if (!is_plain_file(file.path) || (file.is_made && !file.is_generated))
        continue;
      const bool is_in_tree = is_within(file.path, graph_.tree);
      if (file.is_generated ||
          (is_in_tree && belongs_to_tree(file.path, graph_.tree) && !is_archive(file.path))) {
        const fs::path copy = rerun_.scratch / std::to_string(former_.size());
        fs::copy_file(file.path, copy);
        former_[file.path] = {look(file.path), date_of(file.path), copy};
      } else if (!is_in_tree && is_within(file.path, rerun_.source)) {
        former_[file.path] = {look(file.path), date_of(file.path)};
      }
    }
  }

  bool run_all() {
    bool passed = true;
    for (const Dependencies::Rule* rule : scripts_) {
      graph_.delete_outputs(*rule, context_.out());
      Command command = rule->script.value_or(Command());
      command.env.insert(rerun_.env.begin(), rerun_.env.end());
      if (context_.run(command, {}).ok())
        continue;
      passed = false;
      graph_.delete_outputs(*rule, context_.out());
      for (const std::uint32_t output : rule->outputs)
        if (const fs::path file = graph_.files[output].path;
            former_.erase(file) && fs::exists(file))
          set_date(file, 1); // It lies outside the tree.
    }
    return passed;
  }

  /// Two runs that are a second apart tell the clock from an input that changed.
  void restore_what_varies() {
    std::map<fs::path, std::string> first_result;
    for (const auto& [file, former] : former_)
      first_result[file] = look(file);
    std::this_thread::sleep_for(std::chrono::seconds(1));
    if (!run_all())
      return;
    for (const auto& [file, former] : former_) {
      if (former.copy.empty() || look(file) == first_result[file])
        continue;
      context_.log(file.string() + " comes out differently each time, and stays as it was");
      publish_copy(former.copy, file);
    }
  }

  [[nodiscard]] fs::path first_changed() const {
    for (const auto& [file, former] : former_)
      if (look(file) != former.contents)
        return file;
    return {};
  }

  const ScriptRerun& rerun_;
  const Dependencies& graph_;
  StepContext& context_;
  std::vector<const Dependencies::Rule*> scripts_;
  std::map<fs::path, FormerFile> former_;
};

} // namespace

fs::path rerun_scripts(const ScriptRerun& rerun, StepContext& context) {
  return Scripts(rerun, context).run();
}

} // namespace pgo_build

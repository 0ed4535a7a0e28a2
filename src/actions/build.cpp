#include "pgo_build/actions/build.hpp"

#include "pgo_build/actions/built_tree.hpp"
#include "pgo_build/actions/swap.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>
#include <set>

namespace pgo_build {
namespace {

constexpr std::string_view explanation = "ninja explain: ";

/// The cause in a line of `ninja -d explain`; empty if the line gives none.
std::string cause_of_work(std::string_view line) {
  line.remove_prefix(explanation.size());
  constexpr std::string_view input = "most recent input ";
  if (contains(line, "VerifyGlobs") || contains(line, "verify_globs") || line.ends_with("is dirty"))
    return "";
  if (const std::size_t at = line.find(input); at != std::string_view::npos)
    return std::string(line.substr(at + input.size(), line.rfind(" (") - at - input.size())) +
           " changed";
  return std::string(line);
}

class BuildAction final : public Action, Build {
public:
  explicit BuildAction(Build settings) : Build(std::move(settings)) {}

  /// The environment only makes compiles cheaper, so a pasted command needs none of it.
  [[nodiscard]] Commands preview() const override { return {tool.command(tree, targets)}; }
  [[nodiscard]] Demand demand() const override { return Demand::WholeMachine; }
  [[nodiscard]] bool asks_build_tool() const override { return true; }

  void describe(Inputs& inputs) const override {
    inputs.value("the list of targets", shell_join(targets) + (for_install ? " and installs" : ""));
  }

  [[nodiscard]] Paths tracked_sources() const override { return tool.dependencies(tree, built_); }

  Outcome run(StepContext& context) override {
    restore_swapped_files(tree);
    context.is_noise = [](std::string_view line) { return line.starts_with(explanation); };
    built_ = targets;
    try {
      ask(context, command_for(targets));
    } catch (const Error& error) {
      if (has_sound_build_files(context))
        throw;
      fs::remove(tree / "CMakeCache.txt"); // Without it, the configure step runs again.
      throw failure(std::string(error.what()) + ", so the next run configures this tree again",
                    error.fix, error.evidence);
    }

    BuiltTree built = BuiltTree::from(context.previous);
    if (built.revision != CodeModel::revision(tree))
      built = read_built_tree(tree, targets, for_install);
    build_installed_files(context, built.install);
    if (!idle_ || built.generation.empty())
      built.generation =
          std::to_string(std::chrono::system_clock::now().time_since_epoch().count());

    Paths results;
    std::set<fs::path> counted;
    for (auto& [name, target] : built.targets) {
      if (!fs::exists(target.file))
        throw failure(tool.program() + " succeeded, but did not create " + target.file.string(),
                      "delete " + tree.string() + " and run again");
      target.size = count_size_once(target.file, counted);
      results.push_back(target.file);
    }
    return {.facts = built.to_facts(),
            .digest = context.hashes().of_all(results),
            .idle = idle_,
            .reason = reason_};
  }

private:
  [[nodiscard]] Command command_for(const Strings& names, bool keep_going = false) const {
    Command command = tool.command(tree, names, keep_going);
    command.env.insert(env.begin(), env.end());
    return command;
  }

  /// False if the build files are damaged, or CMake cannot bring them up to date.
  bool has_sound_build_files(StepContext& context) const {
    const bool is_ninja = tool.generator == Generator::Ninja;
    const Command update = command_for({is_ninja ? "build.ninja" : "cmake_check_build_system"});
    context.quiet = true; // The log should end with the build's own error.
    return context.run(update, {}).ok();
  }

  void ask(StepContext& context, Command command, bool must_succeed = true) {
    if (tool.generator == Generator::Ninja)
      command.args.insert(command.args.begin() + 1, "-dexplain");
    RunOptions options = with_progress(context);
    options.on_line = [this, report = options.on_line](std::string_view line) {
      report(line);
      const auto progress = parse_progress(line);
      const bool is_work = progress && progress->is_work;
      idle_ = idle_ && !is_work;
      if (reason_.empty() && line.starts_with(explanation))
        reason_ = cause_of_work(line);
      else if (reason_.empty() && is_work)
        reason_ = "a source changed: " + std::string(line.substr(line.find("] ") + 2));
    };
    if (must_succeed)
      context.check(command, "correct the error and run the same command; the build will continue",
                    options);
    else
      context.run(command, options);
  }

  void build_installed_files(StepContext& context, const InstallRules& install) {
    append_new(built_, install.targets);
    if (built_.size() > targets.size())
      ask(context, command_for(built_));
    // A rule does not say which target generates its file. Targets that no rule needs may fail.
    const auto generated = [&](const fs::path& file) { return is_within(file, tree); };
    const auto missing = [&](const fs::path& file) { return generated(file) && !fs::exists(file); };
    const fs::path needs_all = tree / ".pgo-build-install-needs-all";
    if (std::ranges::any_of(install.files, missing))
      write_file(needs_all, "");
    if (for_install && fs::exists(needs_all))
      ask(context, command_for({"all"}, true), false);
  }

  Strings built_;
  bool idle_ = true;
  std::string reason_;
};

} // namespace

RunOptions with_progress(StepContext& context) {
  return {.on_line = [&context](std::string_view line) {
    if (const auto progress = parse_progress(line))
      context.progress(progress->done, progress->total);
  }};
}

std::unique_ptr<Action> make_action(Build settings) {
  return std::make_unique<BuildAction>(std::move(settings));
}

} // namespace pgo_build

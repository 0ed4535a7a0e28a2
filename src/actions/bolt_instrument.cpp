#include "pgo_build/actions/bolt_selection.hpp"
#include "pgo_build/actions/bolt_steps.hpp"
#include "pgo_build/engine/out_folder.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/quote.hpp"

namespace pgo_build {
namespace {

class BoltInstrumentAction final : public Action, BoltInstrument {
public:
  explicit BoltInstrumentAction(BoltInstrument settings) : BoltInstrument(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override {
    Commands commands;
    for (const auto& [target, file] : files)
      commands.push_back(command_for(target, file));
    return commands;
  }

  [[nodiscard]] Demand demand() const override { return Demand::WholeMachine; }

  void describe(Inputs& inputs) const override {
    inputs.files("llvm-bolt", {bolt.program});
    inputs.value("--bolt-instrument-arg", shell_join(options("")));
    for (const auto& [target, file] : files)
      inputs.value("the file of " + target, file);
  }

  Outcome run(StepContext& context) override {
    if (prefix.root.empty())
      make_empty(output);
    else
      link_tree(prefix.root, output);
    Json instrumented = Json::object();
    std::optional<BoltSelection> selection;
    if (!counters.empty())
      selection.emplace(counters, ProfileTools{context, llvm_profdata});
    for (const auto& [target, file] : files) {
      require_bolt_input(target, file);
      if (selection)
        write_file(selected(target), selection->list_for(file));
      call_bolt(command_for(target, real_path(file)), target,
                "try --bolt=perf, or add --bolt-optional to ship the build from before BOLT",
                context);
      if (!is_elf(unfinished()) ||
          !read_elf(unfinished()).sections.contains(".bolt.instr.counters"))
        throw failure("llvm-bolt succeeded, but did not instrument " + target,
                      "check each --bolt-instrument-arg");
      const fs::path place = prefix.root.empty() ? output / safe_file_name(target)
                                                 : output / prefix.products.at(target);
      fs::rename(unfinished(), real_path(place));
      instrumented[target] = place;
    }
    return {.facts = {{"files", instrumented}}, .outputs = {output}};
  }

private:
  [[nodiscard]] fs::path unfinished() const { return output / "unfinished"; }

  [[nodiscard]] fs::path selected(const std::string& target) const {
    return output / (safe_file_name(target) + ".functions");
  }

  [[nodiscard]] Strings options(const std::string& target) const {
    Strings defaults{"-instrumentation-file=" + bolt_raw_file(raw, target).string()};
    // Without a file for each process, the last one to end wins. BOLT cannot name them in
    // continuous mode, so there the recorder does.
    if (continuous)
      append(defaults, {"-instrumentation-sleep-time=1", "-instrumentation-no-counters-clear"});
    else
      defaults.emplace_back("-instrumentation-file-append-pid");
    if (!counters.empty())
      defaults.push_back("-funcs-file-no-regex=" + selected(target).string());
    return override_options(defaults, args);
  }

  [[nodiscard]] Command command_for(const std::string& target, const fs::path& file) const {
    Command command{.args = {bolt.program, file, "-instrument", "-o", unfinished()}, .cwd = output};
    append(command.args, options(target));
    if (threads)
      command.args.push_back("-thread-count=" + std::to_string(*threads));
    return command;
  }
};

} // namespace

std::unique_ptr<Action> make_action(BoltInstrument settings) {
  return std::make_unique<BoltInstrumentAction>(std::move(settings));
}

} // namespace pgo_build

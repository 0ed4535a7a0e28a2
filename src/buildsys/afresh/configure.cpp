// STAGE.configure: empties the tree after any change, copies the checkout in, and configures it.
#include "pgo_build/buildsys/afresh/system.hpp"
#include "pgo_build/buildsys/configure_inputs.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/quote.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

/// Where a probe finds a library that has been installed since.
Paths system_folders(const Toolchain& compiler) {
  const std::string machine = compiler.target.substr(0, compiler.target.find('-')) + "-linux-gnu";
  return {"/usr/include", "/usr/lib", "/usr/lib64", "/usr/lib/" + machine,
          "/usr/include/" + machine};
}

struct ConfigureAfresh {
  const AfreshSystem& system;
  Toolchain toolchain;
  CompilerAnswers& compilers;
  TreeSetup setup;
  Wanted wanted;
  bool must_have_tests = false;
  Paths read_files; ///< Of pgo-build's own, which no other check covers.
  std::optional<ProfileCopy> profile;
  ConfigureInputs::Place watched;
  BuildInputs::Place built_from;
  fs::path aside; ///< Holds the kept objects while the tree is emptied.

  [[nodiscard]] Commands preview() const {
    const fs::path& tree = setup.stage.root;
    Commands commands{{.args = {"cp", "-a", "<the checkout, without the out folder>", tree},
                       .cwd = tree.parent_path()},
                      {.args = {"echo", "pgo-build-cc will add: " + setup.settings.text("compile") +
                                            "; and to links: " + setup.settings.text("link")},
                       .cwd = tree}};
    std::ranges::copy(system.adapter().configure(setup.stage), std::back_inserter(commands));
    return commands;
  }

  void describe(Inputs& inputs) const {
    const ProjectSettings& own = setup.stage.settings;
    for (const auto& [name, value] : own.defines)
      inputs.value("the definition " + name, value);
    inputs.value("the list of arguments",
                 shell_join(own.configure_args) + " " + shell_join(own.build_args));
    inputs.value("the list of goals", own.configure_script + " " + shell_join(own.goals));
    inputs.value("the list of targets", shell_join(wanted.targets) +
                                            (wanted.installed ? " and installs" : "") +
                                            (wanted.tests ? " and tests" : ""));
    inputs.value("the prefix", setup.stage.prefix);
    inputs.value("the build folder", system.adapter().build_folder(setup.stage));
    inputs.digest("a flag of the stage",
                  hash_text(setup.settings.contents() + (setup.defers_strip ? "strip" : "")));
    inputs.digest("a tool of the stage", hash_text(setup.script_line));
    inputs.files("a file of the stage", read_files);
    inputs.files("the compiler", compilers.files_of(toolchain));
  }

  [[nodiscard]] std::string find_change(FileHashes& hashes, bool /*released*/) const {
    std::error_code absent;
    // A command that was cut short may have left half a file, which make would take for whole.
    if (fs::file_size(setup.stage.root / built_marker_name, absent) == 0)
      return "the last build did not finish";
    const std::string change = ConfigureInputs(watched, hashes).find_change();
    return change.empty() ? BuildInputs(built_from, hashes).find_change() : change;
  }

  Outcome<Configured> run(StepContext& context) {
    const OutFolder& out = context.out();
    const fs::path& tree = setup.stage.root;
    const std::string compiler = context.hashes().of_all(compilers.files_of(toolchain));
    ConfigureInputs inputs(watched, context.hashes());
    empty_tree(out);
    if (profile)
      place_profile(*profile, out);
    setup.settings.set("compiler", {hash_text(compiler + watched.setup.compile)});
    system.set_up(setup, [&](const fs::path& path) { return out.is_ours(path); }, context);
    check_names();
    inputs.record_without_trace(named_files(), system_folders(toolchain));
    write_file(tree / configured_marker_name, "");
    Outcome<Configured> outcome{.result = {compiler, arguments()},
                                .markers = {tree / configured_marker_name,
                                            WrapperSettings::file_in(tree),
                                            setup.stage.tools / setup.stage.cc},
                                .digest = setup.settings.contents()};
    if (profile)
      outcome.outputs.push_back(profile->to);
    return outcome;
  }

private:
  void empty_tree(const OutFolder& out) const {
    const fs::path& tree = setup.stage.root;
    const fs::path kept = Journal(tree).kept_objects();
    std::error_code other_disk; // Then they are compiled again.
    if (fs::exists(kept)) {
      out.make_empty(aside);
      fs::rename(kept, aside, other_disk);
    }
    out.make_empty(tree);
    write_file(tree / tree_marker_name, "a copy of the checkout");
    fs::create_directories(kept.parent_path());
    fs::rename(aside, kept, other_disk);
  }

  void check_names() const {
    const std::optional<DeclaredTargets> declared = system.adapter().targets(setup.stage);
    if (!declared)
      return;
    if (must_have_tests && !system.adapter().has_tests(setup.stage))
      throw bad_input("the pipeline runs the project's tests, and it has none",
                      "turn them on with -D");
    Strings names;
    for (const auto& [name, target] : *declared)
      append(names,
             {name, target.file.lexically_relative(system.adapter().build_folder(setup.stage))});
    for (const std::string& name : wanted.targets)
      if (!contains(names, name))
        throw bad_input(fmt::format("the project has no target \"{}\"", name),
                        fmt::format("did you mean \"{}\"?", nearest(name, names)));
  }

  [[nodiscard]] Paths named_files() const {
    const ProjectSettings& own = setup.stage.settings;
    Strings words = own.configure_args;
    append(words, own.build_args);
    for (const auto& [name, value] : own.defines)
      words.push_back(value);
    Paths files;
    for (const std::string& word : words)
      files.emplace_back(word.substr(word.find('=') + 1));
    return files;
  }

  /// In the form that a manifest lists.
  [[nodiscard]] Strings arguments() const {
    Strings listed;
    for (const auto& [name, value] : setup.stage.settings.defines)
      listed.push_back(fmt::format("-D{}={}", name, value));
    for (const auto& [name, setting] :
         {std::pair("COMPILE", "compile"), {"LINK", "link"}, {"LTO_LINK", "lto_link"}})
      listed.push_back(
          fmt::format("-DPGO_BUILD_{}_OPTIONS={}", name, setup.settings.text(setting)));
    return listed;
  }
};

bool runs_tests(const Pipeline& pipeline) {
  const auto is_test = [](const Workload& workload) {
    return std::holds_alternative<TestWork>(workload.work);
  };
  return contains(pipeline.check_targets, "test") || std::ranges::any_of(pipeline.train, is_test) ||
         std::ranges::any_of(pipeline.benchmark, is_test) ||
         std::ranges::any_of(pipeline.check, is_test);
}

} // namespace

Wanted AfreshSystem::wanted_in(const Plan& plan, const StageSpec& spec) const {
  const std::optional<Strings> install = plan.project->install_targets();
  return {.targets = plan.project->targets(spec),
          .installed = spec.installs && !(install && install->empty()),
          .tests = runs_tests(request_.pipeline)};
}

BuildInputs::Place AfreshSystem::watched_in(const Plan& plan, const StageSpec& spec) const {
  return {.store = observations_file(plan.layout, spec.name + ".build"),
          .source = request_.source,
          .tree = plan.layout.tree(spec.name)};
}

StepRef<Configured> AfreshSystem::add_configure(Plan& plan, const Stage& stage) const {
  const fs::path tree = plan.layout.tree(stage.spec.name);
  kinds_[tree] = stage.spec.kind;
  const fs::path script = plan.layout.cache_file("stage-tool.sh");
  // What they refuse is refused before anything is built.
  static_cast<void>(adapter_->configure(setup_for(stage.spec, tree, script).stage));
  const Step step = configure_step(plan, stage);
  return plan.graph.add(step, [=, this, &plan, id = step.id](const Results& results) {
    const StageSpec spec = completed_spec(plan, stage, results);
    const Wanted wanted = wanted_in(plan, spec);
    ConfigureAfresh configure{.system = *this,
                              .toolchain = tools_.compiler,
                              .compilers = plan.compilers,
                              .setup = setup_for(spec, tree, script),
                              .wanted = wanted,
                              .must_have_tests = wanted.tests && request_.pipeline.stages.empty(),
                              .read_files = stage.linked_objects,
                              .profile = profile_copy_of(plan, stage, results),
                              .watched = {.store = observations_file(plan.layout, id),
                                          .source = source_folder_at(checkout_, request_)},
                              .built_from = watched_in(plan, spec),
                              .aside = plan.layout.work(id)};
    configure.read_files.push_back(script);
    configure.watched.setup = look_at_compiler(plan, spec.kind, {});
    return configure;
  });
}

} // namespace pgo_build

#include "pgo_build/stages/stage.hpp"

#include "pgo_build/actions/bolt_steps.hpp"
#include "pgo_build/actions/build.hpp"
#include "pgo_build/actions/compile_support.hpp"
#include "pgo_build/actions/configure.hpp"
#include "pgo_build/actions/install.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// The targets whose absence this stage's configure should report.
Strings required_targets(const Plan& plan, const StageSpec& spec) {
  Strings names = plan.project->targets(spec);
  // The first configure is the last chance to refuse a name before anything is compiled.
  const bool like_the_last =
      plan.request.pipeline.kind == ProjectKind::Cmake && plan.request.pipeline.stages.empty();
  if (spec.installs || like_the_last)
    append_new(names, plan.project->install_targets().value_or(Strings()));
  return names;
}

Strings targets_to_build(const Plan& plan, const StageSpec& spec, const Facts& facts) {
  const Strings absent = facts.of(spec.name + ".configure").value("absent", Strings());
  Strings names = plan.project->targets(spec);
  append_new(names, plan.project->optional_targets(spec));
  std::erase_if(names, [&](const std::string& name) { return contains(absent, name); });
  return names;
}

Configure configure_for(const Plan& plan, const Stage& stage, const Facts& facts) {
  StageSpec spec = stage.spec;
  Configure configure{.toolchain = spec.name == "stage1" ? plan.tools.host : plan.tools.compiler,
                      .targets = required_targets(plan, spec),
                      .optional_targets = plan.project->optional_targets(spec),
                      .included_files = plan.project->included_files(),
                      .linked_objects = stage.linked_objects};
  if (!stage.profile_step.empty())
    configure.profile = {.from = merged_profile(plan, stage.profile_step),
                         .to = stage_profile(plan, spec.name, stage.profile_step, facts),
                         .llvm_profdata =
                             stage.profile_holds_paths ? plan.tools.compiler.profdata : ""};
  // With the tree's path mapped away, stages share their parses, and out folders their results.
  spec.flags.add({.compile = {"-ffile-prefix-map=" + plan.layout.tree(spec.name).string() + "=."},
                  .lto_link = {"@" + plan.layout.lto_jobs().string()}});
  if (stage.complete)
    stage.complete(spec, configure.profile ? configure.profile->to : "", facts);
  configure.invocation = plan.project->invocation(spec, facts);
  return configure;
}

Environment launcher_environment(const Plan& plan, const std::string& stage, const Facts& facts) {
  if (stage == "stage1" || !plan.tools.compiler.is_clang())
    return {};
  Environment env{{"PGO_BUILD_CC_STATS", plan.layout.parse_counts()}};
  if (!plan.request.parse_cache)
    return env;
  env["PGO_BUILD_CC_CACHE"] = plan.layout.parse_cache();
  env["PGO_BUILD_CC_BUILD_DIR"] = plan.layout.tree(stage);
  env["PGO_BUILD_CC_COMPILER"] = facts.of(stage + ".configure").value("compiler", "");
  env["PGO_BUILD_CC_COMPILER_DIR"] = real_path(plan.tools.compiler.cc).parent_path();
  if (const std::string lto = plan.project->final_lto(); !lto.empty())
    env["PGO_BUILD_CC_LTO"] = lto;
  return env;
}

void add_bolt_preflight(Plan& plan, const StageSpec& spec) {
  plan.graph.add(Step{.id = "bolt.preflight",
                      .needs = {spec.name + ".configure"},
                      .make =
                          [&plan, spec](const Facts&) {
                            return make_action(BoltPreflight{plan.layout.tree(spec.name),
                                                             plan.project->targets(spec)});
                          },
                      .optional = plan.request.bolt_optional});
  plan.quick_checks.emplace_back("bolt.preflight");
}

} // namespace

void add_stage(Plan& plan, const Stage& stage) {
  const StageSpec& spec = stage.spec;
  const std::string configure = spec.name + ".configure";
  const std::string build = spec.name + ".build";
  const bool is_stage1 = spec.name == "stage1";
  Strings needs = is_stage1 ? stage.needs : plan.with_compiler(stage.needs);
  if (!stage.profile_step.empty())
    needs.push_back(stage.profile_step);
  plan.graph.add(Step{.id = configure,
                      .needs = needs,
                      .make =
                          [&plan, stage](const Facts& facts) {
                            return make_action(configure_for(plan, stage, facts));
                          },
                      .after = stage.after});
  if (!is_stage1 && plan.tools.bolt_mode != BoltMode::Off && !plan.graph.has("bolt.preflight"))
    add_bolt_preflight(plan, spec);
  plan.graph.add(Step{.id = build,
                      .needs = is_stage1 ? Strings{configure} : plan.with_compiler({configure}),
                      .make =
                          [&plan, spec](const Facts& facts) {
                            return make_action(Build{
                                .tool = plan.build_tool(),
                                .tree = plan.layout.tree(spec.name),
                                .targets = targets_to_build(plan, spec, facts),
                                .env = launcher_environment(plan, spec.name, facts),
                                .for_install = spec.installs && !plan.project->install_targets()});
                          },
                      .after = plan.quick_checks});
  Disposable tree{{configure, build}, {plan.layout.tree(spec.name)}};
  if (spec.name == "optimized")
    tree.folders.push_back(plan.layout.parse_cache());
  plan.graph.add(tree);
  plan.will_write(plan.layout.tree(spec.name));
}

void add_install(Plan& plan, const std::string& id, const std::string& stage,
                 const Strings& after) {
  plan.graph.add(Step{.id = id,
                      .needs = plan.with_compiler({stage + ".build"}),
                      .make =
                          [&plan, stage](const Facts& facts) {
                            return make_action(
                                Install{.tool = plan.build_tool(),
                                        .toolchain = plan.tools.compiler,
                                        .tree = plan.layout.tree(stage),
                                        .built = BuiltTree::from(facts.of(stage + ".build")),
                                        .targets = plan.project->install_targets(),
                                        .products = plan.project->products(),
                                        .root = plan.layout.prefix(stage)});
                          },
                      .after = after});
  plan.graph.add(Disposable{{id}, {plan.layout.prefix(stage)}});
}

StageSpec training_stage_spec(const Plan& plan) {
  StageSpec spec{.name = "instrumented", .settings = "instrumented"};
  const auto needs_lto = [](const std::string& flag) {
    return flag == "-fwhole-program-vtables" || flag.starts_with("-fsanitize=cfi");
  };
  const Pipeline& pipeline = plan.request.pipeline;
  if (pipeline.lto == LtoMode::Off || std::ranges::any_of(pipeline.cmake.cflags, needs_lto))
    spec.lto = pipeline.lto;
  return spec;
}

fs::path add_support_object(Plan& plan, const std::string& id, const std::string& name,
                            const std::string& tag) {
  fs::path object = plan.layout.hidden() / (fs::path(name).stem().string() + tag + ".o");
  // The object must suit the machine that the project is compiled for.
  Strings flags = settings_for(plan.request.pipeline, "instrumented").cflags;
  std::erase_if(flags, [](const std::string& flag) {
    return flag != "-m32" && !flag.starts_with("--target=") && !flag.starts_with("--sysroot=");
  });
  plan.graph.add(Step{.id = id, .needs = plan.with_compiler(), .make = [=, &plan](const Facts&) {
                        return make_action(CompileSupport{
                            plan.tools.compiler, plan.layout.cache_file(name), object, flags});
                      }});
  return object;
}

fs::path merged_profile(const Plan& plan, const std::string& step) {
  return plan.layout.result(step);
}

fs::path stage_profile(const Plan& plan, const std::string& stage, const std::string& step,
                       const Facts& facts) {
  return plan.layout.result(stage + ".configure") /
         (facts.text(step, "hash", "profile-hash") + ".prof");
}

} // namespace pgo_build

// pgo-build init: a first pipeline file, from the flags and from what the build system says.
#include "pgo_build/buildsys/kinds.hpp"
#include "pgo_build/cli/commands.hpp"
#include "pgo_build/cli/init.hpp"
#include "pgo_build/cli/patches.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/pipeline/placeholders.hpp"
#include "pgo_build/pipeline/reader.hpp"
#include "pgo_build/project/llvm/tree.hpp"
#include "pgo_build/recipe/reading.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

/// What is installed, else the programs, else the libraries; tests only if there is nothing else.
/// A superbuild has only custom targets.
Strings products_of(const Survey& survey, bool external_projects) {
  const auto real = [](const SurveyedTarget& target) {
    return !target.file.empty() && !target.for_testing;
  };
  for (const Strings& choice :
       {survey.names([&](const auto& target) { return real(target) && target.installed; }),
        survey.names([&](const auto& target) {
          return real(target) && target.in_all && target.is_program();
        }),
        survey.names([&](const auto& target) { return real(target) && target.in_all; }),
        survey.names(real), survey.names([](const auto& target) { return target.is_program(); }),
        survey.names([&](const auto& target) { return external_projects && target.in_all; })})
    if (!choice.empty())
      return choice;
  throw bad_input("the project has no program or library",
                  "run init in the folder of its top build file; if ExternalProject builds "
                  "all of it, add --external-projects");
}

/// The programs to train with when there is nothing better: those that work without arguments.
Strings programs_to_run(const Survey& survey, const Strings& products, const Strings& emulator) {
  Strings programs = survey.names([&](const SurveyedTarget& target) {
    return target.is_program() && contains(products, target.name);
  });
  if (programs.empty())
    programs = survey.names([](const SurveyedTarget& target) { return target.is_program(); });
  if (programs.empty())
    throw bad_input("the project has no test and no program to train with",
                    fmt::format("train with a program from outside, as in: pgo-build init --train "
                                "'${{cc}} use.c ${{target:{}}} ${{link_flags}} -o ${{work}}/use && "
                                "${{work}}/use'",
                                products.front()));
  Strings working = survey.working_alone(programs, emulator);
  if (working.empty())
    throw bad_input(
        fmt::format("the project has no test, and {} fails to build, or to run without arguments",
                    join(programs, " or ")),
        fmt::format("say how to train, as in: pgo-build init --train '${{target:{}}} ARGS'",
                    programs.front()));
  return working;
}

/// Those that the tests may need, and all that a workload names.
Strings helpers_of(const Survey& survey, const Keys& file, bool runs_tests) {
  const std::string text = file.dump();
  const Strings products = file.at("targets");
  return survey.names([&](const SurveyedTarget& target) {
    // No command names a plugin or generated data, and a script names its programs only inside.
    const bool unseen = target.type == TargetKind::Plugin || target.type == TargetKind::Other ||
                        (survey.has_script_tests && !target.file.empty());
    return !contains(products, target.name) &&
           (contains(text, "${target:" + target.name + "}") ||
            (runs_tests && (target.used_by_tests || (unseen && target.in_all))));
  });
}

/// So that the workloads' steps and logs keep their names when the list is edited.
Keys with_names(const Keys& workloads, const std::string& name) {
  Keys list = Keys::array();
  for (const Keys& workload : workloads) {
    list.push_back({{"name", fmt::format("{}-{}", name, list.size() + 1)}});
    list.back().update(workload);
  }
  return list;
}

/// The request as far as the flags tell it.
Request request_from(const BuildArguments& given, const fs::path& folder) {
  Request request = given.request;
  request.source = find_top_folder(folder);
  request.generator = find_program("ninja").empty() ? Generator::Make : Generator::Ninja;
  Document document{{{"version", 1}}, folder};
  if (request.source != folder)
    document.keys["source"] = document.spell(request.source);
  // These stand in until the project has been looked at.
  document.keys.update({{"targets", Strings{"all"}}, {"helpers", Keys::array()}});
  choose_kind(given, request.source, document);
  apply_flags(given, document);
  document.keys.emplace("train", Keys::array());
  return with_document(std::move(request), std::move(document));
}

void spell_source_in_definitions(Keys& file, const fs::path& source) {
  if (const std::string key = settings_key_in(file);
      file.contains(key) && file[key].contains("defines"))
    for (Keys& value : file[key]["defines"])
      value = replace_all(value.get<std::string>(), source.string() + "/", "${source}/");
}

void require_targets(const Survey& survey, const Strings& names) {
  const Strings known = survey.names([](const SurveyedTarget&) { return true; });
  for (const std::string& name : names)
    if (!contains(known, name))
      throw bad_input(fmt::format("the project has no target \"{}\"", name),
                      fmt::format("did you mean \"{}\"?", nearest(name, known)));
}

/// Refuses a name that is no target of the project.
void check_targets(const Document& document, const Survey& survey, bool by_target) {
  const Pipeline pipeline = read_pipeline(document, pgo_mode_names());
  for (const Strings* names : {&pipeline.targets, &pipeline.helpers})
    require_targets(survey, *names);
  if (by_target)
    require_targets(survey, pipeline.uninstrumented);
  for (const std::vector<Workload>* list : {&pipeline.train, &pipeline.benchmark})
    for (const Workload& workload : *list)
      require_targets(survey, uses_of(workload).targets);
}

/// Sets "train", and returns a sentence that says what it does.
std::string write_training(Keys& file, const Survey& survey, const Strings& emulator) {
  if (!file["train"].empty()) {
    file["train"] = with_names(file["train"], "train");
    return "";
  }
  const std::string advice = " A profile is best when training is like real use, so add such work "
                             "to \"train\".\n";
  if (!survey.test_key.empty()) {
    file["train"].push_back({{"name", "tests"}, {survey.test_key, Keys::array()}});
    return "It trains with the project's tests." + advice;
  }
  const Strings programs = programs_to_run(survey, file.at("targets"), emulator);
  for (const std::string& name : programs)
    file["train"].push_back(
        {{"name", "run-" + name}, {"run", Strings{"${target:" + name + "}"}}, {"timeout", 600}});
  return "It trains by running " + join(programs, ", ") + " without arguments." + advice;
}

} // namespace

int run_command(const InitArguments& given) {
  const BuildArguments& project = given.project;
  const fs::path folder = real_path(project.source_dir.empty() ? "." : project.source_dir);
  const fs::path path = folder / "pgo-build.json";
  if (!LlvmTree::find(folder).empty())
    throw bad_input(folder.string() + " is an LLVM checkout, which needs no pipeline file",
                    "run pgo-build there; pgo-build unpack DIR writes its pipeline, to edit");
  const Request request = request_from(project, folder);
  if (fs::exists(path) && !given.force)
    throw bad_input(path.string() + " exists already", "edit it, or add --force to replace it");
  Tools tools = find_build_tools(request);
  tools.compiler = find_compiler(request, tools, StageKind::Optimized);
  for (const std::string& warning : tools.warnings)
    fmt::print(stderr, "warning: {}\n", warning);
  const TemporaryFolder scratch;
  const std::unique_ptr<BuildSystem> system = make_build_system(request, tools);
  const Survey survey = system->survey(real_path(scratch.path()), installed_launcher());

  Document document = request.document;
  Keys& file = document.keys;
  const Strings products = project.targets.empty()
                               ? products_of(survey, request.pipeline.external_projects)
                               : project.targets;
  require_targets(survey, products);
  file["targets"] = products;
  spell_source_in_definitions(file, request.source);
  const std::string training = write_training(file, survey, tools.compiler.emulator);
  if (document.has("benchmark"))
    file["benchmark"] = with_names(file["benchmark"], "benchmark");
  Strings helpers = request.pipeline.helpers;
  append_new(helpers, helpers_of(survey, file, project.train.empty() && !survey.test_key.empty()));
  file["helpers"] = helpers;
  if (helpers.empty())
    file.erase("helpers");
  check_targets(document, survey, system->lists_targets_early());
  write_file(path, document.text());

  fmt::print("Wrote {}, for {}.\n{}", path.string(), join(products, ", "), training);
  if (project.benchmark.empty())
    fmt::print(
        "It has no benchmark, so no speedup will be measured. For one, give init --benchmark "
        "CMD, or add:\n  \"benchmark\": [{{\"shell\": \"${{target:NAME}} ARGS\"}}]\n");
  fmt::print("Now run pgo-build.\n");
  return 0;
}

} // namespace pgo_build

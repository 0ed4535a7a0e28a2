#include "pgo_build/pgo/export_settings.hpp"

#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/plan/privacy.hpp"
#include "pgo_build/support/flag_kinds.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// More folders than any path has, which leaves a file's base name.
constexpr const char* strip_all_folders = "-static-func-strip-dirname-prefix=999";

/// The keys that an upkeep keeps, besides the flags in "stages".
const Strings recipe_keys{"lto", "allocator", "non_pie", "static_cxx", "partial_training"};

Strings program_link_options(const Pipeline& pipeline) {
  Strings options;
  if (pipeline.non_pie)
    options.emplace_back("-no-pie");
  if (pipeline.static_cxx)
    options.emplace_back("-static-libstdc++");
  if (pipeline.allocator == "mimalloc" || pipeline.allocator == "jemalloc")
    append(options, {"-Wl,-u,malloc,--push-state,--no-as-needed", "-l" + pipeline.allocator,
                     "-Wl,--pop-state"});
  return options;
}

/// Those of `program_link_options` that a program got, as `words` of its link.
Strings options_of_program(const Strings& words, const Pipeline& pipeline) {
  const auto is_allocator = [](const std::string& word) {
    return word != "-no-pie" && word != "-static-libstdc++";
  };
  Pipeline got{.non_pie = contains(words, "-no-pie"),
               .static_cxx = contains(words, "-static-libstdc++")};
  if (std::ranges::any_of(words, is_allocator))
    got.allocator = pipeline.allocator;
  return program_link_options(got);
}

/// Where a target differs from the rest: its own link options, and whether it goes without the
/// profile or LTO.
Json decisions_by_target(const BuiltTree& built, const Pipeline& pipeline) {
  Json targets = Json::object();
  for (const auto& [setting, words] : built.exceptions) {
    const std::string kind = setting.substr(0, setting.find(':'));
    const std::string target = setting.substr(kind.size() + 1);
    const std::string all = join(words, " ");
    if (kind == "link_of" || kind == "link_last")
      for (const std::string& option :
           kind == "link_of" ? options_of_program(words, pipeline) : words)
        targets[target]["link_options"].push_back(option);
    if (kind == "compile_without" && std::ranges::any_of(words, reads_a_profile))
      targets[target]["profile"] = false;
    if (kind == "compile_without" && contains(all, "-flto"))
      targets[target]["lto"] = false;
  }
  return targets;
}

/// For an export from before "recipe" was written.
Keys recipe_in_settings(const Json& settings) {
  Keys recipe = Keys::object();
  if (const std::string lto = settings.value("lto", "project"); lto != "project")
    recipe["lto"] = lto;
  const Strings options = settings.value("program_link_options", Strings());
  for (const auto& [key, option] :
       {std::pair("non_pie", "-no-pie"), {"static_cxx", "-static-libstdc++"}})
    if (contains(options, option))
      recipe[key] = true;
  for (const std::string& name : allocator_names())
    if (contains(options, "-l" + name))
      recipe["allocator"] = name;
  return recipe;
}

} // namespace

Json exported_settings(const Plan& plan, const ProfilePlaces& places, const BuiltTree* built) {
  const Pipeline& pipeline = plan.request.pipeline;
  const Toolchain& compiler = plan.tools.compiler;
  StageSpec spec;
  scheme_for(plan).apply(plan, {.partial_training = pipeline.partial_training}, spec, "${profile}");
  Flags profile;
  if (!spec.counter_profile.empty())
    profile = profile_use_flags(compiler, spec.counter_profile, "${build}");
  if (!spec.counter_profile.empty() && compiler.is_clang())
    profile.add({.compile = {"-mllvm", strip_all_folders},
                 .lto_link = {std::string("-Wl,-plugin-opt=") + strip_all_folders}});
  profile.add(spec.flags);

  const ProjectSettings own = settings_for(pipeline, StageKind::Optimized);
  Flags others{.compile = own.cflags, .link = own.ldflags};
  others.add(lto_flags(compiler, pipeline.lto, ""));
  std::erase(others.link, "-Wl,--thinlto-cache-dir=");
  if (does_lto(pipeline.lto))
    append(others.link, compiler.is_clang() ? profile.lto_link : Strings{"-flto=auto"});
  if (compiler.is_clang())
    others.link.emplace_back("-Qunused-arguments");
  for (Strings* words : {&others.compile, &others.link})
    for (std::string& word : *words)
      word = without_places(word, plan.request, places.checkout);

  Definitions defines = own.defines;
  for (auto& [key, value] : defines)
    value = shareable_value(variable_name(key), value, plan.request, places.checkout);
  Json settings{{"lto", to_string(pipeline.lto)},
                {"defines", defines},
                {"profile_options", profile.compile},
                {"compile_options", others.compile},
                {"link_options", others.link},
                {"program_link_options", program_link_options(pipeline)}};
  if (built != nullptr)
    settings["targets"] = decisions_by_target(*built, pipeline);
  if (pipeline.external_projects)
    settings["external_projects"] = true;
  return settings;
}

Json exported_recipe(const Request& request, const Json& former) {
  Json recipe = Json::object();
  const Keys& keys = request.document.keys;
  for (const std::string& key : recipe_keys)
    if (keys.contains(key))
      recipe[key] = parse_json(to_text(keys[key]));
  // The user's own flags are in the pipeline file, where they may change. A search's are not.
  if (!keys.contains("stages") || (!request.tune.enabled && !former.contains("stages")))
    return recipe;
  for (const auto& [stage, settings] : keys["stages"].items())
    for (const char* list : {"cflags", "ldflags"})
      for (const std::string& flag : settings.value(list, Strings()))
        if (shareable_value("CFLAGS", flag, request) == flag)
          recipe["stages"][stage][list].push_back(flag);
  return recipe;
}

void keep_recipe_of(const Json& origin, Document& document) {
  const Keys recipe = origin.contains("recipe")
                          ? Keys::parse(to_line(origin["recipe"]))
                          : recipe_in_settings(origin.value("settings", Json::object()));
  for (const auto& [key, value] : recipe.items())
    if (!document.has(key) && (contains(recipe_keys, key) || key == "stages"))
      document.keys[key] = value;
}

} // namespace pgo_build

#include "pgo_build/cli/patches.hpp"

#include "pgo_build/buildsys/kinds.hpp"
#include "pgo_build/pgo/export_settings.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/pgo/stored.hpp"
#include "pgo_build/pipeline/reader.hpp"
#include "pgo_build/project/llvm/definitions.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

std::string spell_in_workload(const Document& document, const fs::path& path) {
  return replace_all(document.spell(path), "${", "$${");
}

Keys shell_workloads(const Document& document, const Strings& lines, const Strings& inputs) {
  Keys list = Keys::array();
  for (const std::string& line : lines) {
    Keys workload{{"shell", line}, {"cwd", spell_in_workload(document, fs::current_path())}};
    for (const std::string& input : inputs)
      workload["inputs"].push_back(spell_in_workload(document, input));
    list.push_back(workload);
  }
  return list;
}

void apply_workload_flags(const BuildArguments& given, Document& document) {
  const MeasureOptions& measure = given.request.measure;
  if (!given.inputs.empty() && given.train.empty() && given.benchmark.empty())
    throw bad_input("--input is for the workloads of --train and --benchmark, and there are none",
                    "in a pipeline file, give a workload \"inputs\"");
  if (measure.off && (measure.times_training || !given.benchmark.empty()))
    throw bad_input("--no-benchmark contradicts --measure and --benchmark",
                    "leave one of them out");
  if (!given.train.empty())
    document.keys["train"] = shell_workloads(document, given.train, given.inputs);
  if (!given.benchmark.empty())
    document.keys["benchmark"] = shell_workloads(document, given.benchmark, given.inputs);
  if (measure.off)
    document.keys.erase("benchmark");
}

/// Stored profiles say which modes they are for.
void apply_stored_profiles(const Request& request, Document& document) {
  if (!request.pgo.use_profile.empty())
    document.keys["pgo"] = pgo_mode_for(request.pgo.use_profile);
  if (request.pgo.use_profile == request.pgo.export_folder && is_export(request.pgo.use_profile))
    keep_recipe_of(read_origin(request.pgo.use_profile), document);
  if (!request.bolt.use_profile.empty() && to_lower(document.keys.value("bolt", "off")) == "off")
    document.keys["bolt"] = to_string(BoltMode::Instrument);
}

/// `settings` are those of all stages, or an entry of "stages".
void undefine(Keys& settings, const std::string& name) {
  if (!settings.contains("defines"))
    return;
  Keys kept = Keys::object();
  for (const auto& [key, value] : settings["defines"].items())
    if (variable_name(key) != name)
      kept[key] = value;
  settings["defines"] = kept;
}

/// -D wins over every other way to set its variable.
void define(Keys& keys, const std::string& key, const std::string& value) {
  const std::string name = variable_name(key);
  const bool is_llvm = to_lower(keys.value("kind", "")) == "llvm";
  const Strings stages = stage_kind_names();
  for (std::size_t i = 0; i < stages.size(); ++i)
    if (keys.contains("stages") && keys["stages"].contains(stages[i]) &&
        (!is_llvm || definition_reaches(name, static_cast<StageKind>(i))))
      undefine(keys["stages"][stages[i]], name);
  if (name == "CMAKE_TOOLCHAIN_FILE")
    keys.erase("toolchain");
  if (name == "CMAKE_INSTALL_PREFIX")
    keys.erase("prefix");
  Keys& settings = keys[settings_key_in(keys)];
  undefine(settings, name);
  // CMake takes a type that it does not know, such as BOOLEAN, for STRING.
  const bool is_known = key == name || contains(cmake_type_names(), key.substr(name.size() + 1));
  settings["defines"][is_known ? key : name + ":STRING"] = value;
}

/// `users` are the keys of the settings that have such a list.
void add_arguments(Keys& keys, const std::string& flag, const Strings& args, const char* list,
                   const Strings& users) {
  const std::string key = settings_key_in(keys);
  if (!args.empty() && !contains(users, key))
    throw bad_input(flag + " is not for a project that builds with " + key,
                    "give -D NAME=VALUE instead, or choose another build system with --kind");
  for (const std::string& arg : args)
    keys[key][list].push_back(arg);
}

} // namespace

Strings command_words(const std::string& line) {
  Strings words = find_program(line).empty() ? shell_split(line) : Strings{line};
  if (words.empty())
    throw bad_input("\"" + line + "\" is not a command", "name a program");
  return words;
}

std::string program_from_here(const std::string& program) {
  return contains(program, "/") ? fs::absolute(program).lexically_normal().string() : program;
}

void add_new_item(Keys& list, const std::string& item) {
  if (std::find(list.begin(), list.end(), item) == list.end())
    list.push_back(item);
}

std::string settings_key_in(const Keys& keys) {
  return settings_key(static_cast<ProjectKind>(
      choose_name(keys.value("kind", "cmake"), project_kind_names(), "kind")));
}

void choose_kind(const BuildArguments& given, const fs::path& source, Document& document) {
  if (!given.kind.empty())
    document.keys["kind"] = given.kind;
  if (document.has("kind"))
    return;
  const auto stated = kind_by_settings([&](const std::string& key) { return document.has(key); });
  const std::string kind =
      settings_key(stated ? *stated : kind_of_project(source).value_or(ProjectKind::Cmake));
  if (kind != settings_key_in(document.keys))
    document.keys["kind"] = kind;
}

void apply_flags(const BuildArguments& given, Document& document) {
  if (!given.targets.empty())
    document.keys["targets"] = given.targets;
  if (!given.emulator.empty()) {
    Strings words = command_words(given.emulator);
    words.front() = program_from_here(words.front());
    document.keys["emulator"] = words;
  }
  apply_stored_profiles(given.request, document);
  for (const Patch& patch : given.patches)
    patch(document);
  for (const auto& [key, value] : given.defines)
    define(document.keys, key, value);
  add_arguments(document.keys, "--configure-arg", given.configure_args, "configure_args",
                {"meson", "make"});
  add_arguments(document.keys, "--make-arg", given.make_args, "args", {"make"});
  apply_workload_flags(given, document);
}

} // namespace pgo_build

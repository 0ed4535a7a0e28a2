#include "pgo_build/pipeline/reader.hpp"

#include "pgo_build/pipeline/workload_reader.hpp"

#include <fmt/format.h>
#include <set>

namespace pgo_build {
namespace {

constexpr std::uint64_t pipeline_version = 1;

/// Comes before all other checks, since a newer file has keys that are unknown here.
void check_pipeline_version(const Field& field) {
  const std::uint64_t version = field.positive_integer(UINT32_MAX);
  if (version > pipeline_version)
    throw field.fault(
        fmt::format("version {} is newer than this pgo-build reads", version),
        fmt::format("upgrade pgo-build, or write the file for version {}", pipeline_version));
}

/// A definition or a flag, in which only ${source} is expanded. Another would be passed on as text.
std::string read_setting(const Field& field) {
  for (const char* placeholder : {"${build}", "${work}", "${jobs}", "${target:"})
    if (contains(field.string(), placeholder))
      throw field.fault(cited(field.string()) + " holds a placeholder outside a workload",
                        "write the value out, or use ${source} in a definition or a flag");
  return field.string();
}

std::string read_flag_setting(const Field& field) {
  read_setting(field);
  return field.nonempty_string();
}

std::string read_literal(const Field& field) {
  if (contains(read_setting(field), "${source}"))
    throw field.fault(cited(field.string()) + " holds a placeholder outside a workload",
                      R"(write the value out; "source" and "caches" start at the file's folder)");
  return field.string();
}

std::string read_nonempty_literal(const Field& field) {
  read_literal(field);
  return field.nonempty_string();
}

Strings read_targets(const Field& list) {
  Strings targets = list.strings([](const Field& target) {
    read_literal(target);
    return read_target_name(target);
  });
  std::set<std::string> seen;
  std::erase_if(targets, [&](const std::string& name) { return !seen.insert(name).second; });
  return targets;
}

/// Leaves ".." to the file system, which alone knows what it means after a symbolic link.
fs::path path_from_base(const fs::path& base, const fs::path& written) {
  fs::path path;
  for (const fs::path& part : fs::absolute(base / written))
    if (!part.empty() && part != ".")
      path /= part;
  return path;
}

/// The keys that a kind of project takes for all stages, or for one.
Strings setting_keys(ProjectKind kind, bool of_stage) {
  Strings keys = {"defines", "cflags", "ldflags"};
  keys.emplace_back(settings_key(kind) == "cmake" ? "caches" : "configure_args");
  if (of_stage)
    keys.emplace_back("targets");
  else if (kind == ProjectKind::Make)
    append(keys, {"args", "goals", "configure"});
  return keys;
}

ProjectSettings read_settings(const Field& object, ProjectKind kind, bool of_stage,
                              const fs::path& base) {
  object.allow_keys(setting_keys(kind, of_stage));
  ProjectSettings settings;
  if (const auto field = object.find("defines"))
    settings.defines = field->definitions(read_setting, kind);
  if (const auto field = object.find("configure_args"))
    settings.configure_args = field->strings(read_flag_setting);
  if (const auto field = object.find("args"))
    settings.build_args = field->strings(read_flag_setting);
  if (const auto field = object.find("goals"))
    settings.goals = read_targets(*field);
  if (const auto field = object.find("configure"))
    settings.configure_script = read_nonempty_literal(*field);
  if (const auto field = object.find("caches"))
    for (const std::string& cache : field->strings(read_nonempty_literal))
      settings.caches.push_back(path_from_base(base, cache));
  if (const auto field = object.find("cflags"))
    settings.cflags = field->strings(read_flag_setting);
  if (const auto field = object.find("ldflags"))
    settings.ldflags = field->strings(read_flag_setting);
  if (const auto field = object.find("targets"))
    settings.targets = read_targets(*field);
  return settings;
}

void read_stage_settings(const Field& object, const fs::path& base, Pipeline& pipeline) {
  object.allow_keys(stage_kind_names());
  for (const Field& stage : object.members()) {
    const auto kind = static_cast<StageKind>(choose_name(stage.key(), stage_kind_names(), "stage"));
    if (kind == StageKind::Stage1 && pipeline.kind != ProjectKind::Llvm)
      throw stage.key_fault("only an LLVM pipeline has a stage1",
                            R"(remove it, or set "kind": "llvm")");
    pipeline.stages[kind] = read_settings(stage, pipeline.kind, true, base);
  }
}

std::optional<Strings> read_install(const Field& field) {
  if (field.is(JsonType::List))
    return read_targets(field);
  if (!field.is(JsonType::Boolean))
    throw field.wrong_type("true, false or a list of targets");
  return field.boolean() ? std::nullopt : std::optional(Strings());
}

constexpr std::array kinds_with_settings{ProjectKind::Cmake, ProjectKind::Meson, ProjectKind::Make};

ProjectKind read_kind(const Field& root) {
  if (const auto field = root.find("kind"))
    return static_cast<ProjectKind>(field->choice(project_kind_names()));
  const auto has_key = [&](const std::string& key) { return root.find(key).has_value(); };
  return kind_by_settings(has_key).value_or(ProjectKind::Cmake);
}

void read_project_keys(const Field& root, const fs::path& base, Pipeline& pipeline) {
  pipeline.kind = read_kind(root);
  if (const auto field = root.find("source"))
    pipeline.source = path_from_base(base, read_nonempty_literal(*field));
  const Field targets = root.require("targets", R"(["app"])");
  pipeline.targets = read_targets(targets);
  if (pipeline.targets.empty())
    throw targets.fault("the list is empty", "name the targets to optimize");
  if (const auto field = root.find("helpers"))
    pipeline.helpers = read_targets(*field);
  for (const ProjectKind kind : kinds_with_settings) {
    if (const auto field = root.find(settings_key(kind))) {
      ProjectSettings settings = read_settings(*field, kind, false, base);
      if (settings_key(kind) == settings_key(pipeline.kind))
        pipeline.settings = std::move(settings);
    }
  }
  if (const auto field = root.find("stages"))
    read_stage_settings(*field, base, pipeline);
  if (const auto field = root.find("install"))
    pipeline.install = read_install(*field);
  if (const auto field = root.find("uninstrumented"))
    pipeline.uninstrumented = read_targets(*field);
}

/// Where the result is built and where it runs.
void read_platform_keys(const Field& root, const fs::path& base, Pipeline& pipeline) {
  if (const auto field = root.find("preset"))
    pipeline.preset = read_nonempty_literal(*field);
  if (const auto field = root.find("toolchain"))
    pipeline.toolchain = path_from_base(base, read_nonempty_literal(*field));
  if (const auto field = root.find("emulator"))
    pipeline.emulator = field->nonempty_strings(read_nonempty_literal);
  if (const auto field = root.find("external_projects"))
    pipeline.external_projects = field->boolean();
  for (const char* key : {"stage1", "precompiled_headers", "portable", "sysroot"})
    if (const auto field = root.find(key); field && pipeline.kind != ProjectKind::Llvm)
      throw field->key_fault("only an LLVM pipeline has this key",
                             R"(remove it, or set "kind": "llvm")");
  if (const auto field = root.find("stage1"))
    pipeline.stage1_auto = field->choice({"build", "auto"}) == 1;
  if (const auto field = root.find("precompiled_headers"))
    pipeline.precompiled_headers = field->boolean();
  if (const auto field = root.find("portable"))
    pipeline.portable = field->boolean();
  if (const auto field = root.find("sysroot"))
    pipeline.sysroot = path_from_base(base, read_nonempty_literal(*field));
  if (const auto field = root.find("prefix"))
    pipeline.prefix = path_from_base(base, read_nonempty_literal(*field));
}

/// The choices that --tune makes only with consent.
void read_tuning_keys(const Field& root, const fs::path& base, Pipeline& pipeline) {
  if (const auto field = root.find("compiler")) {
    pipeline.compiler = read_nonempty_literal(*field);
    if (contains(pipeline.compiler, "/"))
      pipeline.compiler = path_from_base(base, pipeline.compiler);
  }
  if (const auto field = root.find("allocator"))
    pipeline.allocator = allocator_names()[field->choice(allocator_names())];
  if (const auto field = root.find("non_pie"))
    pipeline.non_pie = field->boolean();
  if (const auto field = root.find("static_cxx"))
    pipeline.static_cxx = field->boolean();
  if (const auto field = root.find("tune_allow"))
    pipeline.tune_allow = field->strings(
        [](const Field& item) { return tune_allow_names()[item.choice(tune_allow_names())]; });
}

void read_optimization_keys(const Field& root, const Strings& pgo_modes, Pipeline& pipeline) {
  if (const auto field = root.find("pgo"))
    pipeline.pgo = pgo_modes[field->choice(pgo_modes)];
  if (const auto field = root.find("lto"))
    pipeline.lto = static_cast<LtoMode>(field->choice(lto_mode_names()));
  if (const auto field = root.find("bolt"))
    pipeline.bolt = static_cast<BoltMode>(field->choice(bolt_mode_names()));
  if (const auto field = root.find("bolt_args"))
    pipeline.bolt_args = field->strings(read_nonempty_literal);
  if (const auto field = root.find("bolt_instrument_args"))
    pipeline.bolt_instrument_args = field->strings(read_nonempty_literal);
  if (const auto field = root.find("contextual_roots"))
    pipeline.contextual_roots = field->strings(read_nonempty_literal);
  if (const auto field = root.find("continuous"))
    pipeline.continuous = field->boolean();
  if (const auto field = root.find("atomic_counters"))
    pipeline.atomic_counters = field->boolean();
  pipeline.partial_training = pipeline.kind != ProjectKind::Llvm; // A compiler's size counts.
  if (const auto field = root.find("partial_training"))
    pipeline.partial_training = field->boolean();
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as max_json_depth.
JsonNode node_of(const Keys& keys, const std::string& key) {
  JsonNode node{.key = key};
  if (keys.is_structured()) {
    node.type = keys.is_array() ? JsonType::List : JsonType::Object;
    for (const auto& [name, child] : keys.items())
      node.children.push_back(node_of(child, keys.is_array() ? "" : name));
  } else if (keys.is_string()) {
    node.type = JsonType::String;
    node.text = keys.get<std::string>();
  } else if (keys.is_number()) {
    node.type = JsonType::Number;
    node.number = keys.get<double>();
    node.text = keys.dump();
  } else {
    node.type = keys.is_boolean() ? JsonType::Boolean : JsonType::Null;
    node.text = keys.dump();
  }
  return node;
}

} // namespace

Pipeline read_pipeline(const Document& document, const Strings& pgo_modes) {
  const JsonSource source{.origin = "the command line", .has_places = false};
  const JsonNode root = node_of(document.keys, "");
  return read_pipeline(Field(source, root), document.base, pgo_modes);
}

std::optional<ProjectKind>
kind_by_settings(const std::function<bool(const std::string& key)>& has_key) {
  for (const ProjectKind kind : kinds_with_settings)
    if (has_key(settings_key(kind)))
      return kind;
  return std::nullopt;
}

Pipeline read_pipeline(const Field& root, const fs::path& folder, const Strings& pgo_modes) {
  if (const auto field = root.find("version"))
    check_pipeline_version(*field);
  root.allow_keys(
      split("$schema version base kind source targets helpers cmake meson make stages install "
            "uninstrumented preset toolchain emulator external_projects stage1 "
            "precompiled_headers portable sysroot prefix compiler allocator non_pie "
            "static_cxx tune_allow pgo lto bolt bolt_args bolt_instrument_args "
            "contextual_roots continuous atomic_counters partial_training train "
            "benchmark benchmark_time metric check check_targets",
            ' '));
  if (const auto field = root.find("$schema"); field && !field->is(JsonType::String))
    throw field->wrong_type("a string");

  const auto own_base = root.find("base");
  const fs::path base =
      own_base ? real_path(path_from_base(folder, read_nonempty_literal(*own_base))) : folder;
  Pipeline pipeline{.base = base};
  read_project_keys(root, base, pipeline);
  read_platform_keys(root, base, pipeline);
  read_tuning_keys(root, base, pipeline);
  read_optimization_keys(root, pgo_modes, pipeline);
  pipeline.train = read_workloads(root.require("train", R"([{"run": ["${target:app}"]}])"), base);
  if (const auto field = root.find("benchmark"))
    pipeline.benchmark = read_workloads(*field, base);
  if (const auto field = root.find("benchmark_time"))
    pipeline.benchmark_seconds = field->positive_number(1'000'000);
  if (const auto field = root.find("metric"))
    pipeline.metric = static_cast<Metric>(field->choice(metric_names()));
  if (const auto field = root.find("check"))
    pipeline.check = read_workloads(*field, base);
  if (const auto field = root.find("check_targets"))
    pipeline.check_targets = read_targets(*field);
  return pipeline;
}

} // namespace pgo_build

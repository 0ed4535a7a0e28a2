// The top level of a pipeline file, and where such files come from.
#include "pgo_build/pipeline/pipeline_file.hpp"

#include "pgo_build/pipeline/workload_reader.hpp"
#include "pgo_build/support/embedded.hpp"

#include <fmt/format.h>
#include <set>

namespace pgo_build {
namespace {

constexpr std::uint64_t pipeline_version = 1;
constexpr std::size_t max_pipeline_mebibytes = 4;

void check_pipeline_size(std::uintmax_t bytes, const std::string& origin) {
  if (bytes > max_pipeline_mebibytes << 20U)
    throw bad_input(fmt::format("{}: {} bytes are more than a pipeline file's limit of {} MiB",
                                origin, bytes, max_pipeline_mebibytes),
                    "keep data in files of its own, and name those in the workloads");
}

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

CmakeSettings read_cmake_settings(const Field& object, const Strings& more_keys,
                                  const fs::path& base) {
  Strings keys = {"defines", "caches", "cflags", "ldflags"};
  append(keys, more_keys);
  object.allow_keys(keys);
  CmakeSettings settings;
  if (const auto field = object.find("defines"))
    settings.defines = field->definitions(read_setting);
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
    pipeline.stages[kind] = read_cmake_settings(stage, {"targets"}, base);
  }
}

std::optional<Strings> read_install(const Field& field) {
  if (field.is(JsonType::List))
    return read_targets(field);
  if (!field.is(JsonType::Boolean))
    throw field.wrong_type("true, false or a list of targets");
  return field.boolean() ? std::nullopt : std::optional(Strings());
}

void read_project_keys(const Field& root, const fs::path& base, Pipeline& pipeline) {
  if (const auto field = root.find("kind"))
    pipeline.kind = static_cast<ProjectKind>(field->choice({"cmake", "llvm"}));
  if (const auto field = root.find("source"))
    pipeline.source = path_from_base(base, read_nonempty_literal(*field));
  const Field targets = root.require("targets", R"(["app"])");
  pipeline.targets = read_targets(targets);
  if (pipeline.targets.empty())
    throw targets.fault("the list is empty", "name the CMake targets to optimize");
  if (const auto field = root.find("helpers"))
    pipeline.helpers = read_targets(*field);
  if (const auto field = root.find("cmake"))
    pipeline.cmake = read_cmake_settings(*field, {}, base);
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
  if (const auto field = root.find("partial_training"))
    pipeline.partial_training = field->boolean();
}

} // namespace

Pipeline parse_pipeline(std::string_view text, const std::string& origin, const fs::path& base,
                        const Strings& pgo_modes) {
  check_pipeline_size(text.size(), origin);
  const JsonSource source = {text, origin};
  const JsonNode document = parse_located_json(source);
  const Field root(source, document);
  if (const auto field = root.find("version"))
    check_pipeline_version(*field);
  root.allow_keys(split("$schema version kind source targets helpers cmake stages install "
                        "uninstrumented preset toolchain emulator external_projects stage1 "
                        "precompiled_headers portable sysroot prefix compiler allocator non_pie "
                        "static_cxx tune_allow pgo lto bolt bolt_args bolt_instrument_args "
                        "contextual_roots continuous atomic_counters partial_training train "
                        "benchmark benchmark_time check check_targets",
                        ' '));
  if (const auto field = root.find("$schema"); field && !field->is(JsonType::String))
    throw field->wrong_type("a string");

  Pipeline pipeline;
  read_project_keys(root, base, pipeline);
  read_platform_keys(root, base, pipeline);
  read_tuning_keys(root, base, pipeline);
  for (const Field& member : root.members())
    pipeline.stated.push_back(member.key());
  read_optimization_keys(root, pgo_modes, pipeline);
  pipeline.train = read_workloads(root.require("train", R"([{"run": ["${target:app}"]}])"), base);
  if (const auto field = root.find("benchmark"))
    pipeline.benchmark = read_workloads(*field, base);
  if (const auto field = root.find("benchmark_time"))
    pipeline.benchmark_seconds = field->positive_number(1'000'000);
  if (const auto field = root.find("check"))
    pipeline.check = read_workloads(*field, base);
  if (const auto field = root.find("check_targets"))
    pipeline.check_targets = read_targets(*field);
  return pipeline;
}

Pipeline read_pipeline(const fs::path& file, const Strings& pgo_modes) {
  const std::string origin = file.string();
  std::string text;
  try {
    // Opening a FIFO blocks, and a device may never end.
    if (fs::exists(file) && !fs::is_regular_file(file))
      throw bad_input(origin + " is not a regular file",
                      "name a pipeline file: a folder, a pipe or a device will not do");
    check_pipeline_size(fs::file_size(file), origin);
    text = read_file(file);
  } catch (const fs::filesystem_error& error) {
    throw bad_input("cannot read " + origin + ": " + error.code().message(),
                    "check the path, or write a pipeline file with `pgo-build init`");
  } catch (const Error& error) {
    throw bad_input(error.what(), error.fix.empty() ? "check the file's permissions" : error.fix);
  }
  return parse_pipeline(text, origin, real_path(fs::absolute(file).parent_path()), pgo_modes);
}

Strings builtin_pipeline_names() {
  Strings names;
  for (const auto& entry : embedded_files()) {
    const fs::path file = entry.first;
    if (file.parent_path() == "pipelines" && file.extension() == ".json" &&
        file.filename() != "pipeline.schema.json")
      names.push_back(file.stem().string());
  }
  return names;
}

Pipeline builtin_pipeline(const std::string& name, const fs::path& base) {
  const Strings names = builtin_pipeline_names();
  const std::string file =
      "pipelines/" + names[choose_name(name, names, "built-in pipeline")] + ".json";
  return parse_pipeline(embedded_files().at(file), file, base, {default_pgo});
}

} // namespace pgo_build

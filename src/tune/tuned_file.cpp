#include "pgo_build/tune/tuned_file.hpp"

#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/support/json.hpp"

namespace pgo_build {
namespace {

using Keys = nlohmann::ordered_json;

/// Leaves out the keys that are null, false or empty, which is the default of each.
Keys without_defaults(const Keys& object) {
  Keys kept = Keys::object();
  for (const auto& [key, value] : object.items())
    if (!value.empty() && value != false && value != Keys(""))
      kept[key] = value;
  return kept;
}

Keys settings_keys(const CmakeSettings& settings) {
  return without_defaults({{"defines", settings.defines},
                           {"caches", settings.caches},
                           {"cflags", settings.cflags},
                           {"ldflags", settings.ldflags},
                           {"targets", settings.targets}});
}

class WorkloadKeys {
public:
  explicit WorkloadKeys(const Workload& workload) : workload_(workload) {}

  [[nodiscard]] Keys all() const {
    Keys keys = {{"name", workload_.name}};
    std::visit([&](const auto& work) { add(keys, work); }, workload_.work);
    keys.update(without_defaults(
        {{"weight", workload_.weight == 1 ? Keys() : Keys(workload_.weight)},
         {"env", workload_.env},
         {"cwd", path(workload_.cwd)},
         {"stdin", path(workload_.stdin_file)},
         {"expect", workload_.expect.value_or("")},
         {"only", Strings{"", "pgo", "bolt"}.at(static_cast<std::size_t>(workload_.only))},
         {"timeout", workload_.timeout_seconds ? Keys(*workload_.timeout_seconds) : Keys()},
         {"allow_failure", workload_.allow_failure},
         {"inputs", paths(workload_.inputs)}}));
    if (workload_.same_output)
      keys["same_output"] = *workload_.same_output;
    if (const auto& service = workload_.service)
      keys["service"] = without_defaults({{"run", command(service->run)},
                                          {"ready", command(service->ready)},
                                          {"stop", command(service->stop)}});
    return keys;
  }

private:
  /// A placeholder at the start stands for an absolute path.
  [[nodiscard]] std::string path(const std::string& text) const {
    if (text.empty() || text.starts_with("${"))
      return text;
    const fs::path base = replace_all(workload_.base.string(), "${", "$${");
    return text == "." ? base : base / text;
  }

  [[nodiscard]] Strings paths(Strings texts) const {
    for (std::string& text : texts)
      text = path(text);
    return texts;
  }

  /// "./train.sh" is beside the pipeline file, unless the workload's own folder has one.
  [[nodiscard]] Strings command(Strings args) const {
    if (!args.empty() && contains(args[0], "/") && fs::exists(workload_.base / args[0]) &&
        (workload_.cwd.empty() || !fs::exists(workload_.base / workload_.cwd / args[0])))
      args[0] = path(args[0]);
    return args;
  }

  void add(Keys& keys, const RunWork& work) const { keys["run"] = command(work.args); }
  static void add(Keys& keys, const ShellWork& work) { keys["shell"] = work.line; }
  static void add(Keys& keys, const CtestWork& work) { keys["ctest"] = work.args; }
  void add(Keys& keys, const ProfileWork& work) const { keys["profile"] = paths(work.paths); }
  void add(Keys& keys, const BuildWork& work) const {
    Keys replays = Keys::array();
    for (const Replay& one : work.replay)
      replays.push_back({{"under", one.under}, {"largest", one.largest}, {"flags", one.flags}});
    keys["build"] = without_defaults({{"source", path(work.source)},
                                      {"targets", work.targets},
                                      {"defines", work.defines},
                                      {"replay", replays}});
  }

  const Workload& workload_;
};

Keys workload_list(const std::vector<Workload>& workloads) {
  Keys list = Keys::array();
  for (const Workload& workload : workloads)
    list.push_back(WorkloadKeys(workload).all());
  return list;
}

/// Definitions from the command line win over all of the file's.
Pipeline with_extra_defines(const Request& request) {
  Pipeline pipeline = request.pipeline;
  for (const auto& extra : request.extra_defines) {
    const auto is_replaced = [&](const auto& old) {
      return variable_name(old.first) == variable_name(extra.first);
    };
    for (auto& [stage, settings] : pipeline.stages)
      std::erase_if(settings.defines, is_replaced);
    std::erase_if(pipeline.cmake.defines, is_replaced);
    pipeline.cmake.defines.insert(extra);
  }
  return pipeline;
}

} // namespace

std::string tuned_file_text(const Request& request) {
  const Pipeline pipeline = with_extra_defines(request);
  Keys stages = Keys::object();
  for (const auto& [stage, settings] : pipeline.stages)
    stages[stage_kind_names().at(static_cast<std::size_t>(stage))] = settings_keys(settings);
  Keys keys = without_defaults({{"version", 1},
                                {"source", request.source},
                                {"targets", pipeline.targets},
                                {"helpers", pipeline.helpers},
                                {"compiler", pipeline.compiler},
                                {"pgo", pipeline.pgo},
                                {"lto", to_string(pipeline.lto)},
                                {"bolt", to_string(pipeline.bolt)},
                                {"allocator", pipeline.allocator},
                                {"non_pie", pipeline.non_pie},
                                {"static_cxx", pipeline.static_cxx},
                                {"cmake", settings_keys(pipeline.cmake)},
                                {"stages", stages},
                                {"uninstrumented", pipeline.uninstrumented},
                                {"preset", pipeline.preset},
                                {"toolchain", pipeline.toolchain},
                                {"emulator", pipeline.emulator},
                                {"external_projects", pipeline.external_projects},
                                {"prefix", pipeline.prefix},
                                {"bolt_args", pipeline.bolt_args},
                                {"bolt_instrument_args", pipeline.bolt_instrument_args},
                                {"contextual_roots", pipeline.contextual_roots},
                                {"continuous", pipeline.continuous},
                                {"atomic_counters", pipeline.atomic_counters}});
  keys["partial_training"] = pipeline.partial_training;
  if (pipeline.install)
    keys["install"] = pipeline.install->empty() ? Keys(false) : Keys(*pipeline.install);
  keys["train"] = workload_list(pipeline.train);
  keys.update(without_defaults(
      {{"benchmark", request.measure.times_training ? Keys() : workload_list(pipeline.benchmark)},
       {"check", workload_list(pipeline.check)},
       {"check_targets", pipeline.check_targets}}));
  if (pipeline.benchmark_seconds)
    keys["benchmark_time"] = *pipeline.benchmark_seconds;
  return to_text(keys);
}

} // namespace pgo_build

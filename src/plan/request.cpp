#include "pgo_build/plan/request.hpp"

#include "pgo_build/pipeline/placeholders.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

bool may_run(const std::vector<Workload>& workloads, const std::string& helper) {
  return std::ranges::any_of(workloads, [&](const Workload& workload) {
    const WorkloadUses uses = uses_of(workload);
    return uses.tree || uses.bin || contains(uses.targets, helper);
  });
}

} // namespace

Strings idle_helpers(const Request& request, StageKind stage) {
  const Pipeline& pipeline = request.pipeline;
  Strings idle = pipeline.helpers;
  std::erase_if(idle, [&](const std::string& helper) {
    const bool trains = may_run(pipeline.train, helper);
    const bool timed = may_run(pipeline.benchmark, helper);
    const bool checks = may_run(pipeline.check, helper);
    // The instrumented build counts the benchmarks too, and whatever may ship is rehearsed.
    const bool may_ship = stage == StageKind::Optimized || request.measure.ship != ShipRule::Last;
    if (stage == StageKind::Instrumented ? trains || timed
                                         : timed || (may_ship && (trains || checks)))
      return true;
    return !trains && !timed && !checks; // It is used in some way that no workload shows.
  });
  return idle;
}

ProjectSettings settings_for(const Pipeline& pipeline, std::optional<StageKind> stage) {
  ProjectSettings settings = pipeline.settings;
  if (!pipeline.prefix.empty() && settings_key(pipeline.kind) == "cmake") {
    const std::string name = "CMAKE_INSTALL_PREFIX";
    std::erase_if(settings.defines,
                  [&](const auto& entry) { return variable_name(entry.first) == name; });
    settings.defines[name] = pipeline.prefix;
  }
  const auto own = stage ? pipeline.stages.find(*stage) : pipeline.stages.end();
  if (own == pipeline.stages.end())
    return settings;
  for (const auto& [key, value] : own->second.defines) {
    std::erase_if(settings.defines, [&](const auto& entry) {
      return variable_name(entry.first) == variable_name(key);
    });
    settings.defines[key] = value;
  }
  settings.caches.insert(settings.caches.end(), own->second.caches.begin(),
                         own->second.caches.end());
  append(settings.configure_args, own->second.configure_args);
  append(settings.cflags, own->second.cflags);
  append(settings.ldflags, own->second.ldflags);
  append(settings.targets, own->second.targets);
  return settings;
}

} // namespace pgo_build

#include "pgo_build/plan/request.hpp"

namespace pgo_build {

CmakeSettings settings_for(const Pipeline& pipeline, std::optional<StageKind> stage) {
  CmakeSettings settings = pipeline.cmake;
  if (!pipeline.prefix.empty()) {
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
  append(settings.cflags, own->second.cflags);
  append(settings.ldflags, own->second.ldflags);
  append(settings.targets, own->second.targets);
  return settings;
}

} // namespace pgo_build

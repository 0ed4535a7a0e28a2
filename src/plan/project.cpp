#include "pgo_build/plan/project.hpp"

#include "pgo_build/plan/layout.hpp"
#include "pgo_build/support/machine.hpp"

#include <algorithm>

namespace pgo_build {

Strings stage_launcher(const Request& request, const Tools& tools, StageKind stage) {
  Strings words{Layout{request.out}.launcher()};
  // LLVM hands its launcher on to inner builds, and stage1 has no flags that need respelling.
  if (!tools.compiler_of(stage).is_clang() && stage != StageKind::Stage1)
    words.emplace_back("--plain");
  for (const std::string& word : tools.launcher)
    words.push_back("--via=" + word);
  return words;
}

unsigned link_jobs(LtoMode lto, const std::string& build_type) {
  if (lto == LtoMode::Thin) // One such link has -j threads.
    return 1;
  const bool heavy = lto == LtoMode::Full || contains(to_lower(build_type), "deb");
  return static_cast<unsigned>(
      std::max<std::uint64_t>(1, total_memory() / ((heavy ? 12 : 3) * gibibyte)));
}

void forbid_launchers(CmakeInvocation& invocation) {
  for (const char* name : {"CMAKE_C_COMPILER_LAUNCHER", "CMAKE_CXX_COMPILER_LAUNCHER"}) {
    invocation.remove_flag(name);
    if (invocation.value(name) || !environment(name).empty())
      invocation.add_flag(name, "");
  }
}

} // namespace pgo_build

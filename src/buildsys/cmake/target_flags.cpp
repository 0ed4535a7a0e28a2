#include "pgo_build/buildsys/cmake/target_flags.hpp"

#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/cmake/variables.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

std::string definition_of(const std::string& name, const Strings& words) {
  return fmt::format("-DPGO_BUILD_{}={}", name, cmake_option_words(words));
}

} // namespace

Strings workaround_definitions(const fs::path& tree) {
  const Strings starts{"PGO_BUILD_WITHOUT_", "PGO_BUILD_LINK_LAST_",
                       "PGO_BUILD_UNINSTRUMENTED:", "PGO_BUILD_PROFILE_OPTIONS:"};
  Strings definitions;
  if (!workarounds(tree).empty())
    for_each_line(tree / "CMakeCache.txt", [&](std::string_view line) {
      if (std::ranges::any_of(starts, [&](const auto& start) { return line.starts_with(start); }))
        definitions.push_back("-D" + std::string(line));
    });
  return definitions;
}

CmakeTargetFlags::CmakeTargetFlags(fs::path tree, StepContext& context)
    : TargetFlags(std::move(tree)), context_(context) {
  for (const char* name : {"COMPILE_OPTIONS", "LINK_OPTIONS", "LTO_LINK_OPTIONS"})
    append_new(stage_words_, stage_words_in(tree_, name));
}

bool CmakeTargetFlags::leave_out(const Strings& words, const Strings& targets) {
  Strings definitions;
  for (const std::string& target : targets)
    definitions.push_back(extended("WITHOUT_" + target, words));
  return define(definitions);
}

bool CmakeTargetFlags::uninstrument(const Strings& words, const Strings& targets) {
  return define({extended("UNINSTRUMENTED", targets), extended("PROFILE_OPTIONS", words)});
}

bool CmakeTargetFlags::link_last(const Strings& words, const std::string& target) {
  const std::string name = "LINK_LAST_" + target;
  return stage_words_in(tree_, name).empty() && define({definition_of(name, words)});
}

bool CmakeTargetFlags::keep_in_links(const Strings& words, const Strings& targets) {
  Strings definitions;
  for (const std::string& target : targets) {
    const std::string name = "LINK_OPTIONS_OF_" + target;
    Strings kept = stage_words_in(tree_, name);
    std::erase_if(kept, [&](const std::string& word) { return !contains(words, word); });
    definitions.push_back(definition_of(name, kept));
  }
  return define(definitions);
}

std::string CmakeTargetFlags::extended(const std::string& name, const Strings& more) const {
  Strings words = stage_words_in(tree_, name);
  append_new(words, more);
  return definition_of(name, words);
}

bool CmakeTargetFlags::define(const Strings& definitions) {
  if (stage_words_.empty())
    return false;
  context_.out().discard(tree_ / configured_marker_name);
  Command command{.args = {"cmake", "."}, .cwd = tree_, .env = without_make_flags()};
  append(command.args, definitions);
  return run_experiment(command, context_);
}

} // namespace pgo_build

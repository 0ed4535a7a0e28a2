#include "pgo_build/project/llvm/bootstrap.hpp"

#include "pgo_build/buildsys/cmake/tools.hpp"
#include "pgo_build/project/llvm/variables.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

const std::map<std::string, std::string>& owned_variables() {
  static const std::map<std::string, std::string> fixes{
      {"LLVM_BUILD_INSTRUMENTED", "choose the kind of profile with --pgo"},
      {"LLVM_ENABLE_IR_PGO", "choose the kind of profile with --pgo"},
      {"LLVM_PROFDATA_FILE", "use --use-profile FILE"},
      {"CLANG_BOLT", "use --bolt=instrument, --bolt=perf or --bolt=lbr"},
      {"CLANG_ENABLE_BOOTSTRAP", "pgo-build runs the stages itself; --stage1-dir skips the first"}};
  return fixes;
}

/// One configure of LLVM's bootstrap.
struct BootstrapStage {
  std::vector<InitialCache> caches;
  CacheValues definitions; ///< They win over the caches.

  [[nodiscard]] CacheValues values() const {
    CacheValues all = definitions;
    for (const InitialCache& cache : caches)
      all.insert(cache.values.begin(), cache.values.end());
    return all;
  }

  /// The stage that this one starts, by the rules of clang/CMakeLists.txt.
  [[nodiscard]] BootstrapStage next(const fs::path& source) const {
    CacheValues own = values();
    BootstrapStage stage;
    const Strings args = split(own["CLANG_BOOTSTRAP_CMAKE_ARGS"], ';');
    for (std::size_t i = 0; i < args.size(); ++i)
      if (const std::size_t equals = args[i].find('=');
          args[i].starts_with("-D") && equals != std::string::npos)
        stage.definitions[args[i].substr(2, equals - 2)] = args[i].substr(equals + 1);
      else if (i > 0 && args[i - 1] == "-C")
        stage.caches.push_back(read_initial_cache(args[i], source));
    Strings passed{"CMAKE_BUILD_TYPE", "LLVM_ENABLE_PROJECTS", "LLVM_ENABLE_RUNTIMES",
                   "PACKAGE_VENDOR", "CLANG_VENDOR"};
    append(passed, split(own["CLANG_BOOTSTRAP_PASSTHROUGH"], ';'));
    for (const auto& [name, value] : own)
      if (constexpr std::string_view start = "BOOTSTRAP_"; name.starts_with(start))
        stage.definitions[name.substr(start.size())] = value;
      else if (contains(passed, name))
        stage.definitions.emplace(name, value);
    return stage;
  }
};

/// The last stage of a bootstrap, and the --pgo mode that the stages before it amount to.
std::pair<BootstrapStage, std::string> last_bootstrap_stage(const InitialCache& first,
                                                            const fs::path& source) {
  BootstrapStage stage{{first}};
  std::string pgo = "none";
  // The cache of a three-stage build names itself as the next one, without end.
  for (int depth = 0; depth < 3 && cmake_truth(stage.values()["CLANG_ENABLE_BOOTSTRAP"]); ++depth) {
    stage = stage.next(source);
    if (const std::string kind = stage.values()["LLVM_BUILD_INSTRUMENTED"]; cmake_truth(kind))
      pgo = kind == "CSSPGO" ? "sample" : "ir";
  }
  if (const auto chosen = first.values.find("PGO_BUILD_CONFIGURATION");
      chosen != first.values.end())
    stage.caches = {read_initial_cache(chosen->second, source)};
  return {stage, pgo};
}

std::string command_in_place_of(const InitialCache& cache, const fs::path& source) {
  const auto [stage, pgo] = last_bootstrap_stage(cache, source);
  CacheValues values = stage.values();
  Strings words{"pgo-build", "--llvm-dir", source.parent_path()};
  if (pgo != "ir")
    words.push_back("--pgo=" + pgo);
  if (const std::string lto = values["LLVM_ENABLE_LTO"]; cmake_truth(lto))
    words.emplace_back(to_lower(lto) == "thin" ? "--lto=thin" : "--lto=full");
  else
    words.emplace_back("--lto=off");
  if (cmake_truth(values["CLANG_BOLT"]))
    words.push_back("--bolt=" + to_lower(values["CLANG_BOLT"]));
  CacheValues definitions = stage.definitions;
  std::erase_if(definitions, [](const auto& entry) {
    return owned_variables().contains(entry.first) || contains(entry.first, "BOOTSTRAP") ||
           entry.first == "LLVM_ENABLE_LTO";
  });
  if (!cmake_truth(values["LLVM_DISTRIBUTIONS"]) && values["LLVM_DISTRIBUTION_COMPONENTS"].empty())
    definitions["LLVM_DISTRIBUTION_COMPONENTS"] = ""; // It installs everything.
  for (const InitialCache& used : stage.caches) {
    append(words, {"-C", used.file});
    for (const auto& [name, value] : used.values)
      if (owned_variables().contains(name) && cmake_truth(value))
        definitions[name] = "OFF";
  }
  for (const auto& [name, value] : definitions)
    words.push_back(std::string("-D").append(name).append("=").append(value));
  return shell_join(words);
}

} // namespace

void refuse_bootstrap_settings(const LlvmSetup& setup) {
  for (const StageKind stage :
       {StageKind::Stage1, StageKind::Instrumented, StageKind::Optimized, StageKind::Baseline}) {
    const CmakeInvocation user = user_invocation(setup.request, setup.tools, stage);
    for (const auto& [name, fix] : owned_variables()) {
      if (!is_on(user, name))
        continue;
      for (const InitialCache& cache : user.caches())
        if (cache.values.contains(name))
          throw bad_input(cache.file.string() + " sets " + name +
                              ", but pgo-build runs the stages itself",
                          "this builds the same toolchain: " +
                              command_in_place_of(cache, setup.request.source));
      throw bad_input(name + " is set by pgo-build itself", "remove that definition; " + fix);
    }
  }
}

} // namespace pgo_build

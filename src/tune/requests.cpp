#include "pgo_build/tune/requests.hpp"

#include "pgo_build/cmake/compile_commands.hpp"
#include "pgo_build/project/program_links.hpp"
#include "pgo_build/toolchain/versions.hpp"
#include "pgo_build/tune/tuned_file.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// Without it a program may compute other results, so a project that has it anywhere keeps its
/// levels.
constexpr const char* fast_math_level = "-Ofast";

std::string on_or_off(bool on) { return on ? "on" : "off"; }

std::string usual_opt_level(const fs::path& tree) {
  std::map<std::string, std::size_t> counts{{"-O3", 0}};
  if (fs::exists(tree / "compile_commands.json")) {
    for (const CompileEntry& entry : read_compile_commands(tree, "")) {
      const auto last = std::find_if(entry.args.rbegin(), entry.args.rend(),
                                     [](const std::string& arg) { return arg.starts_with("-O"); });
      ++counts[last == entry.args.rend() ? "-O0" : *last];
    }
  }
  if (counts.contains(fast_math_level))
    return fast_math_level;
  return std::ranges::max_element(counts, {}, [](const auto& level) { return level.second; })
      ->first;
}

std::map<std::string, fs::path> installed_compilers() {
  Paths drivers = installed_llvm_tools("clang");
  drivers.push_back(find_program("gcc"));
  for (int version = 8; version < 30; ++version)
    drivers.push_back(find_program("gcc-" + std::to_string(version)));
  std::erase(drivers, fs::path());
  std::map<std::string, fs::path> compilers;
  for (const fs::path& driver : drivers) {
    try {
      const Toolchain toolchain = probe_toolchain(driver);
      if (!is_too_old(toolchain.is_clang() ? "clang" : "gcc", toolchain.version) &&
          (!toolchain.is_clang() || !runtime_library(toolchain, "profile").empty()))
        compilers.emplace(toolchain.name(), toolchain.cc);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): one that does not run is not a choice.
    }
  }
  return compilers;
}

/// The compile and link flags that the user gave, by any route.
Strings users_flags(const Plan& plan, const CmakeInvocation& user) {
  const CmakeSettings settings = settings_for(plan.request.pipeline, StageKind::Optimized);
  Strings flags = settings.cflags;
  append(flags, settings.ldflags);
  for (const std::string name : {"CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS", "CMAKE_EXE_LINKER_FLAGS"})
    for (const std::string& variable : {name, name + "_RELEASE"})
      append(flags, split(user.value(variable).value_or(""), ' '));
  for (const char* variable : {"CFLAGS", "CXXFLAGS", "LDFLAGS"})
    append(flags, split(environment(variable), ' '));
  return flags;
}

/// About four times the compiler's own limits. The counters go in before they apply, so the profile
/// stays.
void raise_inlining_limits(CmakeSettings& stage, bool is_gcc, LtoMode lto) {
  const Strings options =
      is_gcc ? Strings{"--param=max-inline-insns-auto=120", "--param=max-inline-insns-single=600",
                       "--param=inline-unit-growth=200"}
             : Strings{"-mllvm=-inline-threshold=1000", "-mllvm=-hot-callsite-threshold=9000"};
  for (const std::string& option : options) {
    stage.cflags.push_back(option);
    if (is_gcc || does_lto(lto))
      stage.ldflags.push_back(is_gcc ? option : "-Wl," + option);
  }
}

} // namespace

BaselineFacts look_at_baseline(const Plan& plan, const Tree& tree, const Results& results) {
  BaselineFacts all{usual_opt_level(tree.path)};
  for (const auto& [name, one] :
       survey_programs(results[tree.build], plan.project->products(), plan.tools.compiler)) {
    all.takes_allocator = all.takes_allocator || one.own_allocator.empty();
    all.is_pie = all.is_pie || one.is_pie;
    all.can_link_cxx_statically =
        all.can_link_cxx_statically || (one.loads_cxx && one.other_cxx_user.empty());
  }
  return all;
}

Requests::Requests(const Plan& asked) : asked_(asked), request_(asked.request) {
  request_.measure.ship = ShipRule::Best;
  request_.pipeline.tune_allow = request_.tune.allowed.value_or(request_.pipeline.tune_allow);
  // A BOLT that fails drops its candidate, and one that is missing and may be is not tried.
  if (std::exchange(request_.bolt.optional, false) && request_.pipeline.bolt != BoltMode::Off &&
      asked.tools.bolt_mode == BoltMode::Off) {
    request_.pipeline.bolt = BoltMode::Off;
    request_.pipeline.stated.emplace_back("bolt");
  }
  // A stored profile fits one compiler, and a toolchain file names one.
  if (request_.pgo.use_profile.empty() && request_.pipeline.toolchain.empty())
    compilers_ = installed_compilers();
  compilers_[asked.tools.compiler.name()] = asked.tools.compiler.cc;
}

BuildSettings Requests::stated(const std::string& opt_level) const {
  const Pipeline& pipeline = request_.pipeline;
  const CmakeInvocation user = user_invocation(request_, asked_.tools, StageKind::Optimized);
  const Strings flags = users_flags(asked_, user);
  const auto has_flag = [&](const char* start) {
    return std::ranges::any_of(flags, [&](const auto& flag) { return flag.starts_with(start); });
  };
  BuildSettings settings;
  const auto note = [&](const std::string& key, bool implied, const std::string& value) {
    if (implied || contains(pipeline.stated, key))
      settings[key] = value;
  };
  note("pgo", !request_.pgo.use_profile.empty(), pipeline.pgo);
  note("lto",
       pipeline.lto != LtoMode::Project || has_flag("-flto") || has_flag("-fno-lto") ||
           user.value("CMAKE_INTERPROCEDURAL_OPTIMIZATION"),
       to_string(pipeline.lto));
  note("bolt", pipeline.bolt != BoltMode::Off, to_string(pipeline.bolt));
  note("allocator", !pipeline.allocator.empty(), pipeline.allocator);
  note("non_pie", has_flag("-pie") || has_flag("-static-pie"), on_or_off(pipeline.non_pie));
  note("static_cxx", false, on_or_off(pipeline.static_cxx));
  note("inlining", contains(join(flags, " "), "-inline") || has_flag("-finline"), "usual");
  note("opt_level",
       has_flag("-O") || opt_level == fast_math_level ||
           to_lower(user.value("CMAKE_BUILD_TYPE").value_or("Release")) != "release",
       opt_level);
  return settings;
}

SearchSpace Requests::space(const BaselineFacts& facts) const {
  SearchSpace space{.release = {{"compiler", asked_.tools.compiler.name()},
                                {"pgo", no_pgo},
                                {"lto", to_string(LtoMode::Project)},
                                {"opt_level", facts.opt_level},
                                {"inlining", "usual"},
                                {"bolt", "off"},
                                {"allocator", "system"},
                                {"non_pie", "off"},
                                {"static_cxx", "off"}},
                    .stated = stated(facts.opt_level),
                    .can_be_non_pie = facts.is_pie,
                    .can_link_cxx_statically = facts.can_link_cxx_statically,
                    .allowed = request_.pipeline.tune_allow};
  for (const auto& [name, driver] : compilers_)
    space.compilers.push_back(name);
  if (facts.takes_allocator)
    space.allocators = {"mimalloc", "jemalloc", "huge-pages"};
  return space;
}

Request Requests::for_baseline() const {
  Request request = request_;
  if (!stated("").contains("lto") && !asked_.tools.compiler.lld.empty())
    request.pipeline.lto = LtoMode::Thin;
  return request;
}

Request Requests::for_candidate(const BuildSettings& settings, const SearchSpace& space) const {
  Request request = request_;
  Pipeline& pipeline = request.pipeline;
  pipeline.compiler = compilers_.at(settings.at("compiler"));
  if (settings.at("compiler") != space.release.at("compiler"))
    request.project.compiler = pipeline.compiler;
  pipeline.pgo = settings.at("pgo");
  pipeline.lto = parse_lto_mode(settings.at("lto"));
  pipeline.bolt = parse_bolt_mode(settings.at("bolt"));
  pipeline.allocator = settings.at("allocator");
  pipeline.non_pie = settings.at("non_pie") == "on";
  pipeline.static_cxx = settings.at("static_cxx") == "on";
  if (!request.uses_pgo()) {
    request.pgo.export_folder.clear();
    request.pgo.min_applied.reset();
  }
  if (settings.at("inlining") == "more")
    raise_inlining_limits(pipeline.stages[StageKind::Optimized],
                          settings.at("compiler").starts_with("gcc"), pipeline.lto);
  // The level shapes the code that is instrumented, so a profile fits only its own.
  if (const std::string& level = settings.at("opt_level"); level != space.release.at("opt_level")) {
    for (const StageKind stage : {StageKind::Instrumented, StageKind::Optimized}) {
      pipeline.stages[stage].cflags.push_back(level);
      pipeline.stages[stage].ldflags.push_back(level);
    }
  }
  return request;
}

Request Requests::like_baseline() const {
  const SearchSpace plain = space({});
  Request request = for_candidate(plain.release, plain);
  auto& stages = request.pipeline.stages;
  stages.erase(StageKind::Optimized);
  if (stages.contains(StageKind::Baseline))
    stages[StageKind::Optimized] = stages.at(StageKind::Baseline);
  return request;
}

std::string Requests::identity() const {
  const SearchSpace all = space({});
  const bool any_compiler = all.allows("compiler");
  return to_text(Json{tuned_file_text(request_), all.release, all.stated, all.allowed,
                      any_compiler ? all.compilers : Strings(), request_.pgo.use_profile,
                      request_.benchmark_seconds(), request_.measure.times_training});
}

} // namespace pgo_build

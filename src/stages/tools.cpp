#include "pgo_build/stages/tools.hpp"

#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/stages/llvm_tree.hpp"
#include "pgo_build/toolchain/perf.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr const char* perf_fix =
    "install linux-perf, and set kernel.perf_event_paranoid to 2 or less";

class ToolFinder {
public:
  explicit ToolFinder(const Request& request) : request_(request), pipeline_(request.pipeline) {}

  Tools find() {
    find_build_tools();
    if (pipeline_.kind == ProjectKind::Llvm)
      find_llvm_compilers();
    else
      tools_.compiler = find_host_compiler("optimized");
    if (!tools_.builds_stage1)
      tools_.profile_reader = tools_.compiler;
    check_compiler();
    if (request_.optimized_build && pipeline_.bolt != BoltMode::Off)
      find_bolt_or_go_without();
    if (request_.strip)
      find_strip();
    return std::move(tools_);
  }

private:
  void need(bool present, const std::string& cause, const std::string& fix) {
    if (!present)
      tools_.lacks(request_, bad_input(cause, fix));
  }

  void need_tool(const fs::path& tool, const std::string& name, const std::string& package) {
    need(!tool.empty(), fmt::format("{} for {} was not found", name, tools_.compiler.name()),
         fmt::format("install it (on Debian, {}-{})", package, tools_.compiler.major()));
  }

  void find_build_tools() {
    const std::string builder = BuildTool{request_.generator}.program();
    need(!find_program("cmake").empty(), "cmake was not found", "install cmake");
    need(!find_program(builder).empty(), builder + " was not found", "install ninja-build or make");
    for (const std::string stage : {"stage1", "instrumented", "optimized", "baseline"})
      for (const fs::path& file : settings_for(pipeline_, stage).caches)
        if (!tools_.caches.contains(file))
          tools_.caches[file] = read_initial_cache(file, request_.source);
    tools_.launcher = request_.launcher;
    const CmakeInvocation user = user_invocation(request_, tools_, "");
    if (tools_.launcher.empty() && pipeline_.kind == ProjectKind::Llvm)
      tools_.launcher = cmake_truth(user.value("LLVM_CCACHE_BUILD").value_or(""))
                            ? Strings{"ccache"}
                            : split(user.value("CMAKE_CXX_COMPILER_LAUNCHER").value_or(""), ';');
    if (tools_.launcher.empty())
      return;
    std::string& program = tools_.launcher[0];
    need(!find_program(program).empty(), "the launcher " + program + " was not found",
         "install it");
    if (contains(program, "/"))
      program = fs::absolute(program).lexically_normal();
  }

  Toolchain find_host_compiler(const std::string& stage) {
    const CmakeInvocation user = user_invocation(request_, tools_, stage);
    const std::string cxx =
        request_.compiler.empty() ? user.value("CMAKE_CXX_COMPILER").value_or("") : "";
    std::string cc =
        request_.compiler.empty() ? user.value("CMAKE_C_COMPILER").value_or("") : request_.compiler;
    if (cc.empty() && !cxx.empty())
      cc = replace_all(replace_all(cxx, "clang++", "clang"), "g++", "gcc");
    try {
      return cc.empty() ? default_toolchain() : probe_toolchain(cc, cxx);
    } catch (const Error& error) {
      tools_.lacks(request_, error);
      Toolchain assumed = llvm_toolchain_at("<the compiler's prefix>", "");
      assumed.cc = cc.empty() ? assumed.cc : fs::path(cc);
      assumed.cxx = cxx.empty() ? assumed.cxx : fs::path(cxx);
      return assumed;
    }
  }

  void find_llvm_compilers() {
    const LlvmTree llvm(request_.source);
    const bool is_toolchain = contains(pipeline_.targets, "clang");
    tools_.builds_stage1 = request_.stage1_dir.empty();
    for (const std::string project : {"clang", "lld", "compiler-rt"})
      need(llvm.has(project) || (!tools_.builds_stage1 && !is_toolchain),
           fmt::format("the LLVM checkout {} has no {}", request_.source.string(), project),
           "check out " + project + "/ beside llvm/");
    if (tools_.builds_stage1) {
      tools_.host = find_host_compiler("stage1");
      need(!tools_.host.cxx.empty(), "there is no C++ compiler for " + tools_.host.name(),
           "install it");
      tools_.compiler = llvm_toolchain_at(request_.out / "stage1", llvm.version());
      for (const fs::path& reader : installed_llvm_tools("llvm-profdata"))
        if (!request_.dry_run && major_of(tool_version(reader)) == tools_.compiler.major())
          tools_.profile_reader = Toolchain{.version = llvm.version(), .profdata = reader};
      return;
    }
    const Strings missing = missing_from_stage1(request_.stage1_dir);
    need(missing.empty(),
         fmt::format("--stage1-dir {} is incomplete: it lacks {}", request_.stage1_dir.string(),
                     join(missing, ", ")),
         "build or install what is missing there, or leave out --stage1-dir");
    tools_.compiler =
        llvm_toolchain_at(request_.stage1_dir, tool_version(request_.stage1_dir / "bin/clang"));
    for (const std::string name : {"llvm-tblgen", "clang-tblgen"})
      if (!llvm.version().empty() && tool_version(tools_.compiler.bin / name) == llvm.version())
        tools_.tablegens.push_back(name);
  }

  void check_compiler() {
    const Toolchain& compiler = tools_.compiler;
    if (!compiler.is_clang()) {
      check_gcc();
      return;
    }
    if (pipeline_.pgo == PgoMode::Contextual && !reads_contextual_profiles(compiler))
      throw bad_input(compiler.name() + " cannot use a contextual profile",
                      "give --compiler a clang of version 22 or later");
    if (pipeline_.pgo == PgoMode::Sample && request_.trains_pgo())
      find_sampling_tools();
    if (tools_.builds_stage1)
      return;
    if (pipeline_.pgo != PgoMode::None)
      need_tool(compiler.profdata, "llvm-profdata", "llvm");
    if (pipeline_.lto == LtoMode::Thin || pipeline_.lto == LtoMode::Full) {
      need_tool(compiler.lld, "ld.lld", "lld");
      need_tool(compiler.ar, "llvm-ar", "llvm");
    }
    if (!request_.trains_pgo() || pipeline_.pgo == PgoMode::Sample)
      return;
    const bool contextual = pipeline_.pgo == PgoMode::Contextual;
    const fs::path runtime = runtime_library(compiler, contextual ? "ctx_profile" : "profile");
    need(!runtime.empty(), compiler.name() + " has no profile runtime (libclang_rt.profile)",
         fmt::format("install it (on Debian, libclang-rt-{}-dev)", compiler.major()));
    if (contextual)
      tools_.contextual_runtime = runtime;
  }

  void check_gcc() const {
    const std::string fix = "leave it out, or give --compiler a clang";
    if (pipeline_.pgo != PgoMode::Ir && pipeline_.pgo != PgoMode::None)
      throw bad_input("GCC cannot do --pgo " + to_string(pipeline_.pgo), fix);
    if (pipeline_.continuous && request_.trains_pgo())
      throw bad_input("GCC has no \"continuous\" mode", fix);
  }

  void find_sampling_tools() {
    tools_.branch_stacks = why_perf_cannot_record(true).empty();
    const std::string why = tools_.branch_stacks ? "" : why_perf_cannot_record(false);
    need(why.empty(), "--pgo sample needs perf: " + why, perf_fix);
    if (!tools_.builds_stage1)
      need_tool(find_program(tools_.compiler.profgen), "llvm-profgen", "llvm");
  }

  void find_bolt_or_go_without() {
    try {
      find_bolt_tools();
    } catch (const Error& error) {
      if (!request_.bolt_optional)
        throw;
      tools_.warnings.push_back("going on without BOLT: " + error.render());
      tools_.bolt_mode = BoltMode::Off;
      tools_.bolt_from_stage1 = false;
    }
  }

  void find_bolt_tools() {
    const bool trains = request_.use_bolt_profile.empty();
    tools_.bolt_mode = pipeline_.bolt;
    if (pipeline_.bolt == BoltMode::Auto)
      tools_.bolt_mode =
          trains && why_perf_cannot_record(true).empty() ? BoltMode::Lbr : BoltMode::Instrument;
    else if (trains && pipeline_.bolt != BoltMode::Instrument)
      check_perf_for_bolt();

    tools_.bolt = tools_.builds_stage1 && request_.llvm_bolt.empty()
                      ? bolt_for_stage1()
                      : find_bolt(request_.llvm_bolt, tools_.compiler);
    const unsigned major = tools_.compiler.is_clang() ? tools_.compiler.major() : 19;
    if (tools_.bolt.program.empty()) {
      const std::string name = request_.llvm_bolt.empty() ? "llvm-bolt" : request_.llvm_bolt;
      need(false, name + " was not found",
           fmt::format("install it (on Debian, bolt-{0} and libbolt-{0}-dev), or give --llvm-bolt",
                       major));
      tools_.bolt.program = name;
    } else if (trains && tools_.bolt_mode == BoltMode::Instrument) {
      const fs::path runtime = tools_.bolt_from_stage1 ? "" : tools_.bolt.missing_runtime();
      need(runtime.empty(), "BOLT's runtime " + runtime.string() + " was not found",
           fmt::format("install it (on Debian, libbolt-{}-dev), or use --bolt=perf",
                       tools_.bolt.major));
    }
  }

  /// An installed BOLT of the source's version, else stage1's own, else any.
  Bolt bolt_for_stage1() {
    for (const fs::path& installed : installed_llvm_tools("llvm-bolt"))
      if (Bolt bolt = find_bolt(installed, tools_.compiler); bolt.major == tools_.compiler.major())
        return bolt;
    tools_.bolt_from_stage1 = LlvmTree(request_.source).has("bolt");
    return tools_.bolt_from_stage1
               ? Bolt{tools_.compiler.bin / "llvm-bolt", tools_.compiler.major()}
               : find_bolt("", tools_.compiler);
  }

  void check_perf_for_bolt() {
    const std::string why = why_perf_cannot_record(pipeline_.bolt == BoltMode::Lbr);
    if (why.empty())
      return;
    const bool plain_samples =
        pipeline_.bolt == BoltMode::Lbr && why_perf_cannot_record(false).empty();
    tools_.lacks(request_,
                 bad_input(plain_samples
                               ? "--bolt=lbr needs branch stacks (LBR), which this machine lacks"
                               : "--bolt=" + to_string(pipeline_.bolt) + " needs a working perf",
                           plain_samples ? "use --bolt=instrument or --bolt=perf, which work here"
                                         : std::string("use --bolt=instrument, or ") + perf_fix,
                           {why}));
  }

  void find_strip() {
    tools_.llvm_strip = find_llvm_strip(tools_.builds_stage1 ? tools_.host : tools_.compiler);
    if (!tools_.llvm_strip.empty())
      return;
    need(tools_.builds_stage1, "--strip needs llvm-strip, since GNU strip breaks what BOLT wrote",
         "install it (on Debian, llvm-19)");
    tools_.llvm_strip = tools_.compiler.bin / "llvm-strip";
  }

  const Request& request_;
  const Pipeline& pipeline_;
  Tools tools_;
};

} // namespace

void Tools::lacks(const Request& request, const Error& error) {
  if (!request.dry_run)
    throw Error(error);
  warnings.push_back("a real run would stop here: " + error.render());
}

Tools find_tools(const Request& request) { return ToolFinder(request).find(); }

CmakeSettings settings_for(const Pipeline& pipeline, const std::string& stage) {
  CmakeSettings settings = pipeline.cmake;
  const auto own = pipeline.stages.find(stage);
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

CmakeInvocation user_invocation(const Request& request, const Tools& tools,
                                const std::string& stage) {
  const CmakeSettings settings = settings_for(request.pipeline, stage);
  CmakeInvocation invocation(request.generator, request.source, request.out / stage);
  for (const fs::path& file : settings.caches)
    invocation.add_cache(tools.caches.at(file));
  for (const Definitions* definitions : {&settings.defines, &request.extra_defines})
    for (const auto& [key, value] : *definitions)
      invocation.add_flag(key, value);
  return invocation;
}

} // namespace pgo_build

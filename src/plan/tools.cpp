#include "pgo_build/plan/tools.hpp"

#include "pgo_build/support/runner.hpp"
#include "pgo_build/toolchain/versions.hpp"

#include <algorithm>
#include <cstdlib>
#include <fmt/format.h>

namespace pgo_build {
namespace {

void need_version(const Request& request, Tools& tools, const std::string& name,
                  const std::string& version, const fs::path& program) {
  if (is_too_old(name, version))
    tools.lacks(request, too_old(name, version, program));
}

void need_compiler_version(const Request& request, Tools& tools, const Toolchain& compiler) {
  if (request.uses_pgo())
    need_version(request, tools, compiler.is_clang() ? "clang" : "gcc", compiler.version,
                 compiler.cc);
}

/// The C compiler that goes with a C++ compiler's name.
std::string c_driver_for(const fs::path& cxx) {
  std::string name = cxx.filename();
  for (const auto& [from, to] : {std::pair{"clang++", "clang"}, {"g++", "gcc"}, {"c++", "cc"}})
    name = replace_all(name, from, to);
  return cxx.parent_path() / name;
}

/// Why the system's compiler will not do; empty if it will.
std::string why_not(const Toolchain& system, const Request& request,
                    const std::string& clang_only) {
  if (request.uses_pgo() && is_too_old(system.is_clang() ? "clang" : "gcc", system.version))
    return "it is too old for PGO";
  if (system.is_clang())
    return "";
  if (!clang_only.empty())
    return "it cannot do " + clang_only;
  Command probe{.args = {system.cc, "-E", "-xc", "/dev/null"}};
  const Strings flags = settings_for(request.pipeline, StageKind::Optimized).cflags;
  append(probe.args, flags);
  return !flags.empty() && contains(capture(probe).err, "unrecognized")
             ? "it does not know all of \"cflags\""
             : "";
}

/// The compiler that a plain build would take, so that the result is the user's own program. LLVM's
/// product is compiled by stage1, which a clang builds sooner.
Toolchain default_compiler(const Request& request, Tools& tools, const Strings& target_flags,
                           const std::string& clang_only) {
  if (const std::string cc = environment("CC"), cxx = environment("CXX"); !(cc + cxx).empty())
    return probe_toolchain(cc.empty() ? c_driver_for(cxx) : cc, cxx, target_flags);
  const Strings names{"cc", "gcc", "clang"};
  const auto name =
      std::ranges::find_if(names, [](const auto& one) { return !find_program(one).empty(); });
  if (request.pipeline.kind == ProjectKind::Llvm || name == names.end()) {
    const std::optional<Toolchain> clang = newest_clang(target_flags);
    return clang ? *clang : probe_toolchain("gcc", "", target_flags);
  }
  Toolchain system = probe_toolchain(*name, "", target_flags);
  const std::string why = why_not(system, request, clang_only);
  const std::optional<Toolchain> clang = why.empty() ? std::nullopt : newest_clang(target_flags);
  if (!clang)
    return system;
  tools.notes.push_back(fmt::format("The compiler is {}. A plain build would take {}, but {}.",
                                    clang->name(), system.name(), why));
  return *clang;
}

Toolchain probe_choice(const Request& request, Tools& tools, const CompilerChoice& choice,
                       const Strings& target_flags, const std::string& clang_only) {
  const std::string cc = choice.cc.empty() ? c_driver_for(choice.cxx) : choice.cc;
  // A toolchain file names a C++ compiler even for a project that needs none.
  const std::string cxx = find_program(choice.cxx).empty() ? "" : choice.cxx;
  try {
    return cc.empty() ? default_compiler(request, tools, target_flags, clang_only)
                      : probe_toolchain(cc, cxx, target_flags);
  } catch (const Error& error) {
    tools.lacks(request, error);
    Toolchain assumed = llvm_toolchain_at("<the compiler's prefix>", "");
    assumed.cc = cc.empty() ? assumed.cc : fs::path(cc);
    assumed.cxx = choice.cxx.empty() ? assumed.cxx : fs::path(choice.cxx);
    return assumed;
  }
}

/// True if a workload would start a program of the build itself, and not through a script that
/// knows how.
bool starts_built_programs(const Request& request) {
  const Pipeline& pipeline = request.pipeline;
  for (const std::vector<Workload>* list :
       {&pipeline.train, &pipeline.benchmark, &pipeline.check}) {
    if (list == &pipeline.train && !request.trains_pgo())
      continue;
    for (const Workload& workload : *list) {
      const auto* run = std::get_if<RunWork>(&workload.work);
      const auto* shell = std::get_if<ShellWork>(&workload.work);
      if (std::holds_alternative<TestWork>(workload.work) ||
          (run != nullptr && run->args.front().starts_with("${target:")) ||
          (shell != nullptr && trim(shell->line).starts_with("${target:")))
        return true;
    }
  }
  return false;
}

void find_emulator(const Request& request, Tools& tools, const CompilerChoice& choice,
                   Toolchain& compiler) {
  if (!compiler.target.empty() && !contains(compiler.target, "linux"))
    throw bad_input(fmt::format("{} builds for {}, and pgo-build only for Linux",
                                compiler.cc.string(), compiler.target),
                    "choose a compiler or a toolchain file for Linux");
  const bool chosen = !request.pipeline.emulator.empty();
  if (!chosen && !compiler.cross && !choice.names_system)
    return;
  Strings emulator = chosen ? request.pipeline.emulator : choice.emulator;
  const bool needed = starts_built_programs(request);
  if (emulator.empty()) {
    tools.need(request, !compiler.cross || !needed,
               "this machine cannot run a program for " + compiler.target,
               "give --emulator, such as 'qemu-aarch64 -L /usr/aarch64-linux-gnu'; "
               "docs/projects.md has other ways");
    return;
  }
  const fs::path program = find_program(emulator.front());
  tools.need(request, !program.empty() || !(chosen || needed),
             "the emulator " + emulator.front() + " was not found",
             "install it (on Debian, QEMU is qemu-user), or give --emulator");
  if (contains(emulator.front(), "/") && !program.empty())
    emulator.front() = program;
  if (!program.empty() || needed)
    compiler.emulator = emulator;
}

} // namespace

void Tools::lacks(const Request& request, const Error& error) {
  if (!request.dry_run)
    throw Error(error);
  warnings.push_back("a real run would stop here: " + error.render());
}

void Tools::need(const Request& request, bool present, const std::string& cause,
                 const std::string& fix) {
  if (!present)
    lacks(request, bad_input(cause, fix));
}

void Tools::need_tool(const Request& request, const fs::path& tool, const std::string& name,
                      const std::string& package) {
  need(request, host || !find_program(tool).empty(),
       fmt::format("{} for {} was not found", name, compiler.name()),
       fmt::format("install it (on Debian, {}-{})", package, compiler.major()));
}

void Tools::need_program(const Request& request, const std::string& name,
                         const std::string& package) {
  const fs::path program = find_program(name);
  need(request, !program.empty(), name + " was not found", "install " + package);
  if (!program.empty())
    need_version(request, *this, name, printed_version(program), program);
}

fs::path Tools::build_too(const std::string& name) {
  if (!contains(buildable, name))
    return {};
  append_new(to_build, {name});
  return compiler.bin / name;
}

Toolchain take_compiler(const Request& request, Tools& tools, CompilerChoice choice,
                        const std::string& clang_only) {
  const bool plain = request.pipeline.kind != ProjectKind::Llvm;
  append(choice.flags, settings_for(request.pipeline, StageKind::Instrumented).cflags);
  Toolchain compiler = probe_choice(request, tools, choice,
                                    plain ? target_flags_in(choice.flags) : Strings(), clang_only);
  if (!plain) {
    // The launcher is for the later stages, so this compiler keeps going through its link.
    for (fs::path* driver : {&compiler.cc, &compiler.cxx})
      if (const fs::path link = find_program(driver->filename());
          !link.empty() && real_path(link) == compiler.launcher)
        *driver = link;
    return compiler;
  }
  need_compiler_version(request, tools, compiler);
  find_emulator(request, tools, choice, compiler);
  if (tools.launcher.empty() && !compiler.launcher.empty())
    tools.launcher = {compiler.launcher};
  return compiler;
}

void check_compile_tools(const Request& request, Tools& tools) {
  if (request.pipeline.kind == ProjectKind::Llvm && !tools.host)
    need_compiler_version(request, tools, tools.compiler);
  if (!tools.launcher.empty()) {
    std::string& program = tools.launcher[0];
    tools.need(request, !find_program(program).empty(),
               "the launcher " + program + " was not found", "install it");
    if (contains(program, "/"))
      program = fs::absolute(program).lexically_normal();
  }
  if (tools.compiler.is_clang() && does_lto(request.pipeline.lto)) {
    tools.need_tool(request, tools.compiler.lld, "ld.lld", "lld");
    tools.need_tool(request, tools.compiler.ar, "llvm-ar", "llvm");
  }
}

} // namespace pgo_build

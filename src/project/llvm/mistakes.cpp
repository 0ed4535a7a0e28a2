#include "pgo_build/project/llvm/mistakes.hpp"

#include "pgo_build/buildsys/cmake/tools.hpp"
#include "pgo_build/cmake/code_model.hpp"
#include "pgo_build/project/llvm/backends.hpp"
#include "pgo_build/project/llvm/distribution.hpp"
#include "pgo_build/project/llvm/stages.hpp"
#include "pgo_build/project/llvm/variables.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

std::string likeliest(const std::string& name, const Strings& known) {
  for (const std::string& other : known)
    if (to_lower(other) == to_lower(name))
      return other;
  return nearest(name, known);
}

/// `lists` are the tree's own lists of what `variable` takes. A tree without them is not checked.
void require_known(const LlvmSetup& setup, const std::string& variable, const std::string& kind,
                   const Strings& lists, const Strings& also) {
  Strings known;
  for (const std::string& list : lists)
    append(known, setup.tree.listed(list));
  for (const std::string& name : list_of(setup.user, variable)) {
    if (known.empty() || contains(known, name) || contains(also, name) ||
        text_of(setup.user, variable) == "all")
      continue;
    std::string fix = fmt::format("did you mean \"{}\"?", likeliest(name, known));
    if (contains(name, ",") || contains(name, " "))
      fix = "divide the names by semicolons, in quotes";
    else if (kind == "project" && contains(setup.tree.listed("LLVM_SUPPORTED_RUNTIMES"), name))
      fix = "name it in LLVM_ENABLE_RUNTIMES";
    else if (contains(setup.tree.listed("LLVM_ALL_EXPERIMENTAL_TARGETS"), name))
      fix = "name it in LLVM_EXPERIMENTAL_TARGETS_TO_BUILD";
    throw bad_input(
        fmt::format("{} names \"{}\", which is no {} of this LLVM", variable, name, kind), fix,
        {"it has: " + join(known, ", ")});
  }
}

void require_known_names(const LlvmSetup& setup) {
  const std::string experimental = "LLVM_EXPERIMENTAL_TARGETS_TO_BUILD";
  Strings backends = list_of(setup.user, experimental);
  std::erase_if(backends, [&](const std::string& name) {
    return setup.tree.sources("llvm/lib/Target/" + name).empty();
  });
  require_known(setup, experimental, "backend",
                {"LLVM_ALL_TARGETS", "LLVM_ALL_EXPERIMENTAL_TARGETS"}, backends);
  append(backends, {"Native", "host"});
  require_known(setup, "LLVM_TARGETS_TO_BUILD", "backend", {"LLVM_ALL_TARGETS"}, backends);
  require_known(setup, "LLVM_ENABLE_PROJECTS", "project",
                {"LLVM_ALL_PROJECTS", "LLVM_EXTRA_PROJECTS"}, {"llvm"});
  Strings variables{"LLVM_ENABLE_RUNTIMES"};
  for (const std::string& target : list_of(setup.user, "LLVM_RUNTIME_TARGETS"))
    variables.push_back("RUNTIMES_" + target + "_LLVM_ENABLE_RUNTIMES");
  for (const std::string& variable : variables)
    require_known(setup, variable, "runtime", {"LLVM_SUPPORTED_RUNTIMES"}, {});
}

/// A sparse checkout lacks folders that the tree's lists name.
void require_checked_out(const LlvmSetup& setup) {
  if (setup.request.dry_run)
    return;
  const CmakeInvocation product = product_invocation(setup, StageKind::Optimized, true);
  Strings names = list_of(product, "LLVM_ENABLE_PROJECTS");
  append(names, list_of(product, "LLVM_ENABLE_RUNTIMES"));
  for (const std::string& name : names)
    if (name != "all" && name != "llvm" && !setup.tree.has(name))
      throw bad_input(
          fmt::format("the LLVM checkout {} has no {}", setup.request.source.string(), name),
          "correct the name, or check out " + name + "/ beside llvm/");
}

void require_needed_backends(const LlvmSetup& setup) {
  const Strings shipped = shipped_backends(setup);
  const auto require = [&](const std::string& triple, const std::string& reason) {
    if (const std::string backend = backend_of(triple);
        !backend.empty() && !contains(shipped, backend))
      throw bad_input(fmt::format("LLVM_TARGETS_TO_BUILD lacks {}, {}", backend, reason),
                      "add " + backend + " to it");
  };
  require(host_triple(),
          "this machine's backend, with which the new clang is trained and verified");
  if (setup.user.value("LLVM_TARGETS_TO_BUILD").value_or("all") != "all")
    for (const char* variable :
         {"LLVM_DEFAULT_TARGET_TRIPLE", "LLVM_RUNTIME_TARGETS", "LLVM_BUILTIN_TARGETS"})
      for (const std::string& triple : list_of(setup.user, variable))
        require(triple, fmt::format("which {} needs for {}", variable, triple));
}

void require_working_defaults(const LlvmSetup& setup) {
  // clang's configure only warns of another value, and drops it.
  for (const auto& [name, values] :
       std::map<std::string, Strings>{{"CLANG_DEFAULT_CXX_STDLIB", {"libstdc++", "libc++"}},
                                      {"CLANG_DEFAULT_RTLIB", {"libgcc", "compiler-rt"}},
                                      {"CLANG_DEFAULT_UNWINDLIB", {"libgcc", "libunwind", "none"}}})
    if (const std::string value = text_of(setup.user, name);
        cmake_truth(value) && value != "platform" && !contains(values, value))
      throw bad_input(fmt::format("{} cannot be {}", name, value),
                      "choose from: " + join(values, ", "));
  if (text_of(setup.user, "CLANG_DEFAULT_UNWINDLIB") == "libunwind" &&
      text_of(setup.user, "CLANG_DEFAULT_RTLIB") == "libgcc")
    throw bad_input("clang cannot link libunwind with libgcc",
                    "set CLANG_DEFAULT_RTLIB=compiler-rt");
}

struct NameCheck {
  CmakeInvocation invocation;
  Strings targets;
  Strings components;

  [[nodiscard]] Commands preview() const {
    return {{.args = {"mkdir", "-p", invocation.build}, .cwd = "/"}, invocation.to_command()};
  }

  void describe(Inputs& inputs) const {
    inputs.commands(preview());
    inputs.value("the list of targets", join(targets, " "));
    inputs.value("the list of components", join(components, " "));
  }

  [[nodiscard]] Outcome<> run(StepContext& context) const {
    context.out().make_empty(invocation.build);
    CodeModel::request(invocation.build);
    // The compiler is not the one that these settings are meant for, so a failure proves nothing.
    if (context.run(invocation.to_command(), {}).ok())
      look_up(CodeModel(invocation.build).target_names());
    else
      context.warn("a trial configure of the last stage failed, and the real one may too; see this "
                   "step's log");
    context.out().discard(invocation.build);
    return {};
  }

  void look_up(const Strings& existing) const {
    Strings installable;
    for (const std::string& name : existing)
      if (constexpr std::string_view start = "install-"; name.starts_with(start))
        installable.push_back(name.substr(start.size()));
    for (const std::string& name : components)
      if (!contains(installable, name) && name != "llvm-driver" && !name.ends_with("cmake-exports"))
        throw bad_input(
            fmt::format("LLVM has no distribution component \"{}\" with these settings", name),
            fmt::format("did you mean \"{}\"? Or enable the project that has it",
                        likeliest(name, installable)));
    for (const std::string& name : targets)
      if (!contains(existing, name) && !contains(Strings{"install", "install/strip"}, name) &&
          !contains(name, "llvm-driver"))
        throw bad_input(fmt::format("the project has no target \"{}\"", name),
                        fmt::format("did you mean \"{}\"?", likeliest(name, existing)));
  }
};

} // namespace

void refuse_llvm_mistakes(const LlvmSetup& setup) {
  require_known_names(setup);
  require_checked_out(setup);
  if (!setup.is_toolchain())
    return;
  require_needed_backends(setup);
  require_working_defaults(setup);
  if (setup.options.full_training() &&
      is_off(user_invocation(setup.request, setup.tools, StageKind::Instrumented),
             "LLVM_INCLUDE_TESTS"))
    throw bad_input("--training full runs the tests, but LLVM_INCLUDE_TESTS is off",
                    "leave one of them out");
  if (lld_is_clang(setup) && contains(setup.request.bolt.products, "lld"))
    throw bad_input("with LLVM_TOOL_LLVM_DRIVER_BUILD, lld is the same program as clang",
                    "leave out --bolt-product lld; BOLT's work on clang covers it");
}

Strings check_runtimes(const LlvmSetup& setup) {
  if (!setup.is_toolchain())
    return {};
  Strings warnings;
  if (lacks_default_runtimes(setup))
    warnings.emplace_back(
        "clang will default to LLVM's runtimes, but none ship for this machine; add \"runtimes\" "
        "to the components, and \"default\" to LLVM_RUNTIME_TARGETS");
  const Toolchain& compiler = setup.installed_compiler();
  for (const TargetRuntimes& target : shipped_runtimes(setup)) {
    if (!contains(target.triple, "linux") || !compiler.is_clang() ||
        find_program(compiler.cc).empty())
      continue;
    Command probe{.args = {compiler.cc, "--target=" + target.triple, "-w", "-fsyntax-only",
                           "-include", "stdio.h", "-xc", "/dev/null"}};
    append(probe.args, target.flags);
    if (!capture(probe).status.ok())
      warnings.push_back(
          fmt::format("no C library for {0} was found, so its runtimes will fail at the end of the "
                      "build; install one, or set RUNTIMES_{0}_CMAKE_SYSROOT",
                      target.triple));
  }
  return warnings;
}

void plan_name_check(Plan& plan, const LlvmSetup& setup) {
  NameCheck check{product_invocation(setup, StageKind::Optimized, true),
                  settings_for(setup.pipeline, StageKind::Optimized).targets};
  if (setup.tools.host) // Without stage1, the first configure has these.
    for (const Strings& names : {setup.pipeline.targets, setup.pipeline.helpers})
      append(check.targets, names);
  append(check.targets, setup.pipeline.install.value_or(Strings()));
  std::erase_if(check.targets, [](const std::string& name) {
    return contains({"clang", "lld", "clang-tidy", "clangd", "install-distribution"}, name);
  });
  append(check.targets, setup.pipeline.check_targets);
  if (!setup.pipeline.check_targets.empty())
    for (const char* name : {"LLVM_INCLUDE_TESTS", "CLANG_INCLUDE_TESTS"})
      check.invocation.add_flag(name, "ON");
  for (const std::string& list : component_lists(setup.user)) {
    append(check.components, list_of(setup.user, list));
    check.invocation.add_flag(list, ""); // Or a wrong name would end the configure.
  }
  if (!setup.request.optimized_build || (check.targets.empty() && check.components.empty()))
    return;
  const std::string id = "names.verify";
  check.invocation.build = setup.layout.work(id);
  check.invocation.add_flag("CMAKE_C_COMPILER", setup.installed_compiler().cc);
  check.invocation.add_flag("CMAKE_CXX_COMPILER", setup.installed_compiler().cxx);
  for (const char* name :
       {"LLVM_TOOL_LLVM_DRIVER_BUILD", "LLVM_ENABLE_LTO", "LLVM_ENABLE_FATLTO", "LLVM_ENABLE_LLD",
        "LLVM_USE_LINKER", "LLVM_ENABLE_LIBCXX", "LLVM_USE_SANITIZER"})
    if (check.invocation.value(name))
      check.invocation.add_flag(name, "");
  plan.quick_checks.push_back(plan.graph.add({id}, [check](const Results&) { return check; }));
}

} // namespace pgo_build

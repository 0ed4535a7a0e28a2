#include "pgo_build/project/program_links.hpp"

#include "pgo_build/build/support_object.hpp"
#include "pgo_build/project/allocator.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/elf_exports.hpp"

#include <algorithm>
#include <elf.h>
#include <fmt/format.h>

namespace pgo_build {
namespace {

bool is_cxx_library(const std::string& name) {
  return name.starts_with("libstdc++.") || name.starts_with("libc++");
}

bool is_system_runtime(const std::string& name) {
  return is_cxx_library(name) || name.starts_with("libc.") || name.starts_with("ld-") ||
         contains(name, "/ld-");
}

bool defines_allocator(const fs::path& file) {
  bool has_malloc = false;
  bool has_new = false;
  bool has_cxx_library = false; // A static one brings the usual operator new.
  const auto note = [&](std::string_view name) {
    has_malloc = has_malloc || name == "malloc";
    has_new = has_new || name == "_Znwm" || name == "_Znwj";
    has_cxx_library = has_cxx_library || name == "_ZSt15get_new_handlerv";
  };
  for_each_function_symbol(file, note);
  for_each_exported_symbol(file, note);
  return has_malloc || (has_new && !has_cxx_library);
}

ProgramFacts facts_of_program(const fs::path& file, const Toolchain& compiler) {
  // The type has two bytes, in the file's own order, and one of them is 0.
  const std::string type = read_head(file, EI_NIDENT + 2).substr(EI_NIDENT);
  ProgramFacts facts{.own_allocator = defines_allocator(file) ? file.filename() : "",
                     .is_pie = (type[0] | type[1]) == ET_DYN,
                     .loads_cxx = std::ranges::any_of(read_elf(file).needed, is_cxx_library)};
  if (compiler.cross || !facts.own_allocator.empty())
    return facts;
  for (const auto& [name, library] : loaded_libraries(file)) {
    if (is_system_runtime(name) || !is_elf(library))
      continue;
    if (defines_allocator(library))
      facts.own_allocator = name;
    if (std::ranges::any_of(read_elf(library).needed, is_cxx_library))
      facts.other_cxx_user = name;
  }
  return facts;
}

struct ProgramLinks {
  std::map<std::string, Strings> flags; ///< By target.
  Strings with_archive;                 ///< Those that get an allocator's archive.
};
PGO_BUILD_JSON(ProgramLinks, flags, with_archive)

struct VerifyAllocator {
  std::string name;
  Paths programs;

  void describe(Inputs& inputs) const { inputs.value("the allocator", name); }

  Outcome<> run(StepContext& /*context*/) const {
    for (const fs::path& program : programs)
      require_allocator_exported(name, program);
    return {};
  }
};

/// Looks at the programs of an earlier build, since only a finished link tells what a program has.
struct ChooseProgramLinks {
  const Plan& plan;
  BuiltTree built;
  fs::path allocator; ///< An object, an archive or a shared library; empty for the system's.

  void describe(Inputs& inputs) const {
    const Pipeline& pipeline = plan.request.pipeline;
    inputs.value("the file of the allocator", allocator);
    inputs.value("\"non_pie\"", pipeline.non_pie ? "true" : "false");
    inputs.value("\"static_cxx\"", pipeline.static_cxx ? "true" : "false");
    inputs.value("the list of targets", join(plan.project->products(), " "));
    if (!allocator.empty())
      inputs.file(allocator);
  }

  Outcome<ProgramLinks> run(StepContext& context) const {
    const Pipeline& pipeline = plan.request.pipeline;
    Outcome<ProgramLinks> outcome;
    const Strings with_allocator = allocator_flags(outcome.outputs);
    const auto programs = survey_programs(built, plan.project->products(), plan.tools.compiler);
    if (programs.empty())
      context.warn("none of the targets is a program, and the allocator, \"non_pie\" and "
                   "\"static_cxx\" never apply to a library");
    for (const auto& [name, facts] : programs) {
      Strings& flags = outcome.result.flags[name];
      std::string other_cxx_user = facts.other_cxx_user;
      if (!allocator.empty() && facts.own_allocator.empty()) {
        const Strings first =
            fit_allocator(pipeline.allocator, allocator, built.targets.at(name).file);
        for (const std::string& library : first)
          append(flags, {"-Wl,--push-state,--no-as-needed", library, "-Wl,--pop-state"});
        other_cxx_user = first.empty() ? other_cxx_user : pipeline.allocator;
        append(flags, with_allocator);
        if (is_archive(allocator))
          outcome.result.with_archive.push_back(name);
      } else if (!allocator.empty()) {
        context.warn(fmt::format("{} has its own allocator, in {}, so it does not get {}", name,
                                 facts.own_allocator, pipeline.allocator));
      }
      if (pipeline.non_pie && facts.is_pie)
        flags.emplace_back("-no-pie");
      if (pipeline.static_cxx && facts.loads_cxx && other_cxx_user.empty())
        flags.emplace_back("-static-libstdc++");
      else if (pipeline.static_cxx && facts.loads_cxx)
        context.warn(fmt::format("{} keeps the shared C++ library, since {} needs it too", name,
                                 other_cxx_user));
    }
    outcome.digest = to_line(Json(outcome.result));
    return outcome;
  }

private:
  [[nodiscard]] Strings allocator_flags(Paths& outputs) const {
    if (allocator.empty())
      return {};
    if (is_archive(allocator))
      return {"-Wl,-u,malloc", allocator, "-pthread", "-lm", "-ldl"};
    const ElfInfo info = read_elf(allocator);
    if (!info.loadable)
      return {allocator};
    // The install ships what a program loads from this folder.
    const fs::path folder = plan.layout.libraries();
    const fs::path copy =
        folder / (info.soname.empty() ? allocator.filename() : fs::path(info.soname));
    write_if_changed(outputs.emplace_back(copy), read_file(allocator));
    return {"-Wl,--push-state,--no-as-needed", copy, "-Wl,--pop-state", "-Xlinker",
            "-rpath=" + folder.string()};
  }
};

/// A build that has none of these flags. One is added only if the plan has none.
Tree tree_to_survey(Plan& plan) {
  if (plan.baseline)
    return plan.baseline->tree;
  if (!plan.trainings.empty())
    return plan.trainings.front().tree;
  return add_stage(plan, {.spec = {.name = "survey", .kind = StageKind::Baseline}});
}

} // namespace

std::map<std::string, ProgramFacts> survey_programs(const BuiltTree& built, const Strings& products,
                                                    const Toolchain& compiler) {
  std::map<std::string, ProgramFacts> programs;
  for (const auto& [name, target] : built.targets)
    if (contains(products, name) && target.type == TargetKind::Program && is_elf(target.file))
      programs[name] = facts_of_program(target.file, compiler);
  return programs;
}

LinkChecks plan_program_links(Plan& plan, Stage& stage) {
  const Pipeline& pipeline = plan.request.pipeline;
  const bool has_allocator = !pipeline.allocator.empty() && pipeline.allocator != "system";
  const bool is_llvm = pipeline.kind == ProjectKind::Llvm; // Its adapter sees to "non_pie".
  if (!has_allocator && !pipeline.static_cxx && (is_llvm || !pipeline.non_pie))
    return [](const Tree&) { return StepIds(); };
  if (is_llvm)
    throw bad_input(R"(--allocator and "static_cxx" are for plain projects)",
                    "leave them out: a toolchain has its heap on huge pages already, and "
                    "--portable links its C++ library in");
  const Tree tree = tree_to_survey(plan);
  Step step{"link.choose", {tree.build}};
  fs::path allocator;
  if (pipeline.allocator == "huge-pages") {
    const SupportObject heap = add_support_object(plan, "link.heap", "huge_page_heap.c");
    step.needs.push_back(heap.step);
    allocator = heap.file;
  } else if (has_allocator) {
    allocator = find_allocator(plan);
  }
  const StepRef<ProgramLinks> links =
      plan.graph.add(step, [&plan, tree, allocator](const Results& results) {
        return ChooseProgramLinks{plan, results[tree.build], allocator};
      });
  stage.needs.push_back(links);
  stage.completions.emplace_back([links](StageSpec& spec, const Results& results) {
    spec.flags.add({.link_of = results[links].flags});
  });
  return [&plan, links](const Tree& linked) {
    return StepIds{
        plan.graph.add({"link.verify", {links, linked.build}}, [=, &plan](const Results& results) {
          VerifyAllocator verify{plan.request.pipeline.allocator};
          for (const std::string& name : results[links].with_archive)
            verify.programs.push_back(results[linked.build].targets.at(name).file);
          return verify;
        })};
  };
}

} // namespace pgo_build

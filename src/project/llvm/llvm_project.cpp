#include "pgo_build/project/llvm/llvm_project.hpp"

#include "pgo_build/bolt/call.hpp"
#include "pgo_build/build/support_object.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/project/llvm/definitions.hpp"
#include "pgo_build/project/llvm/link.hpp"
#include "pgo_build/project/llvm/stage1.hpp"
#include "pgo_build/project/llvm/training.hpp"
#include "pgo_build/project/llvm/tree.hpp"
#include "pgo_build/project/llvm/trials.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/embedded.hpp"
#include "pgo_build/support/hash.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

/// Adds to a list-valued variable, after what the user put there.
void extend_list(CmakeInvocation& invocation, const std::string& name, const Strings& items) {
  Strings list = split(invocation.value(name).value_or(""), ';');
  append_new(list, items);
  if (!list.empty() && !contains(list, "all"))
    invocation.add_flag(name, join(list, ";"));
}

void set_launcher(CmakeInvocation& invocation, const Strings& launcher) {
  if (!launcher.empty())
    for (const char* name : {"CMAKE_C_COMPILER_LAUNCHER", "CMAKE_CXX_COMPILER_LAUNCHER"})
      invocation.add_flag(name, join(launcher, ";"));
}

LtoMode lto_of(const CmakeInvocation& invocation) {
  const std::string value = to_lower(invocation.value("LLVM_ENABLE_LTO").value_or(""));
  if (value == "thin")
    return LtoMode::Thin;
  return cmake_truth(value) ? LtoMode::Full : LtoMode::Off;
}

class LlvmProject final : public Project {
public:
  LlvmProject(const Request& request, const Tools& tools, LlvmOptions options)
      : request_(request), pipeline_(request.pipeline), tools_(tools), options_(std::move(options)),
        layout_{request.out}, llvm_(request.source),
        user_(user_invocation(request, tools, StageKind::Optimized)) {
    refuse_conflicting_definitions(request, tools);
    if (lld_is_clang() && contains(request.bolt.products, "lld"))
      throw bad_input("with LLVM_TOOL_LLVM_DRIVER_BUILD, lld is the same program as clang",
                      "leave out --bolt-product lld; BOLT's work on clang covers it");
  }

  std::optional<Tree> plan_compiler(Plan& plan) override {
    if (tools_.host)
      stage1_ = plan_stage1(plan);
    return stage1_;
  }

  StepIds plan_inputs(Plan& plan, const StageSpec& stage) override {
    if (!links_for_speed(stage))
      return {};
    // Build tools do not track an object that link flags name. With the source's hash in its name,
    // an edit changes those flags, and costs a relink alone.
    const std::string name = "huge_page_heap.c";
    if (!heap_)
      heap_ =
          add_support_object(plan, stage.name + ".heap", name,
                             "-" + hash_text(embedded_files().at("caches/" + name)).substr(0, 8));
    return {heap_->step};
  }

  [[nodiscard]] std::optional<Tree> plain_build() const override {
    const bool serves = stage1_ && is_toolchain() && tools_.host->is_clang() &&
                        tools_.host->major() == tools_.compiler.major() &&
                        pipeline_.helpers.empty() &&
                        !pipeline_.stages.contains(StageKind::Baseline);
    return serves ? stage1_ : std::nullopt;
  }

  [[nodiscard]] CmakeInvocation invocation(const StageSpec& stage,
                                           const Results& results) const override {
    CmakeInvocation invocation =
        stage.kind == StageKind::Stage1 ? stage1() : later_stage(stage, results);
    invocation.build = layout_.tree(stage.name);
    if (request_.generator == Generator::Ninja)
      invocation.add_default(
          "LLVM_PARALLEL_LINK_JOBS",
          std::to_string(
              link_jobs(lto_of(invocation), invocation.value("CMAKE_BUILD_TYPE").value_or(""))));
    return invocation;
  }

  [[nodiscard]] Paths included_files() const override {
    return {layout_.cache_file("llvm-stage1.cmake"), layout_.cache_file("llvm-compiler-rt.cmake")};
  }

  [[nodiscard]] Strings targets(const StageSpec& stage) const override {
    Strings names = stage.kind == StageKind::Stage1 ? stage1_targets() : pipeline_.targets;
    if (stage.kind != StageKind::Stage1)
      append_new(names, pipeline_.helpers);
    append_new(names, settings_for(pipeline_, stage.kind).targets);
    return names;
  }

  [[nodiscard]] Strings optional_targets(const StageSpec& stage) const override {
    Strings names;
    // Each of LLVM's install-NAME targets installs what NAME builds.
    constexpr std::string_view start = "install-";
    for (const std::string& install : stage.installs ? *install_targets() : Strings())
      if (install.starts_with(start))
        append_new(names, {replace_all(install.substr(start.size()), "-stripped", "")});
    return names;
  }

  /// In LLVM's multicall build a tool's target only depends on the one program, whose build leaves
  /// a link with the tool's name beside it.
  [[nodiscard]] fs::path program_of(const CodeModel& model, const Target& target) const override {
    if (target.type != "UTILITY" || !contains(target.dependencies, "llvm-driver"))
      return {};
    const fs::path link = model.target("llvm-driver").file.parent_path() / target.name;
    return is_elf(link) ? link : fs::path();
  }

  [[nodiscard]] std::optional<Strings> install_targets() const override {
    return pipeline_.install.value_or(is_toolchain() ? Strings{"install-distribution"} : Strings());
  }

  [[nodiscard]] LtoMode lto_under(LtoMode asked) const override {
    return asked == LtoMode::Project ? lto_of(user_) : asked;
  }

  [[nodiscard]] Strings products() const override {
    Strings names = pipeline_.targets;
    append_new(names, big_libraries());
    return names;
  }

  [[nodiscard]] Strings bolt_products() const override {
    Strings names = products();
    // The training links so little that instrumenting lld would not pay.
    const fs::path& stored = request_.bolt.use_profile;
    const bool unprofiled = stored.empty() ? tools_.bolt_mode == BoltMode::Instrument
                                           : !fs::exists(stored / bolt_profile_name("lld"));
    if ((is_toolchain() && unprofiled) || lld_is_clang())
      std::erase(names, "lld");
    return names;
  }

  [[nodiscard]] std::vector<Workload> training() const override {
    return is_toolchain() ? llvm_training(request_, tools_, options_) : pipeline_.train;
  }

  [[nodiscard]] ProductTraits traits() const override {
    if (!is_toolchain())
      return {};
    return {.large = true,
            .runs_from_prefix = true,
            .all_must_be_trained = true,
            .pgo_training_covers_bolts = bolt_repeats_pgo_training(request_, options_),
            .generators = {"bin/llvm-min-tblgen", "bin/llvm-tblgen", "bin/clang-tblgen"},
            .known_files = {{"clang", "bin/clang"}, {"lld", "bin/lld"}}};
  }

  void try_out(const fs::path& prefix, const fs::path& work, StepContext& context) const override {
    if (is_toolchain())
      verify_toolchain(prefix, work, context);
  }

  [[nodiscard]] Commands preview_trials(const fs::path& prefix,
                                        const fs::path& work) const override {
    return is_toolchain() ? preview_toolchain_checks(prefix, work) : Commands();
  }

  void complete(Variant& variant) const override {
    variant.env["LLD_IN_TEST"] = "1"; // Else lld ends with _Exit, and writes no profile.
    CmakeInvocation invocation =
        routed_invocation(request_, tools_, std::nullopt, LlvmConfigure::Training);
    const fs::path prefix = is_toolchain() ? variant.files.at("clang").parent_path().parent_path()
                                           : tools_.compiler.bin.parent_path();
    const Toolchain trained = llvm_toolchain_at(prefix.empty() ? variant.tree : prefix, "");
    invocation.add_flag("CMAKE_C_COMPILER", trained.cc);
    invocation.add_flag("CMAKE_CXX_COMPILER", trained.cxx);
    if (contains(pipeline_.targets, "lld")) {
      invocation.add_flag("LLVM_USE_LINKER", "lld");
      invocation.add_ldflags({"-fuse-ld=lld"}); // For a project that is not LLVM.
    }
    if (request_.project.debug_info_in_training)
      invocation.add_flag("CMAKE_BUILD_TYPE", "RelWithDebInfo");
    default_to_release(invocation);
    forbid_launchers(invocation);
    variant.compiles_with = std::move(invocation);
  }

  [[nodiscard]] Strings notes() const override {
    const Strings chosen = split(user_.value("LLVM_TARGETS_TO_BUILD").value_or("all"), ';');
    if (!contains(chosen, "all"))
      return {"Backends: " + join(chosen, ", ") + ", as LLVM_TARGETS_TO_BUILD says."};
    return {fmt::format("Backends: all of LLVM's, up to {} compiles in each stage after stage1. To "
                        "build only this machine's, add --cmake-extra-arg "
                        "LLVM_TARGETS_TO_BUILD=Native.",
                        llvm_.backend_sources())};
  }

private:
  [[nodiscard]] bool is_toolchain() const { return pgo_build::is_toolchain(pipeline_); }

  [[nodiscard]] bool links_for_speed(const StageSpec& stage) const {
    return stage.kind == StageKind::Optimized && is_toolchain() && !options_.plain_link;
  }

  static void default_to_release(CmakeInvocation& invocation) {
    if (invocation.value("CMAKE_BUILD_TYPE").value_or("").empty())
      invocation.add_flag("CMAKE_BUILD_TYPE", "Release");
  }

  /// LLVM's multicall program takes in the tools of the distribution.
  [[nodiscard]] bool lld_is_clang() const {
    const Strings shipped = split(user_.value("LLVM_DISTRIBUTION_COMPONENTS").value_or(""), ';');
    return is_toolchain() && cmake_truth(user_.value("LLVM_TOOL_LLVM_DRIVER_BUILD").value_or("")) &&
           (shipped.empty() || (contains(shipped, "clang") && contains(shipped, "lld")));
  }

  [[nodiscard]] Strings big_libraries() const {
    const std::string dylib = user_.value("LLVM_LINK_LLVM_DYLIB").value_or("");
    Strings names;
    if (cmake_truth(dylib))
      names.emplace_back("LLVM");
    if (is_toolchain() && cmake_truth(user_.value("CLANG_LINK_CLANG_DYLIB").value_or(dylib)))
      names.emplace_back("clang-cpp");
    return names;
  }

  void enable_projects(CmakeInvocation& invocation, Strings projects) const {
    std::erase_if(projects, [&](const std::string& name) { return llvm_.has_inside(name); });
    extend_list(invocation, "LLVM_ENABLE_PROJECTS", projects);
  }

  /// True if it is built as a runtime, not as a project.
  bool enable_compiler_rt(CmakeInvocation& invocation) const {
    const auto lists = [&](const char* name) {
      return contains(split(invocation.value(name).value_or(""), ';'), "compiler-rt");
    };
    const bool runtime = lists("LLVM_ENABLE_RUNTIMES") ||
                         (llvm_.compiler_rt_is_a_runtime() && !lists("LLVM_ENABLE_PROJECTS"));
    if (runtime)
      extend_list(invocation, "LLVM_ENABLE_RUNTIMES", {"compiler-rt"});
    else
      enable_projects(invocation, {"compiler-rt"});
    return runtime;
  }

  [[nodiscard]] CmakeInvocation stage1() const {
    CmakeInvocation invocation =
        routed_invocation(request_, tools_, StageKind::Stage1, LlvmConfigure::Stage1);
    invocation.add_cache({.file = layout_.cache_file("llvm-stage1.cmake")});
    invocation.add_flag("CMAKE_C_COMPILER", tools_.host->cc);
    invocation.add_flag("CMAKE_CXX_COMPILER", tools_.host->cxx);
    default_to_release(invocation);
    if (invocation.value("LLVM_TARGETS_TO_BUILD").value_or("").empty())
      invocation.add_flag("LLVM_TARGETS_TO_BUILD", "Native");
    enable_projects(invocation, {"clang", "lld"});
    enable_compiler_rt(invocation);
    if (contains(tools_.to_build, "llvm-bolt"))
      enable_projects(invocation, {"bolt"});
    set_launcher(invocation, tools_.launcher);
    return invocation;
  }

  [[nodiscard]] Strings stage1_targets() const {
    Strings names{"clang", "lld", "llvm-profdata", "llvm-ar", "llvm-ranlib"};
    names.emplace_back(contains(stage1().value("LLVM_ENABLE_RUNTIMES").value_or(""), "compiler-rt")
                           ? "runtimes"
                           : "profile");
    for (const std::string& program : tools_.to_build)
      names.push_back(program == "llvm-bolt" ? "bolt" : program); // "bolt" has its runtime too.
    return names;
  }

  [[nodiscard]] CmakeInvocation later_stage(const StageSpec& stage, const Results& results) const {
    CmakeInvocation invocation =
        routed_invocation(request_, tools_, stage.kind,
                          stage.installs ? LlvmConfigure::Installed : LlvmConfigure::Instrumented);
    default_to_release(invocation);
    use_stage1(invocation, results);
    Strings projects{"clang", "lld"};
    std::erase_if(projects,
                  [&](const std::string& name) { return !contains(pipeline_.targets, name); });
    enable_projects(invocation, projects);
    if (stage.installs) {
      set_up_install(invocation);
    } else {
      invocation.add_flag("LLVM_BUILD_RUNTIME", "No");
      invocation.add_flag("LLVM_BUILD_RUNTIMES", "No");
    }
    if (stage.counters != Counters::None)
      invocation.add_new_flag("LLVM_BUILD_INSTRUMENTED",
                              stage.counters == Counters::Plain ? "IR" : "CSIR");
    if (!stage.counter_profile.empty())
      invocation.add_new_flag("LLVM_PROFDATA_FILE", stage.counter_profile);
    if (stage.lto != LtoMode::Project)
      invocation.add_flag("LLVM_ENABLE_LTO", lto_setting(stage.lto));
    else if (pipeline_.lto != LtoMode::Project && stage.kind != StageKind::Baseline &&
             invocation.value("LLVM_ENABLE_LTO"))
      invocation.add_flag("LLVM_ENABLE_LTO", "OFF");
    invocation.add_cflags(stage.flags.compile);
    invocation.add_ldflags(stage.flags.link);
    if (does_lto(lto_of(invocation))) {
      // CMake's first probes get these flags before LLVM has chosen its linker, and GNU ld refuses
      // LTO's options.
      invocation.add_ldflags(stage.flags.lto_link);
      invocation.add_ldflags({"-fuse-ld=" + invocation.value("LLVM_USE_LINKER").value_or("lld")});
    }
    if (links_for_speed(stage))
      link_for_speed(invocation, heap_->file, does_lto(lto_of(invocation)));
    // LLVM passes this path to the linker unquoted, and its default holds the out folder's.
    if (lto_of(invocation) == LtoMode::Thin)
      invocation.add_default("LLVM_THINLTO_CACHE_PATH", "lto.cache");
    set_launcher(invocation, stage_launcher(request_, tools_));
    return invocation;
  }

  static std::string lto_setting(LtoMode mode) {
    if (mode == LtoMode::Off)
      return "OFF";
    return mode == LtoMode::Thin ? "Thin" : "Full";
  }

  void use_stage1(CmakeInvocation& invocation, const Results& results) const {
    const Toolchain& stage1 = tools_.compiler;
    invocation.add_flag("CMAKE_C_COMPILER", stage1.cc);
    invocation.add_flag("CMAKE_CXX_COMPILER", stage1.cxx);
    invocation.add_default("CMAKE_AR", stage1.ar);
    invocation.add_default("CMAKE_RANLIB", stage1.ranlib);
    if (!invocation.value("LLVM_ENABLE_LLD"))
      invocation.add_default("LLVM_USE_LINKER", "lld");
    const BuiltTree built = stage1_ ? results[stage1_->build] : BuiltTree();
    for (const auto& [variable, name] :
         {std::pair("LLVM_TABLEGEN", "llvm-tblgen"), {"CLANG_TABLEGEN", "clang-tblgen"}})
      if (stage1_ ? results.is_dry_run() || built.targets.contains(name)
                  : !llvm_.version().empty() && tool_version(stage1.bin / name) == llvm_.version())
        invocation.add_default(variable, stage1.bin / name);
  }

  void set_up_install(CmakeInvocation& invocation) const {
    invocation.add_default("CMAKE_INSTALL_PREFIX", layout_.final_folder());
    if (!is_toolchain())
      return;
    Strings components{"clang",       "clang-resource-headers", "lld", "llvm-ar",
                       "llvm-ranlib", "llvm-profdata"};
    if (!contains(pipeline_.targets, "lld"))
      std::erase(components, "lld");
    append(components, big_libraries());
    if (!invocation.value("LLVM_ENABLE_RUNTIMES"))
      invocation.add_cache({.file = layout_.cache_file("llvm-compiler-rt.cmake")});
    const bool runtime = enable_compiler_rt(invocation);
    append(components, {"builtins", runtime ? "runtimes" : "profile"});
    if (!runtime && invocation.value("LLVM_ENABLE_RUNTIMES"))
      components.emplace_back("runtimes");
    invocation.add_default("LLVM_DISTRIBUTION_COMPONENTS", join(components, ";"));
  }

  const Request& request_;
  const Pipeline& pipeline_;
  const Tools& tools_;
  LlvmOptions options_;
  Layout layout_;
  LlvmTree llvm_;
  CmakeInvocation user_; ///< What the user gives the optimized stage.
  std::optional<Tree> stage1_;
  std::optional<SupportObject> heap_;
};

} // namespace

std::unique_ptr<Project> make_llvm_project(const Request& request, const Tools& tools,
                                           const LlvmOptions& options) {
  return std::make_unique<LlvmProject>(request, tools, options);
}

} // namespace pgo_build

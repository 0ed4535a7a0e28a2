#include "pgo_build/project/llvm/llvm_project.hpp"

#include "pgo_build/bolt/call.hpp"
#include "pgo_build/build/support_object.hpp"
#include "pgo_build/buildsys/cmake/system.hpp"
#include "pgo_build/buildsys/cmake/tools.hpp"
#include "pgo_build/project/llvm/cost.hpp"
#include "pgo_build/project/llvm/definitions.hpp"
#include "pgo_build/project/llvm/distribution.hpp"
#include "pgo_build/project/llvm/job_costs.hpp"
#include "pgo_build/project/llvm/link.hpp"
#include "pgo_build/project/llvm/mistakes.hpp"
#include "pgo_build/project/llvm/portable.hpp"
#include "pgo_build/project/llvm/runtimes.hpp"
#include "pgo_build/project/llvm/smoke_tests.hpp"
#include "pgo_build/project/llvm/stage1.hpp"
#include "pgo_build/project/llvm/stages.hpp"
#include "pgo_build/project/llvm/training.hpp"
#include "pgo_build/project/llvm/variables.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/embedded.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/machine.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

class LlvmProject final : public Project, private CmakeSystem {
public:
  LlvmProject(const Request& request, const Tools& tools, LlvmOptions options)
      : CmakeSystem(request, tools), setup_(request, tools, std::move(options)),
        pipeline_(request.pipeline) {
    if (!request.dry_run && !request.bolt.optional)
      if (const auto error = why_bolt_may_fail())
        throw Error(*error);
  }

  [[nodiscard]] const BuildSystem& build_system() const override { return *this; }
  /// A toolchain's install takes seconds, and its rules are well known.
  [[nodiscard]] bool installs_in_each_run() const override { return !is_toolchain(); }

  std::optional<Tree> plan_compiler(Plan& plan) override {
    plan_name_check(plan, setup_);
    if (setup_.tools.host)
      stage1_ = plan_stage1(plan, setup_);
    return stage1_;
  }

  StepIds plan_inputs(Plan& plan, const StageSpec& stage) override {
    if (!links_for_speed(stage))
      return {};
    // Build tools do not track an object that link flags name. With the source's hash in its name,
    // an edit changes those flags, and costs a relink alone.
    for (const std::string part : {"heap", "code"}) {
      const std::string name = "huge_page_" + part + ".c";
      const std::string hash = hash_text(embedded_files().at("caches/" + name)).substr(0, 8);
      if (!linked_.contains(part))
        linked_[part] = add_support_object(plan, stage.name + "." + part, name, "-" + hash);
    }
    return {linked_.at("heap").step, linked_.at("code").step};
  }

  [[nodiscard]] std::optional<Tree> plain_build() const override {
    const bool serves =
        stage1_ && is_toolchain() && setup_.tools.host->is_clang() &&
        setup_.tools.host->major() == setup_.tools.compiler.major() && pipeline_.helpers.empty() &&
        !pipeline_.stages.contains(StageKind::Baseline) && extra_clang_tools(pipeline_).empty() &&
        !product_differs_from_stage1(setup_);
    return serves ? stage1_ : std::nullopt;
  }

  [[nodiscard]] Reference reference() const override {
    Reference reference{describe_stage1(setup_), stage1_};
    if (!stage1_)
      for (const auto& [name, file] : {std::pair("clang", setup_.tools.compiler.bin / "clang"),
                                       {"lld", setup_.tools.compiler.lld}})
        if (contains(pipeline_.targets, name))
          reference.files[name] = file;
    return reference;
  }

  [[nodiscard]] std::optional<StageSpec> test_stage() const override {
    return StageSpec{.name = "tests", .lto = LtoMode::Off, .tests = pipeline_.check_targets};
  }

  [[nodiscard]] CmakeInvocation invocation(const StageSpec& stage,
                                           const Results& results) const override {
    CmakeInvocation invocation = stage.kind == StageKind::Stage1
                                     ? stage1_invocation(setup_)
                                     : later_invocation(setup_, stage, tablegens(results));
    if (links_for_speed(stage))
      link_for_speed(invocation, {linked_.at("heap").file, linked_.at("code").file});
    if (stage.installs && stage.kind == StageKind::Optimized)
      choose_addresses(invocation, pipeline_.non_pie);
    invocation.build = setup_.layout.tree(stage.name);
    if (setup_.request.generator == Generator::Ninja)
      invocation.add_default(
          "LLVM_PARALLEL_LINK_JOBS",
          std::to_string(std::min(
              usable_cores(),
              link_jobs(lto_of(invocation), invocation.value("CMAKE_BUILD_TYPE").value_or("")))));
    return invocation;
  }

  [[nodiscard]] JobCost job_cost(const StageSpec& stage) const override {
    return llvm_job_cost(setup_, stage);
  }

  [[nodiscard]] Paths included_files(StageKind stage) const override {
    return {setup_.layout.cache_file(stage == StageKind::Stage1 ? "llvm-stage1.cmake"
                                                                : "llvm-project.cmake"),
            setup_.layout.cache_file("llvm-compiler-rt.cmake")};
  }

  [[nodiscard]] Paths inner_build_state(const fs::path& tree) const override {
    return runtime_build_state(tree);
  }

  [[nodiscard]] Strings targets(const StageSpec& stage) const override {
    Strings names = stage.kind == StageKind::Stage1 ? stage1_targets(setup_) : pipeline_.targets;
    if (stage.kind != StageKind::Stage1)
      append_new(names, pipeline_.helpers);
    append_new(names, settings_for(pipeline_, stage.kind).targets);
    if (is_toolchain() && uses_bin_of(setup_, stage.kind))
      append_new(names, binutils(setup_.tree));
    return names;
  }

  [[nodiscard]] Strings optional_targets(const StageSpec& stage) const override {
    Strings names;
    if (!stage.installs)
      return names;
    // Each of LLVM's install-NAME targets installs what NAME builds.
    constexpr std::string_view start = "install-";
    for (const std::string& install : install_targets().value_or(Strings()))
      if (install.starts_with(start))
        append_new(names, {replace_all(install.substr(start.size()), "-stripped", "")});
      else if (install == "install")
        names.emplace_back("all");
    return names;
  }

  /// In LLVM's multicall build a tool's target only depends on the one program, whose build leaves
  /// a link with the tool's name beside it.
  [[nodiscard]] fs::path program_of(const CodeModel& model, const Target& target) const override {
    if (target.type != TargetKind::Other || !contains(target.dependencies, "llvm-driver"))
      return {};
    const fs::path link = model.target("llvm-driver").file.parent_path() / target.name;
    return is_elf(link) ? link : fs::path();
  }

  [[nodiscard]] std::optional<Strings> install_targets() const override {
    return distribution_targets(setup_);
  }

  [[nodiscard]] LtoMode lto_under(LtoMode asked) const override {
    return asked == LtoMode::Project ? lto_of(setup_.user) : asked;
  }

  [[nodiscard]] Strings products() const override {
    Strings names = pipeline_.targets;
    append_new(names, big_libraries(setup_));
    return names;
  }

  [[nodiscard]] Strings bolt_products() const override {
    Strings names = products();
    // The training links so little that instrumenting lld would not pay.
    const fs::path& stored = setup_.request.bolt.use_profile;
    const bool unprofiled = stored.empty() ? setup_.tools.bolt_mode == BoltMode::Instrument
                                           : !fs::exists(stored / bolt_profile_name("lld"));
    if ((is_toolchain() && unprofiled) || lld_is_clang(setup_))
      std::erase(names, "lld");
    return names;
  }

  [[nodiscard]] std::vector<Workload> training() const override { return llvm_training(setup_); }

  [[nodiscard]] ProductTraits traits() const override {
    if (!is_toolchain())
      return {};
    return {.is_llvm = true,
            .runs_from_prefix = true,
            .all_must_be_trained = true,
            .pgo_training_covers_bolts = bolt_repeats_pgo_training(setup_),
            .generators = {"bin/llvm-min-tblgen", "bin/llvm-tblgen", "bin/clang-tblgen"},
            .known_files = {{"clang", "bin/clang"}, {"lld", "bin/lld"}}};
  }

  void smoke_test(const fs::path& prefix, const fs::path& work,
                  StepContext& context) const override {
    if (is_toolchain())
      verify_toolchain(setup_, prefix, work, context);
    if (pipeline_.portable)
      require_portable(prefix);
  }

  [[nodiscard]] Commands preview_smoke_tests(const fs::path& prefix,
                                             const fs::path& work) const override {
    return is_toolchain() ? preview_toolchain_checks(setup_, prefix, work) : Commands();
  }

  void complete(Variant& variant) const override {
    variant.env["LLD_IN_TEST"] = "1"; // Else lld ends with _Exit, and writes no profile.
    const fs::path prefix = is_toolchain() ? variant.files.at("clang").parent_path().parent_path()
                                           : setup_.tools.compiler.bin.parent_path();
    variant.compiles_with = training_invocation(setup_, prefix.empty() ? variant.tree : prefix);
  }

  [[nodiscard]] Environment launcher_settings(StageKind stage) const override {
    Environment env;
    // From 23 on, LLVM has its own. With a shared library for each part, few sources would share
    // one.
    if (pipeline_.precompiled_headers && setup_.tree.major() < 23 &&
        !is_on(setup_.user, "BUILD_SHARED_LIBS"))
      env["PGO_BUILD_CC_HEADERS"] = setup_.layout.cache_file("precompiled-headers.txt");
    // LLVM's tests take so long that they repay an optimized build of the instrumented code.
    if (stage == StageKind::Optimized ||
        (stage == StageKind::Instrumented && !runs_llvm_tests(setup_, stage)))
      env["PGO_BUILD_CC_SIMPLIFY"] = "1";
    return env;
  }

  [[nodiscard]] Strings notes() const override {
    Strings notes{backends_note()};
    if (!setup_.tools.host && setup_.options.stage1_dir.empty())
      notes.push_back(fmt::format("Stage1: the installed {}, in {}.", setup_.tools.compiler.name(),
                                  setup_.tools.compiler.bin.string()));
    else if (setup_.tools.host && pipeline_.stage1_auto)
      notes.push_back(fmt::format("Stage1 is built, since no complete LLVM {} is installed.",
                                  setup_.tree.major()));
    else if (setup_.tools.host && !fs::exists(setup_.tools.compiler.cc))
      if (const fs::path installed = installed_stage1(setup_); !installed.empty())
        notes.push_back(
            fmt::format("--stage1 auto would skip stage1, and use {}.", installed.string()));
    if (is_toolchain())
      notes.push_back(
          describe_cost(work_of(setup_, !pipeline_.benchmark.empty() && !plain_build() &&
                                            !setup_.request.measure.against_reference)));
    if (const auto error = why_bolt_may_fail())
      notes.emplace_back(error->render());
    return notes;
  }

private:
  [[nodiscard]] bool is_toolchain() const { return setup_.is_toolchain(); }

  [[nodiscard]] bool links_for_speed(const StageSpec& stage) const {
    return stage.kind == StageKind::Optimized && stage.installs && is_toolchain() &&
           !setup_.options.plain_link;
  }

  [[nodiscard]] std::optional<Error> why_bolt_may_fail() const {
    if (!is_toolchain() || setup_.tools.bolt_mode == BoltMode::Off)
      return std::nullopt;
    return why_bolt_cannot_fit(work_of(setup_, false), total_memory());
  }

  [[nodiscard]] std::string backends_note() const {
    const Strings chosen = split(setup_.user.value("LLVM_TARGETS_TO_BUILD").value_or("all"), ';');
    if (!contains(chosen, "all"))
      return "Backends: " + join(chosen, ", ") + ", as LLVM_TARGETS_TO_BUILD says.";
    return fmt::format("Backends: all of LLVM's, up to {} compiles in each stage after stage1. To "
                       "build only this machine's, add -D LLVM_TARGETS_TO_BUILD=Native.",
                       setup_.tree.sources("llvm/lib/Target").size());
  }

  /// Those of stage1 that fit the source.
  [[nodiscard]] Strings tablegens(const Results& results) const {
    Strings names;
    for (const std::string name : {"llvm-tblgen", "clang-tblgen"})
      if (stage1_ ? results.is_dry_run() || results[stage1_->build].targets.contains(name)
                  : !setup_.tree.version().empty() &&
                        tool_version(setup_.tools.compiler.bin / name) == setup_.tree.version())
        names.push_back(name);
    return names;
  }

  LlvmSetup setup_;
  const Pipeline& pipeline_;
  std::optional<Tree> stage1_;
  std::map<std::string, SupportObject> linked_;
};

} // namespace

LtoMode llvm_lto(const Request& request, const Tools& tools) {
  const Pipeline& pipeline = request.pipeline;
  const CmakeInvocation user = user_invocation(request, tools, StageKind::Optimized);
  // Any other linker needs a plugin for LTO, which stage1 lacks.
  const bool is_open = pipeline.lto == LtoMode::Project && !request.document.has("lto") &&
                       !user.value("LLVM_ENABLE_LTO") && contains(linker_of(user), "lld");
  return is_open ? LtoMode::Thin : pipeline.lto;
}

std::unique_ptr<Project> make_llvm_project(const Request& request, const Tools& tools,
                                           const LlvmOptions& options) {
  return std::make_unique<LlvmProject>(request, tools, options);
}

} // namespace pgo_build

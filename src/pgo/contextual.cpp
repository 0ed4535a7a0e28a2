// --pgo contextual: counters for each path of calls from some roots, used under ThinLTO.
#include "pgo_build/profile/contextual.hpp"
#include "pgo_build/build/stage.hpp"
#include "pgo_build/build/support_object.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/workload/raw_folder.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

Strings function_symbols(const BuiltTree& built) {
  Strings symbols;
  for (const auto& [name, target] : built.targets)
    if (target.is_loadable())
      for_each_function_symbol(target.file,
                               [&](std::string_view symbol) { symbols.emplace_back(symbol); });
  return symbols;
}

class ContextRecorder final : public Recorder {
public:
  ContextRecorder(const Plan& plan, const BoundWorkload& bound, const fs::path& raw)
      : plan_(plan), variant_(bound.variant), folder_(raw, ".ctxprofdata"), sum_(raw / "sum") {}

  [[nodiscard]] Command wrap(Command command, std::size_t /*index*/) const override {
    command.env["PGO_BUILD_PROFILE_DIR"] = folder_.path();
    return command;
  }

  void begin(StepContext& context) override {
    context.out().make_empty(folder_.path());
    symbols_ = function_symbols(variant_->built);
    // The compiler accepts any name as a root.
    for (const std::string& root : plan_.request.pipeline.contextual_roots)
      if (!contains(symbols_, root))
        throw failure(
            fmt::format("the contextual root \"{}\" is no function of this build", root),
            fmt::format("did you mean \"{}\"? Give the symbol's name, mangled for C++, and "
                        "keep it from being inlined",
                        nearest(root, symbols_)));
  }

  void watch(StepContext& context, const Process& process) override {
    folder_.trim(context.out(), process, fold(context));
  }

  Trained finish(StepContext& context, const fs::path& output) override {
    folder_.drain(context.out(), fold(context));
    if (!fs::exists(sum_))
      return {};
    Strings sources;
    plan_.build_system()
        .model(variant_->tree)
        ->for_each_needed(
            plan_.project->targets(training_stage_spec(plan_)), [&](const Target& target) {
              sources.insert(sources.end(), target.sources.begin(), target.sources.end());
            });
    name_contextual_functions(sum_, symbols_, sources);
    fs::rename(sum_, output / workload_profile_name);
    return {};
  }

  [[nodiscard]] std::string advice() const override {
    return fmt::format("let it run one of the contextual roots ({}), and exit normally",
                       join(plan_.request.pipeline.contextual_roots, ", "));
  }

private:
  RawFolder::Fold fold(StepContext& context) const {
    return [this, &context](const Paths& files) { fold_profiles(files, sum_, {context, {}}); };
  }

  const Plan& plan_;
  std::shared_ptr<const Variant> variant_;
  RawFolder folder_;
  fs::path sum_;
  Strings symbols_;
};

void require_roots_ran(const Strings& roots, const fs::path& profile) {
  const std::vector<ContextualRoot> ran = contextual_roots(profile);
  for (const std::string& root : roots)
    if (std::ranges::none_of(ran, [&](const ContextualRoot& found) { return found.is(root); }))
      throw failure(fmt::format("the contextual root \"{}\" never ran", root),
                    "add a workload that calls it, or take it out of \"contextual_roots\"");
}

void check_contextual(const Request& request, Tools& tools) {
  const Pipeline& pipeline = request.pipeline;
  if (request.trains_pgo() && pipeline.contextual_roots.empty())
    throw bad_input("--pgo contextual needs the functions at which contexts start",
                    R"(name them in the pipeline file, as in "contextual_roots": ["serve"])");
  if (pipeline.lto != LtoMode::Thin)
    throw bad_input("--pgo contextual works only with ThinLTO", "use --lto=thin");
  if (!reads_contextual_profiles(tools.compiler))
    throw bad_input(tools.compiler.name() + " cannot use a contextual profile",
                    "give --compiler a clang of version 22 or later");
  need_runtime(request, tools, "ctx_profile");
}

Profile collect_contexts(Plan& plan, const Training& training) {
  const Strings& roots = plan.request.pipeline.contextual_roots;
  const SupportObject collector =
      add_support_object(plan, training_runtime_step, "contextual_collector.c");
  StageSpec spec = training_stage_spec(plan);
  spec.flags = contextual_instrument_flags(
      roots, {collector.file, runtime_library(plan.tools.compiler, "ctx_profile")});
  const Tree tree = add_stage(
      plan, {.spec = spec, .needs = {collector.step}, .linked_objects = {collector.file}});
  const auto recorder = [&plan](const BoundWorkload& bound, const fs::path& raw) {
    return std::make_unique<ContextRecorder>(plan, bound, raw);
  };
  const auto check = [&roots](const fs::path& profile) { require_roots_ran(roots, profile); };
  return add_training_round(plan, training, {tree, recorder, {.check = check}});
}

void use_contexts(const Plan& /*plan*/, const Settings& /*settings*/, StageSpec& spec,
                  const fs::path& profile) {
  spec.flags.add(contextual_use_flags(profile));
}

StepRef<Applied> audit_contexts(Plan& plan, const Step& step, const Tree& tree,
                                const Profile& profile) {
  return add_symbol_audit(plan, step, tree, profile, false);
}

} // namespace

PgoScheme contextual_scheme() {
  return {.name = "contextual",
          .profile_kind = "contextual",
          .can_be_exported = false,
          .default_lto = LtoMode::Thin,
          .check = check_contextual,
          .collect = collect_contexts,
          .apply = use_contexts,
          .audit = audit_contexts};
}

} // namespace pgo_build

// --pgo contextual: counters for each path of calls from some roots, used under ThinLTO.
#include "pgo_build/actions/raw_folder.hpp"
#include "pgo_build/actions/symbol_audit.hpp"
#include "pgo_build/profile/contextual.hpp"
#include "pgo_build/stages/pgo_scheme.hpp"
#include "pgo_build/support/elf.hpp"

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

  void begin() override {
    make_empty(folder_.path());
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
    folder_.trim(process, fold(context));
  }

  Json finish(StepContext& context, const fs::path& output) override {
    folder_.drain(fold(context));
    if (!fs::exists(sum_))
      return Json::object();
    Strings sources;
    CodeModel(variant_->tree)
        .for_each_needed(
            plan_.project->targets(training_stage_spec(plan_)), [&](const Target& target) {
              sources.insert(sources.end(), target.sources.begin(), target.sources.end());
            });
    name_contextual_functions(sum_, symbols_, sources);
    fs::rename(sum_, output / workload_profile_name);
    return Json::object();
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

void collect_contexts(Plan& plan) {
  const Strings& roots = plan.request.pipeline.contextual_roots;
  const fs::path collector =
      add_support_object(plan, "instrumented.runtime", "contextual_collector.c");
  StageSpec spec = training_stage_spec(plan);
  spec.flags = contextual_instrument_flags(roots, {collector, plan.tools.contextual_runtime});
  add_stage(plan, {.spec = spec, .needs = {"instrumented.runtime"}, .linked_objects = {collector}});
  add_training_round(plan, {.recorder =
                                [&plan](const BoundWorkload& bound, const fs::path& raw) {
                                  return std::make_unique<ContextRecorder>(plan, bound, raw);
                                },
                            .adjust_merge =
                                [&roots](Merge& merge, const Facts&) {
                                  merge.check = [&roots](const fs::path& profile) {
                                    require_roots_ran(roots, profile);
                                  };
                                }});
}

} // namespace

PgoScheme contextual_scheme() {
  return {"contextual", collect_contexts,
          [](const Plan&, StageSpec& spec, const fs::path& profile) {
            spec.flags.add(contextual_use_flags(profile));
          },
          [](const Plan&, const fs::path& profile, const Facts& facts) {
            return make_action(
                SymbolAudit{BuiltTree::from(facts.of("optimized.build")), profile, {}});
          }};
}

} // namespace pgo_build

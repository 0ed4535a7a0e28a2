// LLVM's stage1, and the check that it can build the later stages.
#include "pgo_build/stages/stage.hpp"

namespace pgo_build {
namespace {

class VerifyStage1 final : public Action {
public:
  explicit VerifyStage1(fs::path tree) : tree_(std::move(tree)) {}

  [[nodiscard]] Commands preview() const override { return {}; }

  Outcome run(StepContext& /*context*/) override {
    if (const Strings missing = missing_from_stage1(tree_); !missing.empty())
      throw failure("stage1 was built, but lacks " + join(missing, ", "),
                    "remove the definitions that turn these off, or limit them to a later stage "
                    "with \"stages\" in a pipeline file");
    return {};
  }

private:
  fs::path tree_;
};

} // namespace

void plan_stage1(Plan& plan) {
  if (!plan.tools.builds_stage1)
    return;
  add_stage(plan, {.spec = {.name = "stage1", .settings = "stage1"}});
  plan.graph.add(Step{.id = plan.quick_checks.emplace_back("stage1.verify"),
                      .needs = {"stage1.build"},
                      .make = [tree = plan.layout.tree("stage1")](const Facts&) {
                        return std::make_unique<VerifyStage1>(tree);
                      }});
}

} // namespace pgo_build

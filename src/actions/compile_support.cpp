#include "pgo_build/actions/compile_support.hpp"

namespace pgo_build {
namespace {

class CompileSupportAction final : public Action, CompileSupport {
public:
  explicit CompileSupportAction(CompileSupport settings) : CompileSupport(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override {
    Command command{.args = {toolchain.cc, "-O2", "-fPIC", "-w"}, .cwd = source.parent_path()};
    append(command.args, flags);
    append(command.args, {"-c", source.filename(), "-o", object});
    return {command};
  }

  void describe(Inputs& inputs) const override {
    inputs.commands(preview());
    inputs.file(source);
    inputs.files("the compiler", compiler_files(toolchain));
  }

  Outcome run(StepContext& context) override {
    context.check(preview().front(), "check that this compiler can build a C program");
    return {.outputs = {object}};
  }
};

} // namespace

std::unique_ptr<Action> make_action(CompileSupport settings) {
  return std::make_unique<CompileSupportAction>(std::move(settings));
}

} // namespace pgo_build

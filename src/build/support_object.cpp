#include "pgo_build/build/support_object.hpp"

namespace pgo_build {
namespace {

struct CompileSupport {
  Toolchain toolchain;
  CompilerAnswers& compilers;
  fs::path source;
  fs::path object;
  Strings flags;

  [[nodiscard]] Commands preview() const {
    Command command{.args = {toolchain.cc, "-O2", "-fPIC", "-w"}, .cwd = source.parent_path()};
    append(command.args, flags);
    append(command.args, {"-c", source.filename(), "-o", object});
    return {command};
  }

  void describe(Inputs& inputs) const {
    inputs.commands(preview());
    inputs.file(source);
    inputs.files("the compiler", compilers.files_of(toolchain));
  }

  Outcome<> run(StepContext& context) const {
    context.check(preview().front(), "check that this compiler can build a C program");
    return {.outputs = {object}};
  }
};

} // namespace

SupportObject add_support_object(Plan& plan, const std::string& id, const std::string& name,
                                 const std::string& tag) {
  const fs::path object = plan.layout.hidden() / (fs::path(name).stem().string() + tag + ".o");
  // The object must suit the machine that the project is compiled for.
  Strings flags = settings_for(plan.request.pipeline, StageKind::Instrumented).cflags;
  std::erase_if(flags, [](const std::string& flag) {
    return flag != "-m32" && !flag.starts_with("--target=") && !flag.starts_with("--sysroot=");
  });
  append(flags, plan.tools.compiler.target_flags);
  CompileSupport compile{.toolchain = plan.tools.compiler,
                         .compilers = plan.compilers,
                         .source = plan.layout.cache_file(name),
                         .object = object,
                         .flags = flags};
  return {plan.graph.add({id, plan.with_compiler()}, [compile](const Results&) { return compile; }),
          object};
}

} // namespace pgo_build

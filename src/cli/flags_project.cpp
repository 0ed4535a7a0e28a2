// The flags that say what to build, and with what.
#include "pgo_build/cli/flags.hpp"
#include "pgo_build/support/quote.hpp"

namespace pgo_build {

void add_project_flags(FlagTable& flags, BuildArguments& given) {
  Request& request = given.request;
  flags.group = "What to build";
  flags.value("--pipeline", "FILE|NAME", given.pipeline,
              "A pipeline file, or llvm or llvm-benchmark");
  flags.value("--source-dir", "DIR", given.source_dir, "The project; default: the current folder");
  flags.path("--out-dir", "DIR", request.out, "Default: out, inside the source folder");
  flags.list("--target", "T", given.targets, "A target to optimize and ship");
  flags.add("--helper", "T", "A target that workloads run, but is not shipped (repeatable)",
            overriding(given, [](Pipeline& pipeline, const std::string& name) {
              append_new(pipeline.helpers, {name});
            }));
  flags.list("--train", "CMD", given.train, "A shell line to train with; ${target:T} is T's file");
  flags.value("--compiler", "PATH", request.project.compiler, "The C compiler; for LLVM, stage1's");
  flags.definitions("-D,--cmake-extra-arg", request.extra_defines, "A CMake definition");
  flags.add("-C", "FILE", "A CMake cache script, as for cmake -C (repeatable)",
            overriding(given, [](Pipeline& pipeline, const std::string& file) {
              pipeline.cmake.caches.push_back(fs::absolute(file));
            }));
  flags.flag("--use-make", request.generator, Generator::Make, "Build with make, not ninja");
  flags.add("--launcher", "CMD", "ccache, sccache, distcc or the like",
            [&request](const std::string& line) {
              request.project.launcher =
                  find_program(line).empty() ? shell_split(line) : Strings{line};
            });
  flags.flag("--no-parse-cache", request.project.parse_cache, false,
             "Compile every stage from source");
}

} // namespace pgo_build

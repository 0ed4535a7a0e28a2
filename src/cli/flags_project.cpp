// The flags that say what to build, and with what.
#include "pgo_build/cli/flags.hpp"
#include "pgo_build/cli/init.hpp"
#include "pgo_build/cli/patches.hpp"

namespace pgo_build {
namespace {

/// Those that describe the project, which `init` takes too.
void add_describing_flags(FlagTable& flags, BuildArguments& given) {
  flags.value("--source-dir", "DIR", given.source_dir, "The project; default: the current folder");
  flags.choice("--kind", {"cmake", "meson", "make"}, "The build system, if the project has several",
               [&given](const std::string& kind) { given.kind = kind; });
  flags.list("--target", "T", given.targets, "A target to optimize and ship");
  flags.add("--helper", "T", "A target that workloads run, but is not shipped (repeatable)",
            adding_to(given, "helpers"));
  flags.list("--train", "CMD", given.train, "A shell line to train with; ${target:T} is T's file");
  flags.add("--compiler", "PATH", "The C compiler; for LLVM, stage1's",
            patching(given, [](Document& document, const std::string& name) {
              document.keys["compiler"] = program_from_here(name);
            }));
  flags.definitions(
      "-D,--cmake-extra-arg", given.defines,
      "A definition for CMake, an option of Meson, or a variable for configure and make");
  flags.list("--configure-arg", "ARG", given.configure_args,
             "An argument for meson setup or configure");
  flags.list("--make-arg", "ARG", given.make_args, "An argument for each call of make");
  flags.add("-C", "FILE", "A CMake cache script, as for cmake -C (repeatable)",
            patching(given, [](Document& document, const std::string& file) {
              document.keys["cmake"]["caches"].push_back(document.spell(file));
            }));
  flags.add("--preset", "NAME", "A configure preset of CMakePresets.json",
            setting_key(given, "preset"));
  flags.add("--toolchain", "FILE", "A CMake toolchain file", setting_path(given, "toolchain"));
  flags.value("--emulator", "CMD", given.emulator,
              "Runs the programs of a cross build; default: the toolchain's");
  flags.action("--external-projects", "Optimize what ExternalProject builds, too",
               switching(given, "external_projects", true));
  flags.add("--uninstrumented", "T",
            "A CMake target, or else a source or folder, that gets no profile (repeatable)",
            adding_to(given, "uninstrumented"));
}

} // namespace

void add_init_flags(FlagTable& flags, InitArguments& given) {
  add_describing_flags(flags, given.project);
  flags.list("--benchmark", "CMD", given.project.benchmark, "A shell line to time");
  flags.flag("--force", given.force, true, "Replace an existing pgo-build.json");
}

void add_project_flags(FlagTable& flags, BuildArguments& given) {
  Request& request = given.request;
  flags.group = "What to build";
  flags.value("--pipeline", "FILE|NAME", given.pipeline,
              "A pipeline file, or llvm or llvm-benchmark");
  flags.path("--out-dir", "DIR", request.out,
             "Holds the builds and the result; default: out, in the source folder");
  add_describing_flags(flags, given);
  flags.list("--input", "PATH", given.inputs,
             "A further file or folder that --train and --benchmark read");
  flags.flag("--use-make", request.generator, Generator::Make,
             "Let CMake generate for make, not ninja");
  flags.add(
      "--launcher", "CMD", "ccache, sccache, distcc or the like",
      [&request](const std::string& line) { request.project.launcher = command_words(line); });
  flags.add("--remote", "CMD",
            "Runs each compile and ThinLTO job on a machine that shares the files",
            [&request](const std::string& line) { request.project.remote = command_words(line); });
  flags.path("--cache-dir", "DIR", request.cache_dir,
             "Keep the parse cache there, between runs and projects");
  flags.flag("--no-parse-cache", request.project.parse_cache, false,
             "Compile every stage from source");
}

} // namespace pgo_build

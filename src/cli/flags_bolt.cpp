// The flags of BOLT.
#include "pgo_build/cli/flags.hpp"
#include "pgo_build/toolchain/bolt.hpp"

namespace pgo_build {

void add_bolt_flags(FlagTable& flags, BuildArguments& given) {
  BoltOptions& bolt = given.request.bolt;
  // The flags replace the pipeline's options of the same name, but not each other.
  const auto add_options = [&](const std::string& name, const std::string& help,
                               Strings Pipeline::* list) {
    const auto options = std::make_shared<Strings>();
    flags.add(name, "ARG", help + " (repeatable)",
              [options](const std::string& option) { options->push_back(option); });
    given.overrides.emplace_back([options, list](Pipeline& pipeline) {
      pipeline.*list = override_options(pipeline.*list, *options);
    });
  };
  flags.group = "BOLT";
  flags.choice("--bolt", {"instrument", "perf", "lbr", "auto", "off"},
               "Reorder the linked code by a profile of this kind; default: off",
               overriding(given, [](Pipeline& pipeline, const std::string& mode) {
                 pipeline.bolt = parse_bolt_mode(mode);
               }));
  add_options("--bolt-arg", "For the optimizing call; replaces a default", &Pipeline::bolt_args);
  add_options("--bolt-instrument-arg", "For the instrumenting call",
              &Pipeline::bolt_instrument_args);
  flags.list("--bolt-product", "T", bolt.products, "Rewrite only these targets");
  flags.value("--llvm-bolt", "PATH", bolt.program, "Default: beside the compiler, or installed");
  flags.flag("--bolt-optional", bolt.optional, true, "If BOLT fails, ship the build before it");
  flags.path("--use-bolt-profile", "DIR", bolt.use_profile, "Use a stored bolt_profile/");
  flags.flag("--bolt-infer-stale", bolt.infer_stale, true,
             "Store and use profiles that survive edits");
}

} // namespace pgo_build

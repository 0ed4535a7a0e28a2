// The flags of BOLT.
#include "pgo_build/cli/flags.hpp"
#include "pgo_build/toolchain/bolt.hpp"

namespace pgo_build {

void add_bolt_flags(FlagTable& flags, BuildArguments& given) {
  BoltOptions& bolt = given.request.bolt;
  // The flags replace the pipeline's options of the same name, but not each other.
  const auto add_options = [&](const std::string& name, const std::string& help,
                               const std::string& key) {
    const auto options = std::make_shared<Strings>();
    flags.add(name, "ARG", help + " (repeatable)",
              [options](const std::string& option) { options->push_back(option); });
    given.patches.emplace_back([options, key](Document& document) {
      if (!options->empty())
        document.keys[key] = override_options(document.keys.value(key, Strings()), *options);
    });
  };
  flags.group = "BOLT";
  flags.choice("--bolt", {"instrument", "perf", "lbr", "auto", "off"},
               "Reorder the linked code by a profile of this kind; default: off",
               setting_key(given, "bolt"));
  add_options("--bolt-arg", "For the optimizing call; replaces a default", "bolt_args");
  add_options("--bolt-instrument-arg", "For the instrumenting call", "bolt_instrument_args");
  flags.list("--bolt-product", "T", bolt.products, "Rewrite only these targets");
  flags.value("--llvm-bolt", "PATH", bolt.program, "Default: beside the compiler, or installed");
  flags.flag("--bolt-optional", bolt.optional, true, "If BOLT fails, ship the build before it");
  flags.path("--use-bolt-profile", "DIR", bolt.use_profile, "Use a stored bolt_profile/");
  flags.flag("--bolt-infer-stale", bolt.infer_stale, true,
             "Store and use profiles that survive edits");
}

} // namespace pgo_build

// The flags for an LLVM checkout.
#include "pgo_build/cli/flags.hpp"

namespace pgo_build {

void add_llvm_flags(FlagTable& flags, BuildArguments& given) {
  LlvmOptions& llvm = given.llvm;
  const auto items_into = [](Strings& items) {
    return [&items](const std::string& list) {
      append(items, split(replace_all(replace_all(list, ",", ";"), " ", ";"), ';'));
    };
  };
  flags.group = "LLVM";
  flags.value("--llvm-dir", "DIR", given.llvm_dir, "An LLVM checkout, or its llvm/ folder");
  flags.flag("--plain-link", llvm.plain_link, true,
             "Link the toolchain as LLVM does: no huge pages, all tools with LTO");
  flags.flag("--use-debug-info-in-benchmark", given.request.project.debug_info_in_training, true,
             "Make the training build RelWithDebInfo");

  flags.on_use = [&given](const std::string& name) { given.llvm_flag = name; };
  flags.path("--stage1-dir", "DIR", llvm.stage1_dir, "Skip stage1, and use this tree or prefix");
  flags.choice("--stage1", {"build", "auto"}, "auto: skip stage1 if that LLVM version is installed",
               setting_key(given, "stage1"));
  flags.action("--portable", "Make a toolchain that needs only the C library to run",
               switching(given, "portable", true));
  flags.add("--sysroot", "DIR", "Build the toolchain against it, for an older glibc",
            patching(given, [](Document& document, const std::string& folder) {
              document.keys["sysroot"] = real_path(folder).string();
            }));
  flags.action("--no-precompiled-headers", "Parse each source of LLVM without them",
               switching(given, "precompiled_headers", false));
  flags.choice("--training", {"standard", "full"}, "How much to train with",
               [&llvm](const std::string& amount) { llvm.training = amount; });
  flags.add("--bolt-projects", "LIST", "Projects of BOLT's training build (repeatable)",
            items_into(llvm.bolt_projects));
  flags.add("--bolt-targets", "LIST", "Targets of BOLT's training build (repeatable)",
            items_into(llvm.bolt_targets));
  flags.definitions("--bolt-cmake-arg", llvm.bolt_defines, "A definition for that build");
  flags.on_use = nullptr;
}

} // namespace pgo_build

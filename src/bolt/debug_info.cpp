#include "pgo_build/bolt/debug_info.hpp"

#include "pgo_build/support/elf.hpp"
#include "pgo_build/toolchain/bolt.hpp"

#include <fmt/format.h>

namespace pgo_build {

DebugInfo::DebugInfo(DebugSettings settings, fs::path file, std::string name, StepContext& context)
    : settings_(std::move(settings)), file_(std::move(file)), name_(std::move(name)),
      context_(context), dwarf_(read_dwarf(file_)), was_compressed_(dwarf_.compressed) {
  if (was_compressed_ && !settings_.llvm_objcopy.empty()) {
    convert("--decompress-debug-sections");
    dwarf_ = read_dwarf(file_);
  }
}

void DebugInfo::convert(const std::string& option) const {
  const fs::path converted = file_.string() + ".converted";
  const Command command{.args = {settings_.llvm_objcopy, option, file_, converted.filename()},
                        .cwd = converted.parent_path()};
  if (context_.run(command, {}).ok() && hash_loaded_image(converted) == hash_loaded_image(file_)) {
    fs::permissions(converted, fs::status(file_).permissions());
    fs::rename(converted, file_);
  }
  context_.out().discard(converted);
}

void DebugInfo::adapt(Command& command) {
  if (dwarf_.compressed)
    why_lost_ =
        "BOLT cannot update compressed debug info, and no llvm-objcopy unpacked it; install "
        "one, and use -gz=zlib or no -gz";
  if (dwarf_.wide)
    why_lost_ = "BOLT damages 64-bit DWARF; leave out -gdwarf64";
  if (dwarf_.split && OutFolder::is_discarded(settings_.tree))
    why_lost_ = "--low-disk deleted its .dwo files; leave out that, or -gsplit-dwarf";
  if (!why_lost_.empty()) {
    command.args = override_options(command.args, {without_debug_info});
  } else if (dwarf_.split) {
    // The file names its .dwo files from the build folder, so BOLT must run there.
    for (std::string& word : command.args) {
      const std::string option = word.starts_with("-data=") ? "-data=" : "";
      if (const fs::path path = command.cwd / word.substr(option.size());
          word == bolt_output_name || fs::exists(path))
        word = option + path.string();
    }
    command.cwd = settings_.tree;
    context_.out().make_empty(settings_.dwo_folder);
    command.args.push_back("-dwarf-output-path=" + settings_.dwo_folder.string());
  }
}

bool DebugInfo::give_up(Command& command) {
  if (dwarf_.version == 0 || !why_lost_.empty())
    return false;
  why_lost_ = "BOLT failed when it had to update it; the log of this step has its message";
  command.args = override_options(command.args, {without_debug_info});
  return true;
}

void DebugInfo::finish(Strings separate) const {
  if (!settings_.is_wanted)
    return;
  const std::string accept = fmt::format("--bolt-arg={} ships it all the same", without_debug_info);
  if (separate.empty() && !dwarf_.link.empty())
    separate.push_back(dwarf_.link);
  if (!separate.empty())
    throw failure(fmt::format("the debug file {} describes {} as it was before BOLT",
                              join(separate, ", "), name_),
                  "leave the debug info in the file, and split it off final/ with llvm-objcopy; " +
                      accept);
  if (!why_lost_.empty())
    throw failure(fmt::format("{} would lose its debug info: {}", name_, why_lost_),
                  "mend that, or use --bolt=off; " + accept);
  if (dwarf_.split)
    context_.warn(
        fmt::format("{} has split debug info: the build's .dwo and .dwp files describe it "
                    "as it was before BOLT, and the rewritten ones are in {}",
                    name_, settings_.dwo_folder.string()));
  if (settings_.by_gcc && dwarf_.version >= 5)
    context_.warn(fmt::format("the {}debug info of {} may name wrong source files, since BOLT "
                              "renumbers those of GCC's DWARF 5; compile with -gdwarf-4",
                              was_compressed_ ? "compressed " : "", name_));
  if (was_compressed_)
    convert("--compress-debug-sections");
}

} // namespace pgo_build

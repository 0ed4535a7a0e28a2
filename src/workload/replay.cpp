#include "pgo_build/workload/replay.hpp"

#include "pgo_build/journal/journal.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/toolchain/flags.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

bool is_worth_replaying(const JournalEntry& entry) {
  return fs::exists(entry.source) && !contains(entry.source.string(), "cmake_pch") &&
         to_lower(entry.source.extension().string()) != ".s";
}

/// The entry's flags without its output, its stage's flags, or a header precompiled with those.
Strings portable_flags(const Strings& args) {
  Strings flags;
  for (std::size_t i = 1; i < args.size(); ++i) {
    if (args[i] == "-o")
      i += 1;
    else if (args[i] == "-Xclang" && i + 3 < args.size() && args[i + 1] == "-include-pch")
      i += 3;
    else if (!is_stage_flag(args[i]))
      flags.push_back(args[i]);
  }
  return flags;
}

/// The target and the C++ library that the variant's builds are held to, in place of the defaults
/// of the compiler under training. As the last of their kind, they win over the entry's.
Strings pinned_flags(const CmakeInvocation& builds, bool is_c) {
  Strings flags;
  if (const auto target = builds.value("CMAKE_C_COMPILER_TARGET"))
    flags.push_back("--target=" + *target);
  if (const auto sysroot = builds.value("CMAKE_SYSROOT"))
    flags.push_back("--sysroot=" + *sysroot);
  for (const std::string& flag : split(builds.value("CMAKE_CXX_FLAGS").value_or(""), ' '))
    if (!is_c && flag.starts_with("-stdlib="))
      flags.push_back(flag);
  return flags;
}

} // namespace

std::vector<Command> replayed_compiles(const Replay& replay, const Variant& variant,
                                       const fs::path& scratch) {
  std::multimap<std::uintmax_t, JournalEntry, std::greater<>> by_size;
  for (JournalEntry& entry : Journal(variant.replay_tree).compiles(replay.under))
    if (is_worth_replaying(entry))
      by_size.emplace(fs::file_size(entry.source), std::move(entry));
  if (replay.middling)
    by_size.erase(by_size.begin(), std::next(by_size.begin(), std::ssize(by_size) / 2));
  std::vector<Command> commands;
  for (const auto& [size, entry] : by_size) {
    if (commands.size() == replay.largest)
      break;
    const bool is_c = entry.source.extension() == ".c";
    const char* compiler = is_c ? "CMAKE_C_COMPILER" : "CMAKE_CXX_COMPILER";
    Command command{.args = {variant.compiles_with.value(compiler).value_or("")},
                    .cwd = entry.directory};
    append(command.args, portable_flags(entry.args_without_depfile()));
    append(command.args, pinned_flags(variant.compiles_with, is_c));
    append(command.args, replay.flags);
    const std::string name = hash_text(entry.source.string() + shell_join(replay.flags));
    append(command.args, {"-o", scratch / (name + ".o")});
    commands.push_back(std::move(command));
  }
  return commands;
}

} // namespace pgo_build

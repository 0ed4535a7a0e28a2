#include "pgo_build/parse_cache/user_launcher.hpp"

#include "pgo_build/parse_cache/child.hpp"

namespace pgo_build {
namespace {

/// Empty if ccache does not answer.
std::optional<Strings> ccache_prefix(Strings words) {
  append(words, {"--get-config", "prefix_command"});
  const MemoryFile answer;
  if (run_child(words, &answer).wait_status != 0)
    return std::nullopt;
  return split(trim(answer.contents()), ' ');
}

LauncherKind distributor_among(const Strings& words) {
  for (const std::string& word : words) {
    const std::string name = fs::path(word).filename();
    if (name == "distcc" || name == "icecc")
      return name == "distcc" ? LauncherKind::Distcc : LauncherKind::Icecc;
  }
  return LauncherKind::Other;
}

/// What the driver would pass to cc1 for -fprofile-generate, which distcc and icecc keep local.
/// It reaches the local preprocessor too, which defines the same macro for it.
Strings instrumentation_for_cc1(const std::string& flag) {
  Strings words{"-Xclang", "-fprofile-instrument=llvm"};
  if (const std::size_t equals = flag.find('='); equals != std::string::npos) {
    const fs::path file = fs::path(flag.substr(equals + 1)) / "default_%m.profraw";
    append(words, {"-Xclang", "-fprofile-instrument-path=" + file.string()});
  }
  return words;
}

Strings args_for_workers(const Compile& compile, LauncherKind kind) {
  const Flag* generate = compile.last("-fno-profile-generate") == nullptr
                             ? compile.last("-fprofile-generate")
                             : nullptr;
  // icecc's workers run in a chroot, where no path leads to the profile.
  const bool sends_profile = kind == LauncherKind::Distcc && !compile.profile.empty();
  Strings args;
  for (const Flag& flag : compile.flags) {
    if (generate != nullptr && flag.name.starts_with("-fprofile-generate"))
      append(args, &flag == generate ? instrumentation_for_cc1(flag.name) : Strings());
    else if (sends_profile && (flag.name.starts_with("-fprofile-use") ||
                               flag.name.starts_with("-fprofile-instr-use")))
      // Not cc1's own spelling: ccache would not see that it names a file, and give stale objects.
      args.push_back("-fprofile-instr-use=" + fs::absolute(compile.profile).string());
    else
      append(args, flag.words);
  }
  return args;
}

} // namespace

LauncherKind identify_launcher(const Strings& words) {
  if (fs::path(words.back()).filename() != "ccache")
    return distributor_among(words);
  const auto prefix = ccache_prefix(words);
  if (!prefix)
    return LauncherKind::Other;
  return prefix->empty() ? LauncherKind::Ccache : distributor_among(*prefix);
}

Strings command_through(const Strings& words, LauncherKind kind, const Compile& compile) {
  const bool distributes = kind == LauncherKind::Distcc || kind == LauncherKind::Icecc;
  Strings command = words;
  command.push_back(compile.compiler);
  append(command, distributes ? args_for_workers(compile, kind) : compile.args);
  return command;
}

} // namespace pgo_build

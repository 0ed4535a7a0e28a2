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

/// What the driver would pass to cc1 for -fprofile-generate, which distcc and icecc keep local,
/// and ccache ties to one folder. It reaches the preprocessor too, which defines the same macro.
Strings instrumentation_for_cc1(const std::string& flag) {
  Strings words{"-Xclang", "-fprofile-instrument=llvm"};
  if (const std::size_t equals = flag.find('='); equals != std::string::npos) {
    const fs::path file = fs::path(flag.substr(equals + 1)) / "default_%m.profraw";
    append(words, {"-Xclang", "-fprofile-instrument-path=" + file.string()});
  }
  return words;
}

/// Empty if the flag that names the profile is to stay as it is.
std::string profile_flag_for(LauncherKind kind, const Compile& compile, const std::string& flag) {
  // icecc's workers run in a chroot, where no path leads to the profile.
  if (kind == LauncherKind::Icecc || compile.profile.empty())
    return "";
  // ccache hashes this path as it is written, whatever its base_dir.
  if (kind == LauncherKind::Ccache)
    return flag.substr(0, flag.find('=')) + "=" + fs::proximate(compile.profile).string();
  // Not cc1's own spelling: ccache would not see that it names a file, and give stale objects.
  return "-fprofile-instr-use=" + fs::absolute(compile.profile).string();
}

Strings respelled_args(const Compile& compile, LauncherKind kind) {
  const Flag* generate = compile.last("-fno-profile-generate") == nullptr
                             ? compile.last("-fprofile-generate")
                             : nullptr;
  Strings args;
  for (const Flag& flag : compile.flags) {
    const bool uses_profile =
        flag.name.starts_with("-fprofile-use") || flag.name.starts_with("-fprofile-instr-use");
    const std::string use = uses_profile ? profile_flag_for(kind, compile, flag.name) : "";
    if (generate != nullptr && flag.name.starts_with("-fprofile-generate"))
      append(args, &flag == generate ? instrumentation_for_cc1(flag.name) : Strings());
    else
      append(args, use.empty() ? flag.words : Strings{use});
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
  Strings command = words;
  command.push_back(compile.compiler);
  append(command, kind == LauncherKind::Other ? compile.args : respelled_args(compile, kind));
  return command;
}

} // namespace pgo_build

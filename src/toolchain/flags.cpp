#include "pgo_build/toolchain/flags.hpp"

#include "pgo_build/support/flag_kinds.hpp"

namespace pgo_build {

Flags& Flags::add(const Flags& more) {
  append(compile, more.compile);
  append(link, more.link);
  append(lto_link, more.lto_link);
  for (const auto& [target, flags] : more.link_of)
    append(link_of[target], flags);
  if (!more.strip.empty())
    strip = more.strip;
  return *this;
}

Flags prefix_map_flags(const Toolchain& toolchain, const fs::path& tree) {
  // clang cuts the option at its first "=", and would garble every path.
  if (toolchain.is_clang() && contains(tree.string(), "="))
    return {};
  return {.compile = {"-ffile-prefix-map=" + tree.string() + "=."}};
}

Flags whole_debug_info_flags(const Toolchain& toolchain) {
  return {.compile = {"-gno-split-dwarf"},
          .lto_link = {toolchain.is_clang() ? "-Wl,-plugin-opt=dwo_dir=" : "-gno-split-dwarf"}};
}

Flags instrument_flags(const Toolchain& toolchain, Counters counters, const fs::path& tree) {
  if (counters == Counters::None)
    return {};
  if (toolchain.is_clang()) {
    const std::string flag =
        counters == Counters::Plain ? "-fprofile-generate" : "-fcs-profile-generate";
    return {.compile = {flag}, .link = {flag}};
  }
  // Training redirects its files with GCOV_PREFIX; only programs that the build runs write here.
  // Without the prefix path, file names hold the build folder and no other stage finds them.
  return {.compile = {"-fprofile-generate=" + (tree / "unused-profiles").string(),
                      "-fprofile-prefix-path=" + tree.string()},
          .link = {"-fprofile-generate"}};
}

Flags counter_tuning_flags(const Toolchain& toolchain, const CounterOptions& options) {
  // The build id tells which program or library a raw profile came from.
  Flags flags{.link = {"-Wl,--build-id=sha1"}};
  // With LTO, the linker places context-sensitive counters.
  if (options.atomic)
    flags.compile.emplace_back("-fprofile-update=atomic");
  if (options.atomic && toolchain.is_clang())
    flags.lto_link.emplace_back("-Wl,-plugin-opt=-instrprof-atomic-counter-update-all");
  // Files of continuous mode cannot be read if they have value profiles.
  if (options.continuous && toolchain.is_clang())
    flags.add({.compile = {"-mllvm", "-runtime-counter-relocation", "-mllvm", "-disable-vp"},
               .lto_link = {"-Wl,-plugin-opt=-runtime-counter-relocation"}});
  return flags;
}

Flags profile_use_flags(const Toolchain& toolchain, const fs::path& profile, const fs::path& tree) {
  const std::string flag = "-fprofile-use=" + profile.string();
  if (toolchain.is_clang())
    return {.compile = {flag}, .lto_link = {flag}};
  return {.compile = {flag, "-fprofile-prefix-path=" + tree.string()}};
}

Flags profile_tuning_flags(const Toolchain& toolchain, const CounterOptions& options) {
  if (!toolchain.is_clang()) {
    // Threads and forks leave counters that contradict each other, which GCC takes as fatal.
    Flags flags{.compile = {"-fprofile-correction", "-Wno-error=coverage-mismatch",
                            "-Wno-missing-profile"}};
    if (options.partial_training)
      flags.compile.emplace_back("-fprofile-partial-training");
    return flags;
  }
  Flags flags{.compile = {"-Wno-error=backend-plugin", "-Wno-profile-instr-unprofiled",
                          "-Wno-error=profile-instr-out-of-date"}};
  if (options.continuous)
    append(flags.compile, {"-mllvm", "-disable-vp"});
  if (options.partial_training)
    flags.add({.compile = {"-mllvm", "-pgso=false"}, .lto_link = {"-Wl,-plugin-opt=-pgso=false"}});
  return flags;
}

Flags sampled_build_flags() { return {.compile = {"-g1", "-fdebug-info-for-profiling"}}; }

Flags sample_use_flags(const fs::path& profile) {
  const std::string flag = "-fprofile-sample-use=" + profile.string();
  return sampled_build_flags().add(
      {.compile = {flag, "-fsample-profile-use-profi", "-Wno-error=backend-plugin"},
       .lto_link = {flag}});
}

bool reads_contextual_profiles(const Toolchain& toolchain) {
  // LLVM 19 writes an older format, and cannot read it.
  return toolchain.is_clang() && toolchain.major() >= 22;
}

Flags contextual_instrument_flags(const Strings& roots, const Paths& runtime) {
  Flags flags{.compile = {"-fprofile-generate"}, .link = {runtime.begin(), runtime.end()}};
  for (const std::string& root : roots)
    append(flags.compile, {"-mllvm", "-profile-context-root=" + root});
  flags.link.emplace_back("-lstdc++");
  return flags;
}

Flags contextual_use_flags(const fs::path& profile) {
  // Without the last option, LLVM flattens the contexts before it inlines.
  const std::string option = "-use-ctx-profile=" + profile.string();
  return {.compile = {"-mllvm", option},
          .link = {"-Xlinker", "-mllvm=" + option, "-Wl,-mllvm,-ctx-profile-force-is-specialized"}};
}

Flags lto_flags(const Toolchain& toolchain, LtoMode mode, const std::string& cache) {
  if (mode == LtoMode::Project)
    return {};
  if (mode == LtoMode::Off)
    return {.compile = {"-fno-lto"}, .link = {"-fno-lto"}};
  if (!toolchain.is_clang())
    return {.compile = {"-flto"},
            .link = {"-flto",
                     mode == LtoMode::Thin ? "-flto-partition=balanced" : "-flto-partition=one"}};
  const std::string flag = mode == LtoMode::Thin ? "-flto=thin" : "-flto=full";
  Flags flags{.compile = {flag}, .link = {flag, "-fuse-ld=lld"}};
  if (mode == LtoMode::Thin)
    flags.link.push_back("-Wl,--thinlto-cache-dir=" + cache);
  return flags;
}

Flags lto_cache_key_flags(const std::string& key) {
  // lld hashes every -mllvm option into the cache's keys, and this one affects only debug output.
  return {.lto_link = {"-Wl,-mllvm,-filter-print-funcs=" + key}};
}

Strings contextual_link_flags_in(const Strings& link_flags) {
  for (const std::string& flag : link_flags)
    if (constexpr std::string_view start = "-mllvm=-use-ctx-profile="; flag.starts_with(start))
      return contextual_use_flags(flag.substr(start.size())).link;
  return {};
}

Flags native_archive_flags(const Toolchain& toolchain) {
  // clang's bitcode is compiled when it is shipped. Without LTO, GCC ignores this flag.
  return toolchain.is_clang() ? Flags() : Flags{.compile = {"-ffat-lto-objects"}};
}

Flags fixed_address_flags() {
  // The code stays that of a PIE, so that one BOLT profile fits the program linked either way.
  return {.link = {"-no-pie"}, .lto_link = {"-Wl,-plugin-opt=-relocation-model=pic"}};
}

std::string lto_jobs_flag(const Toolchain& toolchain, unsigned jobs) {
  return (toolchain.is_clang() ? "-flto-jobs=" : "-flto=") + std::to_string(jobs);
}

bool is_stage_flag(std::string_view flag) {
  return is_profile_flag(flag) || flag.starts_with("-flto") ||
         flag.starts_with("-ffile-prefix-map=");
}

} // namespace pgo_build

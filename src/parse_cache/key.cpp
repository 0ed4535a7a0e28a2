#include "pgo_build/parse_cache/key.hpp"

#include "pgo_build/support/command.hpp"
#include "pgo_build/support/flag_kinds.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// As clang sees it: by the name in PWD, if that is true.
std::string working_folder() {
  const std::string named = environment("PWD");
  std::error_code ignored;
  return named.starts_with('/') && fs::equivalent(named, ".", ignored)
             ? named
             : fs::current_path().string();
}

bool lies_in(const std::string& path, const std::string& folder) {
  return !folder.empty() && (path + "/").starts_with(folder + "/");
}

std::string own_prefix_map(const std::string& build) { return "-ffile-prefix-map=" + build + "=."; }

/// True if the build folder's name cannot reach the bitcode.
bool maps_build_folder_away(const Compile& compile, const std::string& build) {
  // The bitcode keeps the source's own path unmapped.
  // clang ends the old prefix at the first =, so no flag can map a folder whose name holds one.
  if (build.empty() || contains(build, "=") ||
      (compile.source.starts_with(build) && !compile.precompiles))
    return false;
  bool mapped = false;
  for (const Flag& flag : compile.flags) {
    // clang maps by text, so it would also rewrite BUILD-extra/x.h, in this stage alone.
    if (flag.role == FlagRole::SearchPath && flag.value.starts_with(build) &&
        !lies_in(flag.value, build))
      return false;
    // In debug information the last map that matches wins.
    if (flag.name == own_prefix_map(build))
      mapped = true;
    else if (const Strings parts = split(flag.name, '=');
             parts.size() > 1 && parts[0].ends_with("-prefix-map") && build.starts_with(parts[1]) &&
             compile.last("-g") != nullptr)
      mapped = false;
  }
  return mapped;
}

/// For LTO the front end adds type metadata to vtables. A compile without LTO ignores it, except
/// that it keeps equal vtables, which only -fno-rtti gives, from being merged: so such code is
/// parsed apart if it may ship. At -O0, debug information would claim to be optimized.
std::string lto_of_parse(const Compile& compile, const ParseCacheSettings& settings) {
  const Flag* level = compile.last("-O");
  const bool never_ships = compile.instruments() || compile.last(unoptimized_flag) != nullptr ||
                           compile.last("-fcs-profile-generate") != nullptr;
  const bool can_borrow = level != nullptr && level->name != "-O0" &&
                          (never_ships || compile.last("-fno-rtti") == nullptr);
  return compile.lto.empty() && can_borrow ? settings.last_stage_lto : compile.lto;
}

/// What -march=native depends on. An out folder may be carried to another machine.
std::string host_processor() {
  std::string description;
  for (const std::string& line : split(read_head("/proc/cpuinfo", 8192), '\n')) {
    if (line.starts_with("processor") && !description.empty())
      break;
    for (const char* label : {"vendor_id", "cpu family", "model", "flags", "Features", "CPU "})
      if (line.starts_with(label))
        description += line;
  }
  return description;
}

void hash_compiler(const Compile& compile, const ParseCacheSettings& settings, Hasher& hasher) {
  hasher.add_field("compiler", settings.compiler_fingerprint);
  hasher.add_field("called as", find_program(compile.compiler).string());
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "CLANG_NO_DEFAULT_CONFIG"})
    hasher.add_field(name, environment(name));
  for (const fs::directory_entry& entry : fs::directory_iterator(settings.compiler_folder))
    if (entry.path().native().ends_with(".cfg"))
      hasher.add_field("configuration file", entry.path().native());
}

void hash_path(std::string_view label, const std::string& path, const std::string& build,
               Hasher& hasher) {
  const bool inside = lies_in(path, build);
  hasher.add_field(label, inside ? path.substr(build.size()) : path);
  hasher.add_field("in the build folder", inside ? "yes" : "no");
}

void hash_flag(const Flag& flag, const std::string& build, Hasher& hasher) {
  if (flag.role == FlagRole::SearchPath) {
    hash_path(flag.name, flag.value, build, hasher);
  } else if (flag.role == FlagRole::Source && lies_in(flag.name, build)) {
    hash_path("source", flag.name, build, hasher);
  } else if (!build.empty() && flag.name == own_prefix_map(build)) {
    hasher.add_field("build folder", "mapped");
  } else {
    hasher.add_field(flag.name, flag.value);
    if (names_this_processor(flag.name))
      hasher.add_field("processor", host_processor());
  }
}

} // namespace

bool is_fingerprinted(const Compile& compile, const ParseCacheSettings& settings) {
  const fs::path program = find_program(compile.compiler);
  std::error_code ignored;
  return !settings.compiler_fingerprint.empty() && !program.empty() &&
         fs::equivalent(fs::canonical(program).parent_path(), settings.compiler_folder, ignored);
}

ParsePlan plan_parse(const Compile& compile, const ParseCacheSettings& settings,
                     const std::string& header_origin) {
  ParsePlan plan;
  if (maps_build_folder_away(compile, settings.build_folder))
    plan.build_folder = settings.build_folder;
  Hasher hasher;
  hash_compiler(compile, settings, hasher);
  hash_path("working folder", working_folder(), plan.build_folder, hasher);
  for (const Flag& flag : compile.flags) {
    if (flag.role == FlagRole::Stage || flag.role == FlagRole::Lto || flag.role == FlagRole::Output)
      continue;
    append(plan.args, flag.words);
    hash_flag(flag, plan.build_folder, hasher);
  }
  const std::string lto = lto_of_parse(compile, settings);
  if (!lto.empty())
    plan.lto_flags = {"-flto=" + lto};
  append(plan.args, plan.lto_flags);
  hasher.add_field("lto", lto);
  if (!header_origin.empty())
    hasher.add_field("precompiled header", header_origin);
  for (const Strings& headers : settings.header_sets)
    hasher.add_field("header set", join(headers, " "));
  plan.key = hasher.digest();
  return plan;
}

std::string digest_of_flags(const Compile& compile, const ParsePlan& plan,
                            const ParseCacheSettings& settings) {
  Hasher hasher;
  hash_compiler(compile, settings, hasher);
  // make compiles each library in a folder of its own, which only debug information records.
  if (compile.last("-g") != nullptr)
    hasher.add_field("working folder", working_folder());
  for (const Flag& flag : compile.flags)
    if (flag.role == FlagRole::Shared)
      hash_flag(flag, "", hasher);
  hasher.add_field("lto", join(plan.lto_flags, " "));
  return hasher.digest();
}

std::string digest_with_files(const ParsePlan& plan, const ParseInputs& inputs) {
  Hasher hasher;
  hasher.add_field("key", plan.key);
  for (std::size_t i = 0; i < inputs.files.size(); ++i) {
    hash_path("file", inputs.files[i], plan.build_folder, hasher);
    hasher.add_field("contents", inputs.hashes[i]);
  }
  if (!inputs.config_files.empty())
    hasher.add_field("configuration", inputs.config_state);
  return hasher.digest();
}

} // namespace pgo_build

#include "pgo_build/parse_cache/halves.hpp"

#include "pgo_build/parse_cache/child.hpp"
#include "pgo_build/parse_cache/depfile.hpp"
#include "pgo_build/parse_cache/entry.hpp"
#include "pgo_build/parse_cache/header_sets.hpp"
#include "pgo_build/parse_cache/key.hpp"
#include "pgo_build/parse_cache/precompiled.hpp"
#include "pgo_build/parse_cache/simplified.hpp"
#include "pgo_build/parse_cache/store.hpp"
#include "pgo_build/parse_cache/varying_macros.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

Strings forced_includes(const Compile& compile) {
  Strings files;
  for (const Flag& flag : compile.flags)
    if (flag.name == "-include")
      files.push_back(flag.value);
  return files;
}

/// Runs the front end. The result is stored unless its inputs changed meanwhile.
/// This needs a run of its own: the bitcode that -fembed-bitcode leaves in an object has lost
/// llvm.compiler.used, so later stages would drop the symbols that the source marks as used.
ParseEntry parse_source(const Compile& compile, const ParsePlan& plan,
                        const ParseCacheSettings& settings, std::string& outcome) {
  const auto started = std::chrono::system_clock::now();
  std::optional<FrontEndRun> run = parse_with_header_set(compile, plan, settings);
  outcome = run ? "parsed precompiled" : "parsed";
  if (!run)
    run = run_front_end(compile, plan.args, bitcode_mode());
  ParseEntry entry{.build_folder = plan.build_folder,
                   .inputs = {.files = run->files},
                   .obstacle = run->obstacle,
                   .messages = run->verbose.messages,
                   .bitcode = std::move(run->output)};
  if (auto inputs = record_inputs(run->files, forced_includes(compile), run->verbose, started)) {
    entry.inputs = std::move(*inputs);
    ParseStore(settings.cache_folder, settings.limit_bytes)
        .save(plan.key, encode_entry(plan.key, entry));
  }
  return entry;
}

/// A depfile also lists what __has_include found, so equal lists mean that every lookup agrees.
bool preprocessor_finds(Strings files, const Compile& compile, const ParsePlan& plan) {
  const MemoryFile depfile;
  Strings command{compile.compiler, "-M", "-MT", "bitcode", "-Qunused-arguments"};
  append(command, plan.args);
  if (run_child(command, &depfile).wait_status != 0)
    return false;
  // A compile lists a precompiled header's files before the source, and the preprocessor after it.
  Strings found = read_depfile(depfile.contents());
  std::ranges::sort(found);
  std::ranges::sort(files);
  return found == files;
}

std::optional<ParseEntry> find_parse(const Compile& compile, const ParsePlan& plan,
                                     const ParseStore& store) {
  auto entry = decode_entry(plan.key, store.load(plan.key));
  if (!entry)
    return std::nullopt;
  move_entry(*entry, plan.build_folder);
  if (!inputs_unchanged(entry->inputs))
    return std::nullopt;
  if (entry->inputs.opaque && entry->obstacle.empty() &&
      !preprocessor_finds(entry->inputs.files, compile, plan))
    return std::nullopt;
  return entry;
}

HalvesResult generate_code(const Compile& compile, const ParseEntry& entry, const BackHalf& rest) {
  const MemoryFile bitcode(rest.bitcode);
  Strings command{compile.compiler};
  append(command, rest.flags);
  append(command, {"-Qunused-arguments", "-Wno-unknown-warning-option", "-fno-crash-diagnostics",
                   "-c", "-o", compile.object, "-x", "ir", bitcode.path()});
  const ChildResult child = run_child(command);
  if (child.wait_status != 0)
    return {.obstacle = "codegen-failed"};
  // Other warnings of the back end need the source to say where they are, or whether they are off.
  auto errors =
      join_diagnostics(entry.messages, rest.errors + child.errors, bitcode.path(), compile.source);
  if (!errors)
    return {.obstacle = "codegen-warning"};
  if (const Flag* target = compile.last("-MT"))
    write_file(compile.depfile, format_depfile(target->value, entry.inputs.files));
  return {.errors = std::move(*errors)};
}

HalvesResult try_halves(const Compile& compile, const ParseCacheSettings& settings) {
  if (std::string obstacle = obstacle_to_halves(compile); !obstacle.empty())
    return {.obstacle = std::move(obstacle)};
  if (!settings.simplifies && compile.last(unoptimized_flag) != nullptr)
    return {.obstacle = "flag:-Xclang"}; // A direct compile would also parse for -O0.
  if (!is_fingerprinted(compile, settings))
    return {.obstacle = "other-compiler"};
  const bool loads_header = !compile.precompiled_header.empty();
  const std::string origin = loads_header ? origin_of(compile.precompiled_header) : "";
  if (loads_header && origin.empty())
    return {.obstacle = "precompiled-header"};
  const ParsePlan plan = plan_parse(compile, settings, origin);
  if (flags_mention_varying_macro(plan.args))
    return {.obstacle = "varying-macro"};

  const ParseStore store(settings.cache_folder, settings.limit_bytes);
  std::optional<ParseEntry> entry = find_parse(compile, plan, store);
  std::string outcome = "reused";
  if (!entry)
    entry = parse_source(compile, plan, settings, outcome);
  if (!entry->obstacle.empty())
    return {.obstacle = entry->obstacle};
  std::optional<BackHalf> rest;
  if (settings.simplifies)
    rest = from_simplified(compile, plan, entry->bitcode, store, settings.compiler_folder + "/opt");
  if (rest)
    outcome += " simplified";
  else
    rest = {std::move(entry->bitcode),
            compile.words({FlagRole::Shared, FlagRole::Stage, FlagRole::Lto})};
  HalvesResult result = generate_code(compile, *entry, *rest);
  result.outcome = outcome;
  return result;
}

} // namespace

HalvesResult compile_in_halves(const Compile& compile, const ParseCacheSettings& settings) {
  try {
    return try_halves(compile, settings);
  } catch (const std::exception&) {
    return {.obstacle = "system-error"};
  }
}

} // namespace pgo_build

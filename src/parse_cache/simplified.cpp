#include "pgo_build/parse_cache/simplified.hpp"

#include "pgo_build/parse_cache/diagnostics.hpp"
#include "pgo_build/parse_cache/entry.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// The names in a pipeline, without their parameters.
Strings pass_names(std::string_view passes) {
  std::string names;
  int depth = 0;
  for (const char letter : passes)
    if (letter == '<' || letter == '>')
      depth += letter == '<' ? 1 : -1;
    else if (depth == 0)
      names += letter == '(' || letter == ')' ? ',' : letter;
  return split(names, ',');
}

/// A context-sensitive profile fits only code that was inlined as in the build that it came from.
bool can_start_from_simplified(const Compile& compile, std::string_view parsed) {
  const Flag* level = compile.last("-O");
  if (level == nullptr || (level->name != "-O2" && level->name != "-O3") ||
      compile.last("-fcs-profile-generate") != nullptr || compile.profile_is_context_sensitive)
    return false;
  if (contains(parsed, "llvm.coro.")) // Their first lowering must not run twice.
    return false;
  if (compile.last(unoptimized_flag) != nullptr)
    return compile.lto.empty() && compile.profile_use == ProfileUse::None;
  // Some passes run only where clang has a profile. ThinLTO runs them in the link.
  return compile.instruments() ? compile.lto.empty() && compile.profile_use == ProfileUse::None
                               : compile.lto == "thin" && compile.profile_use == ProfileUse::Ir;
}

std::string ask_for_passes(const Compile& compile, const ParsePlan& plan) {
  const MemoryFile printed;
  Strings command{compile.compiler};
  append(command, compile.words({FlagRole::Shared}));
  append(command, plan.lto_flags);
  append(command, {"-fprofile-generate", "-mllvm", "-print-pipeline-passes", "-c", "-o",
                   "/dev/null", "-x", "c++", "/dev/null"});
  run_child(command, &printed);
  return passes_before_counters(printed.contents(), !plan.lto_flags.empty());
}

/// Its output is empty if it failed.
BackHalf run_opt(const fs::path& opt, const Strings& args, std::string_view bitcode) {
  const MemoryFile input(bitcode);
  const MemoryFile output;
  Strings command{opt, "-disable-verify", "-discard-value-names", input.path(), "-o", "-"};
  append(command, args);
  const ChildResult child = run_child(command, &output);
  return {.bitcode = child.wait_status == 0 ? output.contents() : "", .errors = child.errors};
}

std::string simplified_bitcode(const Compile& compile, const ParsePlan& plan,
                               const std::string& parsed, const ParseStore& store,
                               const fs::path& opt) {
  // The entry of another parse fails the checksum, and is replaced.
  const std::string name = plan.key + "-simplified";
  const std::string key = name + hash_text(parsed);
  if (auto entry = decode_entry(key, store.load(name)))
    return std::move(entry->bitcode);
  if (compile.last(unoptimized_flag) != nullptr) // No other stage would share the work.
    return "";
  const std::string passes = ask_for_passes(compile, plan);
  if (passes.empty())
    return "";
  // The pre-inliner's limits, which clang does not print.
  BackHalf result = run_opt(opt,
                            {"-passes=" + passes, "-inline-threshold=75",
                             "-inlinehint-threshold=325", "-inline-cold-callsite-threshold=100000"},
                            parsed);
  if (result.bitcode.empty() || !result.errors.empty())
    return "";
  store.save(name, encode_entry(key, {.bitcode = result.bitcode}));
  return std::move(result.bitcode);
}

/// At -O0 clang places the counters before anything else, so they stand where an optimized compile
/// looks for them.
BackHalf unoptimized(const Compile& compile, std::string simplified) {
  BackHalf rest{std::move(simplified), compile.words({FlagRole::Shared, FlagRole::Stage})};
  rest.flags.emplace_back("-O0");
  return rest;
}

/// clang would simplify again before it read the profile, and so opt reads it.
BackHalf with_profile(const Compile& compile, const std::string& simplified, const fs::path& opt) {
  Strings args{"-passes=pgo-instr-use,require<profile-summary>,pgo-icall-prom",
               "-pgo-test-profile-file=" + compile.profile, "-preserve-bc-uselistorder=false"};
  Strings flags = compile.words({FlagRole::Shared, FlagRole::Lto});
  append(flags, {"-mllvm", "-inline-deferral"}); // As when clang has a profile.
  for (const Flag& flag : compile.flags)
    if (flag.name == "-mllvm") {
      args.push_back(flag.value);
      append(flags, flag.words);
    }
  BackHalf rest = run_opt(opt, args, simplified);
  rest.flags = std::move(flags);
  return rest;
}

} // namespace

std::string passes_before_counters(std::string_view printed, bool for_lto) {
  static const Strings known =
      split("memprof-remove-attributes annotation2metadata forceattrs declare-to-assign inferattrs "
            "coro-early function ee-instrument lower-expect simplifycfg sroa early-cse "
            "callsite-splitting openmp-opt ipsccp called-value-propagation globalopt mem2reg "
            "instcombine cgscc inline globaldce",
            ' ');
  // From LLVM 20 on, the pass is printed under the name of its twin.
  const std::size_t end =
      std::min(printed.find(",pgo-instr-gen,"), printed.find(",ctx-instr-gen,"));
  const std::string_view passes = printed.substr(0, end);
  const Strings names = pass_names(passes);
  if (end == std::string_view::npos || !passes.ends_with("),globaldce") ||
      !contains(passes, ",cgscc(inline<only-mandatory>,inline,") ||
      std::ranges::count(names, "inline") != 2 ||
      !std::ranges::all_of(names, [](const std::string& name) { return contains(known, name); }))
    return "";
  // Nor does clang print that it specializes no functions before a link with LTO.
  return for_lto ? replace_all(passes, ",ipsccp,", ",ipsccp<no-func-spec>,") : std::string(passes);
}

std::optional<BackHalf> from_simplified(const Compile& compile, const ParsePlan& plan,
                                        const std::string& parsed, const ParseStore& store,
                                        const fs::path& opt) {
  if (!can_start_from_simplified(compile, parsed) || !fs::exists(opt))
    return std::nullopt;
  std::string simplified = simplified_bitcode(compile, plan, parsed, store, opt);
  if (simplified.empty())
    return std::nullopt;
  BackHalf rest = compile.profile_use == ProfileUse::None
                      ? unoptimized(compile, std::move(simplified))
                      : with_profile(compile, simplified, opt);
  // Only clang words a warning about the profile as the user's flags ask.
  if (rest.bitcode.empty() || !separate_trace(rest.errors).messages.empty())
    return std::nullopt;
  return rest;
}

} // namespace pgo_build

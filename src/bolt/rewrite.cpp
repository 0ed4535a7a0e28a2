#include "pgo_build/bolt/rewrite.hpp"

#include "pgo_build/bolt/call.hpp"
#include "pgo_build/bolt/samples_fit.hpp"
#include "pgo_build/pgo/symbols.hpp"
#include "pgo_build/support/elf.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr const char* retrain_bolt = "train BOLT again on this build, without --use-bolt-profile";

/// Picks BOLT's figures out of its output.
struct BoltFigures {
  void read(std::string_view line) {
    const Strings words = split(line.substr(0, 200), ' ');
    if (words.size() > 4 && contains(line, "have non-empty execution profile")) {
      *this = {.with_profile = parse_unsigned(words[1]).value_or(0),
               .functions = parse_unsigned(words[4]).value_or(0)};
    } else if (words.size() > 3 && words[1] == ":" && words[2] == "taken" &&
               words[3] == "branches") {
      taken_branches.push_back(parse_unsigned(words[0]).value_or(0));
    }
    if (contains(line, "belong to functions with invalid"))
      stale_ones_are_cold = contains(line, "(0.0%)");
    stale = stale || contains(line, "stale functions exceed");
  }

  std::uint64_t with_profile = 0;
  std::uint64_t functions = 0;
  std::vector<std::uint64_t> taken_branches; ///< Before, then after.
  Strings skipped;                           ///< Functions that BOLT cannot move.
  bool stale = false;
  bool stale_ones_are_cold = false;
};

/// BOLT takes another program's profile without a word, since start-up code always matches.
void require_related(const std::string& target, const fs::path& file, const fs::path& profile,
                     StepContext& context) {
  constexpr double least_share = 0.8;
  if (const double share = share_in_symbols(profile, {file}, {context, {}}); share < least_share)
    throw failure(fmt::format("the BOLT profile of \"{}\" is unrelated to it, or stale: {:.0f}% of "
                              "its counts are in functions that the file lacks",
                              target, 100 * (1 - share)),
                  retrain_bolt);
}

void require_fresh_samples(const std::string& target, const fs::path& file, const fs::path& profile,
                           StepContext& context) {
  constexpr double least_share = 0.9;
  if (const double share = share_on_instructions(profile, file, context); share < least_share)
    throw failure(fmt::format("the BOLT profile of \"{}\" is stale: {:.0f}% of its samples lie at "
                              "no instruction",
                              target, 100 * (1 - share)),
                  retrain_bolt);
}

/// The other shipped files that have a file's build id.
struct Relatives {
  Paths copies;        ///< They may differ in their RPATH.
  Strings debug_files; ///< Relative to the prefix.
};

Relatives relatives_of(const fs::path& file, const fs::path& root) {
  const std::string id = read_elf(file).build_id;
  Relatives relatives;
  if (id.empty())
    return relatives;
  for (const fs::path& other : loadable_files(root)) {
    if (real_path(other) == file || read_elf(other).build_id != id)
      continue;
    if (fs::file_size(other) == fs::file_size(file))
      relatives.copies.push_back(other);
    else if (read_elf(other).sections.contains(".debug_info"))
      relatives.debug_files.push_back(other.lexically_relative(root));
  }
  return relatives;
}

/// Repeats a call that failed over its debug info, or over stale functions that hardly ran.
BoltFigures call_optimizer(Command command, const std::string& target, DebugInfo& debug,
                           StepContext& context) {
  for (;;) {
    BoltFigures figures;
    try {
      const Strings skipped = call_bolt(
          command, target,
          "check any --bolt-arg, or add --bolt-optional to ship the build from before BOLT",
          context, [&](std::string_view line) { figures.read(line); });
      figures.skipped = skipped;
      return figures;
    } catch (const Error& error) {
      if (!figures.stale) {
        if (!debug.give_up(command))
          throw;
        continue;
      }
      // BOLT's threshold counts functions, however little they ran. A small program passes ours by
      // the C runtime's exit code alone, which differs between a PIE and a fixed address.
      if (!figures.stale_ones_are_cold || !contains(command.args, default_stale_threshold))
        throw failure(fmt::format("the BOLT profile of \"{}\" is stale", target), retrain_bolt,
                      error.evidence);
      command.args = override_options(command.args, {"-stale-threshold=100"});
    }
  }
}

} // namespace

Command Rewriter::command_for(const fs::path& file, const fs::path& profile) const {
  // BOLT stores its command line in the file, so equal bytes need relative paths.
  const fs::path work = root.parent_path();
  Command command{.args = {bolt.program, file.lexically_proximate(work), "-o", bolt_output_name,
                           "-data=" + (infers ? with_block_hashes(profile) : profile)
                                          .lexically_relative(work)
                                          .string()},
                  .cwd = work};
  append(command.args, args);
  if (threads && !contains(join(args, " "), "-thread-count"))
    command.args.push_back("-thread-count=" + std::to_string(*threads));
  return command;
}

std::vector<BoltedFile> Rewriter::rewrite(const std::string& target, const fs::path& file,
                                          const fs::path& profile, StepContext& context) const {
  require_bolt_input(target, file);
  if (stored)
    require_related(target, file, profile, context);
  if (stored && !infers)
    require_fresh_samples(target, file, profile, context);
  Relatives relatives = relatives_of(file, root);
  relatives.copies.insert(relatives.copies.begin(), file);
  DebugSettings settings = debug;
  settings.dwo_folder /= safe_file_name(target);
  const fs::path rewritten = root.parent_path() / bolt_output_name;
  std::vector<BoltedFile> files;
  for (const fs::path& copy : relatives.copies) {
    const fs::path name = copy.lexically_relative(root);
    DebugInfo debug_info(settings, copy, name, context);
    Command command = command_for(copy, profile);
    debug_info.adapt(command);
    context.out().discard(rewritten);
    const BoltFigures figures = call_optimizer(command, target, debug_info, context);
    // In a small interpreter, every sample may lie in the one function that BOLT left alone.
    const bool unprofiled = figures.with_profile == 0 && figures.skipped.empty();
    if (unprofiled && stored)
      throw failure(
          fmt::format("BOLT found no function of \"{}\" in its profile, which is empty or "
                      "unrelated",
                      target),
          retrain_bolt);
    if (!is_elf(rewritten) || hash_loaded_image(rewritten) == hash_loaded_image(copy))
      throw failure("llvm-bolt succeeded, but did not rewrite " + target, "check each --bolt-arg");
    if (unprofiled)
      break;
    take_bolt_output(rewritten, copy, copy);
    debug_info.finish(relatives.debug_files);
    renew_build_id(copy); // BOLT only flips one bit, whatever it made of the code.
    files.push_back({name, figures.functions, figures.with_profile, figures.taken_branches});
  }
  context.out().discard(rewritten);
  return files;
}

} // namespace pgo_build

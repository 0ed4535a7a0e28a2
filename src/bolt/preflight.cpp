#include "pgo_build/bolt/debug_info.hpp"
#include "pgo_build/bolt/steps.hpp"
#include "pgo_build/build/build_system.hpp"
#include "pgo_build/build/deferred_strip.hpp"
#include "pgo_build/journal/settings.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

Strings linker_words(const std::string& flag) {
  return flag.starts_with("-Wl,") ? split(flag, ',') : Strings{flag};
}

bool strips_symbols(const std::string& flag) {
  return contains(linker_words(flag), "-s") || contains(linker_words(flag), "--strip-all");
}

/// The option with which gold cannot emit relocations; empty if gold is not given one.
std::string defeats_gold(const Strings& flags) {
  bool gold = false;
  std::string collects;
  std::string folds;
  for (const std::string& flag : flags) {
    for (const std::string& word : linker_words(flag)) {
      if (word.starts_with("-fuse-ld="))
        gold = word.ends_with("gold");
      else if (word.ends_with("-gc-sections") && !contains(word, "print"))
        collects = contains(word, "no-") ? "" : word;
      else if (word.starts_with("--icf="))
        folds = word.ends_with("none") ? "" : word;
    }
  }
  return gold ? (collects.empty() ? folds : collects) : "";
}

/// BOLT's counters are written by a hook that only the dynamic loader calls. Before version 22,
/// their writer for "continuous" also starts in a static program that is no PIE.
bool defeats_counters(const std::string& flag, const Plan& plan) {
  if (plan.tools.bolt_mode != BoltMode::Instrument || !plan.request.bolt.use_profile.empty())
    return false;
  const bool has_writer = plan.request.pipeline.continuous && plan.tools.bolt.major < 22;
  return flag == "-static-pie" || ((flag == "-static" || flag == "--static") && !has_writer);
}

/// The word that shows such a command to describe the file's bytes; empty if there is none.
std::string describes_bytes(const std::string& commands) {
  for (const char* word :
       {"--only-keep-debug", "--add-gnu-debuglink", "md5sum", "sha1sum", "sha224sum", "sha256sum",
        "sha384sum", "sha512sum", "b2sum", "hmac ", "openssl dgst", "--detach-sign", "dump_syms"})
    if (contains(commands, word))
      return std::string(trim(word));
  return "";
}

struct BoltPreflight {
  const Plan& plan;
  Tree tree;

  void describe(Inputs& inputs) const {
    inputs.value("the list of targets", join(chosen_for_bolt(plan), " "));
    inputs.value("whether BOLT takes a static program",
                 fmt::format("{} {}", !defeats_counters("-static", plan),
                             !defeats_counters("-static-pie", plan)));
    if (!wants_debug_info(plan.request))
      inputs.value("the need for debug info", "none");
    inputs.value("the linker of --lto", keeps_linker() ? "the project's" : "lld");
  }

  Outcome<> run(StepContext& /*context*/) const {
    write_deferred_strip(deferred_strip(plan), plan.build_system().strip_program(tree.path));
    const std::unique_ptr<TreeModel> model = plan.build_system().model(tree.path);
    if (const auto error = first_refusal(*model))
      throw Error(*error);
    if (!has_input(*model) && plan.request.pipeline.bolt == BoltMode::Auto)
      throw Skipped(fmt::format("going on without BOLT: {}", nothing_for_bolt().what()));
    if (!has_input(*model))
      throw nothing_for_bolt();
    return {.markers = {deferred_strip(plan)}};
  }

private:
  [[nodiscard]] bool keeps_linker() const {
    const LtoMode lto = plan.request.pipeline.lto;
    return !plan.tools.compiler.is_clang() || lto == LtoMode::Project || lto == LtoMode::Off;
  }

  [[nodiscard]] std::optional<Error> refusal_of(const TreeModel& model, const Target& target,
                                                bool chosen) const {
    const auto refuse = [&](const std::string& flag, const char* harm, const std::string& fix) {
      return bad_input(fmt::format("\"{}\" is linked with {}, {}", target.name, flag, harm), fix);
    };
    const WrapperSettings stage = WrapperSettings::read(tree.path);
    Strings link_flags = target.link_flags;
    append(link_flags, stage.words("link"));
    for (const std::string& flag : link_flags) {
      if (strips_symbols(flag))
        return refuse(flag, "which strips the symbols and relocations that BOLT needs",
                      "remove -s from its link options, and pass --strip to strip after BOLT");
      if (chosen && defeats_counters(flag, plan))
        return refuse(flag, "and BOLT's counters do not work in a static program",
                      "use --bolt=perf, or name the other targets with --bolt-product");
    }
    if (chosen && wants_debug_info(plan.request))
      for (const CompileGroup& group : model.compile_groups(target.name))
        if (contains(group.flags, "-gdwarf64") || contains(stage.words("compile"), "-gdwarf64"))
          return bad_input(fmt::format("\"{}\" is compiled with -gdwarf64, and BOLT damages 64-bit "
                                       "debug info",
                                       target.name),
                           "leave that flag out, or use --bolt=off or --strip");
    if (const std::string word = chosen ? describes_bytes(model.after_link_of(target)) : "";
        !word.empty())
      return bad_input(
          fmt::format("a POST_BUILD command of \"{}\" uses {}, and that checksum or debug file "
                      "would describe the file from before BOLT",
                      target.name, word),
          "turn that command off and run it on final/ instead, or use --bolt=off");
    if (const std::string flag = defeats_gold(link_flags);
        chosen && keeps_linker() && !flag.empty())
      return refuse(flag, "and gold then cannot emit the relocations that BOLT needs",
                    "link it with -fuse-ld=lld or -fuse-ld=bfd, or leave out " + flag);
    return std::nullopt;
  }

  /// False if it is certain that nothing will ship that BOLT can rewrite.
  [[nodiscard]] bool has_input(const TreeModel& model) const {
    const Strings chosen = chosen_for_bolt(plan);
    bool found = false;
    model.for_each_needed(tree.targets, [&](const Target& target) {
      const bool may_ship =
          plan.request.bolt.products.empty() && target.type != TargetKind::Program;
      found = found || (target.is_loadable() && (may_ship || contains(chosen, target.name)));
    });
    return found;
  }

  [[nodiscard]] std::optional<Error> first_refusal(const TreeModel& model) const {
    const Strings chosen = chosen_for_bolt(plan);
    std::optional<Error> error;
    model.for_each_needed(tree.targets, [&](const Target& target) {
      if (!error && target.is_loadable())
        error = refusal_of(model, target, contains(chosen, target.name));
    });
    return error;
  }
};

} // namespace

fs::path deferred_strip(const Plan& plan) { return plan.layout.result("bolt.preflight") / "strip"; }

StepId add_bolt_preflight(Plan& plan, const Tree& tree) {
  const Step step{.id = "bolt.preflight",
                  .needs = {plan.build_system().lists_targets_early() ? StepId(tree.configure)
                                                                      : StepId(tree.build)},
                  .optional = plan.request.bolt.optional};
  return plan.graph.add(step, [&plan, tree](const Results&) { return BoltPreflight{plan, tree}; });
}

} // namespace pgo_build

#include "pgo_build/bolt/steps.hpp"
#include "pgo_build/cmake/code_model.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/support/embedded.hpp"
#include "pgo_build/support/quote.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

bool strips_symbols(const std::string& flag) {
  const Strings words = flag.starts_with("-Wl,") ? split(flag, ',') : Strings{flag};
  return contains(words, "-s") || contains(words, "--strip-all");
}

/// BOLT's counters are written by a hook that only the dynamic loader calls. Before version 22,
/// their writer for "continuous" also starts in a static program that is no PIE.
bool defeats_counters(const std::string& flag, const Plan& plan) {
  if (plan.tools.bolt_mode != BoltMode::Instrument || !plan.request.bolt.use_profile.empty())
    return false;
  const bool has_writer = plan.request.pipeline.continuous && plan.tools.bolt.major < 22;
  return flag == "-static-pie" || ((flag == "-static" || flag == "--static") && !has_writer);
}

struct BoltPreflight {
  const Plan& plan;
  Tree tree;

  void describe(Inputs& inputs) const {
    inputs.value("the list of targets", join(chosen_for_bolt(plan), " "));
    inputs.value("whether BOLT takes a static program",
                 fmt::format("{} {}", !defeats_counters("-static", plan),
                             !defeats_counters("-static-pie", plan)));
  }

  Outcome<> run(StepContext& context) const {
    write_strip_script();
    if (first_refusal()) {
      // The user may have corrected the project since it was configured.
      context.check({.args = {"cmake", tree.path}, .cwd = tree.path}, "correct the project");
      if (const auto error = first_refusal())
        throw Error(*error);
    }
    return {.markers = {deferred_strip(plan)}};
  }

private:
  void write_strip_script() const {
    const std::string script = replace_all(embedded_files().at("caches/deferred-strip.sh"),
                                           "@MARK@", shell_quote(std::string(strip_mark)));
    write_if_changed(
        deferred_strip(plan),
        replace_all(script, "@STRIP@", shell_quote(cached_value(tree.path, "CMAKE_STRIP"))));
    fs::permissions(deferred_strip(plan), fs::perms::owner_exec, fs::perm_options::add);
  }

  [[nodiscard]] std::optional<Error> first_refusal() const {
    const Strings chosen = chosen_for_bolt(plan);
    std::optional<Error> error;
    CodeModel(tree.path).for_each_needed(tree.targets, [&](const Target& target) {
      for (const std::string& flag : target.is_loadable() ? target.link_flags : Strings()) {
        if (strips_symbols(flag))
          error =
              bad_input(fmt::format("\"{}\" is linked with {}, which strips the symbols and "
                                    "relocations that BOLT needs",
                                    target.name, flag),
                        "remove -s from its link options, and pass --strip to strip after BOLT");
        if (contains(chosen, target.name) && defeats_counters(flag, plan))
          error = bad_input(fmt::format("\"{}\" is linked with {}, and BOLT's counters do not work "
                                        "in a static program",
                                        target.name, flag),
                            "use --bolt=perf, or name the other targets with --bolt-product");
      }
    });
    return error;
  }
};

} // namespace

fs::path deferred_strip(const Plan& plan) { return plan.layout.result("bolt.preflight") / "strip"; }

StepId add_bolt_preflight(Plan& plan, const Tree& tree) {
  const Step step{
      .id = "bolt.preflight", .needs = {tree.configure}, .optional = plan.request.bolt.optional};
  return plan.graph.add(step, [&plan, tree](const Results&) { return BoltPreflight{plan, tree}; });
}

} // namespace pgo_build

#include "pgo_build/bolt/steps.hpp"
#include "pgo_build/cmake/code_model.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

bool strips_symbols(const std::string& flag) {
  const Strings words = flag.starts_with("-Wl,") ? split(flag, ',') : Strings{flag};
  return contains(words, "-s") || contains(words, "--strip-all");
}

struct BoltPreflight {
  fs::path tree;
  Strings targets; ///< All that is linked.

  Outcome<> run(StepContext& context) const {
    if (first_stripped_link()) {
      // The user may have corrected the project since it was configured.
      context.check({.args = {"cmake", tree}, .cwd = tree}, "correct the project");
      if (const auto error = first_stripped_link())
        throw Error(*error);
    }
    return {};
  }

private:
  [[nodiscard]] std::optional<Error> first_stripped_link() const {
    std::optional<Error> error;
    CodeModel(tree).for_each_needed(targets, [&](const Target& target) {
      for (const std::string& flag : target.link_flags)
        if (strips_symbols(flag) && target.is_loadable())
          error =
              bad_input(fmt::format("\"{}\" is linked with {}, which strips the symbols and "
                                    "relocations that BOLT needs",
                                    target.name, flag),
                        "remove -s from its link options, and pass --strip to strip after BOLT");
    });
    return error;
  }
};

} // namespace

StepId add_bolt_preflight(Plan& plan, const Tree& tree) {
  const Step step{
      .id = "bolt.preflight", .needs = {tree.configure}, .optional = plan.request.bolt.optional};
  return plan.graph.add(step,
                        [tree](const Results&) { return BoltPreflight{tree.path, tree.targets}; });
}

} // namespace pgo_build

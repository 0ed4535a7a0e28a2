#include "pgo_build/build/suspects.hpp"

#include "pgo_build/support/flag_kinds.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

auto starts_with_one_of(Strings starts) {
  return [starts = std::move(starts)](const std::string& word) {
    return std::ranges::any_of(starts,
                               [&](const std::string& start) { return word.starts_with(start); });
  };
}

} // namespace

std::vector<Suspect> suspects_of(const Plan& plan, const StageSpec& spec) {
  if (spec.kind == StageKind::Stage1 || spec.kind == StageKind::Baseline)
    return {};
  const Strings products = plan.project->products();
  const std::string hidden = plan.layout.hidden();
  const std::string leave_out =
      plan.build_system().lists_targets_early()
          ? "list the target under \"uninstrumented\" in the pipeline file"
          : "give --uninstrumented its source or folder";
  std::vector<Suspect> suspects;
  // What a link takes from the private folder is the object that goes with the profile runtime.
  suspects.push_back(
      {Suspect::Kind::Counters, "the counters",
       "code with counters needs the profile runtime and the C library: " + leave_out +
           ", or use --pgo=sample",
       [=](const std::string& word) {
         return adds_counters(word) || (word.starts_with(hidden) && word.ends_with(".o"));
       },
       products});
  // A word that follows -mllvm cannot be left out by itself.
  suspects.push_back(
      {Suspect::Kind::Profile, "the profile",
       "mend what the compiler finds only with a profile, or " + leave_out,
       [](const std::string& word) { return is_profile_flag(word) && reads_a_profile(word); },
       products});
  if (does_lto(spec.lto))
    suspects.push_back(
        {Suspect::Kind::Lto, plan.tools.compiler.is_clang() ? "LTO and its linker, lld" : "LTO",
         "use --lto=off, which keeps the project's own linker",
         starts_with_one_of({"-flto", "-fuse-ld=lld", "-Wl,--thinlto", "-Wl,-plugin-opt",
                             "-Wl,-mllvm", "@" + plan.layout.lto_jobs().string()}),
         products});
  if (plan.tools.bolt_mode != BoltMode::Off && spec.kind == StageKind::Optimized) {
    const bool optional = plan.request.bolt.optional;
    suspects.push_back({Suspect::Kind::Bolt, "the flags that BOLT needs",
                        optional ? "use --bolt=off"
                                 : "add --bolt-optional to ship it without BOLT, or use --bolt=off",
                        starts_with_one_of({"-Wl,--emit-relocs", "-Wl,-z,separate-code",
                                            "-fno-reorder-blocks-and-partition"}),
                        optional ? Strings() : plan.project->bolt_products()});
  }
  return suspects;
}

} // namespace pgo_build

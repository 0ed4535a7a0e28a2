#include "pgo_build/tune/options.hpp"

#include "pgo_build/pipeline/pipeline.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

using Values = std::vector<TuneOption::Value>;

bool has_flag(const TuneSubject& subject, std::string_view start) {
  return std::ranges::any_of(subject.flags,
                             [&](const std::string& flag) { return flag.starts_with(start); });
}

/// An option whose key is one of the pipeline's, with a name for a value.
TuneOption named(const TuneSubject& subject, const std::string& key, const std::string& release,
                 Values values) {
  TuneOption option{.key = key, .release = release, .values = std::move(values)};
  if (subject.document.has(key))
    option.stated = to_lower(subject.document.keys.at(key).get<std::string>());
  option.patch = [key](const BuildSettings& settings, Document& document) {
    document.keys[key] = settings.at(key);
  };
  return option;
}

/// One whose key holds a boolean, and that needs consent.
TuneOption switched(const TuneSubject& subject, const std::string& key, bool applies,
                    const std::string& offer) {
  const std::string word = replace_all(key, "_", "-");
  TuneOption option{.key = key, .release = "off", .consent = word, .offer = offer};
  if (applies)
    option.values = {{word, "on"}};
  if (subject.document.has(key))
    option.stated = subject.document.keys.at(key).get<bool>() ? "on" : "off";
  option.patch = [key](const BuildSettings& settings, Document& document) {
    document.keys[key] = settings.at(key) == "on";
  };
  return option;
}

TuneOption varying_recipe(TuneOption option) {
  option.varies_recipe = true;
  return option;
}

void add_flag(Document& document, const char* stage, const char* list, const std::string& flag) {
  document.keys["stages"][stage][list].push_back(flag);
}

TuneOption compiler_option(const TuneSubject& subject) {
  TuneOption option{
      .key = "compiler", .release = subject.compiler, .varies_recipe = true, .consent = "compiler"};
  Strings names;
  for (const auto& [name, driver] : subject.other_compilers) {
    option.values.push_back({replace_all(name, " ", "-"), name});
    names.push_back(name);
  }
  option.offer = join(names, ", ");
  option.patch = [others = subject.other_compilers](const BuildSettings& settings,
                                                    Document& document) {
    if (const auto other = others.find(settings.at("compiler")); other != others.end())
      document.keys["compiler"] = other->second.string();
  };
  return option;
}

TuneOption allocator_option(const TuneSubject& subject) {
  const Strings names{"huge-pages", "mimalloc"};
  TuneOption option = named(subject, "allocator", "system", {});
  if (subject.baseline.takes_allocator)
    for (const std::string& name : names)
      option.values.push_back({name, name});
  option.consent = "allocator";
  option.offer = join(names, ", ") + " in place of the C library's malloc";
  return option;
}

TuneOption non_pie_option(const TuneSubject& subject) {
  TuneOption option = switched(subject, "non_pie", subject.baseline.is_pie,
                               "a non-PIE link, which gives up ASLR for the program's own code");
  if (!option.stated && (has_flag(subject, "-pie") || has_flag(subject, "-static-pie")))
    option.stated = option.release;
  return option;
}

/// With GCC, neither of the other kinds of LTO has been seen to win.
bool leads_with_clang(const BuildSettings& best) { return !best.at("compiler").starts_with("gcc"); }

bool leads_without_pgo(const BuildSettings& best) { return best.at("pgo") == no_pgo; }

TuneOption lto_option(const TuneSubject& subject) {
  TuneOption option = varying_recipe(
      named(subject, "lto", "project",
            {{"lto-full", "full", leads_with_clang}, {"lto-off", "off", leads_with_clang}}));
  const bool is_implied = subject.default_lto != option.release || subject.sets_ipo ||
                          has_flag(subject, "-flto") || has_flag(subject, "-fno-lto");
  if (!option.stated && is_implied)
    option.stated = subject.default_lto;
  return option;
}

TuneOption opt_level_option(const TuneSubject& subject) {
  const std::string& own = subject.baseline.opt_level;
  TuneOption option{.key = "opt_level", .release = own};
  if (own != "-O3") // With a profile, -O2 has not been seen to beat it.
    option.values = {{"O3", "-O3"}};
  if (has_flag(subject, "-O") || own == fast_math_level || !subject.is_release)
    option.stated = own;
  option.patch = [own](const BuildSettings& settings, Document& document) {
    // The level shapes the code that is instrumented, so a profile fits only its own.
    if (const std::string& level = settings.at("opt_level"); level != own)
      for (const char* stage : {"instrumented", "optimized"})
        for (const char* list : {"cflags", "ldflags"})
          add_flag(document, stage, list, level);
  };
  return option;
}

/// The levels of x86-64 that this machine runs, the likeliest to win first.
Strings instruction_sets_here() {
  Strings levels;
#ifdef __x86_64__
  for (const auto& [level, runs] : {std::pair("x86-64-v3", __builtin_cpu_supports("x86-64-v3")),
                                    {"x86-64-v4", __builtin_cpu_supports("x86-64-v4")},
                                    {"x86-64-v2", __builtin_cpu_supports("x86-64-v2")}})
    if (runs)
      levels.emplace_back(level);
#endif
  return levels;
}

TuneOption cpu_option(const TuneSubject& subject) {
  TuneOption option{.key = "cpu", .release = "any", .consent = "cpu"};
  for (const std::string& level : instruction_sets_here())
    option.values.push_back({level, level, [level](const BuildSettings& best) {
                               return best.at("cpu") == "any" || best.at("cpu") < level;
                             }});
  option.offer = "newer instruction sets, which older processors cannot run";
  if (subject.baseline.names_processor || has_flag(subject, "-march="))
    option.stated = option.release;
  option.patch = [](const BuildSettings& settings, Document& document) {
    if (settings.at("cpu") == "any")
      return;
    // A source may choose its code by the instruction set. Fused multiply-add would round
    // otherwise.
    for (const char* stage : {"instrumented", "optimized"})
      for (const char* list : {"cflags", "ldflags"})
        for (const std::string& flag : Strings{"-march=" + settings.at("cpu"), "-ffp-contract=off"})
          add_flag(document, stage, list, flag);
  };
  return option;
}

/// About four times the compiler's own limits. The counters go in before they apply, so the profile
/// stays.
void raise_inlining_limits(const BuildSettings& settings, Document& document) {
  if (settings.at("inlining") != "more")
    return;
  const bool is_gcc = settings.at("compiler").starts_with("gcc");
  const Strings options =
      is_gcc ? Strings{"--param=max-inline-insns-auto=120", "--param=max-inline-insns-single=600",
                       "--param=inline-unit-growth=200"}
             : Strings{"-mllvm=-inline-threshold=1000", "-mllvm=-hot-callsite-threshold=9000"};
  for (const std::string& option : options) {
    add_flag(document, "optimized", "cflags", option);
    if (is_gcc || does_lto(parse_lto_mode(settings.at("lto"))))
      add_flag(document, "optimized", "ldflags", is_gcc ? option : "-Wl," + option);
  }
}

TuneOption inlining_option(const TuneSubject& subject) {
  TuneOption option{.key = "inlining",
                    .release = "usual",
                    .values = {{"more-inlining", "more"}},
                    .patch = raise_inlining_limits};
  if (contains(join(subject.flags, " "), "-inline") || has_flag(subject, "-finline"))
    option.stated = option.release;
  return option;
}

} // namespace

std::vector<TuneOption> tune_options(const TuneSubject& subject) {
  return {
      compiler_option(subject),
      allocator_option(subject),
      non_pie_option(subject),
      switched(subject, "static_cxx", subject.baseline.can_link_cxx_statically,
               "a static C++ library"),
      varying_recipe(named(subject, "pgo", no_pgo, {{"no-pgo", no_pgo, leads_without_pgo}})),
      lto_option(subject),
      varying_recipe(named(subject, "pgo", no_pgo, {{"cs-pgo", "cs"}})),
      opt_level_option(subject),
      inlining_option(subject),
      cpu_option(subject),
      // Last, since each later candidate would pay for it.
      named(subject, "bolt", "off", {{"bolt", "auto"}}),
  };
}

} // namespace pgo_build

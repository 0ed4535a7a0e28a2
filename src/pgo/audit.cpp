#include "pgo_build/pgo/audit.hpp"

#include "pgo_build/build/build_system.hpp"
#include "pgo_build/journal/journal.hpp"
#include "pgo_build/pgo/stored.hpp"
#include "pgo_build/profile/profile.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace pgo_build {
namespace {

struct ProfiledFunction {
  std::string name;
  std::uint64_t hash = 0;
  std::uint64_t count = 0;
  bool compiled = false; ///< The build holds a function of this name.
  bool used = false;     ///< That function has the same control flow.
};

/// The functions that ran in training, marked with what the compiler looked up. pgo-build-cc keeps
/// that in notes beside each object.
class ProfiledFunctions {
public:
  ProfiledFunctions(const fs::path& profile, const ProfileTools& tools) {
    for_each_function(profile, tools, [&](const FunctionCounts& function) {
      if (function.context_sensitive || function.count == 0)
        return;
      const std::string_view name = function.name;
      const std::size_t split = name.rfind(';');
      const std::uint64_t file =
          split == std::string::npos ? 0 : hash_number(name.substr(0, split));
      by_key.emplace(hash_number(name.substr(split + 1), file),
                     ProfiledFunction{function.name, function.hash, function.count});
    });
  }

  void add_target(const Target& target) {
    const std::set<fs::path> sources(target.sources.begin(), target.sources.end());
    for (const fs::path& file : files_under(target.object_dir))
      if (file.extension() == ".pgo-notes")
        add_notes(file, sources);
  }

  void add_external(const JournalEntry& compile) {
    if (const fs::path notes = compile.output.string() + ".pgo-notes"; fs::exists(notes))
      add_notes(notes, {compile.source});
  }

  /// The key is a hash of the name, and for a static function of its file too.
  std::multimap<std::uint64_t, ProfiledFunction> by_key;
  bool has_notes = false;

private:
  void add_notes(const fs::path& notes, const std::set<fs::path>& sources) {
    std::size_t number = 0;
    std::optional<std::uint64_t> file; // A source that has left the target leaves its notes behind.
    for_each_line(notes, [&](std::string_view line) {
      if (++number == 2 &&
          (sources.contains(fs::path(line).lexically_normal()) || !line.starts_with('/'))) {
        file = hash_number(line);
        has_notes = true;
      } else if (const std::size_t blank = line.find(' '); file && blank != std::string::npos) {
        // The notes do not tell whether a function is static.
        for (const std::uint64_t scope : {std::uint64_t{0}, *file})
          mark(hash_number(line.substr(blank + 1), scope), line.substr(0, blank));
      }
    });
  }

  void mark(std::uint64_t key, std::string_view hash) {
    for (auto [found, end] = by_key.equal_range(key); found != end; ++found) {
      found->second.compiled = true;
      found->second.used = found->second.used || parse_unsigned(hash) == found->second.hash;
    }
  }
};

struct Audit {
  const BuildSystem& system;
  fs::path tree;
  Strings targets;
  fs::path profile; ///< The copy that the build read.
  fs::path llvm_profdata;
  bool front_end = false; ///< The compiler does not say which functions of such a profile it used.
  bool gated = false;     ///< A later step refuses a low share.

  void describe(Inputs& inputs) const {
    if (gated)
      inputs.value("the gate", "on");
  }

  Outcome<Applied> run(StepContext& context) const {
    if (front_end) {
      context.warn(
          "how much of a front-end profile applied cannot be measured; train with --pgo ir");
      return {};
    }
    ProfiledFunctions functions(profile, {context, llvm_profdata});
    system.model(tree)->for_each_needed(
        targets, [&](const Target& target) { functions.add_target(target); });
    for (const JournalEntry& compile : Journal(tree).compiles())
      if (compile.is_external)
        functions.add_external(compile);
    if (!functions.has_notes)
      throw failure("no compile of the optimized build read the profile",
                    "let the project keep the compile options and the compiler launcher that it is "
                    "given; docs/troubleshooting.md has more");
    double used = 0;
    double total = 0;
    std::vector<ProfiledFunction> lost;
    for (const auto& [key, function] : functions.by_key) {
      total += static_cast<double>(function.count);
      if (function.used) {
        used += static_cast<double>(function.count);
        continue;
      }
      lost.insert(std::ranges::upper_bound(lost, function.count, std::greater<>(),
                                           &ProfiledFunction::count),
                  function);
      lost.resize(std::min(lost.size(), most_lost_listed));
    }
    Applied found{.applied = total > 0 ? used / total : 0};
    for (const ProfiledFunction& function : lost)
      found.lost.push_back({function.name, function.count,
                            function.compiled ? "changed since training" : "not in this build"});
    judge_applied(found,
                  {.may_be_low = gated,
                   .has_changed_code = std::ranges::any_of(lost, &ProfiledFunction::compiled),
                   .before_the_list = "The hottest functions that lost their profile"},
                  context);
    return {.result = found};
  }
};

} // namespace

void judge_applied(const Applied& found, const AppliedRules& rules, StepContext& context) {
  constexpr double nearly_all = 0.99;
  const double applied = found.applied.value_or(0);
  Strings lines;
  for (const FunctionCount& function : found.lost)
    lines.push_back(
        fmt::format("{} ({}, count {})", function.name, function.problem, function.count));
  const std::string share = fmt::format("only {:.1f}% of the profile's counts", 100 * applied);
  if (applied < least_share_of_own_profile && !rules.may_be_low)
    throw failure("the profile belongs to another program, or is wholly stale: " + share +
                      " apply to this build",
                  "train again, with these sources and this compiler", lines);
  if (applied < (rules.has_changed_code ? nearly_all : enough_of_a_profile))
    context.warn(fmt::format("{} applied; train again. {}: {}", share, rules.before_the_list,
                             join(lines, ", ")));
}

StepRef<Applied> add_counter_audit(Plan& plan, const Step& step, const Tree& tree,
                                   const Profile& profile) {
  return plan.graph.add(step, [&plan, tree, profile](const Results& results) {
    Audit audit{.system = plan.build_system(),
                .tree = tree.path,
                .targets = tree.targets,
                .profile = stage_profile(plan, tree.name, profile, results),
                .llvm_profdata = plan.tools.compiler.profdata,
                .front_end = results[profile.step].flavor == "front-end",
                .gated = has_applied_gate(plan.request)};
    append_new(audit.targets, results[tree.build].install.targets);
    return audit;
  });
}

} // namespace pgo_build

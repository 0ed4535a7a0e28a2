#include "pgo_build/pgo/audit.hpp"

#include "pgo_build/build/stage.hpp"
#include "pgo_build/cmake/compile_commands.hpp"
#include "pgo_build/pgo/stored.hpp"
#include "pgo_build/profile/profile.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace pgo_build {
namespace {

constexpr double low_share = 0.9;
constexpr double foreign_share = 0.1;
constexpr std::size_t lost_functions_listed = 10;

/// A set of hashes. Clang's objects hold millions of names, most of them many times.
class HashSet {
public:
  void insert(std::uint64_t hash) {
    if (std::binary_search(items_.begin(), items_.begin() + sorted_, hash))
      return;
    items_.push_back(hash);
    if (std::ssize(items_) > sorted_ + 65536)
      settle();
  }

  void settle() {
    std::ranges::sort(items_);
    items_.erase(std::ranges::unique(items_).begin(), items_.end());
    sorted_ = std::ssize(items_);
  }

  [[nodiscard]] bool has(std::uint64_t hash) const {
    return std::ranges::binary_search(items_, hash);
  }

private:
  std::vector<std::uint64_t> items_;
  std::ptrdiff_t sorted_ = 0;
};

/// The functions that the compiler looked up in the profile, from the notes of pgo-build-cc.
class CompiledFunctions {
public:
  void add_target(const Target& target) {
    const std::set<fs::path> sources(target.sources.begin(), target.sources.end());
    for (const fs::path& file : files_under(target.object_dir))
      if (file.extension() == ".pgo-notes")
        add_notes(file, sources);
  }

  void add_external(const CompileEntry& compile) {
    const auto flag = std::ranges::find(compile.args, "-o");
    if (const fs::path notes = compile.directory / (flag[1] + ".pgo-notes"); fs::exists(notes))
      add_notes(notes, {compile.source.lexically_normal()});
  }

  void settle() {
    names_.settle();
    bodies_.settle();
  }

  [[nodiscard]] bool empty() const { return files_.empty(); }

  /// The notes do not tell which functions are static, so those of any file count, given that the
  /// profile's name holds the path of a file of this build.
  [[nodiscard]] bool holds(const FunctionCounts& function, bool same_body) const {
    const std::size_t split = function.name.rfind(';');
    if (split != std::string::npos && !files_.contains(function.name.substr(0, split)))
      return false;
    const std::string_view name = std::string_view(function.name).substr(split + 1);
    return same_body ? bodies_.has(hash_number(name, function.hash))
                     : names_.has(hash_number(name));
  }

private:
  void add_notes(const fs::path& notes, const std::set<fs::path>& sources) {
    std::size_t number = 0;
    bool current = false; // A source that has left the target leaves its notes behind.
    for_each_line(notes, [&](std::string_view line) {
      if (++number == 2 &&
          (sources.contains(fs::path(line).lexically_normal()) || !line.starts_with('/'))) {
        current = true;
        files_.emplace(line);
      } else if (const std::size_t blank = line.find(' '); current && blank != std::string::npos) {
        const std::string_view name = line.substr(blank + 1);
        names_.insert(hash_number(name));
        bodies_.insert(hash_number(name, parse_unsigned(line.substr(0, blank)).value_or(0)));
      }
    });
  }

  std::set<std::string> files_;
  HashSet names_;
  HashSet bodies_;
};

struct LostFunction {
  std::string name;
  std::uint64_t count = 0;
  bool changed = false; ///< Else the build does not hold it.
};

/// Warns of a low share and of changed functions, and refuses another program's profile.
Applied judge_applied(double applied, const std::vector<LostFunction>& hottest_lost, bool gated,
                      StepContext& context) {
  std::vector<FunctionCount> lost;
  Strings lines;
  bool any_changed = false;
  for (const LostFunction& function : hottest_lost) {
    const char* problem = function.changed ? "changed since training" : "not in this build";
    lost.push_back({function.name, function.count, problem});
    lines.push_back(fmt::format("{} ({}, count {})", function.name, problem, function.count));
    any_changed = any_changed || function.changed;
  }
  const std::string share = fmt::format("only {:.1f}% of the profile's counts", 100 * applied);
  if (applied < foreign_share && !gated)
    throw failure("the profile belongs to another program, or is wholly stale: " + share +
                      " apply to this build",
                  "train again, with these sources and this compiler", lines);
  if (applied < low_share || (any_changed && applied < 0.99))
    context.warn(fmt::format("{} applied; train again. The hottest functions that lost their "
                             "profile: {}",
                             share, join(lines, ", ")));
  return {applied, lost};
}

struct Audit {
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
    CompiledFunctions compiled;
    CodeModel(tree).for_each_needed(targets,
                                    [&](const Target& target) { compiled.add_target(target); });
    for_each_external_compile(tree,
                              [&](const CompileEntry& entry) { compiled.add_external(entry); });
    compiled.settle();
    if (compiled.empty())
      throw failure("no compile of the optimized build read the profile",
                    "let the project keep the compile options and the compiler launcher that it is "
                    "given; docs/troubleshooting.md has more");
    double used = 0;
    double total = 0;
    std::vector<LostFunction> lost;
    for_each_function(profile, {context, llvm_profdata}, [&](const FunctionCounts& function) {
      if (function.context_sensitive || function.count == 0)
        return;
      total += static_cast<double>(function.count);
      if (compiled.holds(function, true)) {
        used += static_cast<double>(function.count);
        return;
      }
      lost.insert(
          std::ranges::upper_bound(lost, function.count, std::greater<>(), &LostFunction::count),
          {function.name, function.count, compiled.holds(function, false)});
      lost.resize(std::min(lost.size(), lost_functions_listed));
    });
    return {.result = judge_applied(total > 0 ? used / total : 0, lost, gated, context)};
  }
};

} // namespace

StepRef<Applied> add_counter_audit(Plan& plan, const Step& step, const Tree& tree,
                                   const Profile& profile) {
  return plan.graph.add(step, [&plan, tree, profile](const Results& results) {
    Audit audit{.tree = tree.path,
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

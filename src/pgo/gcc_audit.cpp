// Measures how much of its profile a GCC build really used.
#include "pgo_build/build/build_system.hpp"
#include "pgo_build/journal/journal.hpp"
#include "pgo_build/pgo/audit.hpp"
#include "pgo_build/pgo/stored.hpp"
#include "pgo_build/profile/profile.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

/// One .gcda file, and what GCC makes of it.
struct ProfiledObject {
  std::string name; ///< Of its source, once that is known.
  std::uint64_t count = 0;
  std::uint64_t used = 0;
  std::string problem = "not in this build";
  Strings refused;    ///< The first few functions that GCC found no fitting counts for.
  bool moved = false; ///< A function fits, but was at another path or line.

  [[nodiscard]] std::uint64_t lost() const { return count - std::min(used, count); }

  void read_dump(std::string_view line) {
    if (line.starts_with("Read edge from "))
      used += parse_unsigned(line.substr(line.rfind(':') + 1)).value_or(0);
  }

  void read_warning(std::string_view line) {
    constexpr std::size_t most_named = 5;
    const Strings quoted = split(line, '\'');
    if (contains(line, "source locations for function"))
      moved = true;
    else if ((line.ends_with("coverage-mismatch]") || line.ends_with("missing-profile]")) &&
             quoted.size() > 2 && refused.size() < most_named)
      append_new(refused, {quoted[1]});
  }
};

/// Puts the compiled interfaces of C++20 modules back as they were, since a newer one would make
/// the next build compile its users again. GCC replaces one by a rename, so a hard link keeps it.
class KeptModules {
public:
  explicit KeptModules(const fs::path& tree) : files_(files_under(tree)) {
    std::erase_if(files_, [](const fs::path& file) { return file.extension() != ".gcm"; });
  }

  void during(const OutFolder& out, const std::function<void()>& compile) const {
    for (const fs::path& file : files_) {
      out.discard(kept(file));
      fs::create_hard_link(file, kept(file));
    }
    compile();
    for (const fs::path& file : files_) {
      fs::rename(kept(file), file);
      out.discard(kept(file)); // A rename does nothing if both names are of one file.
    }
  }

private:
  static fs::path kept(const fs::path& file) { return file.string() + ".kept"; }

  Paths files_;
};

struct GccAudit {
  fs::path tree;
  fs::path object_root;
  fs::path profile;   ///< The copy that the build read.
  bool gated = false; ///< A later step refuses a low share.

  void describe(Inputs& inputs) const {
    if (gated)
      inputs.value("the gate", "on");
  }

  Outcome<Applied> run(StepContext& context) const {
    std::vector<ProfiledObject> objects = hot_objects(context);
    const std::map<fs::path, JournalEntry> compiles = compiles_by_object();
    const KeptModules modules(tree);
    for (ProfiledObject& object : objects) {
      const auto compile = compiles.find(object_of_gcda(object.name, object_root));
      // make deletes a generated source that is an intermediate file, so its share is unknown.
      if (compile != compiles.end() && !fs::exists(compile->second.source))
        object.count = 0;
      else if (compile != compiles.end())
        modules.during(context.out(),
                       [&] { measure(object, compile->second, compile->first, context); });
    }
    return {.result = judge(std::move(objects), context)};
  }

private:
  /// Most objects hold next to nothing of the counts, and are not worth a compile.
  std::vector<ProfiledObject> hot_objects(StepContext& context) const {
    constexpr double negligible_share = 0.001;
    std::map<std::string, std::uint64_t> counts;
    double total = 0;
    for_each_function(profile, {context, {}}, [&](const FunctionCounts& function) {
      counts[function.name.substr(0, function.name.rfind(';'))] += function.count;
      total += static_cast<double>(function.count);
    });
    std::vector<ProfiledObject> objects;
    objects.reserve(counts.size());
    for (const auto& [name, count] : counts)
      objects.push_back({name, count});
    std::ranges::sort(objects, std::greater(), &ProfiledObject::count);
    for (double left_out = 0; !objects.empty(); objects.pop_back()) {
      left_out += static_cast<double>(objects.back().count);
      if (left_out > negligible_share * total)
        break;
    }
    return objects;
  }

  [[nodiscard]] std::map<fs::path, JournalEntry> compiles_by_object() const {
    std::map<fs::path, JournalEntry> compiles;
    for (const JournalEntry& entry : Journal(tree).compiles())
      compiles[fs::path(entry.output).replace_extension(".o")] = entry;
    return compiles;
  }

  static void measure(ProfiledObject& object, const JournalEntry& compile, const fs::path& file,
                      StepContext& context) {
    Command command{
        .args = compile.args_without_depfile(), .cwd = compile.directory, .env = {{"LC_ALL", "C"}}};
    // Only the ending may differ, since the rest is part of a static function's number.
    for (std::size_t i = 1; i < command.args.size(); ++i)
      if (command.args[i - 1] == "-o" ||
          (command.args[i].starts_with("-o") && command.args[i] != "-o"))
        command.args[i] = fs::path(command.args[i]).replace_extension(".audit");
    // Slim LTO output stops before the costly passes.
    append(command.args, {"-S", "-flto", "-fno-fat-lto-objects", "-fdump-ipa-profile=stdout",
                          "-Wmissing-profile", "-Wno-error", "-fdiagnostics-plain-output"});
    LineSplitter dump([&](std::string_view line) { object.read_dump(line); });
    context.check(command, "run again with --rerun optimized.build",
                  {.on_line = [&](std::string_view line) { object.read_warning(line); },
                   .on_stdout = [&](std::string_view bytes) { dump.feed(bytes); }});
    context.out().discard(fs::path(file).replace_extension(".audit"));
    object.name = compile.source;
    object.problem = object.refused.empty() ? "has lost functions since training"
                                            : "no counts fit " + join(object.refused, ", ");
  }

  Applied judge(std::vector<ProfiledObject> objects, StepContext& context) const {
    std::ranges::sort(objects, std::greater(), &ProfiledObject::lost);
    double total = 0;
    double applied = 0;
    Applied found;
    for (const ProfiledObject& object : objects) {
      total += static_cast<double>(object.count);
      applied += static_cast<double>(object.count - object.lost());
      if (object.lost() > 0 && found.lost.size() < most_lost_listed)
        found.lost.push_back({object.name, object.lost(), object.problem});
    }
    found.applied = total > 0 ? applied / total : 0;
    judge_applied(found,
                  {.may_be_low = gated || std::ranges::any_of(objects, &ProfiledObject::moved),
                   .has_changed_code = true,
                   .before_the_list = "GCC drops the counts of a changed function, and of a static "
                                      "one whose file has another path. The most were lost in"},
                  context);
    return found;
  }
};

} // namespace

fs::path object_of_gcda(const fs::path& profile, const fs::path& root) {
  return (root /
          replace_all(replace_all(profile.stem().string(), "#", "/"), "^", "..").append(".o"))
      .lexically_normal();
}

StepRef<Applied> add_gcc_audit(Plan& plan, const Step& step, const Tree& tree,
                               const Profile& profile) {
  return plan.graph.add(step, [&plan, tree, profile](const Results& results) {
    return GccAudit{tree.path, plan.build_system().object_root(tree.path),
                    stage_profile(plan, tree.name, profile, results),
                    has_applied_gate(plan.request)};
  });
}

} // namespace pgo_build

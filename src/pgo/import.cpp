#include "pgo_build/pgo/import.hpp"

#include "pgo_build/pgo/scheme.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

struct Import {
  std::string title; ///< Who asked for them.
  Paths paths;
  std::string kind; ///< The kind that the build can use.
  Toolchain toolchain;
  fs::path output;

  [[nodiscard]] Commands preview() const {
    return {{.args = {"mkdir", "-p", output.parent_path()}, .cwd = "/"},
            merge_command(toolchain, inputs(), output)};
  }

  void describe(Inputs& described) const {
    described.commands(preview());
    for (const fs::path& path : paths)
      described.file(path);
  }

  Outcome<ProfileInfo> run(StepContext& context) const {
    const ProfileTools tools{context, toolchain.profdata};
    context.out().discard(output);
    fs::create_directories(output.parent_path());
    try {
      require_kind();
      merge_profiles(inputs(), output, tools);
    } catch (const Error& error) {
      throw Error(error.code, title + ": " + error.what(), error.fix, error.evidence);
    }
    const ProfileSummary summary = summarize_profile(output, tools);
    if (summary.total_count == 0)
      throw bad_input(title + " has an empty profile", "train again", {paths.front()});
    return {.result = profile_info(summary, output, context), .outputs = {output}};
  }

private:
  /// The merge refuses to mix kinds, so the first path speaks for all.
  void require_kind() const {
    const std::string found = profile_kind(paths.front());
    if (found != kind)
      throw bad_input(
          fmt::format("the profile is of the kind \"{}\", but this build with {} needs \"{}\"",
                      found, toolchain.name(), kind),
          "choose the --pgo mode and the --compiler that made the profile");
  }

  [[nodiscard]] std::vector<WeightedInput> inputs() const {
    std::vector<WeightedInput> all;
    for (const fs::path& path : paths)
      all.push_back({1, path});
    return all;
  }
};

} // namespace

StepRef<ProfileInfo> add_import(Plan& plan, const std::string& id, const std::string& title,
                                const Paths& paths, const fs::path& output) {
  const Tools& tools = plan.tools;
  const Import import{title, paths, scheme_for(plan).profile_kind,
                      tools.profile_reader.value_or(tools.compiler), output};
  StepRef<ProfileInfo> step =
      plan.graph.add({id, tools.profile_reader ? StepIds() : plan.with_compiler()},
                     [import](const Results&) { return import; });
  plan.quick_checks.push_back(step);
  return step;
}

} // namespace pgo_build

#include "pgo_build/pgo/import.hpp"

#include "pgo_build/build/stage.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/pgo/stored.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

struct Import {
  std::string title; ///< Who asked for them.
  Paths paths;
  std::string kind; ///< The kind that the build can use.
  Toolchain toolchain;
  fs::path output;
  ProfilePlaces places; ///< Where the files that an exported profile names are now.
  fs::path build;

  [[nodiscard]] Commands preview() const {
    return {{.args = {"mkdir", "-p", output.parent_path()}, .cwd = "/"},
            merge_command(toolchain, inputs(), output)};
  }

  void describe(Inputs& described) const {
    described.commands(preview());
    for (const fs::path& path : paths)
      described.file(path);
    if (!places.source.empty())
      described.value("the source folder", places.source);
  }

  Outcome<ProfileInfo> run(StepContext& context) const {
    const ProfileTools tools{context, toolchain.profdata};
    context.out().discard(output);
    fs::create_directories(output.parent_path());
    try {
      require_kind();
      const TemporaryFolder local;
      std::vector<WeightedInput> all = inputs();
      for (std::size_t i = 0; i < paths.size(); ++i) {
        if (!is_export(paths[i]))
          continue;
        const fs::path copy = local.path() / std::to_string(i);
        write_local_profile(std::exchange(all[i].path, copy), copy,
                            read_origin(paths[i])["files"].get<PortableFiles>(), places, build,
                            tools);
      }
      merge_profiles(all, output, tools);
    } catch (const Error& error) {
      throw error.prefixed(title + ": ");
    }
    const ProfileSummary summary = summarize_profile(output, tools);
    if (summary.total_count == 0)
      throw bad_input(title + " has an empty profile", "train again", {paths.front()});
    return {.result = profile_info(summary, output, context), .outputs = {output}};
  }

private:
  /// The merge refuses to mix kinds, so the first path speaks for all.
  void require_kind() const {
    const std::string found = profile_kind(profile_in(paths.front()));
    if (found != kind)
      throw bad_input(
          fmt::format("the profile is of the kind \"{}\", but this build with {} needs \"{}\"",
                      found, toolchain.name(), kind),
          "choose the --pgo mode and the --compiler that made the profile");
  }

  [[nodiscard]] std::vector<WeightedInput> inputs() const {
    std::vector<WeightedInput> all;
    for (const fs::path& path : paths)
      all.push_back({1, profile_in(path)});
    return all;
  }
};

} // namespace

StepRef<ProfileInfo> add_import(Plan& plan, const std::string& id, const std::string& title,
                                const Paths& paths, const fs::path& output) {
  const Tools& tools = plan.tools;
  Import import{title,
                paths,
                scheme_for(plan).profile_kind,
                tools.profile_reader.value_or(tools.compiler),
                output,
                std::ranges::any_of(paths, is_export) ? profile_places(plan.request)
                                                      : ProfilePlaces(),
                plan.layout.tree(training_stage_spec(plan).name)};
  StepRef<ProfileInfo> step =
      plan.graph.add({id, tools.profile_reader ? StepIds() : plan.with_compiler()},
                     [import](const Results&) { return import; });
  plan.quick_checks.push_back(step);
  return step;
}

} // namespace pgo_build

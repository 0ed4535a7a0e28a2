#include "pgo_build/plan/built_tree.hpp"

#include "pgo_build/plan/project.hpp"

namespace pgo_build {
namespace {

void collect_test_files(const fs::path& folder, Paths& files) {
  const fs::path script = folder / "CTestTestfile.cmake";
  if (!fs::exists(script))
    return;
  files.push_back(script);
  for_each_line(script, [&](std::string_view line) {
    const Strings parts = split(line, '"');
    if (line.starts_with("subdirs(") && parts.size() > 1)
      collect_test_files(folder / parts[1], files);
    if (line.starts_with("add_test("))
      for (const std::string& part : parts)
        if (contains(part, "/"))
          files.emplace_back(part);
  });
}

} // namespace

BuiltTree read_built_tree(const Project& project, const fs::path& tree, const Strings& targets,
                          bool install) {
  const CodeModel model(tree);
  BuiltTree built{.revision = CodeModel::revision(tree)};
  if (install)
    built.install = model.install_rules();
  Strings wanted = targets;
  append_new(wanted, built.install.targets);
  model.for_each_needed(wanted, [&](const Target& target) {
    if (target.is_loadable() || (!target.file.empty() && contains(wanted, target.name)))
      built.targets[target.name] = {target.type, target.file};
    else if (const fs::path link = project.program_of(model, target); !link.empty())
      built.targets[target.name] = {"EXECUTABLE", link};
  });
  collect_test_files(tree, built.test_files);
  return built;
}

} // namespace pgo_build

#include "pgo_build/actions/built_tree.hpp"

#include "pgo_build/support/elf.hpp"

namespace pgo_build {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuiltTarget, type, file, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InstallRules, targets, files, optional_files, scripts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuiltTree, revision, targets, install, test_files, generation)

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
        if (part.starts_with('/'))
          files.emplace_back(part);
  });
}

/// In LLVM's multicall build a tool's target only depends on the one program, whose build leaves a
/// link with the tool's name beside it. Empty for any other target.
fs::path multicall_link(const CodeModel& model, const Target& target) {
  if (target.type != "UTILITY" || !contains(target.dependencies, "llvm-driver"))
    return {};
  const fs::path link = model.target("llvm-driver").file.parent_path() / target.name;
  return is_elf(link) ? link : fs::path();
}

} // namespace

BuiltTree BuiltTree::from(const Json& facts) {
  return facts.empty() ? BuiltTree() : facts.get<BuiltTree>();
}

Json BuiltTree::to_facts() const { return *this; }

BuiltTree read_built_tree(const fs::path& tree, const Strings& targets, bool install) {
  const CodeModel model(tree);
  BuiltTree built{.revision = CodeModel::revision(tree)};
  if (install)
    built.install = model.install_rules();
  Strings wanted = targets;
  append_new(wanted, built.install.targets);
  model.for_each_needed(wanted, [&](const Target& target) {
    if (target.is_loadable() || (!target.file.empty() && contains(wanted, target.name)))
      built.targets[target.name] = {target.type, target.file};
    else if (const fs::path link = multicall_link(model, target); !link.empty())
      built.targets[target.name] = {"EXECUTABLE", link};
  });
  collect_test_files(tree, built.test_files);
  return built;
}

} // namespace pgo_build

#include "pgo_build/buildsys/afresh/journal_model.hpp"

#include "pgo_build/buildsys/dependencies.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/error.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

std::string language_of_source(const fs::path& source) {
  const std::string ending = source.extension();
  if (contains({".s", ".S", ".sx"}, ending))
    return "ASM";
  return ending == ".c" ? "C" : "CXX";
}

void add_own_object(const JournalEntry& compile, Target& target) {
  if (target.own_objects.insert(compile.output).second)
    target.sources.push_back(compile.source);
}

} // namespace

JournalModel::JournalModel(fs::path tree, fs::path build_folder, const Strings& names,
                           const std::map<std::string, fs::path>& declared)
    : tree_(std::move(tree)), build_folder_(std::move(build_folder)), journal_(tree_) {
  journal_.for_each([&](const JournalEntry& entry) {
    if (entry.succeeded && is_within(entry.output, tree_))
      (entry.kind == JobKind::Link ? links_ : compiles_)[entry.output] = entry;
  });
  for (const fs::path& file : files_under(tree_))
    if (is_plain_file(file) &&
        (links_.contains(file) ? is_elf(file) : file.extension() == ".a" && is_archive(file)))
      spellings_[file] = spellings_of(file);
  for (const std::string& name : names) {
    const fs::path file =
        declared.contains(name) ? journal_.respelled(declared.at(name)) : resolve(name);
    if (spellings_.contains(file))
      files_[name] = file;
  }
  for (const auto& [name, file] : declared)
    if (const fs::path own = journal_.respelled(file);
        spellings_.contains(own) && name_of(own).empty())
      files_.emplace(name, own);
  name_other_files();
}

/// Each by its file's name if that is unique, and else by its path.
void JournalModel::name_other_files() {
  std::map<std::string, int> uses;
  for (const auto& [file, spellings] : spellings_)
    ++uses[file.filename()];
  for (const auto& [file, spellings] : spellings_)
    if (const std::string name = file.filename(); name_of(file).empty())
      files_.emplace(uses[name] == 1 && !has(name) ? name : spellings.front(), file);
}

/// Its path from the build folder, and then those of the links and the libtool files that stand
/// for it.
Strings JournalModel::spellings_of(const fs::path& file) const {
  Paths paths{file};
  const bool is_library = contains(file.filename().string(), ".so");
  if (is_library)
    for (const fs::directory_entry& entry : fs::directory_iterator(file.parent_path()))
      if (entry.is_symlink() && real_path(entry.path()) == real_path(file))
        paths.push_back(entry.path());
  if (file.parent_path().filename() == ".libs") {
    const fs::path above = file.parent_path().parent_path();
    for (const fs::path& path : Paths(paths))
      paths.push_back(above / path.filename());
    const std::string stem = file.filename().string().substr(
        0, file.filename().string().rfind(is_library ? ".so" : ".a"));
    if (is_library || !fs::exists(file.parent_path() / (stem + ".so")))
      paths.push_back(above / (stem + ".la"));
  }
  Strings spellings;
  for (const fs::path& path : paths)
    spellings.push_back(path.lexically_relative(build_folder_));
  return spellings;
}

fs::path JournalModel::resolve(const std::string& name) {
  const fs::path path = fs::path(name).lexically_normal();
  Paths namesakes;
  for (const auto& [file, spellings] : spellings_) {
    if (contains(spellings, path.string()))
      return file;
    if (std::ranges::any_of(spellings,
                            [&](const fs::path& spelling) { return spelling.filename() == path; }))
      namesakes.push_back(file);
  }
  if (fs::path copy = adopt_copy((build_folder_ / path).lexically_normal()); !copy.empty())
    return copy;
  if (namesakes.size() > 1) {
    Strings paths;
    for (const fs::path& file : namesakes)
      paths.push_back(spellings_.at(file).front());
    throw bad_input("the build makes several files named " + name, "give the target's path", paths);
  }
  return namesakes.empty() ? "" : namesakes.front();
}

/// Takes in a file that the makefile copied or renamed after its link. Empty if it is none.
fs::path JournalModel::adopt_copy(const fs::path& file) {
  if (!is_plain_file(file) || !is_elf(file) || !is_within(file, tree_))
    return {};
  const std::string id = read_elf(file).build_id;
  for (const auto& [output, link] : links_) {
    if (is_elf(output) ? !id.empty() && read_elf(output).build_id == id
                       : output.native().starts_with(file.native())) {
      links_[file] = link;
      spellings_[file] = spellings_of(file);
      return file;
    }
  }
  return {};
}

/// Empty if it has none yet.
std::string JournalModel::name_of(const fs::path& file) const {
  const auto found =
      std::ranges::find_if(files_, [&](const auto& entry) { return entry.second == file; });
  return found == files_.end() ? "" : found->first;
}

Strings JournalModel::target_names() const {
  Strings names;
  for (const auto& [name, file] : files_)
    names.push_back(name);
  return names;
}

Target JournalModel::target(const std::string& name) const {
  Target target{.name = name, .type = TargetKind::StaticLibrary, .file = files_.at(name)};
  const auto link = links_.find(target.file);
  if (link == links_.end()) {
    add_members(target);
    return target;
  }
  const JournalEntry& entry = link->second;
  target.type = contains(entry.args, "-shared") ? TargetKind::SharedLibrary : TargetKind::Program;
  target.link_flags = entry.args;
  add_inputs(entry, target);
  return target;
}

/// `ar` does not pass through pgo-build-cc, so a member is told by its name and contents.
void JournalModel::add_members(Target& archive) const {
  std::multimap<fs::path, const JournalEntry*> by_name;
  for (const auto& [object, compile] : compiles_)
    by_name.emplace(object.filename(), &compile);
  for_each_member(archive.file, [&](const std::string& member, std::string_view bytes) {
    auto [found, end] = by_name.equal_range(member);
    while (found != end && is_plain_file(found->second->output) &&
           (fs::file_size(found->second->output) != bytes.size() ||
            read_file(found->second->output) != bytes))
      ++found;
    if (found != end)
      add_own_object(*found->second, archive);
    else
      archive.prebuilt = {archive.file};
  });
}

void JournalModel::add_inputs(const JournalEntry& link, Target& target) const {
  Paths inputs = linked_files_in(journal_.depfile_of(link.output), link.directory);
  for (const std::string& word : link.args)
    if (!word.starts_with('-'))
      inputs.push_back(link.directory / word);
  std::set<fs::path> seen{link.output, target.file};
  for (const fs::path& input : inputs) {
    std::error_code no_path;
    const fs::path file = journal_.respelled(fs::weakly_canonical(input, no_path));
    if (!is_within(file, tree_) || is_within(file, tree_ / wrapper_folder_name) ||
        !seen.insert(file).second)
      continue;
    if (compiles_.contains(file))
      add_own_object(compiles_.at(file), target);
    else if (const std::string library = name_of(file); !library.empty())
      target.dependencies.push_back(library);
    else if (is_elf(file))
      target.prebuilt.push_back(file);
  }
}

std::vector<CompileGroup> JournalModel::compile_groups(const std::string& name) const {
  std::vector<CompileGroup> groups;
  for (const fs::path& object : target(name).own_objects) {
    const JournalEntry& compile = compiles_.at(object);
    groups.push_back(
        {language_of_source(compile.source), join(compile.args, " "), {compile.source}});
  }
  return groups;
}

InstallRules JournalModel::install_rules() const {
  InstallRules rules;
  for (const auto& [name, file] : files_)
    if (links_.contains(file) && contains(links_.at(file).args, "-shared"))
      rules.targets.push_back(name);
  return rules;
}

bool JournalModel::has_stray_objects() const {
  std::set<fs::path> held;
  for_each_needed(target_names(), [&](const Target& target) {
    held.insert(target.own_objects.begin(), target.own_objects.end());
  });
  return std::ranges::any_of(compiles_, [&](const auto& compile) {
    return !held.contains(compile.first) && fs::exists(compile.first);
  });
}

} // namespace pgo_build

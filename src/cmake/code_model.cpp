#include "pgo_build/cmake/code_model.hpp"

#include "pgo_build/support/error.hpp"
#include "pgo_build/support/quote.hpp"

#include <set>

namespace pgo_build {
namespace {

fs::path reply_folder(const fs::path& build) { return build / ".cmake/api/v1/reply"; }

/// Reads a reply without the parts that make up most of its size.
Json read_reply(const fs::path& build, const std::string& name) {
  const auto wanted = [](int, Json::parse_event_t event, const Json& parsed) {
    return event != Json::parse_event_t::key ||
           (parsed != "backtraceGraph" && parsed != "compileGroups" && parsed != "sourceGroups");
  };
  return Json::parse(read_file(reply_folder(build) / name), wanted);
}

const Json& list_at(const Json& object, const char* key) {
  static const Json none = Json::array();
  return object.contains(key) ? object[key] : none;
}

fs::path resolved(const fs::path& base, const Json& path) {
  return (base / path.get<std::string>()).lexically_normal();
}

/// The file that answers a query; empty in a tree that was configured without that query.
std::string reply_to(const fs::path& build, const std::string& query) {
  return read_reply(build, CodeModel::revision(build))
      .value(Json::json_pointer("/reply/client-pgo-build/" + query + "/jsonFile"), "");
}

} // namespace

void CodeModel::request(const fs::path& build) {
  for (const char* query : {"codemodel-v2", "cmakeFiles-v1", "toolchains-v1"})
    write_if_changed(build / ".cmake/api/v1/query/client-pgo-build" / query, "");
}

// CMake names each reply by a hash of its contents, which hold the names of those below it.
std::string CodeModel::digest(const fs::path& build) { return reply_to(build, "codemodel-v2"); }

Paths CodeModel::configure_inputs(const fs::path& build) {
  const Json reply = read_reply(build, reply_to(build, "cmakeFiles-v1"));
  const fs::path source = reply.at("paths").at("source").get<std::string>();
  std::set<fs::path> files;
  for (const Json& input : reply.at("inputs"))
    files.insert(resolved(source, input.at("path")));
  return {files.begin(), files.end()};
}

Paths CodeModel::compiler_folders(const fs::path& build) {
  const std::string name = reply_to(build, "toolchains-v1");
  const Json reply = name.empty() ? Json::object() : read_reply(build, name);
  std::set<fs::path> folders;
  for (const Json& toolchain : list_at(reply, "toolchains")) {
    const Json implicit = toolchain.value(Json::json_pointer("/compiler/implicit"), Json::object());
    for (const char* key : {"includeDirectories", "linkDirectories"})
      for (const Json& folder : list_at(implicit, key))
        folders.insert(resolved(build, folder));
  }
  return {folders.begin(), folders.end()};
}

std::string CodeModel::revision(const fs::path& build) {
  std::string newest;
  std::error_code no_reply;
  for (const fs::directory_entry& entry : fs::directory_iterator(reply_folder(build), no_reply))
    if (const std::string name = entry.path().filename(); name.starts_with("index-"))
      newest = std::max(newest, name);
  if (newest.empty())
    throw failure("CMake wrote no description of " + build.string(),
                  "delete that folder and run again");
  return newest;
}

CodeModel::CodeModel(fs::path build) : build_(std::move(build)) {
  const Json model = read_reply(build_, reply_to(build_, "codemodel-v2"));
  source_ = model.at("paths").at("source").get<std::string>();
  const Json& configuration = model.at("configurations").at(0);
  for (const Json& target : configuration.at("targets")) {
    target_files_[target.at("name")] = target.at("jsonFile");
    names_by_id_[target.at("id")] = target.at("name");
  }
  for (const Json& directory : configuration.at("directories")) {
    directories_.push_back({resolved(build_, directory.at("build")), directory.at("jsonFile"), {}});
    if (directory.contains("parentIndex"))
      directories_.back().parent = directory["parentIndex"].get<std::size_t>();
  }
}

Strings CodeModel::target_names() const {
  Strings names;
  for (const auto& [name, file] : target_files_)
    names.push_back(name);
  return names;
}

Target CodeModel::target(const std::string& name) const {
  const Json json = read_reply(build_, target_files_.at(name));
  Target target{.name = name, .type = json.at("type").get<TargetKind>()};
  target.object_dir =
      (resolved(build_, json.at("paths").at("build")) / "CMakeFiles" / (name + ".dir"));
  if (target.is_loadable() || target.type == TargetKind::StaticLibrary)
    target.file = resolved(build_, json.at("artifacts").at(0).at("path"));
  for (const Json& source : list_at(json, "sources")) {
    const std::string path = source.at("path");
    if (source.contains("compileGroupIndex"))
      target.sources.push_back(resolved(source_, path));
    else if (path.ends_with(".o") || path.ends_with(".obj"))
      target.objects.push_back(resolved(source_, path));
  }
  if (json.contains("link"))
    for (const Json& fragment : list_at(json["link"], "commandFragments"))
      append(target.link_flags, shell_split(fragment.at("fragment").get<std::string>()));
  for (const Json& dependency : list_at(json, "dependencies"))
    if (const auto known = names_by_id_.find(dependency.at("id")); known != names_by_id_.end())
      target.dependencies.push_back(known->second);
  return target;
}

std::vector<CompileGroup> CodeModel::compile_groups(const std::string& target) const {
  const Json json = read_json(reply_folder(build_) / target_files_.at(target));
  std::vector<CompileGroup> groups;
  for (const Json& group : list_at(json, "compileGroups")) {
    Strings fragments;
    for (const Json& fragment : list_at(group, "compileCommandFragments"))
      fragments.push_back(fragment.at("fragment"));
    groups.push_back({group.at("language"), join(fragments, " "), {}});
    for (const std::size_t index : group.at("sourceIndexes"))
      groups.back().sources.push_back(resolved(source_, json.at("sources").at(index).at("path")));
  }
  return groups;
}

std::string CodeModel::after_link_of(const Target& target) const {
  if (const fs::path rules = target.object_dir / "build.make"; fs::exists(rules)) {
    const std::string text = read_file(rules);
    return text.substr(std::min(text.find("link.txt --verbose"), text.size()));
  }
  std::string last;
  std::string found;
  for_each_line(build_ / "build.ninja", [&](std::string_view line) {
    if (line.starts_with("  POST_BUILD = "))
      last = line;
    else if (line.starts_with("  TARGET_FILE = ") &&
             contains(line, target.file.filename().string()))
      found += last;
  });
  return found;
}

void CodeModel::add_install_rule(const Json& rule, InstallRules& rules) const {
  const bool optional = rule.value("isOptional", false);
  rules.runs_code = rules.runs_code || rule.at("type") == "code" || rule["type"] == "script";
  if (rule.contains("scriptFile"))
    rules.optional_files.push_back(resolved(source_, rule["scriptFile"]));
  if (rule.at("type") == "target") {
    if (!optional && names_by_id_.contains(rule.at("targetId")))
      append_new(rules.targets, {names_by_id_.at(rule["targetId"])});
  } else if (rule["type"] != "export") {
    for (const Json& path : list_at(rule, "paths"))
      (optional ? rules.optional_files : rules.files)
          .push_back(resolved(source_, path.is_string() ? path : path.at("from")));
  }
}

InstallRules CodeModel::install_rules() const {
  InstallRules rules;
  std::vector<std::string> scripts; // By directory; empty where `cmake --install` does not go.
  for (const Directory& directory : directories_) {
    // The model also lists the rules of EXCLUDE_FROM_ALL folders, which no script includes.
    const fs::path script = directory.build / "cmake_install.cmake";
    const bool reached =
        fs::exists(script) &&
        (!directory.parent || contains(scripts.at(*directory.parent), script.string()));
    scripts.push_back(reached ? read_file(script) : "");
    if (!reached)
      continue;
    rules.scripts.push_back(script);
    const Json json = read_reply(build_, directory.json_file);
    for (const Json& rule : list_at(json, "installers"))
      if (!rule.value("isExcludeFromAll", false))
        add_install_rule(rule, rules);
  }
  return rules;
}

} // namespace pgo_build

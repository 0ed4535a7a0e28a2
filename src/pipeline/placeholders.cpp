// Finding placeholders, and giving each its value.
#include "pgo_build/pipeline/placeholders.hpp"

#include "pgo_build/pipeline/located_json.hpp"

namespace pgo_build {
namespace {

constexpr std::string_view target_prefix = "target:";

void check_placeholder_name(const std::string& name) {
  static const Strings fixed = {"source", "build", "work", "jobs",
                                "bin",    "cc",    "cxx",  "link_flags"};
  if (contains(fixed, name) || (name.starts_with(target_prefix) && name != target_prefix))
    return;
  const std::string guess =
      contains(name, ":") && !contains(name, ":-")
          ? "target:NAME"
          : nearest(to_lower(name), split(join(fixed, " ") + " target:NAME", ' '));
  throw bad_input("unknown placeholder " + cited("${" + name + "}"),
                  "did you mean ${" + guess + "}? For a literal ${, write $${",
                  {"valid placeholders: ${target:NAME}, ${" + join(fixed, "}, ${") + "}"});
}

/// The text with `$${` undone, and each placeholder replaced by what `replace` makes of its name.
template <typename Replace> std::string substitute(std::string_view text, Replace replace) {
  std::string result;
  for (std::size_t at = 0; (at = text.find("${")) != std::string_view::npos;) {
    result += text.substr(0, at);
    if (at > 0 && text[at - 1] == '$') {
      result += '{';
      text.remove_prefix(at + 2);
      continue;
    }
    const std::size_t end = text.find_first_of("${}", at + 2);
    if (end == std::string_view::npos || text[end] != '}')
      throw bad_input("unclosed placeholder " + cited(text.substr(at)),
                      "end it with }; for a literal ${, write $${");
    const std::string name(text.substr(at + 2, end - at - 2));
    check_placeholder_name(name);
    result += replace(name);
    text.remove_prefix(end + 1);
  }
  return result.append(text);
}

std::string placeholder_value(const std::string& name, const Placeholders& values) {
  if (name.starts_with(target_prefix))
    return values.target(name.substr(target_prefix.size()));
  if (name == "bin")
    return values.bin();
  static const std::map<std::string, std::string Placeholders::*> texts{
      {"source", &Placeholders::source},
      {"build", &Placeholders::build},
      {"work", &Placeholders::work},
      {"jobs", &Placeholders::jobs},
      {"cc", &Placeholders::cc},
      {"cxx", &Placeholders::cxx},
      {"link_flags", &Placeholders::link_flags}};
  return values.*texts.at(name);
}

Strings templates_of(const RunWork& work) { return work.args; }
Strings templates_of(const ShellWork& work) { return {work.line}; }
Strings templates_of(const TestWork& work) { return work.args; }
Strings templates_of(const ProfileWork& work) { return work.paths; }

Strings templates_of(const BuildWork& work) {
  Strings texts = {work.source};
  append(texts, work.targets);
  for (const auto& [name, value] : work.defines)
    texts.push_back(value);
  for (const Replay& replay : work.replay) {
    texts.push_back(replay.under);
    append(texts, replay.flags);
  }
  return texts;
}

} // namespace

std::string expand(std::string_view text, const Placeholders& values) {
  return substitute(text, [&](const std::string& name) { return placeholder_value(name, values); });
}

std::string expand_for_shell(std::string_view line, const Placeholders& values) {
  return expand_shell_line(line, values).text;
}

ShellLine expand_shell_line(std::string_view line, const Placeholders& values) {
  if (line.find(value_mark) != std::string_view::npos)
    throw bad_input("the shell line " + cited(line) + " holds a NUL character", "remove it");
  std::vector<MarkedValue> found;
  const std::string marked = substitute(line, [&](const std::string& name) {
    found.push_back({name, placeholder_value(name, values)});
    return value_mark;
  });
  return fill_shell_line(marked, found);
}

WorkloadUses uses_of(const Workload& workload) {
  Strings texts = std::visit([](const auto& work) { return templates_of(work); }, workload.work);
  for (const auto& [name, value] : workload.env)
    texts.push_back(value);
  append(texts, {workload.cwd, workload.stdin_file});
  append(texts, workload.inputs);
  if (const auto& service = workload.service)
    for (const Strings* command : {&service->run, &service->ready, &service->stop})
      append(texts, *command);

  WorkloadUses uses{.tree = std::holds_alternative<TestWork>(workload.work)};
  for (const std::string& text : texts)
    substitute(text, [&](const std::string& name) {
      if (name.starts_with(target_prefix))
        append_new(uses.targets, {name.substr(target_prefix.size())});
      uses.tree = uses.tree || name == "build";
      uses.bin = uses.bin || name == "bin";
      uses.jobs = uses.jobs || name == "jobs";
      uses.link_flags = uses.link_flags || name == "link_flags";
      return "";
    });
  for (const std::string& name : uses.targets)
    if (const std::string start = "${" + std::string(target_prefix) + name + "} ";
        (texts.front() + " ").starts_with(start))
      uses.started = name;
  return uses;
}

} // namespace pgo_build

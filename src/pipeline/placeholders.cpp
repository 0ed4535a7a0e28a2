// Finding placeholders, and giving each its value.
#include "pgo_build/pipeline/placeholders.hpp"

#include "pgo_build/pipeline/located_json.hpp"
#include "pgo_build/pipeline/shell_line.hpp"

#include <set>

namespace pgo_build {
namespace {

constexpr std::string_view target_prefix = "target:";

void check_placeholder_name(const std::string& name) {
  static const Strings fixed = {"source", "build", "work", "jobs"};
  if (contains(fixed, name) || (name.starts_with(target_prefix) && name != target_prefix))
    return;
  const std::string guess =
      contains(name, ":") && !contains(name, ":-")
          ? "target:NAME"
          : nearest(to_lower(name), {"source", "build", "work", "jobs", "target:NAME"});
  throw bad_input("unknown placeholder " + cited("${" + name + "}"),
                  "did you mean ${" + guess + "}? For a literal ${, write $${",
                  {"valid placeholders: ${target:NAME}, ${source}, ${build}, ${work}, ${jobs}"});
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
  if (name == "source")
    return values.source;
  if (name == "build")
    return values.build;
  if (name == "work")
    return values.work;
  if (name == "jobs")
    return values.jobs;
  return values.target(name.substr(target_prefix.size()));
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

Strings templates_of(const RunWork& work) { return work.args; }
Strings templates_of(const ShellWork& work) { return {work.line}; }
Strings templates_of(const CtestWork& work) { return work.args; }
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

Strings plain_words(std::string_view line, const Placeholders& values) {
  return expand_shell_line(line, values).plain_words;
}

Strings placeholders_in(const Workload& workload) {
  Strings texts = std::visit([](const auto& work) { return templates_of(work); }, workload.work);
  for (const auto& [name, value] : workload.env)
    texts.push_back(value);
  append(texts, {workload.cwd, workload.stdin_file});
  append(texts, workload.inputs);
  if (const auto& service = workload.service)
    for (const Strings* command : {&service->run, &service->ready, &service->stop})
      append(texts, *command);

  Strings names;
  std::set<std::string> seen;
  for (const std::string& text : texts)
    substitute(text, [&](const std::string& name) {
      if (seen.insert(name).second)
        names.push_back(name);
      return "";
    });
  return names;
}

} // namespace pgo_build

#include "pgo_build/engine/graph.hpp"

#include <fmt/format.h>

namespace pgo_build {

StepIds Step::waits() const {
  StepIds all = needs;
  all.insert(all.end(), after.begin(), after.end());
  return all;
}

StepId Graph::add(Step step) {
  std::vector<std::size_t> waits;
  for (const StepId& earlier : step.waits())
    waits.push_back(index_of(earlier));
  if (!index_.emplace(step.id, steps_.size()).second)
    throw bad_input("two steps would be named " + step.id, "give the workload another name");
  waits_.push_back(std::move(waits));
  return {steps_.emplace_back(std::move(step)).id};
}

std::size_t Graph::index_of(const std::string& id) const {
  if (has(id))
    return index_.at(id);
  Strings ids;
  for (const Step& step : steps_)
    ids.push_back(step.id);
  throw bad_input(fmt::format("this pipeline has no step \"{}\"", id),
                  fmt::format("did you mean \"{}\"? --graph shows every step", nearest(id, ids)));
}

std::vector<bool> Graph::select(const std::string& until) const {
  std::vector<bool> selected(steps_.size(), until.empty());
  if (!until.empty())
    selected[index_of(until)] = true;
  for (std::size_t i = steps_.size(); i-- > 0;)
    if (selected[i])
      for (const std::size_t earlier : waits_[i])
        selected[earlier] = true;
  return selected;
}

Commands Graph::preview(const std::string& until) const {
  const std::vector<bool> selected = select(until);
  Commands commands;
  for (std::size_t i = 0; i < steps_.size(); ++i)
    if (selected[i])
      for (Command& command : steps_[i].action(Results())->preview())
        commands.push_back(std::move(command));
  return commands;
}

std::string Graph::to_dot(const std::string& until) const {
  const auto quoted = [](const std::string& id) {
    return '"' + replace_all(replace_all(id, "\\", "\\\\"), "\"", "\\\"") + '"';
  };
  const std::vector<bool> selected = select(until);
  std::string dot = "digraph pipeline {\n  node [shape=box];\n";
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (!selected[i])
      continue;
    const std::string name = quoted(steps_[i].id);
    dot += fmt::format("  {};\n", name);
    for (const StepId& need : steps_[i].needs)
      dot += fmt::format("  {} -> {};\n", quoted(need.name), name);
    for (const StepId& earlier : steps_[i].after)
      dot += fmt::format("  {} -> {} [style=dashed];\n", quoted(earlier.name), name);
  }
  return dot + "}\n";
}

} // namespace pgo_build

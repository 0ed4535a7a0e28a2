#include "pgo_build/engine/ledger.hpp"

#include "pgo_build/support/hash.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

constexpr const char* out_folder_label = "the out folder's path";

} // namespace

Ledger::Ledger(const Graph& graph, const OutFolder& out)
    : graph_(graph), out_(out), store_(out.private_folder() / "state"), hashes_(out) {
  for (const Step& step : graph.steps()) {
    std::optional<Record> record = store_.load(step.id);
    if (record)
      unusable_.emplace_back();
    else
      unusable_.emplace_back(store_.has(step.id) ? "its saved state is damaged"
                                                 : "no earlier result");
    records_.push_back(std::move(record).value_or(Record()));
  }
}

bool Ledger::is_released(const fs::path& path) const {
  return std::ranges::any_of(graph_.disposables(), [&](const Disposable& disposable) {
    const auto holds = [&](const fs::path& folder) {
      return is_within(path, folder) && OutFolder::is_discarded(folder);
    };
    return std::ranges::any_of(disposable.folders, holds);
  });
}

Inputs Ledger::describe(std::size_t step, const Action& action) {
  const auto remembered = [this, step](const std::string& label,
                                       const fs::path& path) -> std::optional<std::string> {
    const Description& last = records_[step].inputs;
    const auto found = last.find(label);
    if (found == last.end() || !is_released(path))
      return std::nullopt;
    return found->second;
  };
  Inputs inputs({hashes_, out_, remembered});
  inputs.digest(out_folder_label, out_.root());
  for (const StepId& need : graph_.steps()[step].needs) {
    const Record& record = records_[graph_.index_of(need)];
    inputs.digest("the result of " + need.name, record.finished ? record.digest : "none");
  }
  action.describe(inputs);
  return inputs;
}

std::string Ledger::first_changed_output(const Description& outputs) {
  for (const auto& [path, hash] : outputs) {
    if (!fs::exists(path))
      return path + " is missing";
    if (!hash.empty() && hashes_.of(path) != hash)
      return path + " was modified";
  }
  return "";
}

std::string Ledger::why_stale(std::size_t step, const Inputs& inputs) {
  const Record& record = records_[step];
  if (!unusable_[step].empty())
    return unusable_[step];
  if (!record.finished)
    return "it did not finish last time";
  if (record.inputs != inputs.description()) {
    // Text that is not UTF-8 was stored with replacement characters, so compare like with like.
    const Description stored = parse_json(to_text(Json(inputs.description())));
    // Most other inputs hold that path, and would bury the cause.
    if (record.inputs.at(out_folder_label) != stored.at(out_folder_label))
      return std::string(out_folder_label) + " changed";
    if (std::string change = explain_change(record.inputs, stored); !change.empty())
      return change;
  }
  return record.released ? "" : first_changed_output(record.outputs);
}

void Ledger::begin(std::size_t step) {
  records_[step].finished = false;
  store_.save(graph_.steps()[step].id, records_[step]);
  unusable_[step].clear();
}

void Ledger::finish(std::size_t step, const Inputs& inputs, const Outcome<Json>& outcome,
                    Strings warnings, const Cost& cost) {
  Record record{.finished = true,
                .inputs = inputs.description(),
                .facts = outcome.result,
                .warnings = std::move(warnings),
                .spent = records_[step].unfinished};
  Hasher digest;
  digest.add_field("digest", outcome.digest);
  for (const fs::path& output : outcome.outputs)
    digest.add_field("output", record.outputs[output] = hashes_.of(output));
  for (const fs::path& marker : outcome.markers)
    record.outputs[marker] = "";
  for (const auto& [path, hash] : record.outputs)
    if (!fs::exists(path))
      throw failure("its commands succeeded, but did not create " + path,
                    "read the log for what the tools reported");
  record.digest = digest.digest();
  // A build tool may repeat commands that change nothing. In LLVM's tree, ninja does at every run.
  const bool made_earlier =
      outcome.idle || (outcome.incremental && record.digest == records_[step].digest);
  record.spent.add(made_earlier ? records_[step].spent : cost);
  store_.save(graph_.steps()[step].id, record);
  records_[step] = std::move(record);
}

void Ledger::give_up(std::size_t step, const Cost& cost) {
  records_[step].unfinished.add(cost);
  try {
    store_.save(graph_.steps()[step].id, records_[step]);
  } catch (const std::exception&) {
    return;
  }
}

void Ledger::release(std::size_t step) {
  records_[step].released = true;
  store_.save(graph_.steps()[step].id, records_[step]);
}

} // namespace pgo_build

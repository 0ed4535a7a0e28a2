// A graph of steps that write small files, and note when they run.
#pragma once

#include "harness/scratch.hpp"
#include "pgo_build/engine/scheduler.hpp"
#include "pgo_build/support/hash.hpp"

#include <mutex>
#include <thread>

namespace pgo_build::test {

struct FakeStep {
  static constexpr double cpu_seconds = 3;

  std::string id;
  Strings needs;
  Strings after;
  std::string input;   ///< Changes its result.
  std::string comment; ///< Makes it rerun, with the same result.
  bool fails = false;
  bool optional = false;
  bool whole_machine = false;
  bool disposable = false;
};

class FakeSteps {
public:
  RunResult run(const Schedule& schedule = {}) {
    Graph graph;
    for (const FakeStep& step : steps) {
      graph.add({step.id, ids_of(step.needs), ids_of(step.after), step.optional},
                [&](const Results&) { return Writer(*this, step); });
      if (step.disposable)
        graph.add(Disposable{{{step.id}}, {file_of(step.id).parent_path()}});
    }
    started.clear();
    ended.clear();
    most_at_once = 0;
    Observer silent;
    return run_graph(graph, schedule, OutFolder(scratch_.path()), silent);
  }

  [[nodiscard]] fs::path file_of(const std::string& id) const {
    return scratch_ / private_folder_name / id / "result";
  }

  std::vector<FakeStep> steps;
  Strings started;
  Strings ended;
  std::size_t most_at_once = 0;
  Strings out_of_turn; ///< Steps that began too early, or shared a machine that was taken.

private:
  static StepIds ids_of(const Strings& names) {
    StepIds ids;
    for (const std::string& name : names)
      ids.push_back({name});
    return ids;
  }

  class Writer {
  public:
    Writer(FakeSteps& owner, const FakeStep& step) : owner_(owner), step_(step) {}

    [[nodiscard]] Demand demand() const {
      return step_.whole_machine ? Demand::WholeMachine : Demand::OneJob;
    }
    void describe(Inputs& inputs) const {
      inputs.value("the input", step_.input);
      inputs.value("the comment", step_.comment);
    }

    Outcome<> run(StepContext& context) {
      context.account({.usage = {.cpu_seconds = FakeStep::cpu_seconds}});
      owner_.enter(step_);
      std::this_thread::sleep_for(std::chrono::microseconds(300));
      owner_.leave(step_);
      if (step_.fails)
        throw failure("it broke", "mend it");
      std::string text = step_.input;
      for (const std::string& need : step_.needs)
        text += read_file(owner_.file_of(need));
      write_file(owner_.file_of(step_.id), hash_text(text));
      return {.outputs = {owner_.file_of(step_.id)}};
    }

  private:
    FakeSteps& owner_;
    const FakeStep& step_;
  };

  void enter(const FakeStep& step) {
    const std::scoped_lock lock(mutex_);
    for (const FakeStep* other : running_)
      if (step.whole_machine || other->whole_machine || contains(step.needs, other->id) ||
          contains(step.after, other->id))
        out_of_turn.push_back(step.id);
    running_.push_back(&step);
    started.push_back(step.id);
    most_at_once = std::max(most_at_once, running_.size());
  }

  void leave(const FakeStep& step) {
    const std::scoped_lock lock(mutex_);
    std::erase(running_, &step);
    ended.push_back(step.id);
  }

  Scratch scratch_;
  std::mutex mutex_;
  std::vector<const FakeStep*> running_;
};

} // namespace pgo_build::test

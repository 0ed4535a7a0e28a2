#include "pgo_build/engine/scheduler.hpp"

#include "pgo_build/engine/ledger.hpp"
#include "pgo_build/engine/locked_observer.hpp"
#include "pgo_build/support/interrupt.hpp"
#include "pgo_build/support/machine.hpp"

#include <algorithm>
#include <condition_variable>
#include <thread>

namespace pgo_build {
namespace {

enum class State : std::uint8_t { Waiting, Ready, Running, Settled };

struct Node {
  State state = State::Waiting;
  std::string forced; ///< Why it runs even if it is current.
  std::unique_ptr<Action> action;
  std::optional<Inputs> inputs;
  Runs runs = Runs::WhenStale;
  std::string stale;
  unsigned jobs = 0;
  std::jthread thread;
  StepResult result;

  [[nodiscard]] bool succeeded() const {
    return state == State::Settled &&
           (result.status == StepStatus::Ran || result.status == StepStatus::Cached);
  }
};

class Scheduler {
public:
  Scheduler(const Graph& graph, const Schedule& schedule, const OutFolder& out, Observer& observer)
      : graph_(graph), schedule_(schedule), out_(out), observer_(observer), ledger_(graph, out),
        selected_(graph.select(schedule.until)), nodes_(graph.steps().size()) {
    for (const std::string& id : schedule.rerun)
      nodes_[graph.index_of(id)].forced = "--rerun asked for it";
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const Step& step = graph.steps()[i];
      nodes_[i].result = {.id = step.id, .log = out.log_of(step.id)};
      for (const StepId& earlier : step.waits())
        nodes_[i].result.after.push_back(earlier.name);
    }
  }

  RunResult run() {
    observer_.run_started(static_cast<std::size_t>(std::ranges::count(selected_, true)));
    for (advance(); busy_jobs_ > 0; advance())
      collect();
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].state != State::Settled)
        nodes_[i].result.reason = why_not_reached(i);
      const Record& record = ledger_.record(i);
      nodes_[i].result.spent = record.finished ? record.spent : record.unfinished;
      run_.steps.push_back(nodes_[i].result);
    }
    attempt([&] { ledger_.hashes().save(); });
    return std::move(run_);
  }

private:
  [[nodiscard]] bool stopping() const { return run_.error || interrupt_signal() != 0; }

  [[nodiscard]] std::string why_not_reached(std::size_t i) const {
    if (!selected_[i])
      return "--until stops before it";
    return run_.error ? "an earlier step failed" : "the run was interrupted";
  }

  /// Does bookkeeping that belongs to no step. Its failure ends the run.
  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& exception) {
      if (!stopping())
        run_.error = as_error(exception);
    }
  }

  /// Settles the steps that are current, then starts those that fit. A step that is ready holds
  /// its work in memory, so no more are prepared than could start.
  void advance() {
    for (std::size_t i = 0; i < nodes_.size() && ready_ < schedule_.jobs && !stopping(); ++i) {
      if (!selected_[i] || nodes_[i].state != State::Waiting || !waits_are_settled(i))
        continue;
      try {
        prepare(i);
      } catch (const std::exception& exception) {
        fail(i, exception);
        settle(i);
      }
      if (std::exchange(revived_, false))
        i = static_cast<std::size_t>(-1); // Earlier steps are waiting again.
    }
    if (schedule_.low_disk && !stopping())
      attempt([&] { release_unneeded(); });
    for (std::size_t i = 0; i < nodes_.size() && busy_jobs_ < schedule_.jobs && !stopping(); ++i)
      if (nodes_[i].state == State::Ready && fits(nodes_[i]))
        start(i);
  }

  [[nodiscard]] bool waits_are_settled(std::size_t i) const {
    return std::ranges::all_of(graph_.waits_of(i), [&](std::size_t earlier) {
      return nodes_[earlier].state == State::Settled;
    });
  }

  void prepare(std::size_t i) {
    const Step& step = graph_.steps()[i];
    Node& node = nodes_[i];
    for (const StepId& need : step.needs) {
      if ((step.optional || step.skippable) && !nodes_[graph_.index_of(need)].succeeded()) {
        skip(i, need.name + " did not succeed");
        return;
      }
    }
    node.action = step.action(run_.results);
    node.runs = node.action->runs();
    node.inputs.emplace(ledger_.describe(i, *node.action));
    node.stale = node.forced.empty() ? ledger_.why_stale(i, *node.inputs) : node.forced;
    const Record& record = ledger_.record(i);
    if (node.stale.empty())
      node.stale = node.action->find_change(ledger_.hashes(), record.released);
    if (node.stale.empty() && !runs_though_current(i)) {
      node.result.status = StepStatus::Cached;
      node.result.reason = "up to date";
      node.result.warnings = record.warnings;
      settle(i);
    } else if (step.diagnostic && lacks_files(i)) {
      skip(i, "--low-disk deleted what it looks at");
    } else if (!revive_needs(i)) {
      node.jobs = node.action->demand() == Demand::OneJob ? 1 : schedule_.jobs;
      node.state = State::Ready;
      ++ready_;
    }
  }

  void skip(std::size_t i, std::string reason) {
    nodes_[i].result.reason = std::move(reason);
    ledger_.begin(i); // Its old result no longer stands.
    settle(i);
  }

  /// True if --low-disk deleted the files of a step that it needs.
  [[nodiscard]] bool lacks_files(std::size_t i) const {
    return std::ranges::any_of(graph_.steps()[i].needs, [&](const StepId& need) {
      return ledger_.record(graph_.index_of(need)).released;
    });
  }

  [[nodiscard]] bool runs_though_current(std::size_t i) const {
    if (nodes_[i].runs == Runs::Incrementally)
      return !ledger_.record(i).released && !lacks_files(i);
    return nodes_[i].runs == Runs::Always;
  }

  /// Sends back to waiting the steps whose deleted files step `i` uses. True if there were any.
  bool revive_needs(std::size_t i) {
    for (const StepId& need : graph_.steps()[i].needs) {
      const std::size_t maker = graph_.index_of(need);
      if (!ledger_.record(maker).released || !nodes_[maker].succeeded())
        continue;
      nodes_[maker].state = State::Waiting;
      nodes_[maker].forced =
          "--low-disk deleted its files, which " + nodes_[i].result.id + " needs";
      revived_ = true;
    }
    return revived_;
  }

  [[nodiscard]] bool fits(const Node& node) const {
    // A step is taken to need as much memory as the largest one that ran beside others so far.
    return busy_jobs_ == 0 ||
           (busy_jobs_ + node.jobs <= schedule_.jobs && available_memory() > largest_step_);
  }

  void start(std::size_t i) {
    Node& node = nodes_[i];
    node.state = State::Running;
    --ready_;
    busy_jobs_ += node.jobs;
    node.result.reason = node.stale;
    if (node.stale.empty())
      node.result.reason =
          node.runs == Runs::Always ? "it runs every time" : "it looks for changes";
    node.result.start_seconds = clock_.elapsed().count();
    observer_.step_started(node.result.id, node.result.reason);
    node.thread = std::jthread([this, i] {
      execute(i);
      const std::scoped_lock lock(mutex_);
      ended_.push_back(i);
      wake_.notify_one();
    });
  }

  /// Runs on the step's own thread, and touches only its node and its record.
  void execute(std::size_t i) {
    Node& node = nodes_[i];
    StepResult& result = node.result;
    std::optional<StepContext> context;
    const auto cost = [&, before = cpu_seconds_of_thread()] {
      return Cost{clock_.elapsed().count() - result.start_seconds,
                  {cpu_seconds_of_thread() - before, context ? context->usage().max_rss_bytes : 0}};
    };
    try {
      context.emplace(result.id, out_, observer_, ledger_.hashes());
      if (node.stale.empty())
        context->previous = ledger_.record(i).facts;
      ledger_.begin(i);
      const Outcome<Json> outcome = node.action->run(*context);
      throw_if_interrupted();
      if (context->wrote_changed_inputs.value_or(false))
        node.inputs.emplace(ledger_.describe(i, *node.action));
      ledger_.finish(i, *node.inputs, outcome, context->warnings(), cost());
      result.status = outcome.idle ? StepStatus::Cached : StepStatus::Ran;
      result.has_built = outcome.incremental && !outcome.idle;
      if (outcome.idle)
        result.reason = "up to date";
      else if (node.stale.empty() && !outcome.reason.empty())
        result.reason = outcome.reason;
    } catch (const Skipped& skipped) {
      result.reason = skipped.what();
      context->warn(result.reason);
    } catch (const std::exception& exception) {
      if (context)
        context->end_leftovers(Seconds(0));
      ledger_.give_up(i, cost());
      fail(i, exception);
    }
    if (context)
      result.warnings = context->warnings();
    result.usage = cost().usage;
    result.wall_seconds = cost().wall_seconds;
  }

  void fail(std::size_t i, const std::exception& exception) {
    StepResult& result = nodes_[i].result;
    result.status = StepStatus::Failed;
    result.reason = interrupt_signal() != 0 ? "interrupted" : exception.what();
    if (interrupt_signal() != 0)
      return;
    Error error = as_error(exception);
    if (fs::exists(result.log))
      error.evidence.push_back("log: " + result.log.string());
    result.error = error.prefixed(result.id + ": ");
  }

  /// Waits for a step to end.
  void collect() {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return !ended_.empty(); });
    const std::vector<std::size_t> ended = std::exchange(ended_, {});
    lock.unlock();
    for (const std::size_t i : ended) {
      nodes_[i].thread.join();
      busy_jobs_ -= nodes_[i].jobs;
      if (nodes_[i].jobs < schedule_.jobs)
        largest_step_ = std::max(largest_step_, nodes_[i].result.usage.max_rss_bytes);
      settle(i);
    }
  }

  void settle(std::size_t i) {
    Node& node = nodes_[i];
    node.state = State::Settled;
    node.forced.clear();
    node.inputs.reset();
    node.action.reset();
    StepResult& result = node.result;
    if (node.succeeded()) {
      run_.results.set(result.id, ledger_.record(i).facts);
      run_.results.add_cost(ledger_.record(i).spent.usage.cpu_seconds);
    } else if (result.error && graph_.steps()[i].optional &&
               result.error->kind != Error::Kind::Bug) {
      result.warnings.push_back("going on without an optional step: " + result.error->render());
    } else if (!run_.error && result.error) {
      run_.error = result.error;
      run_.failed_step = result.id;
    }
    observer_.step_finished(result);
  }

  /// For each step, whether one that may yet run needs its files. A step whose own files are gone
  /// may run again if they are needed.
  [[nodiscard]] std::vector<bool> find_needed() const {
    std::vector<bool> needed(nodes_.size());
    for (std::size_t i = nodes_.size(); i-- > 0;)
      if (nodes_[i].state != State::Settled || nodes_[i].runs == Runs::Always ||
          (needed[i] && ledger_.record(i).released))
        for (const StepId& need : graph_.steps()[i].needs)
          needed[graph_.index_of(need)] = true;
    return needed;
  }

  void release_unneeded() {
    const std::vector<bool> needed = find_needed();
    const auto is_in_use = [&](const StepId& id) {
      return needed[graph_.index_of(id)] || !nodes_[graph_.index_of(id)].succeeded();
    };
    for (const Disposable& disposable : graph_.disposables()) {
      if (disposable.makers.empty() ? busy_jobs_ > 0
                                    : std::ranges::any_of(disposable.makers, is_in_use))
        continue;
      for (const StepId& id : disposable.makers) {
        const std::size_t i = graph_.index_of(id);
        if (!ledger_.record(i).released)
          ledger_.release(i);
      }
      for (const fs::path& folder : disposable.folders)
        if (out_.is_ours(folder)) // Not a parse cache that --cache-dir keeps elsewhere.
          out_.discard(folder);
    }
  }

  const Graph& graph_;
  const Schedule& schedule_;
  const OutFolder& out_;
  LockedObserver observer_;
  Ledger ledger_;
  std::vector<bool> selected_;
  Stopwatch clock_;
  RunResult run_;
  unsigned ready_ = 0;
  unsigned busy_jobs_ = 0;
  std::uint64_t largest_step_ = 0;
  bool revived_ = false;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::size_t> ended_;
  std::vector<Node> nodes_; ///< Last, so that its threads are joined first.
};

} // namespace

RunResult run_graph(const Graph& graph, const Schedule& schedule, const OutFolder& out,
                    Observer& observer) {
  return Scheduler(graph, schedule, out, observer).run();
}

} // namespace pgo_build

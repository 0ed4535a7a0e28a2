// Steps and what they wait for.
#pragma once

#include "pgo_build/engine/action.hpp"

namespace pgo_build {

/// What finished steps found out. A dry run has none, and shows each value as <what it is>.
class Facts {
public:
  void set(const std::string& step, Json facts) { by_step_[step] = std::move(facts); }

  [[nodiscard]] bool has(const std::string& step) const { return by_step_.contains(step); }
  /// An empty object if the step has not finished.
  [[nodiscard]] const Json& of(const std::string& step) const;
  [[nodiscard]] std::string text(const std::string& step, const std::string& key,
                                 const std::string& what) const;

  /// False in a dry run.
  bool real = false;

private:
  std::map<std::string, Json> by_step_;
};

struct Step {
  std::string id;
  Strings needs; ///< Steps whose results it uses: it reruns when one of those differs.
  /// Called once the steps that it waits for are done.
  std::function<std::unique_ptr<Action>(const Facts&)> make;
  Strings after;         ///< Steps that only have to come first.
  bool optional = false; ///< Its failure is a warning, and skips the optional steps that need it.
};

/// Folders that --low-disk deletes once every step that needs one of `makers` is done. Those
/// with no maker are scratch, and go whenever no step is running.
struct Disposable {
  Strings makers;
  Paths folders;
};

class Graph {
public:
  /// A step may wait only for steps added before it, so there can be no cycle.
  void add(Step step);
  void add(Disposable disposable) { disposables_.push_back(std::move(disposable)); }

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] const std::vector<Disposable>& disposables() const { return disposables_; }
  [[nodiscard]] bool has(const std::string& id) const { return index_.contains(id); }
  /// An unknown id is bad input.
  [[nodiscard]] std::size_t index_of(const std::string& id) const;
  [[nodiscard]] const std::vector<std::size_t>& waits_of(std::size_t step) const {
    return waits_[step];
  }
  /// For each step, whether reaching `until` takes it. An empty `until` takes all.
  [[nodiscard]] std::vector<bool> select(const std::string& until) const;

  /// The commands of the selected steps, in order.
  [[nodiscard]] Commands preview(const std::string& until) const;
  [[nodiscard]] std::string to_dot(const std::string& until) const;

private:
  std::vector<Step> steps_;
  std::vector<std::vector<std::size_t>> waits_;
  std::map<std::string, std::size_t> index_;
  std::vector<Disposable> disposables_;
};

} // namespace pgo_build

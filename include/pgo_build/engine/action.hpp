// What a step does.
#pragma once

#include "pgo_build/engine/inputs.hpp"
#include "pgo_build/engine/step_context.hpp"

namespace pgo_build {

using Commands = std::vector<Command>;

/// The result of a step that only leaves files, or only passes or fails.
struct NoResult {};
inline void to_json(Json& json, const NoResult& /*result*/) { json = Json::object(); }
inline void from_json(const Json& /*json*/, NoResult& /*result*/) {}

template <typename Result = NoResult> struct Outcome {
  Result result;      ///< What later steps and the report may read.
  Paths outputs;      ///< The step reruns if the contents of one change.
  Paths markers;      ///< The step reruns if one disappears.
  std::string digest; ///< Whatever else of the result matters to the steps that need it.
  bool idle = false;  ///< It looked, and found nothing to do.
  std::string reason; ///< Why it had work, although its inputs were the same.
  /// It went on from the files of earlier runs, so its cost is not that of making them.
  bool incremental = false;
};

/// Thrown by a step that finds nothing to work on. Its text is a warning, and the run goes on.
struct Skipped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// How much of the machine a step takes.
enum class Demand : std::uint8_t { OneJob, WholeMachine };

/// When a step runs.
enum class Runs : std::uint8_t {
  WhenStale,     ///< When its inputs or its outputs differ from its record.
  Incrementally, ///< In every run, and finds its own work as a build tool does. Not once --low-disk
                 ///< has deleted its files.
  Always         ///< As a gate must. --low-disk keeps what it needs.
};

/// The engine's view of a step's work. A step is written as a plain struct, with `run` and any of
/// the other functions here; `ActionOf` supplies those that it leaves out.
class Action {
public:
  virtual ~Action() = default;

  /// Does the work, and checks what it made. A struct's own returns its typed `Outcome`.
  virtual Outcome<Json> run(StepContext& context) = 0;
  /// What `run` would run, for a dry run. Touches no file that a step creates. Default: nothing.
  [[nodiscard]] virtual Commands preview() const = 0;
  /// Default: the commands of `preview`.
  virtual void describe(Inputs& inputs) const = 0;
  [[nodiscard]] virtual Demand demand() const = 0;
  [[nodiscard]] virtual Runs runs() const = 0;
  /// A change to something that the step read last time, which `describe` cannot know beforehand;
  /// empty if there is none. Asked only of a step that is otherwise current.
  [[nodiscard]] virtual std::string find_change(FileHashes& hashes, bool released) const = 0;
};

template <typename Work> class ActionOf final : public Action {
public:
  using Result = decltype(std::declval<Work>().run(std::declval<StepContext&>()).result);

  explicit ActionOf(Work work) : work_(std::move(work)) {}

  Outcome<Json> run(StepContext& context) override {
    const Outcome<Result> done = work_.run(context);
    return {done.result, done.outputs, done.markers,    done.digest,
            done.idle,   done.reason,  done.incremental};
  }
  [[nodiscard]] Commands preview() const override {
    if constexpr (requires { &Work::preview; })
      return work_.preview();
    return {};
  }
  void describe(Inputs& inputs) const override {
    if constexpr (requires { &Work::describe; })
      work_.describe(inputs);
    else
      inputs.commands(preview());
  }
  [[nodiscard]] Demand demand() const override {
    if constexpr (requires { &Work::demand; })
      return work_.demand();
    return Demand::OneJob;
  }
  [[nodiscard]] Runs runs() const override {
    if constexpr (requires { &Work::runs; })
      return work_.runs();
    return Runs::WhenStale;
  }
  [[nodiscard]] std::string find_change([[maybe_unused]] FileHashes& hashes,
                                        [[maybe_unused]] bool released) const override {
    if constexpr (requires { &Work::find_change; })
      return work_.find_change(hashes, released);
    return "";
  }

private:
  Work work_;
};

} // namespace pgo_build

// What all recorders that sample with perf have in common.
#pragma once

#include "pgo_build/toolchain/perf.hpp"
#include "pgo_build/workload/recorder.hpp"

namespace pgo_build {

inline constexpr const char* perf_fix =
    "install linux-perf, and set kernel.perf_event_paranoid to 2 or less";

class PerfRecorder : public Recorder {
public:
  PerfRecorder(fs::path folder, bool with_branches)
      : folder_(std::move(folder)), with_branches_(with_branches) {}

  [[nodiscard]] Command wrap(Command command, std::size_t index) const override {
    const Strings perf = perf_record_args(recording(index), with_branches_);
    command.args.insert(command.args.begin(), perf.begin(), perf.end());
    return command;
  }

  /// Other work on the machine would distort the samples.
  [[nodiscard]] Demand demand() const override { return Demand::WholeMachine; }
  void begin(StepContext& context) override { context.out().make_empty(folder_); }

  [[nodiscard]] std::string advice() const override {
    return "perf took no sample in a program of this build: name one as ${target:NAME}, and let it "
           "run for a second or more";
  }

protected:
  [[nodiscard]] fs::path recording(std::size_t index) const {
    return folder_ / ("perf-" + std::to_string(index) + ".data");
  }

  [[nodiscard]] Paths recordings() const {
    Paths files;
    while (fs::exists(recording(files.size())))
      files.push_back(recording(files.size()));
    return files;
  }

  [[nodiscard]] std::string sampled_event(StepContext& context) const {
    std::string event = recorded_event(recording(0));
    context.log("perf sampled the event " + event);
    return event;
  }

private:
  fs::path folder_;
  bool with_branches_;
};

} // namespace pgo_build

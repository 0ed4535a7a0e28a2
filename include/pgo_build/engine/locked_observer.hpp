// Passes events from many threads to an observer, one at a time.
#pragma once

#include "pgo_build/engine/events.hpp"

#include <mutex>

namespace pgo_build {

class LockedObserver final : public Observer {
public:
  explicit LockedObserver(Observer& inner) : inner_(inner) {}

  void run_started(std::size_t steps) override { pass(&Observer::run_started, steps); }
  void step_started(const std::string& id, const std::string& reason) override {
    pass(&Observer::step_started, id, reason);
  }
  void command_started(const std::string& id, const Command& command) override {
    pass(&Observer::command_started, id, command);
  }
  void output(const std::string& id, std::string_view line) override {
    pass(&Observer::output, id, line);
  }
  void progress(const std::string& id, std::uint64_t done, std::uint64_t total) override {
    pass(&Observer::progress, id, done, total);
  }
  void share_done(const std::string& id, double share) override {
    pass(&Observer::share_done, id, share);
  }
  void step_finished(const StepResult& result) override { pass(&Observer::step_finished, result); }

private:
  void pass(auto event, const auto&... arguments) {
    const std::scoped_lock lock(mutex_);
    (inner_.*event)(arguments...);
  }

  Observer& inner_;
  std::mutex mutex_;
};

} // namespace pgo_build

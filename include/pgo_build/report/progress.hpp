// The running steps, their counters and the time left. It reads no clock: callers say what time it
// is.
#pragma once

#include "pgo_build/support/process.hpp"

namespace pgo_build {

class Progress {
public:
  /// How long a log goes without a line of progress.
  static constexpr Seconds log_interval{30};

  void start(const std::string& id, Seconds now);
  void count(const std::string& id, std::uint64_t done, std::uint64_t total, Seconds now);
  /// The share of the counted work that is done, if its parts differ in size.
  void weigh(const std::string& id, double share);
  /// False if the step was never started.
  bool finish(const std::string& id);

  [[nodiscard]] bool idle() const { return running_.empty(); }
  /// Such as "optimized.build 120/480, 6m 00s left | train.parse 12s".
  [[nodiscard]] std::string describe(Seconds now) const;
  /// True at most once in each `log_interval`, and not for work that has just begun.
  bool due_in_log(Seconds now);

private:
  struct Reading {
    std::uint64_t done = 0;
    Seconds time{};
  };
  struct Running {
    std::string id;
    Seconds started{};
    std::uint64_t total = 0; ///< 0 until the step reports a counter.
    Reading first;
    Reading last;
    double share = 0; ///< 0 until the step reports one.

    [[nodiscard]] std::string describe(Seconds now) const;
  };

  std::vector<Running> running_;
  Seconds logged_{};
};

} // namespace pgo_build

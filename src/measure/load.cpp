#include "pgo_build/measure/load.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <sys/times.h>

namespace pgo_build {

ProcessorTime ProcessorTime::now() {
  std::string line;
  std::getline(std::ifstream("/proc/stat"), line);
  tms used{};
  ::times(&used); // In clock ticks, as /proc/stat is.
  return parse(line, static_cast<double>(used.tms_utime + used.tms_stime + used.tms_cutime +
                                         used.tms_cstime));
}

ProcessorTime ProcessorTime::parse(const std::string& stat, double ours) {
  // After "cpu": user, nice, system, idle, iowait, irq, softirq and steal.
  std::istringstream fields(stat);
  std::string label;
  fields >> label;
  ProcessorTime time{.others = -ours};
  double ticks = 0;
  for (int field = 0; field < 8 && fields >> ticks; ++field) {
    time.all += ticks;
    time.others += field == 3 || field == 4 ? 0 : ticks;
  }
  return time;
}

double ProcessorTime::share_of_others_since(const ProcessorTime& start) const {
  return all > start.all ? std::clamp((others - start.others) / (all - start.all), 0.0, 1.0) : 0;
}

} // namespace pgo_build

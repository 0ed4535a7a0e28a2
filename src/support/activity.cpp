#include "pgo_build/support/activity.hpp"

#include "pgo_build/support/files.hpp"

#include <fstream>

namespace pgo_build {
namespace {

struct Threads {
  unsigned runnable = 0;
  bool has_zombie = false;
  bool is_changing = false; ///< One has just ended, so its parent is about to run.
};

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree of processes.
void count_threads(const std::string& pid, Threads& threads) {
  std::error_code gone;
  fs::directory_iterator task("/proc/" + pid + "/task", gone);
  for (; !gone && task != fs::directory_iterator(); task.increment(gone)) {
    // The children come first, or a parent that has just started one would be counted beside it.
    std::ifstream children(task->path() / "children");
    for (std::string child; children >> child;)
      count_threads(child, threads);
    std::string status;
    std::getline(std::ifstream(task->path() / "stat"), status);
    const std::string_view state = trim(std::string_view(status).substr(status.rfind(')') + 1));
    threads.runnable += state.starts_with('R') ? 1 : 0;
    threads.has_zombie = threads.has_zombie || state.starts_with('Z');
    threads.is_changing = threads.is_changing || state.empty();
  }
  threads.is_changing = threads.is_changing || gone;
}

} // namespace

void Activity::look_at(int pid) {
  Threads threads;
  count_threads(std::to_string(pid), threads);
  if (threads.is_changing)
    return;
  ++looks;
  asleep += threads.runnable == 0 ? 1 : 0;
  parallel += threads.runnable > 1 ? 1 : 0;
  unreaped += threads.has_zombie ? 1 : 0;
}

void Activity::add(const Activity& other) {
  looks += other.looks;
  asleep += other.asleep;
  parallel += other.parallel;
  unreaped += other.unreaped;
}

bool Activity::only_computes() const {
  // A look may fall on the moment at which one process hands over to the next.
  constexpr double chance = 0.03;
  constexpr unsigned fewest_looks = 10;
  return looks >= fewest_looks && asleep + parallel <= chance * looks;
}

} // namespace pgo_build

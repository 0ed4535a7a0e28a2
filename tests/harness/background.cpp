#include "harness/background.hpp"

#include <csignal>
#include <fstream>

namespace pgo_build::test {

BackgroundRun::BackgroundRun(const Project& project, const Strings& args)
    : out_(project.out),
      process_(project.command(args),
               {.on_output = [this](std::string_view bytes) { ran_.out += bytes; },
                .on_error = [this](std::string_view bytes) { ran_.err += bytes; }}) {}

bool BackgroundRun::wait_until(const std::function<bool()>& reached) {
  while (!reached())
    if (process_.wait_for(Seconds(0.004)))
      return false;
  return true;
}

void BackgroundRun::signal(int number) {
  if (!process_.wait_for(Seconds(0)))
    ::kill(process_.pid(), number);
}

Ran BackgroundRun::finish() {
  wait_until([] { return false; });
  const ExitStatus& status = process_.status();
  ran_.exit_code = status.signal == 0 ? status.code : -status.signal;
  if (fs::exists(out_ / "report.json"))
    ran_.report = read_json(out_ / "report.json");
  return ran_;
}

Strings processes_in(const fs::path& folder) {
  Strings names;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    std::error_code gone;
    if (parse_unsigned(entry.path().filename().string()) &&
        is_within(fs::read_symlink(entry.path() / "cwd", gone), folder))
      std::getline(std::ifstream(entry.path() / "comm"), names.emplace_back());
  }
  return names;
}

} // namespace pgo_build::test

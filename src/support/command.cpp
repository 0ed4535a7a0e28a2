#include "pgo_build/support/command.hpp"

#include "pgo_build/support/quote.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

namespace pgo_build {

std::string Command::to_shell() const {
  Strings words;
  if (!env.empty())
    words.emplace_back("env");
  for (const auto& [name, value] : env)
    words.emplace_back(name).append("=").append(value);
  append(words, args);
  return shell_join(words) + (stdin_file.empty() ? "" : " < " + shell_quote(stdin_file.string()));
}

std::string Command::to_log() const {
  const Strings ours{"LLVM_PROFILE_FILE", "GCOV_PREFIX", "GCOV_PREFIX_STRIP", "DESTDIR",
                     "LLD_IN_TEST"};
  std::string text = env.empty() ? "" : "env ";
  for (const auto& [name, value] : env)
    text += value.empty() || name.starts_with("PGO_BUILD_") || contains(ours, name)
                ? shell_quote(name + "=" + value) + " "
                : name + "=\"$" + name + "\" ";
  return text + Command{.args = args, .stdin_file = stdin_file}.to_shell();
}

void Usage::add(const Usage& other) {
  cpu_seconds += other.cpu_seconds;
  max_rss_bytes = std::max(max_rss_bytes, other.max_rss_bytes);
}

std::string ExitStatus::describe() const {
  if (timed_out)
    return "timed out";
  if (signal != 0)
    return "was killed by signal " + std::to_string(signal) + " (" + ::strsignal(signal) + ")";
  return "exited with status " + std::to_string(code);
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

fs::path find_program(const std::string& name, const std::string& search_path) {
  for (const std::string& folder : contains(name, "/") ? Strings{"."} : split(search_path, ':')) {
    const fs::path file = fs::path(folder) / name;
    if (::access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file))
      return fs::absolute(file).lexically_normal();
  }
  return {};
}

} // namespace pgo_build

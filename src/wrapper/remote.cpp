// A job travels as a file, so that the remote command need keep neither the folder nor the
// environment. Its result comes back as the last line of standard output: a job without one is
// lost.
#include "pgo_build/wrapper/remote.hpp"

#include "pgo_build/parse_cache/child.hpp"
#include "pgo_build/parse_cache/launch.hpp"
#include "pgo_build/support/command.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/json.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/wrapper/slots.hpp"

#include <algorithm>
#include <cstdlib>
#include <dirent.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace pgo_build {
namespace {

constexpr std::string_view result_mark = "\npgo-build-cc result: ";
constexpr int attempts = 2;

/// Only what a compiler reads is written down, since any other variable may be a secret.
bool reaches_compiler(const std::string& name) {
  static const Strings names =
      split("PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH COMPILER_PATH GCC_EXEC_PREFIX "
            "LD_LIBRARY_PATH SOURCE_DATE_EPOCH CCC_OVERRIDE_OPTIONS LANG LC_ALL PWD",
            ' ');
  return contains(names, name) || name.starts_with("PGO_BUILD_CC_");
}

Environment compiler_environment() {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const std::string name(text.substr(0, text.find('='))); reaches_compiler(name))
      variables[name] = environment(name.c_str());
  }
  return variables;
}

/// NFS may show a new file late. Opening its folder makes the client ask the server again.
bool appears(const fs::path& file, const std::string& hash = "") {
  constexpr int looks = 100;
  for (int look = 0; look < looks; ++look) {
    if (std::error_code absent;
        fs::exists(file, absent) && (hash.empty() || hash_file(file) == hash))
      return true;
    if (DIR* folder = ::opendir(fs::absolute(file).parent_path().c_str()))
      ::closedir(folder);
    std::this_thread::sleep_for(std::chrono::milliseconds(look * 2));
  }
  return false;
}

/// CBOR, since a path need not be UTF-8.
std::string describe_job(const CompilerRun& run) {
  std::map<std::string, std::string> inputs;
  for (const fs::path& file : run.inputs)
    inputs[file] = hash_file(file);
  std::string bytes;
  Json::to_cbor({{"folder", fs::current_path().string()},
                 {"environment", compiler_environment()},
                 {"launcher", run.launcher},
                 {"args", run.args},
                 {"uses_parse_cache", run.uses_parse_cache},
                 {"inputs", inputs}},
                bytes);
  return bytes;
}

/// The compiler's exit code; none if the job was lost.
std::optional<int> send_job(const CompilerRun& run, const Strings& command) {
  for (const fs::path& output : run.outputs)
    fs::remove(output); // Or an old one would pass for the new.
  const MemoryFile printed;
  const ChildResult child = run_child(command, &printed);
  const std::string text = printed.contents();
  const std::size_t mark = text.rfind(result_mark);
  const Json result =
      try_parse_json(mark == std::string::npos ? "" : text.substr(mark + result_mark.size()));
  const auto has_appeared = [](const fs::path& file) { return appears(file); };
  if (result.is_discarded() ||
      (result.at("code") == 0 && !std::ranges::all_of(run.outputs, has_appeared))) {
    print_errors(child.errors + "pgo-build-cc: a remote job was lost\n");
    count_compile("remote lost");
    return std::nullopt;
  }
  std::fwrite(text.data(), 1, mark, stdout);
  std::fflush(stdout);
  print_errors(child.errors);
  for (const std::string& outcome : result.at("outcomes").get<Strings>())
    count_compile(outcome);
  count_compile("remote done " + to_line(result.at("cpu_ms")));
  return result.at("code").get<int>();
}

std::int64_t cpu_milliseconds_of_children() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  return ((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000) +
         ((usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000);
}

} // namespace

RemoteSettings read_remote_settings() {
  const auto number = [](const char* name) {
    return static_cast<unsigned>(parse_unsigned(environment(name)).value_or(0));
  };
  return {.command = shell_split(environment("PGO_BUILD_CC_REMOTE")),
          .folder = environment("PGO_BUILD_CC_REMOTE_DIR"),
          .jobs = std::max(1U, number("PGO_BUILD_CC_REMOTE_JOBS")),
          .local_jobs = number("PGO_BUILD_CC_LOCAL_JOBS")};
}

int CompilerRun::start_here() const {
  if (uses_parse_cache)
    return launch_compile(launcher, args);
  Strings command = launcher;
  append(command, args);
  become(command);
}

int run_remotely(const CompilerRun& run, const RemoteSettings& settings) {
  const std::string job = describe_job(run);
  const fs::path file = settings.folder / (hash_text(job) + "-" + std::to_string(::getpid()));
  write_file(file, job);
  Strings command = settings.command;
  append(command, {fs::read_symlink("/proc/self/exe"), "--job", file});
  std::optional<int> code;
  for (int attempt = 0; attempt < attempts && !code; ++attempt)
    code = send_job(run, command);
  fs::remove(file);
  if (code)
    return *code;
  count_compile("remote here");
  const Descriptor slot = take_slot(settings.local_jobs, settings.folder);
  return exit_code_like({run_forked([&] { return run.start_here(); })});
}

int serve_job(const fs::path& file) {
  appears(file);
  const Json job = Json::from_cbor(read_file(file));
  fs::current_path(job.at("folder").get<std::string>());
  for (const auto& [name, value] : compiler_environment())
    ::unsetenv(name.c_str());
  for (const auto& [name, value] : job.at("environment").get<Environment>())
    ::setenv(name.c_str(), value.c_str(), 1);
  for (const auto& [input, hash] : job.at("inputs").get<Environment>())
    if (!appears(input, hash)) {
      print_errors("pgo-build-cc: the far side has no " + input + ", or another one\n");
      return 1;
    }
  // Appending to a file is not atomic over NFS, so the sender counts.
  const MemoryFile outcomes;
  ::setenv("PGO_BUILD_CC_STATS", outcomes.path().c_str(), 1);
  const CompilerRun run{.launcher = job.at("launcher"),
                        .args = job.at("args"),
                        .uses_parse_cache = job.at("uses_parse_cache")};
  const int status = run_forked([&] { return run.start_here(); });
  // Neither a kill nor a program that this machine lacks is the source's fault.
  constexpr int not_found = 127;
  if (!WIFEXITED(status) || WEXITSTATUS(status) == not_found)
    return 1;
  const Json result{{"code", WEXITSTATUS(status)},
                    {"cpu_ms", cpu_milliseconds_of_children()},
                    {"outcomes", split(outcomes.contents(), '\n')}};
  const std::string line = std::string(result_mark) + to_line(result) + "\n";
  std::fwrite(line.data(), 1, line.size(), stdout);
  return 0;
}

} // namespace pgo_build

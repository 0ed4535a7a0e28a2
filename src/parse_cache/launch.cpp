#include "pgo_build/parse_cache/launch.hpp"

#include "pgo_build/parse_cache/child.hpp"
#include "pgo_build/parse_cache/halves.hpp"
#include "pgo_build/parse_cache/notes.hpp"
#include "pgo_build/parse_cache/precompiled.hpp"
#include "pgo_build/parse_cache/user_launcher.hpp"
#include "pgo_build/support/command.hpp"
#include "pgo_build/support/error.hpp"

#include <cstdlib>
#include <fcntl.h>

namespace pgo_build {
namespace {

/// Set for the pgo-build-cc that ccache runs on a miss. It leaves the trace in its output, for
/// ccache to store, and the notes to the one in front of ccache.
constexpr const char* behind_ccache = "PGO_BUILD_CC_BEHIND_CCACHE";

class CompileLaunch {
public:
  CompileLaunch(const Strings& command, ParseCacheSettings settings)
      : compile_(read_compile(command)), settings_(std::move(settings)),
        takes_notes_(needs_notes(compile_) && !is_behind_ccache()) {
    remove_notes(compile_);
    if (takes_notes_)
      request_trace(compile_);
  }

  [[nodiscard]] int run() const {
    if (settings_.cache_folder.empty())
      return run_directly(compile_.command(), "disabled");
    if (compile_.precompiles)
      return precompile(compile_.command());
    const HalvesResult result = compile_in_halves(compile_, settings_);
    if (!result.obstacle.empty())
      return run_directly(compile_.command(), result.obstacle);
    count_compile(result.outcome);
    return finish({.errors = result.errors});
  }

  [[nodiscard]] int run_through(const Strings& launcher) const {
    // No launcher tracks or sends a module's compiled interface, so ccache would give stale
    // objects.
    if (compile_.last("-fmodule-file=") != nullptr || compile_.last("-fmodule-output") != nullptr)
      return run();
    const LauncherKind kind = identify_launcher(launcher);
    const Strings command = command_through(launcher, kind, compile_);
    if (settings_.cache_folder.empty())
      return run_directly(command, "disabled");
    if (kind == LauncherKind::Distcc || kind == LauncherKind::Icecc)
      return run_directly(command, "distributed");
    // ccache splits its prefix command at blanks.
    const std::string self = fs::read_symlink("/proc/self/exe");
    if (kind != LauncherKind::Ccache || contains(self, " "))
      return run_directly(command, "launcher");
    if (compile_.precompiles)
      return precompile(command);
    const std::string obstacle = obstacle_to_halves(compile_);
    return obstacle.empty() ? run_around_ccache(command, self) : run_directly(command, obstacle);
  }

private:
  [[nodiscard]] int run_directly(const Strings& command, const std::string& reason) const {
    count_compile("direct " + reason);
    if (!takes_notes_)
      become(command);
    return finish(run_child(command));
  }

  [[nodiscard]] int precompile(const Strings& command) const {
    count_compile("direct precompiled-header");
    const auto started = std::chrono::system_clock::now();
    const ChildResult child = run_child(command);
    if (child.wait_status == 0)
      record_origin(compile_, settings_, started);
    return finish(child);
  }

  /// ccache sees the usual command and stores the object. Its misses come back to this program.
  [[nodiscard]] int run_around_ccache(const Strings& command, const std::string& self) const {
    const MemoryFile outcomes;
    const std::string stats_file = environment("PGO_BUILD_CC_STATS");
    ::setenv("CCACHE_PREFIX", self.c_str(), 1);
    ::setenv("PGO_BUILD_CC_STATS", outcomes.path().c_str(), 1);
    ::setenv(behind_ccache, "1", 1);
    const ChildResult child = run_child(command);
    ::setenv("PGO_BUILD_CC_STATS", stats_file.c_str(), 1);
    const Strings lines = split(outcomes.contents(), '\n');
    count_compile(lines.empty() ? "direct ccache-hit" : lines.back());
    return finish(child);
  }

  [[nodiscard]] int finish(const ChildResult& child) const {
    if (!takes_notes_) {
      print_errors(child.errors);
      return exit_code_like(child);
    }
    const TracedOutput output = separate_trace(child.errors);
    print_errors(output.messages);
    if (child.wait_status != 0)
      return exit_code_like(child);
    try {
      write_notes(compile_, output);
    } catch (const std::exception&) {
      fs::remove(compile_.object); // Or make would take it for finished.
      throw;
    }
    return 0;
  }

  Compile compile_;
  ParseCacheSettings settings_;
  bool takes_notes_;
};

} // namespace

void count_compile(const std::string& outcome) {
  const std::string file = environment("PGO_BUILD_CC_STATS");
  if (file.empty())
    return;
  try { // One write to a file opened for appending is atomic.
    Descriptor(file, O_WRONLY | O_APPEND | O_CREAT).write(outcome + "\n", file);
  } catch (const Error& error) {
    print_errors("pgo-build-cc: warning: " + error.render() + "\n");
  }
}

bool is_behind_ccache() { return !environment(behind_ccache).empty(); }

int launch_compile(const Strings& launcher, const Strings& command) {
  tune_compilers_allocator();
  const CompileLaunch launch(command, read_parse_cache_settings());
  return launcher.empty() ? launch.run() : launch.run_through(launcher);
}

} // namespace pgo_build

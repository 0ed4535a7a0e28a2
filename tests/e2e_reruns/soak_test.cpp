// Kills pgo-build at random moments. PGO_BUILD_SOAK_KILLS says how often, PGO_BUILD_SOAK_SEED
// where.
#include "harness/background.hpp"
#include "harness/matchers.hpp"
#include "pgo_build/support/hash.hpp"

#include <csignal>
#include <random>
#include <set>

namespace pgo_build::test {
namespace {

class Soak : public testing::Test {
protected:
  Soak() {
    project.cmake(R"(add_library(core SHARED core.cpp)
                     add_executable(app main.c)
                     target_link_libraries(app core)
                     enable_testing()
                     add_test(NAME quick COMMAND app 300))",
                  "C CXX");
    project.write("core.cpp", R"(extern "C" int fold(int v) { return v % 3 ? v / 7 : v * v; })");
    project.edit("main.c", "__attribute__", "int fold(int);\n__attribute__");
    project.edit("main.c", "work(left)", "work(fold(left))");
    project.pipeline(R"({"targets": ["app", "core"], "bolt": "instrument",
      "train": [{"name": "many", "shell": "for n in 100 200 300; do ${target:app} $n; done"},
                {"name": "tests", "ctest": [], "weight": 2}],
      "check": [{"name": "runs", "run": ["${target:app}", "5"]}]})");
  }

  /// Hashes of all that a run hands over.
  [[nodiscard]] std::map<fs::path, std::string> results() const {
    std::map<fs::path, std::string> hashes;
    for (const char* name : {"final", "pgo_profile.prof", "bolt_profile", "app.tar.gz"})
      for (const fs::path& file : files_under(project.out / name))
        hashes[file] = hash_file(file);
    return hashes;
  }

  static fs::path log_of(const Json& step) { return step["log"].get<std::string>(); }

  static bool always_runs(const std::string& id) {
    return id.starts_with("check.") || id.ends_with(".install");
  }

  [[nodiscard]] bool is_finished(const Json& step) const {
    const fs::path record =
        project.out / ".pgo-build/state" / (step["id"].get<std::string>() + ".json");
    return fs::exists(record) && read_json(record)["record"]["finished"];
  }

  /// Notes each finished step and when its log was written; a step that runs again rewrites it.
  /// Build steps always ask ninja, so for them the linked program stands in.
  void note_finished_steps() {
    for (const Json& step : steps) {
      const std::string id = step["id"];
      const fs::path trace = id.ends_with(".build") ? project.out / id.substr(0, id.find('.')) /
                                                          "CMakeFiles/app.dir/main.c.o"
                                                    : log_of(step);
      if (is_finished(step) && !always_runs(id))
        finished.emplace(trace, fs::last_write_time(trace));
    }
    for (const auto& [trace, time] : finished)
      EXPECT_TRUE(fs::last_write_time(trace) == time) << trace << " was made again";
  }

  /// Signals a run a random way into a step. False if the run ended first.
  bool kill_during(const Json& step) {
    const int signal = std::array{SIGKILL, SIGTERM, SIGINT}.at(random() % 3);
    const Seconds delay(step["wall_seconds"].get<double>() * static_cast<double>(random() % 1000) /
                        1000);
    SCOPED_TRACE("signal " + std::to_string(signal) + " in " + step["id"].get<std::string>());
    fs::remove(log_of(step));
    BackgroundRun run(project, args);
    run.wait_until([&] { return fs::exists(log_of(step)); });
    const Stopwatch waited;
    run.wait_until([&] { return waited.elapsed() >= delay; });
    run.signal(signal);
    const Ran ran = run.finish();
    EXPECT_THAT(ran.exit_code, testing::AnyOf(0, signal == SIGKILL ? -SIGKILL : 128 + signal))
        << ran.err;
    if (signal != SIGKILL) {
      EXPECT_EQ(processes_in(project.scratch.path()), Strings());
    }
    note_finished_steps();
    return ran.exit_code != 0;
  }

  Project project;
  Strings args{"--package", project.out / "app.tar.gz"};
  Json steps;
  std::map<fs::path, fs::file_time_type> finished;
  std::mt19937 random{parse_unsigned(environment("PGO_BUILD_SOAK_SEED")).value_or(1)};
};

TEST_F(Soak, EveryRerunContinuesAndEndsInTheSameBytes) {
  constexpr std::uint64_t kills_a_pipeline = 60;
  const Ran undisturbed = project.succeed(args);
  steps = undisturbed.report["steps"];
  const auto expected = results();
  std::map<std::string, int> kills;
  std::uint64_t left = parse_unsigned(environment("PGO_BUILD_SOAK_KILLS")).value_or(10);
  while (left > 0 && !HasFailure()) {
    fs::remove_all(project.out);
    finished.clear();
    std::multiset<std::size_t> chosen;
    while (chosen.size() < std::min(left, kills_a_pipeline))
      chosen.insert(random() % steps.size());
    for (const std::size_t i : chosen) {
      if (!is_finished(steps[i]) && kill_during(steps[i])) {
        ++kills[steps[i]["id"]];
        --left;
      }
    }
    const Ran last = project.succeed(args);
    note_finished_steps();
    EXPECT_EQ(results(), expected);
    EXPECT_EQ(last.report["profile_applied"], undisturbed.report["profile_applied"]);
    EXPECT_EQ(last.warnings(), undisturbed.warnings());
    EXPECT_EQ(processes_in(project.scratch.path()), Strings());
    std::cout << left << " kills left; so far, by step: " << Json(kills) << '\n' << std::flush;
  }
}

} // namespace
} // namespace pgo_build::test

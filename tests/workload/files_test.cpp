// Which files make a workload run again, with real shells in the real engine.
#include "harness/scratch.hpp"
#include "pgo_build/engine/scheduler.hpp"
#include "pgo_build/workload/run.hpp"

#include <gtest/gtest.h>

namespace pgo_build::test {
namespace {

struct RunIt {
  BoundWorkload bound;

  void describe(Inputs& inputs) const { bound.describe(inputs); }
  Outcome<> run(StepContext& context) const {
    Recorder none;
    if (const WorkloadResult result = run_workload(bound, none, context); result.failure)
      throw Error(*result.failure);
    return {};
  }
};

class WorkloadInputs : public testing::Test {
protected:
  WorkloadInputs() {
    write_file(source / "data/a.txt", "1");
    write_file(source / "main.c", "1");
  }

  [[nodiscard]] Workload shell(const std::string& line) const {
    return {.name = line, .work = ShellWork{line}, .base = source, .cwd = "."};
  }

  /// The names of the workloads that ran. Each is `steps` steps, as under PGO and under BOLT.
  Strings run(const std::vector<Workload>& workloads, int steps = 1) {
    Graph graph;
    for (int step = 0; step < steps; ++step) {
      for (const Workload& workload : workloads) {
        const BoundWorkload bound{.workload = workload,
                                  .variant = std::make_shared<const Variant>(),
                                  .source = source,
                                  .scratch = source / "out/.pgo-build/work"};
        graph.add({std::string(static_cast<std::size_t>(step), '+') + workload.name},
                  [bound](const Results&) { return RunIt{bound}; });
      }
    }
    Observer silent;
    const RunResult result = run_graph(graph, {}, OutFolder(source / "out"), silent);
    EXPECT_EQ(result.error ? result.error->render() : "", "");
    Strings ran;
    for (const StepResult& step : result.steps)
      if (step.status == StepStatus::Ran)
        ran.push_back(step.id);
    return ran;
  }

  Scratch scratch;
  fs::path source = scratch / "so[u]rce";
};

TEST_F(WorkloadInputs, AreAllThatItNamesHoweverItDoes) {
  std::vector<Workload> naming;
  for (const char* line :
       {": data", ": ${source}/data/*.txt", ": 'd*/?.txt'", "for f in data/*; do : $f; done",
        "cd data && : a.txt", "f=a; : data/$f.txt", "D=data; : $D/a.txt", ": -fdata/a.txt",
        ": @data/a.txt", ": --in=data", ": x,data/a.txt:y", "sh -c 'cat data/a.txt'",
        "cat data/a.txt > data/a.txt.out"})
    naming.push_back(shell(line));
  naming.push_back({.name = "run", .work = RunWork{{"true", "${source}/data"}}, .base = source});
  naming.push_back(shell("true"));
  naming.back().env = {{"CORPUS", "/nowhere:${source}/data"}};
  std::vector<Workload> all = naming;
  for (const char* line : {"cd ${source} && : / /tmp /usr ..", ": $HOME '3 * 4' 'the data'",
                           ": . ./pgo-build.json", ": /dev/null /proc/uptime"})
    all.push_back(shell(line));
  write_file(source / "pgo-build.json", "");
  run(all);
  run(all); // One of them made a file in the folder that others name.

  write_file(source / "main.c", "an edit");
  EXPECT_EQ(run(all), Strings());
  write_file(source / "data/a.txt", "2");
  Strings names;
  names.reserve(naming.size());
  for (const Workload& workload : naming)
    names.push_back(workload.name);
  EXPECT_EQ(run(all), names);
}

TEST_F(WorkloadInputs, FollowLinksButNotInCircles) {
  write_file(scratch / "elsewhere/b.txt", "1");
  fs::create_directory_symlink(scratch / "elsewhere", source / "data/there");
  fs::create_directory_symlink(source / "data", scratch / "elsewhere/back");
  const Workload workload = shell(": data");
  run({workload});
  EXPECT_EQ(run({workload}), Strings());
  write_file(scratch / "elsewhere/b.txt", "2");
  EXPECT_EQ(run({workload}), Strings{workload.name});
}

TEST_F(WorkloadInputs, LeaveOutWhatItWritesUntilSomeoneElseDoes) {
  const std::vector<Workload> writers{shell("date +%N | tee log"),
                                      shell("cat data/a.txt; date +%N | tee log")};
  write_file(source / "data/a.txt", "1");
  run(writers, 2);
  run(writers, 2); // The second one found the file there, and had to see it change twice.
  EXPECT_EQ(run(writers, 2), Strings());
  write_file(source / "log", "an edit");
  EXPECT_EQ(run({writers[0]}), Strings{writers[0].name});
  EXPECT_EQ(run({writers[0]}), Strings());

  const Workload alone = shell("date +%N | tee other-log");
  run({alone}, 2);
  EXPECT_EQ(run({alone}, 2), Strings());
}

TEST_F(WorkloadInputs, SettleAlthoughItMakesNewFilesInAFolderThatItNames) {
  const Workload workload = shell("mktemp -p data");
  run({workload}, 2);
  run({workload}, 2);
  EXPECT_EQ(run({workload}, 2), Strings());
  write_file(source / "data/b.txt", "");
  EXPECT_EQ(run({workload}).size(), 1U);
}

TEST_F(WorkloadInputs, ThatChangeWhileItRunsLeaveItStale) {
  // The script stands for the user, who saves the file once during training.
  write_file(source / "user.sh", "test -e done || echo 2 > data/a.txt; touch done");
  const Workload workload = shell("cat data/a.txt; sh user.sh");
  run({workload});
  EXPECT_EQ(run({workload}), Strings{workload.name});
  EXPECT_EQ(run({workload}), Strings());
}

TEST_F(WorkloadInputs, IncludeWhatAnotherWorkloadWrote) {
  const Workload reader = shell("cat made");
  Workload writer = shell("echo 1 | tee made");
  run({writer, reader});
  writer.work = ShellWork{"echo 22 | tee made"};
  EXPECT_EQ(run({writer, reader}), (Strings{writer.name, reader.name}));
}

} // namespace
} // namespace pgo_build::test

// A damaged, full or contended cache costs time, never correctness.
#include "pgo_build/parse_cache/entry.hpp"
#include "pgo_build/parse_cache/store.hpp"
#include "pgo_build/support/hash.hpp"
#include "workbench.hpp"

#include <list>

namespace pgo_build::test {
namespace {

using Store = Workbench;

TEST_F(Store, ADamagedEntryIsReplaced) {
  EXPECT_EQ(outcome("stage"), "parsed");
  const fs::path entry = entries().at(0);
  const std::string whole = read_file(entry);
  std::string flipped = whole;
  flipped[whole.size() - 200] ^= 1;
  for (const std::string& damaged : {whole.substr(0, whole.size() / 2), flipped, std::string()}) {
    write_file(entry, damaged);
    EXPECT_EQ(outcome("stage"), "parsed");
  }
  EXPECT_EQ(outcome("stage"), "reused");
}

TEST_F(Store, AnEntryOfAnotherVersionIsReplaced) {
  EXPECT_EQ(outcome("stage"), "parsed");
  const fs::path file = entries().at(0);
  write_file(file, replace_all(read_file(file), "pgo-build parse 2\n", "pgo-build parse 1\n"));
  EXPECT_EQ(outcome("stage"), "parsed");
  EXPECT_EQ(outcome("stage"), "reused");
}

TEST_F(Store, OddCharactersInPaths) {
  for (const std::string odd : {"100%p", "12:30", "a$b$$", "label=linux"}) {
    env["PGO_BUILD_CC_CACHE"] = scratch / odd / "cache";
    source = scratch.write(odd + "/main.cpp", "#include <here.h>\nconst char* name = __FILE__;\n");
    for (const char* stage : {"/one", "/two"})
      scratch.write(odd + stage + "/generated/here.h", "const char* here = __FILE__;\n");
    EXPECT_EQ(outcome(odd + "/one"), "parsed");
    EXPECT_EQ(outcome(odd + "/two"), contains(odd, "=") ? "parsed" : "reused");
  }
}

TEST_F(Store, AFullDiskLosesOnlyTheEntry) {
  // The file that the entry is first written to leads to a device that is always full.
  fs::create_directories(scratch / "cache/entries-1");
  Command command = launcher_command("stage", {});
  const Strings shell{"sh", "-c",
                      R"(ln -s /dev/full ../cache/entries-1/.pgo-build-$$.tmp && exec "$@")", "sh"};
  command.args.insert(command.args.begin(), shell.begin(), shell.end());
  const CompileOutput output = run(command);
  EXPECT_EQ(output.errors, "");
  EXPECT_TRUE(output.object == run(direct_command("stage", {})).object);
  EXPECT_THAT(entries(), testing::IsEmpty());
}

TEST_F(Store, ACacheThatCannotBeCreatedCostsOnlyTime) {
  scratch.write("cache", "a file in its place");
  EXPECT_EQ(outcome("stage"), "parsed");
  EXPECT_EQ(outcome("stage"), "parsed");
}

TEST_F(Store, CompilesRaceForOneEntry) {
  const Strings stages{"a", "b", "c", "d"};
  std::list<Process> racers;
  for (const std::string& stage : stages)
    racers.emplace_back(launcher_command(stage, {}), ProcessOptions());
  for (Process& racer : racers)
    ASSERT_TRUE(racer.wait_for(Seconds(300)) && racer.status().ok());
  const Strings outcomes = split(read_file(scratch / "stats"), '\n');
  EXPECT_EQ(outcomes.size(), stages.size());
  EXPECT_THAT(outcomes, testing::Each(testing::AnyOf("parsed", "reused")));
  fs::remove(scratch / "stats");

  const CompileOutput later = compare("later");
  EXPECT_EQ(later.outcome, "reused");
  for (const std::string& stage : stages)
    EXPECT_TRUE(read_file(scratch / stage / "main.o") == later.object);
  EXPECT_EQ(entries().size(), 1U);
}

TEST_F(Store, AnEntryOverTheLimitIsNotKept) {
  env["PGO_BUILD_CC_CACHE_LIMIT"] = "100";
  EXPECT_EQ(outcome("stage"), "parsed");
  EXPECT_THAT(entries(), testing::IsEmpty());
}

TEST_F(Store, TheLimitEvictsWhatWasUnusedForLongest) {
  const ParseStore store(scratch / "cache", 1000);
  const std::string bytes(100, 'x');
  store.save("used", bytes);
  for (int i = 0; i < 40; ++i) {
    const std::string key = std::to_string(i);
    store.save(key, bytes);
    fs::last_write_time(scratch / "cache/entries-1" / key,
                        fs::file_time_type::clock::now() - std::chrono::hours(100 - i));
    ASSERT_EQ(store.load("used"), bytes);
    ASSERT_LE(entries().size(), 10U);
    if (i == 20)
      scratch.write("cache/size-1", "0");
  }
  EXPECT_EQ(store.load("0"), "");
  EXPECT_EQ(store.load("35"), bytes);
}

} // namespace
} // namespace pgo_build::test

// The journal's entries, and the vouchers of a new checkout.
#include "harness/scratch.hpp"
#include "pgo_build/journal/vouchers.hpp"
#include "pgo_build/support/hash.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace pgo_build::test {
namespace {

TEST(Journal, GivesBackAnyWords) {
  const Scratch tree;
  const Journal journal(tree.path());
  EXPECT_TRUE(rc::check([&](Strings words, bool is_link, bool succeeded) {
    for (std::string& word : words)
      std::erase(word, '\0');
    const JournalEntry entry{.kind = is_link ? JobKind::Link : JobKind::Compile,
                             .succeeded = succeeded,
                             .target = join(words, " "),
                             .directory = tree.path(),
                             .source = is_link ? "" : "/source/a.c",
                             .output = tree / "sub/a.o",
                             .launcher = {"ccache"},
                             .args = words,
                             .added = {"-g"}};
    journal.write(entry);
    RC_ASSERT(journal.find(entry.output) == entry);
  }));
}

TEST(Journal, HasNoEntryThatIsCutShortOrOfAnotherVersion) {
  const Scratch tree;
  const Journal journal(tree.path());
  const fs::path output = tree / "a.o";
  journal.write({.directory = tree.path(), .output = output, .args = {"cc", "-c"}});
  const std::string text = read_file(journal.entry_file(output));
  for (const std::string& other :
       {text.substr(0, text.size() - 2), replace_all(text, "journal 1", "journal 2")}) {
    write_file(journal.entry_file(output), other);
    EXPECT_FALSE(journal.find(output));
  }
}

TEST(Journal, FollowsACommandFromItsStartToItsSuccess) {
  const Scratch tree;
  const Journal journal(tree.path());
  JournalEntry entry{.directory = tree.path(), .source = "/a.c", .output = tree.write("a.o", "")};
  write_file(journal.depfile_of(entry.output), "of an earlier compile");
  const fs::file_time_type past = journal.last_written() - std::chrono::hours(1);
  fs::last_write_time(journal.folder(), past);
  EXPECT_EQ(journal.first_compiled_after(past), "");
  journal.begin(entry);
  EXPECT_EQ(journal.find(entry.output), entry);
  EXPECT_FALSE(fs::exists(journal.depfile_of(entry.output)));
  journal.mark_succeeded(entry.output);
  entry.succeeded = true;
  EXPECT_EQ(journal.find(entry.output), entry);
  EXPECT_EQ(journal.first_compiled_after(past), entry.output);
}

TEST(Journal, IsTheSameThroughALinkToItsTree) {
  const Scratch scratch;
  const fs::path object = scratch.write("real/a.o", "");
  write_link(scratch / "link", scratch / "real");
  Journal(scratch / "real")
      .write({.directory = scratch / "real", .source = "/a.c", .output = object});
  const std::vector<JournalEntry> compiles = Journal(scratch / "link").compiles();
  ASSERT_EQ(compiles.size(), 1U);
  EXPECT_EQ(compiles[0].output, scratch / "link/a.o");
  EXPECT_EQ(compiles[0].directory, scratch / "link");
}

TEST(Vouchers, HoldWhileTheOutputAndItsGeneratedInputsStay) {
  const Scratch tree;
  const Journal journal(tree.path());
  const fs::path header = tree.write("config.h", "1");
  const fs::path object = tree.write("a.o", "");
  const Vouchers vouchers{journal, tree / "vouchers"};
  EXPECT_FALSE(vouchers.cover(object));
  vouchers.vouch_for(object, {{header, hash_file(header)}});
  EXPECT_TRUE(vouchers.cover(object));
  EXPECT_FALSE((Vouchers{journal, ""}.cover(object)));
  tree.write("config.h", "2");
  EXPECT_FALSE(vouchers.cover(object));
  tree.write("config.h", "1");
  fs::remove(object);
  EXPECT_FALSE(vouchers.cover(object));
}

} // namespace
} // namespace pgo_build::test

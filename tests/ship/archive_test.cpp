#include "harness/scratch.hpp"
#include "pgo_build/ship/archive.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

TEST(Archive, KeepsOddNamesLinksAndModesAndNamesNoOwner) {
  const Scratch scratch;
  const Strings names{"-rf", "caf\xc3\xa9", "latin\xe9", "line\nbreak", std::string(200, 'n')};
  for (const std::string& name : names)
    scratch.write("root/" + name, name);
  fs::permissions(scratch / "root/-rf", static_cast<fs::perms>(0750));
  fs::create_symlink("nowhere", scratch / "root/link");
  fs::create_directory(scratch / "root/empty");
  const fs::path file = scratch / "a.tar.gz";
  write_archive(file, scratch / "root", 86400);

  unpack_archive(file, scratch / "ours");
  fs::create_directory(scratch / "tars");
  output_of({.args = {"tar", "xpf", file}, .cwd = scratch / "tars"});
  for (const fs::path& copy : {scratch / "ours", scratch / "tars"}) {
    for (const std::string& name : names)
      EXPECT_EQ(read_file(copy / name), name);
    EXPECT_EQ(fs::status(copy / "-rf").permissions(), static_cast<fs::perms>(0750));
    EXPECT_EQ(fs::read_symlink(copy / "link"), "nowhere");
    EXPECT_TRUE(fs::is_directory(copy / "empty"));
  }
  EXPECT_THAT(split(output_of({.args = {"tar", "tvf", file, "--utc"}}), '\n'),
              testing::Each(testing::ContainsRegex(" 0/0 +[0-9]+ 1970-01-02 00:00 ")));
  EXPECT_EQ(checksum_line(file),
            output_of({.args = {"sha256sum", "a.tar.gz"}, .cwd = scratch.path()}));
}

TEST(Archive, SaysWhyItCannotBeWritten) {
  const Scratch scratch;
  scratch.write("root/file", "text");
  fs::create_symlink("/dev/full", scratch / "full.tar.zst");
  EXPECT_THROW(write_archive(scratch / "full.tar.zst", scratch / "root", 0), Error);
}

} // namespace
} // namespace pgo_build::test

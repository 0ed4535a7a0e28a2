// Publishing harms nothing of the user's, and ships nothing but what was built.
#include "harness/shipped.hpp"

namespace pgo_build::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Its inode, mode and time.
std::string identity_of(const fs::path& path) {
  return output_of({.args = {"stat", "--format=%i %a %y", path}});
}

class Final : public testing::Test {
protected:
  Final() { project.pipeline(R"({"pgo": "none", "train": []})"); }

  /// The project installs `app`, and each of these files with the text `version`.
  Ran publish(const Strings& files, const std::string& version) const {
    std::string rules = "add_executable(app main.c)\n";
    for (const fs::path file : files)
      rules += "install(FILES text DESTINATION ./" + file.parent_path().string() + " RENAME " +
               file.filename().string() + ")\n";
    project.cmake(rules);
    project.write("text", version);
    return project.succeed();
  }

  Project project;
  fs::path final = project.out / "final";
};

TEST_F(Final, KeepsTheUsersFilesAndSetsAsideThoseInTheWay) {
  publish({"share/edited", "share/old/gone"}, "1");
  write_file(final / "private/key", "key");
  fs::permissions(final / "private", fs::perms::owner_all);
  fs::create_directories(final / "var/log");
  write_file(final / "share/notes", "notes");
  fs::create_symlink("nowhere", final / "bin/link");
  write_file(final / "share/edited", "edited");
  write_file(final / "share/mine", "mine");
  std::map<fs::path, std::string> identities;
  for (const char* name : {"private", "private/key", "var/log", "share/notes", "bin/link"})
    identities[name] = identity_of(final / name);

  EXPECT_THAT(publish({"share/edited", "share/mine"}, "2").warnings(),
              AllOf(HasSubstr("share/edited"), HasSubstr("share/mine")));
  EXPECT_EQ(read_file(final / "share/mine"), "2");
  EXPECT_EQ(read_file(project.out / "final-replaced/share/mine"), "mine");
  EXPECT_EQ(read_file(project.out / "final-replaced/share/edited"), "edited");
  EXPECT_FALSE(fs::exists(final / "share/old"));

  // A folder of the user's cannot be exchanged, so the files go in one by one.
  identities["var"] = output_of({.args = {"stat", "--format=%i", final / "var"}});
  fs::permissions(final / "var", fs::perms::owner_all);
  EXPECT_EQ(publish({"var/state", "share/mine/now-a-folder"}, "3").warnings(), "");
  EXPECT_EQ(output_of({.args = {"stat", "--format=%i", final / "var"}}),
            identities.extract("var").mapped());
  EXPECT_EQ(read_file(final / "share/mine/now-a-folder"), "3");
  EXPECT_FALSE(fs::exists(final / "share/edited"));
  for (const auto& [name, identity] : identities)
    EXPECT_EQ(identity_of(final / name), identity) << name;
}

TEST_F(Final, PublishesThroughALink) {
  const fs::path deployed = project.scratch / "deployed";
  fs::create_directories(deployed);
  fs::create_directories(project.out);
  fs::create_directory_symlink(deployed, final);
  publish({"first"}, "1");
  write_file(deployed / "mine", "mine");
  publish({"second"}, "2");
  EXPECT_TRUE(fs::is_symlink(final));
  EXPECT_THAT(files_under(deployed),
              testing::ElementsAre(deployed / "bin/app", deployed / "mine", deployed / "second"));
}

TEST_F(Final, FollowsWhatARuleReadsButOnlyOnceTheChecksPass) {
  project.cmake(R"cmake(add_executable(app main.c)
install(PROGRAMS tool DESTINATION bin)
install(CODE "file(READ ${CMAKE_SOURCE_DIR}/version text)
              file(WRITE ${CMAKE_INSTALL_PREFIX}/early \${text})
              file(WRITE \${CMAKE_INSTALL_PREFIX}/late \${text}\${CMAKE_INSTALL_PREFIX})")
install(DIRECTORY data DESTINATION . USE_SOURCE_PERMISSIONS))cmake");
  for (const char* name : {"tool", "version", "data/file"})
    project.write(name, "1");
  project.pipeline(R"({"check": [{"shell":
    "test ! -e ${source}/fail && echo >> ${target:app} && echo > ${target:app}.log"}]})");
  EXPECT_THAT(project.succeed().warnings(), AllOf(HasSubstr("into late"), HasSubstr("--prefix")));
  EXPECT_EQ(read_file(final / "late"), "1" + final.string());
  EXPECT_TRUE(read_file(final / "bin/app") == read_file(project.out / "optimized/app"));
  EXPECT_FALSE(fs::exists(final / "bin/app.log"));
  EXPECT_EQ(project.succeed().status_of("final.install"), "cached");

  project.write("version", "2");
  project.write("fail", "");
  EXPECT_EQ(project.run().exit_code, 3);
  EXPECT_EQ(read_file(final / "early"), "1");
  fs::remove(project.source / "fail");
  project.succeed();
  EXPECT_EQ(read_file(final / "early"), "2");
  fs::permissions(project.source / "data/file", fs::perms::owner_all);
  project.succeed();
  EXPECT_EQ(fs::status(final / "data/file").permissions(), fs::perms::owner_all);
}

TEST_F(Final, TheManifestNamesWhatWasBuiltAndWhatItNeeds) {
  split_into_library(project, "SHARED", "");
  const std::string commit = "git -c user.name=a -c user.email=a@example.invalid commit -qam next";
  project.pipeline(
      to_line(Json{{"targets", {"app"}},
                   {"check", {{{"cwd", "${source}"}, {"shell", "echo >> work.c && " + commit}}}}}));
  commit_all(project.source);
  const std::string built = git(project.source, {"rev-parse", "HEAD"});
  const Ran ran = project.succeed({"--package=app.tar.gz", "--package-folder=app-1.0"});
  const Json manifest = parse_json(output_of(
      {.args = {"tar", "xOf", project.scratch / "app.tar.gz", "app-1.0/pgo-build-manifest.json"}}));
  EXPECT_EQ(manifest["source_revision"], std::string(trim(built)) + "-dirty");
  for (const Json& told : {manifest, ran.report}) {
    EXPECT_EQ(told["needed_libraries"], Json{"libc.so.6"});
    EXPECT_EQ(told["least_glibc"], "2.34"); // Of __libc_start_main.
  }
  EXPECT_EQ(ran.report["variants"][0]["size_bytes"],
            fs::file_size(final / "bin/app") + fs::file_size(final / "lib/libwork.so"));
  EXPECT_TRUE(ends_with(project.run({"--package=app.tar.gz", "--package-folder=../up"}), 2,
                        {"one folder"}));
}

} // namespace
} // namespace pgo_build::test

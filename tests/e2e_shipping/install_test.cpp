// What ends up in final/, and that it works anywhere.
#include "harness/any_builder.hpp"
#include "harness/shipped.hpp"

namespace pgo_build::test {
namespace {

using testing::UnorderedElementsAre;

Strings names_in_final(const Project& project) {
  Strings names;
  for (const fs::path& file : files_under(project.out / "final"))
    names.push_back(file.lexically_relative(project.out / "final"));
  return names;
}

fs::path move_final_and_delete_the_rest(const Project& project) {
  fs::path moved = project.scratch / "a new place";
  fs::rename(project.out / "final", moved);
  fs::remove_all(project.out);
  return moved;
}

TEST(Install, FollowsTheRulesAndBuildsOnlyWhatTheyNeed) {
  const Project project;
  split_into_library(project, "SHARED", R"(add_executable(companion main.c)
target_link_libraries(companion work)
add_executable(broken broken.c)
add_custom_command(OUTPUT manual.txt COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_SOURCE_DIR}/manual.in
                   manual.txt DEPENDS manual.in)
add_custom_target(manual ALL DEPENDS manual.txt)
install(TARGETS work LIBRARY DESTINATION lib/story)
install(TARGETS companion)
install(DIRECTORY DESTINATION var/spool)
install(FILES ${CMAKE_BINARY_DIR}/manual.txt DESTINATION share))");
  project.write("broken.c", "#error\n");
  project.write("manual.in", "first");
  project.pipeline(R"({"targets": ["work"], "helpers": ["app"]})");
  project.succeed();
  EXPECT_THAT(names_in_final(project),
              UnorderedElementsAre("bin/companion", "lib/story/libwork.so", "share/manual.txt"));

  project.write("manual.in", "second");
  write_file(project.out / "final/share/mine.txt", "a user's");
  project.succeed({"--package", project.scratch / "all.tar.gz"});
  const fs::path moved = move_final_and_delete_the_rest(project);
  EXPECT_EQ(read_file(moved / "share/manual.txt"), "second");
  EXPECT_EQ(read_file(moved / "share/mine.txt"), "a user's");
  EXPECT_EQ(printed(moved / "bin/companion"), sum_for_1000);
  EXPECT_TRUE(fs::is_directory(moved / "var/spool"));
  EXPECT_THAT(output_of({.args = {"tar", "tf", project.scratch / "all.tar.gz"}}),
              testing::AllOf(testing::HasSubstr("var/spool/"),
                             testing::Not(testing::HasSubstr("mine.txt"))));
}

TEST(Install, TakesTargetsOrNothingAndShipsWhatProductsNeed) {
  const Project project;
  split_into_library(project, "SHARED", R"(install(FILES main.c DESTINATION doc COMPONENT doc)
install(FILES work.c DESTINATION src)
add_custom_target(install-doc ${CMAKE_COMMAND} --install . --component doc))");
  project.pipeline(R"({"pgo": "none", "targets": ["app"], "install": ["install-doc"]})");
  project.succeed();
  EXPECT_THAT(names_in_final(project),
              UnorderedElementsAre("bin/app", "lib/libwork.so", "doc/main.c"));
  project.pipeline(R"({"install": false})");
  EXPECT_EQ(project.succeed().report["artifacts"]["app"], (project.out / "final/bin/app").string());
  EXPECT_THAT(names_in_final(project), UnorderedElementsAre("bin/app", "lib/libwork.so"));
  EXPECT_EQ(printed(move_final_and_delete_the_rest(project) / "bin/app"), sum_for_1000);
}

TEST(Install, MakesAbsoluteSearchPathsAndLinksRelative) {
  const Project project;
  split_into_library(project, "SHARED", R"cmake(install(TARGETS app work)
set_target_properties(app PROPERTIES INSTALL_RPATH ${CMAKE_INSTALL_PREFIX}/lib)
install(CODE [[file(CREATE_LINK ${CMAKE_INSTALL_PREFIX}/bin/app
                    $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/alias SYMBOLIC)]]))cmake");
  project.succeed({"--pgo=none",
                   "--cmake-extra-arg=CMAKE_INSTALL_PREFIX=" + (project.scratch / "opt").string()});
  EXPECT_FALSE(fs::exists(project.scratch / "opt"));
  EXPECT_EQ(printed(move_final_and_delete_the_rest(project) / "bin/alias"), sum_for_1000);
}

TEST_P(AnyBuilder, TheInstallGivesStaticLibrariesNativeCodeUnderLto) {
  const Project project(GetParam());
  split_into_library(project, "STATIC", "install(TARGETS app work)");
  for (const char* lto : {"--lto=thin", "--lto=full"}) {
    project.succeed({lto});
    output_of({.args = {"gcc", "-fuse-ld=bfd", "-fno-use-linker-plugin", project.source / "main.c",
                        project.out / "final/lib/libwork.a", "-o", project.scratch / "user"}});
    EXPECT_EQ(printed(project.scratch / "user"), sum_for_1000);
  }
}

TEST(Package, IsReproducibleAndDescribedInEveryFormat) {
  const Project project;
  const Project elsewhere(19, "elsewhere");
  commit_all(project.source);
  fs::copy(project.source / ".git", elsewhere.source / ".git", fs::copy_options::recursive);

  for (const std::string name : {"app.tar.gz", "app.tar.xz", "app.tar.zst"}) {
    project.succeed({"--bolt=instrument", "--package", name});
    // Neither the paths, the time nor the umask may show.
    Command other = elsewhere.command({"--bolt=instrument", "--package", name});
    other.args.insert(other.args.begin(), {"sh", "-c", "umask 077; exec \"$@\"", "sh"});
    output_of(other);
    EXPECT_TRUE(read_file(project.scratch / name) == read_file(elsewhere.scratch / name)) << name;
    output_of({.args = {"sha256sum", "--check", name + ".sha256"}, .cwd = project.scratch.path()});

    const Scratch unpacked;
    output_of(
        {.args = {"cmake", "-E", "tar", "xf", project.scratch / name}, .cwd = unpacked.path()});
    EXPECT_EQ(printed(unpacked / "bin/app"), sum_for_1000);
    const Json manifest = read_json(unpacked / "pgo-build-manifest.json");
    EXPECT_EQ(manifest["source_revision"].get<std::string>(),
              trim(git(project.source, {"rev-parse", "HEAD"})));
    EXPECT_THAT(manifest["compiler"]["name"].get<std::string>(), testing::StartsWith("clang 19"));
    EXPECT_THAT(to_line(manifest["flags"]), testing::HasSubstr("-fprofile-use"));
    EXPECT_TRUE(manifest["profile_hashes"]["pgo"].is_string());
    EXPECT_TRUE(manifest["profile_hashes"]["bolt"]["app.fdata"].is_string());
  }
  EXPECT_TRUE(ends_with(project.run({"--package=app.zip"}), 2, {".tar.zst"}));
}

} // namespace
} // namespace pgo_build::test

// After any change, a rerun gives what a fresh run gives. PGO_BUILD_EDIT_ROUNDS says how many
// random edits each set-up takes, PGO_BUILD_EDIT_SEED which.
#include "e2e_reruns/editable_project.hpp"
#include "harness/any_builder.hpp"
#include "harness/matchers.hpp"
#include "pgo_build/journal/journal.hpp"
#include "pgo_build/support/hash.hpp"

#include <fmt/format.h>
#include <random>

namespace pgo_build::test {
namespace {

class Current : public testing::Test, protected EditableProject {
protected:
  /// Builds the first stage alone, which is quick, and checks every number that it prints.
  Ran expect_current(Strings args = {}) const {
    append(args, {"--until", "instrumented.build"});
    Ran ran = project.succeed(args);
    EXPECT_THAT(split(output_of({.args = {project.out / "instrumented/app"}}), '\n'),
                testing::UnorderedElementsAreArray(expected_lines()));
    return ran;
  }
};

TEST(IdleRerun, DoesNotRepeatACommandWhoseDepfileListsNothing) {
  const Project project;
  project.cmake(R"(cmake_policy(SET CMP0116 NEW)
    add_custom_command(OUTPUT "made here.h" DEPFILE made.d VERBATIM
                       COMMAND touch "made here.h" COMMAND cp ${CMAKE_SOURCE_DIR}/empty.d made.d)
    add_executable(app main.c "made here.h"))");
  project.write("empty.d", "made\\ here.h:\n");
  project.succeed();
  EXPECT_THAT(project.succeed().ran(), testing::IsEmpty());
}

TEST_F(Current, EachKindOfInputIsSeenByItself) {
  expect_current();
  for (const char* dial : {"option",         "read_outside",     "glob_outside",
                           "toolchain_file", "variable",         "tag",
                           "header",         "shadow",           "has_include",
                           "undeclared",     "response_file",    "cpath",
                           "library",        "rival_library",    "script",
                           "script_outside", "script_variable",  "process_outside",
                           "embedded",       "embedded_outside", "leftover",
                           "leftover"}) {
    SCOPED_TRACE(dial);
    turn(dial, Manner::MovedInWithAnOlderDate);
    expect_current();
  }
  for (const auto& [dial, step] : {std::pair("read", "configure"),
                                   {"read_outside", "configure"},
                                   {"header", "build"},
                                   {"library", "build"}}) {
    SCOPED_TRACE(std::string(dial) + " during the " + step);
    moment = std::string("instrumented.") + step;
    turn("source");
    turn(dial, Manner::DuringAStep);
    project.succeed({"--until", "instrumented.build"});
    expect_current();
  }
}

TEST_F(Current, WithMakeAndUnderAnOuterMake) {
  const Strings make{"--use-make", "--compiler", "gcc"};
  expect_current(make);
  for (const char* dial : {"header", "undeclared", "response_file", "linker_script",
                           "rival_library", "script_outside", "embedded_outside"}) {
    SCOPED_TRACE(dial);
    turn(dial, Manner::UnderItsOldDate);
    expect_current(make);
  }
  check_out_anew();
  EXPECT_EQ(expect_current(make).ran(), Strings());
  project.write("header.h", "#error broken\n");
  project.env["MAKEFLAGS"] = "i";
  EXPECT_TRUE(ends_with(project.run(make), 1, {"#error broken", "correct the error"}));
}

TEST_F(Current, ANewCheckoutRecompilesOnlyWhatDiffers) {
  expect_current();
  expect_current(); // The first configure added a file to the source folder.
  check_out_anew();
  EXPECT_EQ(expect_current().ran(), Strings());
  check_out_anew();
  turn("source");
  const fs::file_time_type start = fs::last_write_time(project.source / "CMakeLists.txt");
  expect_current();
  Strings compiled;
  const Journal journal(project.out / "instrumented");
  for (const JournalEntry& compile : journal.compiles())
    if (fs::last_write_time(journal.entry_file(compile.output)) > start)
      compiled.push_back(compile.source.filename());
  EXPECT_EQ(compiled, (Strings{"embeds.c", "other.c"})) << "the first may embed anything";
}

TEST(Rerun, NeverDatesASourceThroughALinkInTheTree) {
  const Project project;
  project.write("include/offset.h", "#define OFFSET 3\n");
  project.edit("main.c", "#include <stdio.h>", "#include <offset.h>\n#include <stdio.h>");
  project.cmake(R"(file(CREATE_LINK ${CMAKE_SOURCE_DIR}/include ${CMAKE_BINARY_DIR}/linked SYMBOLIC)
                   include_directories(${CMAKE_BINARY_DIR}/linked)
                   add_executable(app main.c))");
  project.succeed({"--until", "instrumented.build"});
  project.write("include/offset.h", "#define OFFSET 3\n");
  const auto date = fs::last_write_time(project.source / "include/offset.h");
  project.succeed({"--until", "instrumented.build"});
  EXPECT_TRUE(fs::last_write_time(project.source / "include/offset.h") == date);
}

TEST_P(AnyBuilder, ARerunSeesTheCompilersConfiguration) {
  const Project project(GetParam());
  project.edit("main.c", "+ 3", "+ OFFSET");
  const fs::path wrapper = project.scratch.write(
      "clang", fmt::format("#!/bin/sh\nexec {} --config-user-dir={} \"$@\"\n",
                           llvm_tool(19, "clang").string(), project.scratch.path().string()));
  fs::permissions(wrapper, fs::perms::owner_all);
  const Strings args{"--compiler", wrapper, "--until", "instrumented.build"};
  for (const int offset : {3, 4}) {
    project.scratch.write("clang.cfg", fmt::format("-DOFFSET={}\n", offset));
    project.succeed(args);
    EXPECT_EQ(output_of({.args = {project.built("instrumented"), "1"}}),
              fmt::format("{}\n", offset + 1));
  }
}

INSTANTIATE_TEST_SUITE_P(With, AnyBuilder, each_builder(), builder_name);

struct Way {
  std::string name;
  Strings args;
};

class RandomEdits : public Current, public testing::WithParamInterface<Way> {
protected:
  std::size_t below(std::size_t limit) { return random() % limit; }

  /// Returns what it did.
  std::string edit_at_random() {
    Strings edited = names();
    if (contains(GetParam().args, "--low-disk")) // Without a tree, no script can be asked again.
      for (const char* unseen : {"script_outside", "process_outside"})
        std::erase(edited, unseen);
    const std::size_t choice = below(edited.size() + 6);
    if (choice >= edited.size())
      return edit_no_dial(choice - edited.size());
    const auto manner = static_cast<Manner>(below(4));
    moment = Strings{"instrumented.configure", "instrumented.build", "train", "optimized.configure",
                     "optimized.build"}[below(5)];
    if (manner == Manner::DuringAStep)
      turn("source"); // So that the steps run.
    turn(edited[choice], manner);
    if (manner == Manner::DuringAStep) {
      project.run(GetParam().args);
      catch_up();
    }
    return fmt::format("{} in manner {} ({})", edited[choice], static_cast<int>(manner), moment);
  }

  std::string edit_no_dial(std::size_t choice) {
    const fs::path notes = project.source / "data/notes";
    switch (choice) {
    case 0:
      fs::permissions(notes, fs::status(notes).permissions() ^ fs::perms::owner_exec);
      return "the mode of an installed file";
    case 1:
      project.write("data/" + std::to_string(below(3)), std::to_string(random()));
      return "an installed file";
    case 2:
      project.write("main.c", read_file(project.source / "main.c") + "// A comment.\n");
      return "a comment";
    case 3:
      check_out_anew();
      return "a new checkout";
    case 4:
      broken = "header";
      project.write("header.h", "#error broken\n");
      fs::last_write_time(project.source / "header.h", fs::last_write_time(notes));
      return "a broken header";
    default:
      broken = "library";
      fs::remove(outside / "second/liblibrary.a");
      return "a deleted library";
    }
  }

  static std::map<fs::path, std::string> shipped_in(const fs::path& out) {
    std::map<fs::path, std::string> files;
    for (const fs::path& file : files_under(out / "final"))
      files[file.lexically_relative(out)] =
          fmt::format("{:o} {}", static_cast<int>(fs::status(file).permissions()), hash_file(file));
    return files;
  }

  void expect_as_fresh() const {
    const fs::path fresh_out = project.scratch / "fresh";
    Strings args = GetParam().args;
    const Ran rerun = project.run(args);
    append(args, {"--fresh", "--out-dir", fresh_out});
    const Ran fresh = run_program(project.command(args), fresh_out);
    ASSERT_EQ(fresh.exit_code != 0, !broken.empty()) << fresh.err;
    ASSERT_EQ(rerun.exit_code, fresh.exit_code) << rerun.err;
    if (fresh.exit_code == 0) {
      EXPECT_EQ(shipped_in(project.out), shipped_in(fresh_out)) << rerun.err;
      EXPECT_THAT(split(output_of({.args = {project.out / "final/bin/app"}}), '\n'),
                  testing::UnorderedElementsAreArray(expected_lines()));
    }
  }

  std::string broken; ///< The dial that mends the project.
  std::mt19937 random{static_cast<std::uint32_t>(hash_number(
      GetParam().name, parse_unsigned(environment("PGO_BUILD_EDIT_SEED")).value_or(1)))};
};

TEST_P(RandomEdits, LeaveWhatAFreshRunLeaves) {
  project.succeed(GetParam().args);
  const std::uint64_t rounds = parse_unsigned(environment("PGO_BUILD_EDIT_ROUNDS")).value_or(1);
  for (std::uint64_t round = 1; round <= rounds && !HasFailure(); ++round) {
    if (!broken.empty())
      turn(std::exchange(broken, ""), Manner::MovedInWithAnOlderDate);
    SCOPED_TRACE(fmt::format("round {}: {}", round, edit_at_random()));
    expect_as_fresh();
  }
}

INSTANTIATE_TEST_SUITE_P(With, RandomEdits,
                         testing::Values(Way{"Clang", {}}, Way{"Gcc", {"--compiler", "gcc"}},
                                         Way{"Make", {"--use-make"}},
                                         Way{"LowDisk", {"--low-disk"}}),
                         [](const auto& way) { return way.param.name; });

} // namespace
} // namespace pgo_build::test

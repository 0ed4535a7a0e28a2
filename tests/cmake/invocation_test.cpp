// CmakeInvocation as a value, and its arguments as the real CMake reads them.
#include "harness/scratch.hpp"
#include "pgo_build/cmake/invocation.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/journal/journal.hpp"
#include "pgo_build/support/error.hpp"
#include "pgo_build/support/quote.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace pgo_build::test {
namespace {

using testing::Contains;

rc::Gen<std::string> awkward_text() {
  return rc::gen::resize(8, rc::gen::container<std::string>(
                                rc::gen::elementOf(std::string("a \t'\"\\$;#<>,=:%()[]{}`&*"))));
}

TEST(Invocation, TheLastDefinitionWinsAndANewOneMustBeNew) {
  CmakeInvocation invocation(Generator::Make, "/s", "/b");
  invocation.add_cache({"/c.cmake", {{"CACHED", "1"}}});
  invocation.add_flag("A:BOOL", "ON");
  invocation.add_flag("A", "2");
  invocation.add_default("A", "3");
  invocation.add_default("CACHED", "3");
  invocation.add_new_flag("B:PATH", "");
  EXPECT_THROW(invocation.add_new_flag("B", "4"), Error);
  EXPECT_THROW(invocation.add_new_flag("CACHED:STRING", "4"), Error);
  EXPECT_EQ(invocation.to_args(), (Strings{"cmake", "-G", "Unix Makefiles", "-S", "/s", "-B", "/b",
                                           "-C", "/c.cmake", "-DA=2", "-DB:PATH="}));
}

TEST(Invocation, KeepsTheNamesOfTargetsInTheFoldersOfTheirObjects) {
  const std::string name = "CMAKE_INTERMEDIATE_DIR_STRATEGY";
  CmakeInvocation defining;
  defining.add_flag(name + ":STRING", "SHORT");
  EXPECT_EQ(defining.to_args().back(), "-D" + name + "=FULL");
  ::setenv(name.c_str(), "SHORT", 1);
  EXPECT_THAT(CmakeInvocation().to_args(), Contains("-D" + name + "=FULL"));
  ::unsetenv(name.c_str());
}

TEST(Invocation, FlagsFollowTheUsersOwnFromADefinitionACacheOrTheEnvironment) {
  ::setenv("LDFLAGS", "-from-environment", 1);
  CmakeInvocation invocation;
  invocation.add_cflags({"-one"});
  invocation.add_cflags({"-t wo"});
  invocation.add_ldflags({"-link"});
  invocation.add_flag("CMAKE_C_FLAGS", "-defined");
  invocation.add_cache({"c", {{"CMAKE_CXX_FLAGS", "-cached"}, {"CMAKE_EXE_LINKER_FLAGS", ""}}});
  EXPECT_THAT(invocation.to_args(),
              testing::IsSupersetOf({"-DCMAKE_C_FLAGS=-defined -one '-t wo'",
                                     "-DCMAKE_CXX_FLAGS=-cached -one '-t wo'",
                                     "-DCMAKE_EXE_LINKER_FLAGS=-link",
                                     "-DCMAKE_MODULE_LINKER_FLAGS=-from-environment -link",
                                     "-DCMAKE_SHARED_LINKER_FLAGS=-from-environment -link"}));
  ::unsetenv("LDFLAGS");
}

TEST(Invocation, ArgumentsDoNotDependOnTheOrderOfDefinitions) {
  EXPECT_TRUE(rc::check([](const std::map<unsigned, std::string>& definitions) {
    CmakeInvocation forwards;
    CmakeInvocation backwards;
    for (const auto& [number, value] : definitions)
      forwards.add_flag("V" + std::to_string(number), value);
    for (auto entry = definitions.rbegin(); entry != definitions.rend(); ++entry) {
      backwards.add_flag("V" + std::to_string(entry->first) + ":STRING", "replaced");
      backwards.add_flag("V" + std::to_string(entry->first), entry->second);
    }
    RC_ASSERT(forwards.to_args() == backwards.to_args());
    RC_ASSERT(forwards.to_args().size() == CmakeInvocation().to_args().size() + definitions.size());
  }));
}

TEST(Invocation, CMakeReadsBackAnyValue) {
  const Scratch scratch;
  const fs::path script = scratch.write("show.cmake", R"(message("<${A}|${B}|${C}>"))");
  EXPECT_TRUE(rc::check([&] {
    CmakeInvocation invocation;
    Strings values;
    for (const char* name : {"A", "B", "C"})
      invocation.add_flag(name, values.emplace_back(*awkward_text()));
    const Strings args = invocation.to_args();
    Command command{.args = {"cmake"}};
    append(command.args, {args.end() - 3, args.end()});
    append(command.args, {"-P", script});
    RC_ASSERT(capture(command).err == "<" + join(values, "|") + ">\n");
  }));
}

/// The arguments that a compile and a link really get, through caches/stage-flags.cmake.
std::pair<Strings, Strings> options_as_received(const Strings& words, Generator generator) {
  const Scratch scratch;
  scratch.write("main.c", "");
  scratch.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
    project(quoting C)
    set(CMAKE_C_COMPILER_LAUNCHER true)
    set(CMAKE_C_LINKER_LAUNCHER true)
    add_executable(app main.c))");
  CmakeInvocation invocation(generator, scratch.path(), scratch / "build");
  invocation.add_flag("CMAKE_PROJECT_INCLUDE", checkout_path("caches/stage-flags.cmake"));
  invocation.add_flag("PGO_BUILD_LAUNCHER", built_program("pgo-build-cc").string() + ";--plain");
  invocation.add_flag("PGO_BUILD_COMPILE_OPTIONS", cmake_option_words(words));
  invocation.add_flag("PGO_BUILD_LINK_OPTIONS", cmake_option_words(words));
  output_of({.args = invocation.to_args(), .env = {{"CFLAGS", ""}, {"LDFLAGS", ""}}});
  output_of({.args = {"cmake", "--build", invocation.build}});
  const Journal journal(invocation.build);
  return {journal.find(invocation.build / "CMakeFiles/app.dir/main.c.o").value().added,
          journal.find(invocation.build / "app").value().added};
}

TEST(OptionWords, ReachTheCompilerAndTheLinkerWhole) {
  Strings words{"-mllvm", "-a", "-mllvm", "-a"};
  const std::string letters = "a '\"\\$;#<>,=:%()[]{}`&*~";
  for (const char first : letters)
    for (const char second : letters)
      words.push_back(std::string("-x") + first + second + "a)");
  for (const Generator generator : {Generator::Ninja, Generator::Make}) {
    const auto [compile, link] = options_as_received(words, generator);
    EXPECT_EQ(join(compile, "\n"), join(words, "\n"));
    EXPECT_EQ(join(link, "\n"), join(words, "\n"));
  }
}

TEST(InitialCaches, AreEvaluatedByCMake) {
  const Scratch scratch;
  const fs::path file =
      scratch.write("c.cmake", "set(LOCAL b)\nset(LIST a ${LOCAL} CACHE STRING \"\")");
  EXPECT_THAT(read_initial_cache(file, scratch.path()).values,
              Contains(testing::Pair("LIST", "a;b")));
  EXPECT_THROW(read_initial_cache(scratch.write("bad.cmake", "set("), scratch.path()), Error);
}

} // namespace
} // namespace pgo_build::test

// Awkward text stays text, and large input stays cheap.
#include "harness/background.hpp"
#include "harness/matchers.hpp"

namespace pgo_build::test {
namespace {

/// The program prints the macros FLAG and DEFINED and its second argument, and then works.
void expect_text_to_survive(const Project& project, const Strings& args) {
  const std::string text = R"(a b'c,d%p $e $<g> $(h);#é [ `i` &)";
  project.cmake(R"(file(WRITE ${CMAKE_BINARY_DIR}/made.h "#define DEFINED \"${WORDS}\"\n")
                   add_executable(app main.c)
                   target_include_directories(app PRIVATE ${CMAKE_BINARY_DIR}))");
  project.edit("main.c", "__attribute__", "#include \"made.h\"\nstatic __attribute__");
  project.edit("main.c", "  return 0;", R"(printf("%s\n%s\n%s\n", FLAG, DEFINED, argv[2]);)");
  const std::string name = "w/" + text;
  project.write("in put;#'\"", "");
  project.pipeline(to_text(
      Json{{"cmake",
            {{"cflags", {"-DFLAG=\"" + text + "\""}},
             {"ldflags", {"-Xlinker", "-Map=m a'p,$x;#é"}},
             {"defines", {{"WORDS", text}}}}},
           {"train",
            {{{"name", name}, {"run", {"${target:app}", "600", text}}, {"stdin", "in put;#'\""}},
             {{"shell", "\"${target:app}\" 400 ${source}"}}}}}));
  const Ran ran = project.succeed(args);
  EXPECT_EQ(project.count_of("work"), 1000);
  EXPECT_EQ(ran.report["profile_applied"], 1.0);
  EXPECT_TRUE(mentions(read_file(ran.step("train." + name)["log"].get<std::string>()),
                       {"\n" + text + "\n" + text + "\n" + text + "\n"}));
  EXPECT_EQ(output_of({.args = {project.out / "final/bin/app", "0", "x"}}),
            "0\n" + text + "\n" + text + "\nx\n");
  EXPECT_TRUE(fs::exists(project.out / "optimized/m a'p,$x;#é"));
  EXPECT_EQ(project.succeed(args).ran(), Strings());
}

TEST(Input, PunctuationInFoldersFlagsAndWorkloadsSurvivesNinja) {
  Project project(19, "so urce,%p#é=($z");
  project.out = project.scratch / "o ut,%m#ü=($z";
  expect_text_to_survive(project, {"--lto=thin"});
}

TEST(Input, PunctuationInFoldersFlagsAndWorkloadsSurvivesMake) {
  Project project(19, "so urce',%p$xé");
  project.out = project.scratch / "o ut',%m$yü";
  expect_text_to_survive(project, {"--use-make"});
}

TEST(Input, FoldersThatCMakeCannotTakeAreRefusedByName) {
  const Project project(19, "a;b");
  EXPECT_TRUE(ends_with(project.run(), 2, {"source folder", "semicolon"}));
  const Project plain;
  EXPECT_TRUE(ends_with(plain.run({"--out-dir", "a\"b"}), 2, {"out folder", "double quote"}));
  EXPECT_TRUE(ends_with(plain.run({"--out-dir", "a#b", "--use-make"}), 2, {"hash sign"}));
}

TEST(Input, AThousandWorkloadsArePlanned) {
  const Project project;
  Json workloads = Json::array();
  for (int i = 0; i < 1000; ++i)
    workloads.push_back({{"run", {"${target:app}", "argument-" + std::to_string(i)}}});
  project.pipeline(to_text(Json{{"train", workloads}}));
  EXPECT_TRUE(mentions(project.succeed({"--dry-run"}).out, {" argument-0`", " argument-999`"}));
}

TEST(Input, TheDriverStaysSmallHoweverMuchIsPrinted) {
  const Project project;
  project.write("flood.sh", R"sh(head -c 100000000 /dev/zero | tr '\0' x
                                 yes "$(seq -s ' ' 200)" | head -c 100000000)sh");
  project.cmake(R"(add_executable(app main.c)
    add_custom_command(TARGET app POST_BUILD COMMAND sh ${CMAKE_SOURCE_DIR}/flood.sh))");
  project.pipeline(R"({"train": [{"name": "peak",
    "shell": "${target:app} 500; grep VmHWM /proc/$PPID/status > ${source}/peak"}]})");
  project.succeed({"--no-optimized-build", "--use-make"});
  const std::string log = read_file(project.out / "logs/instrumented.build.log");
  EXPECT_LT(log.size(), 36U << 20U);
  EXPECT_TRUE(contains(log, "size limit"));
  EXPECT_TRUE(log.ends_with("Built target app\n")) << log.substr(log.size() - 100);
  const Strings fields = split(replace_all(read_file(project.source / "peak"), "\t", " "), ' ');
  EXPECT_LT(parse_unsigned(fields.at(1)).value_or(UINT64_MAX), 50 * 1024);
}

} // namespace
} // namespace pgo_build::test

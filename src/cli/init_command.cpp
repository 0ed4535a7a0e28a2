// pgo-build init: a first pipeline file, from what CMake and ctest say about a project.
#include "pgo_build/cli/commands.hpp"
#include "pgo_build/cmake/code_model.hpp"
#include "pgo_build/cmake/invocation.hpp"
#include "pgo_build/support/runner.hpp"
#include "pgo_build/toolchain/toolchain.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

struct Survey {
  Strings programs;
  Strings libraries;
  Strings installed;
  Strings run_by_tests;
  bool has_tests = false;
};

void configure_for_survey(const fs::path& source, const fs::path& tree) {
  CmakeInvocation invocation(find_program("ninja").empty() ? Generator::Make : Generator::Ninja,
                             source, tree);
  const Toolchain toolchain = default_toolchain();
  invocation.add_flag("CMAKE_BUILD_TYPE", "Release");
  invocation.add_flag("CMAKE_C_COMPILER", toolchain.cc);
  if (!toolchain.cxx.empty())
    invocation.add_flag("CMAKE_CXX_COMPILER", toolchain.cxx);
  CodeModel::request(tree);
  Runner().check(invocation.to_command(), "let the project configure with no definitions, or write "
                                          "pgo-build.json by hand");
}

Survey survey_project(const fs::path& source) {
  const TemporaryFolder tree;
  configure_for_survey(source, tree.path());
  // Tests that are discovered after the build stand in files that these scripts include.
  std::string tests;
  for (const fs::path& file : files_under(tree.path()))
    if (file.filename() == "CTestTestfile.cmake" ||
        file.filename().string().ends_with("_include.cmake"))
      tests += read_file(file);
  const CodeModel model(tree.path());
  Survey survey{.installed = model.install_rules().targets,
                .has_tests = fs::exists(tree.path() / "CTestTestfile.cmake") &&
                             contains(tests, "add_test(")};
  for (const std::string& name : model.target_names()) {
    const Target target = model.target(name);
    if (target.file.empty())
      continue;
    (target.type == "EXECUTABLE" ? survey.programs : survey.libraries).push_back(name);
    if (target.type == "EXECUTABLE" &&
        (contains(tests, target.file.string() + "\"") || contains(tests, name + "_NOT_BUILT") ||
         contains(tests, "\"" + target.file.filename().string() + "\"")))
      survey.run_by_tests.push_back(name);
  }
  return survey;
}

/// What is installed; else the programs that are no tests; else the libraries; else any program.
Strings products_of(const Survey& survey) {
  Strings installed = survey.installed;
  std::erase_if(installed, [&](const std::string& name) {
    return !contains(survey.programs, name) && !contains(survey.libraries, name);
  });
  Strings programs = survey.programs;
  std::erase_if(programs, [](const std::string& name) { return contains(to_lower(name), "test"); });
  for (const Strings& choice : {installed, programs, survey.libraries, survey.programs})
    if (!choice.empty())
      return choice;
  throw bad_input("the project has no program or library",
                  "run init in the folder of its top CMakeLists.txt");
}

std::string pipeline_text(const Survey& survey) {
  const Strings products = products_of(survey);
  Strings helpers = survey.run_by_tests;
  const auto is_program = [&](const std::string& name) { return contains(survey.programs, name); };
  const auto product = std::ranges::find_if(products, is_program);
  std::string workload = R"({"name": "tests", "ctest": []})";
  if (!survey.has_tests) {
    if (survey.programs.empty())
      throw bad_input("the project has no test and no program to train with",
                      "add one, and run init again");
    const std::string program = product != products.end() ? *product : survey.programs.front();
    append_new(helpers, {program});
    workload =
        fmt::format(R"({{"name": "run", "run": [{}]}})", Json("${target:" + program + "}").dump());
  }
  std::erase_if(helpers, [&](const std::string& name) { return contains(products, name); });
  return fmt::format("{{\n  \"version\": 1,\n  \"targets\": {},\n  \"helpers\": {},\n  \"train\": "
                     "[\n    {}\n  ]\n}}\n",
                     Json(products).dump(), Json(helpers).dump(), workload);
}

} // namespace

int run_command(const InitArguments& given) {
  const fs::path source = real_path(given.source_dir);
  const fs::path file = source / "pgo-build.json";
  if (!fs::exists(source / "CMakeLists.txt"))
    throw bad_input(source.string() + " has no CMakeLists.txt",
                    "run init in a CMake project, or give --source-dir");
  if (fs::exists(file) && !given.force)
    throw bad_input(file.string() + " exists already", "edit it, or add --force to replace it");
  const Survey survey = survey_project(source);
  write_file(file, pipeline_text(survey));
  fmt::print(
      "Wrote {}.\nIt trains with {}. The profile is best when training is like real use, so "
      "add such work to \"train\",\nand other such work to \"benchmark\". Then run pgo-build.\n",
      file.string(), survey.has_tests ? "the project's tests" : "a run without arguments");
  return 0;
}

} // namespace pgo_build

// pgo-build init: a first pipeline file, from what CMake and ctest say about a project.
#include "pgo_build/cli/commands.hpp"
#include "pgo_build/cmake/code_model.hpp"
#include "pgo_build/cmake/invocation.hpp"
#include "pgo_build/project/llvm/tree.hpp"
#include "pgo_build/recipe/recipe.hpp"
#include "pgo_build/support/runner.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

/// A program or library of the project.
struct SurveyedTarget {
  std::string name;
  bool program = false;
  bool installed = false;
  bool used_by_tests = false; ///< A test names its file.
  bool for_testing = false;   ///< It is a test, or a part of one.
};

struct Survey {
  std::vector<SurveyedTarget> targets;
  bool has_tests = false;

  [[nodiscard]] Strings names(const std::function<bool(const SurveyedTarget&)>& fits) const {
    Strings found;
    for (const SurveyedTarget& target : targets)
      if (fits(target))
        found.push_back(target.name);
    return found;
  }
};

void configure_for_survey(const fs::path& source, const fs::path& tree) {
  const Request request{.generator =
                            find_program("ninja").empty() ? Generator::Make : Generator::Ninja};
  const Toolchain toolchain = find_tools(request).compiler;
  CmakeInvocation invocation(request.generator, source, tree);
  invocation.add_flag("CMAKE_BUILD_TYPE", "Release");
  invocation.add_flag("CMAKE_C_COMPILER", toolchain.cc);
  if (!toolchain.cxx.empty())
    invocation.add_flag("CMAKE_CXX_COMPILER", toolchain.cxx);
  CodeModel::request(tree);
  Runner().check(invocation.to_command(), "let the project configure with no definitions, or write "
                                          "pgo-build.json by hand");
}

bool has_enabled_tests(const fs::path& tree) {
  std::string listing;
  Runner().check({.args = {"ctest", "--show-only"}, .cwd = tree}, "correct the project's tests",
                 {.on_stdout = [&](std::string_view bytes) { listing += bytes; }});
  return std::ranges::any_of(split(listing, '\n'), [](const std::string& line) {
    return line.starts_with("  Test ") && !line.ends_with("(Disabled)");
  });
}

/// ctest does not list the command of a test whose program is not built, so read what it reads.
std::string test_scripts(const fs::path& tree) {
  std::string scripts;
  for (const fs::path& file : files_under(tree))
    if (file.filename() == "CTestTestfile.cmake" ||
        (file.extension() == ".cmake" && contains(file.filename().string(), "_include")))
      scripts += read_file(file);
  // Only the escapes of CMake's quoted arguments are lost.
  return replace_all(scripts, "\\", "");
}

bool is_named_in(const std::string& scripts, const fs::path& file) {
  return contains(scripts, '"' + file.filename().string() + '"') ||
         std::ranges::any_of(std::string_view("\"' ;:"),
                             [&](char end) { return contains(scripts, file.string() + end); });
}

/// True for "tests/io", "io_test", "IoTest" and "gtest_main", but not for "latest".
bool has_testing_word(const std::string& text) {
  std::string spaced;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalpha(byte) == 0 ||
        (std::isupper(byte) != 0 && !spaced.empty() && std::islower(spaced.back()) != 0))
      spaced += ' ';
    if (std::isalpha(byte) != 0)
      spaced += letter;
  }
  return std::ranges::any_of(split(to_lower(spaced), ' '), [](const std::string& word) {
    return word.starts_with("test") || word.starts_with("unittest") ||
           contains(Strings{"gtest", "gmock", "googletest", "doctest", "catch"}, word);
  });
}

Survey survey_project(const fs::path& source) {
  const TemporaryFolder folder;
  const fs::path tree = real_path(folder.path());
  configure_for_survey(source, tree);
  const CodeModel model(tree);
  const Strings installed = model.install_rules().targets;
  const std::string scripts = test_scripts(tree);
  Survey survey{.has_tests = has_enabled_tests(tree)};
  for (const std::string& name : model.target_names()) {
    const Target target = model.target(name);
    if (target.file.empty())
      continue;
    // GoogleTest and Catch2 list a program's tests once it is built, and this one until then.
    const bool discovered = contains(scripts, "(" + name + "_NOT_BUILT");
    survey.targets.push_back(
        {.name = name,
         .program = target.type == "EXECUTABLE",
         .installed = contains(installed, name),
         .used_by_tests = discovered || is_named_in(scripts, target.file),
         .for_testing =
             discovered || has_testing_word(target.object_dir.lexically_relative(tree))});
  }
  return survey;
}

/// What is installed, else the programs, else the libraries; tests only if there is nothing else.
Strings products_of(const Survey& survey) {
  for (const Strings& choice :
       {survey.names([](const auto& target) { return !target.for_testing && target.installed; }),
        survey.names([](const auto& target) { return !target.for_testing && target.program; }),
        survey.names([](const auto& target) { return !target.for_testing; }),
        survey.names([](const auto& target) { return target.program; })})
    if (!choice.empty())
      return choice;
  throw bad_input("the project has no program or library",
                  "run init in the folder of its top CMakeLists.txt");
}

/// The programs to run without arguments, since no test would train them.
Strings programs_to_run(const Survey& survey, const Strings& products) {
  Strings programs = survey.names([&](const SurveyedTarget& target) {
    return target.program && contains(products, target.name) &&
           !(survey.has_tests && target.used_by_tests);
  });
  if (programs.empty() && !survey.has_tests)
    programs = survey.names([](const SurveyedTarget& target) { return target.program; });
  if (programs.empty() && !survey.has_tests)
    throw bad_input("the project has no test and no program to train with",
                    "add one, and run init again");
  return programs;
}

std::string pipeline_text(const Survey& survey, const Strings& products, const Strings& programs) {
  const Strings helpers = survey.names([&](const SurveyedTarget& target) {
    return !contains(products, target.name) &&
           (target.used_by_tests || contains(programs, target.name));
  });
  Strings workloads;
  if (survey.has_tests)
    workloads.emplace_back(R"({"name": "tests", "ctest": []})");
  // Without arguments, many a program prints its usage and fails, and a server never ends.
  for (const std::string& name : programs)
    workloads.push_back(
        fmt::format(R"({{"name": {}, "run": [{}], "allow_failure": true, "timeout": 60}})",
                    Json("run-" + name).dump(), Json("${target:" + name + "}").dump()));
  std::string text = "{\n  \"version\": 1,\n  \"targets\": " + Json(products).dump() + ",\n";
  if (!helpers.empty())
    text += "  \"helpers\": " + Json(helpers).dump() + ",\n";
  return text + "  \"train\": [\n    " + join(workloads, ",\n    ") + "\n  ]\n}\n";
}

} // namespace

int run_command(const InitArguments& given) {
  const fs::path source = real_path(given.source_dir);
  const fs::path file = source / "pgo-build.json";
  if (!LlvmTree::find(source).empty())
    throw bad_input(source.string() + " is an LLVM checkout, which needs no pipeline file",
                    "run pgo-build there; pgo-build unpack DIR writes its pipeline, to edit");
  if (!fs::exists(source / "CMakeLists.txt"))
    throw bad_input(source.string() + " has no CMakeLists.txt",
                    "run init in a CMake project, or give --source-dir");
  if (fs::exists(file) && !given.force)
    throw bad_input(file.string() + " exists already", "edit it, or add --force to replace it");
  const Survey survey = survey_project(source);
  const Strings products = products_of(survey);
  const Strings programs = programs_to_run(survey, products);
  write_file(file, pipeline_text(survey, products, programs));

  fmt::print("Wrote {}, for {}.\n", file.string(), join(products, ", "));
  if (survey.has_tests)
    fmt::print("It trains with the project's tests.\n");
  if (!programs.empty())
    fmt::print("It trains by running {} without arguments.\n", join(programs, ", "));
  fmt::print("The profile is best when training is like real use, so add such work to \"train\",\n"
             "and other such work to \"benchmark\". Then run pgo-build.\n");
  return 0;
}

} // namespace pgo_build

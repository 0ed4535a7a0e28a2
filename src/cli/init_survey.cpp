#include "pgo_build/cli/init.hpp"
#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/cmake/code_model.hpp"
#include "pgo_build/project/cmake_project.hpp"
#include "pgo_build/support/machine.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/support/runner.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

/// Lists the targets that a plain build makes, which the File API does not tell.
constexpr std::string_view list_default_targets = R"(
  if(COMMAND pgo_build_list_all)
    return()
  endif()
  function(pgo_build_list_all directory)
    get_property(excluded DIRECTORY "${directory}" PROPERTY EXCLUDE_FROM_ALL)
    if(excluded)
      return()
    endif()
    get_property(names DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
    foreach(name ${names})
      get_property(excluded TARGET ${name} PROPERTY EXCLUDE_FROM_ALL)
      if(NOT excluded)
        file(APPEND "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/all" "${name}\n")
      endif()
    endforeach()
    get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
    foreach(child IN LISTS children)
      pgo_build_list_all("${child}")
    endforeach()
  endfunction()
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL pgo_build_list_all "${CMAKE_SOURCE_DIR}"))";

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

/// True if a test's command, which follows its name, is none of `files`.
bool starts_a_script(const std::string& scripts, const Paths& files) {
  return std::ranges::any_of(split(scripts, '\n'), [&](const std::string& line) {
    const std::size_t quote = line.find(" \"");
    if (!trim(line).starts_with("add_test(") || quote == std::string::npos)
      return false;
    const std::string command = line.substr(quote + 1, line.find('"', quote + 2) - quote);
    return std::ranges::none_of(files,
                                [&](const fs::path& file) { return is_named_in(command, file); });
  });
}

bool may_hold_the_project(const fs::directory_entry& entry) {
  const std::string name = to_lower(entry.path().filename().string());
  const Strings others{"3rdparty", "bench", "contrib", "deps",  "doc",    "example",
                       "ext",      "fuzz",  "sample",  "third", "vendor", "."};
  return entry.is_directory() && !entry.is_symlink() && !has_testing_word(name) &&
         !fs::exists(entry.path() / "CMakeCache.txt") &&
         std::ranges::none_of(others, [&](const auto& start) { return name.starts_with(start); });
}

} // namespace

fs::path find_top_folder(const fs::path& folder) {
  constexpr int deepest = 3;
  Paths level{folder};
  for (int depth = 0; depth <= deepest; ++depth) {
    Strings found;
    Paths next;
    for (const fs::path& place : level) {
      if (fs::exists(place / "CMakeLists.txt"))
        found.push_back(place.lexically_relative(folder));
      std::error_code unreadable;
      for (const fs::directory_entry& entry : fs::directory_iterator(place, unreadable))
        if (found.empty() && may_hold_the_project(entry))
          next.push_back(entry.path());
    }
    std::ranges::sort(found);
    if (found.size() > 1)
      throw bad_input(folder.string() + " has no CMakeLists.txt, and several folders in it have",
                      "choose one with --source-dir", found);
    if (!found.empty())
      return real_path(folder / found.front());
    level = std::move(next);
  }
  throw bad_input(folder.string() + " has no CMakeLists.txt",
                  "run init in a CMake project, or give --source-dir");
}

Survey::Survey(const Request& request, const Tools& tools)
    : invocation_(plain_invocation(request, tools, StageKind::Optimized)),
      emulator_(tools.compiler.emulator) {
  const fs::path tree = real_path(folder_.path()) / "build";
  invocation_.build = tree;
  write_file(folder_.path() / "all", "");
  write_file(folder_.path() / "list.cmake", list_default_targets);
  invocation_.add_default("CMAKE_PROJECT_INCLUDE_BEFORE", folder_.path() / "list.cmake");
  CodeModel::request(tree);
  Runner().check(invocation_.to_command(),
                 "give init what the project needs to configure: -D, --preset or --toolchain");
  const CodeModel model(tree);
  const Strings installed = model.install_rules().targets;
  const Strings in_all = split(read_file(folder_.path() / "all"), '\n');
  const std::string scripts = test_scripts(tree);
  Paths files;
  for (const std::string& name : model.target_names()) {
    const Target target = model.target(name);
    // GoogleTest and Catch2 list a program's tests once it is built, and this one until then.
    const bool discovered = contains(scripts, "(" + name + "_NOT_BUILT");
    if (!target.file.empty())
      files.push_back(target.file);
    targets_.push_back(
        {.name = name,
         .type = target.type,
         .file = target.file,
         .in_all = contains(in_all, name),
         .installed = contains(installed, name),
         .used_by_tests = discovered || (!target.file.empty() && is_named_in(scripts, target.file)),
         .for_testing =
             discovered || has_testing_word(target.object_dir.lexically_relative(tree))});
  }
  has_tests = has_enabled_tests(tree);
  has_script_tests = starts_a_script(scripts, files);
}

Strings Survey::names(const std::function<bool(const SurveyedTarget&)>& fits) const {
  Strings found;
  for (const SurveyedTarget& target : targets_)
    if (fits(target))
      found.push_back(target.name);
  return found;
}

Strings Survey::working_alone(const Strings& programs) const {
  constexpr Seconds time_to_build(120);
  constexpr Seconds time_to_run(30);
  const BuildTool tool{invocation_.generator, std::to_string(usable_cores())};
  if (programs.empty() ||
      Runner()
          .run(tool.command(invocation_.build, programs, true), {.timeout = time_to_build})
          .timed_out)
    return programs;
  return names([&](const SurveyedTarget& target) {
    if (!contains(programs, target.name) || !fs::exists(target.file))
      return false;
    const TemporaryFolder scratch;
    Command command{.args = emulator_, .cwd = scratch.path()};
    command.args.push_back(target.file);
    return Runner().run(command, {.timeout = time_to_run}).ok();
  });
}

} // namespace pgo_build

// What CMake and ctest say of a project, for `init`.
#include "pgo_build/buildsys/cmake/plain.hpp"
#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/cmake/code_model.hpp"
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

} // namespace

Survey survey_with_cmake(CmakeInvocation invocation, const fs::path& folder) {
  Survey survey;
  const fs::path tree = folder / "build";
  invocation.build = tree;
  write_file(folder / "all", "");
  write_file(folder / "list.cmake", list_default_targets);
  invocation.add_default("CMAKE_PROJECT_INCLUDE_BEFORE", folder / "list.cmake");
  CodeModel::request(tree);
  Runner().check(invocation.to_command(),
                 "give init what the project needs to configure: -D, --preset or --toolchain");
  const CodeModel model(tree);
  const Strings installed = model.install_rules().targets;
  const Strings in_all = split(read_file(folder / "all"), '\n');
  const std::string scripts = test_scripts(tree);
  Paths files;
  for (const std::string& name : model.target_names()) {
    const Target target = model.target(name);
    // GoogleTest and Catch2 list a program's tests once it is built, and this one until then.
    const bool discovered = contains(scripts, "(" + name + "_NOT_BUILT");
    if (!target.file.empty())
      files.push_back(target.file);
    survey.targets.push_back(
        {.name = name,
         .type = target.type,
         .file = target.file,
         .in_all = contains(in_all, name),
         .installed = contains(installed, name),
         .used_by_tests = discovered || (!target.file.empty() && is_named_in(scripts, target.file)),
         .for_testing =
             discovered || has_testing_word(target.object_dir.lexically_relative(tree))});
  }
  survey.test_key = has_enabled_tests(tree) ? "ctest" : "";
  survey.has_script_tests = starts_a_script(scripts, files);
  survey.build = [tree, tool = BuildTool{invocation.generator, std::to_string(usable_cores())}](
                     const Strings& targets) { return tool.command(tree, targets, true); };
  return survey;
}

} // namespace pgo_build

#include "pgo_build/cmake/compiler_choice.hpp"

#include "pgo_build/support/error.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/support/runner.hpp"

namespace pgo_build {
namespace {

/// Runs in place of the project's first project() call.
constexpr std::string_view compiler_probe = R"(
  unset(CMAKE_PROJECT_INCLUDE_BEFORE CACHE)
  unset(CMAKE_PROJECT_INCLUDE CACHE)
  set(pgo_build_answers "${CMAKE_CURRENT_LIST_DIR}/values")
  project(pgo_build_probe NONE)
  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX "^CMAKE_(C_|CXX_|SYSROOT|CROSSCOMPILING)[A-Z_0-9]*$")
  foreach(name ${names})
    file(WRITE "${pgo_build_answers}/${name}" "${${name}}")
  endforeach()
  message(FATAL_ERROR "The compiler is known."))";

bool chooses_before_project(const fs::path& source) {
  bool chooses = false;
  bool reached = false;
  if (fs::is_regular_file(source / "CMakeLists.txt"))
    for_each_line(source / "CMakeLists.txt", [&](std::string_view line) {
      const std::string words = to_lower(replace_all(trim(line), " ", ""));
      reached = reached || words.starts_with("project(");
      chooses = chooses || (!reached && !words.starts_with('#') &&
                            (contains(words, "compiler") || contains(words, "toolchain")));
    });
  return chooses;
}

/// The variables as they are when CMake is about to look for the compilers.
CacheValues values_at_project(CmakeInvocation invocation) {
  const TemporaryFolder folder;
  write_file(folder.path() / "probe.cmake", compiler_probe);
  invocation.build = folder.path();
  invocation.add_flag("CMAKE_PROJECT_INCLUDE_BEFORE", folder.path() / "probe.cmake");
  if (invocation.value("CMAKE_CXX_COMPILER") == "") // It would hide a toolchain file's default.
    invocation.remove_flag("CMAKE_CXX_COMPILER");
  invocation.add_flag("VCPKG_MANIFEST_INSTALL", "OFF");
  const Captured result = capture(invocation.to_command());
  if (!fs::exists(folder.path() / "values") && !result.status.ok())
    throw bad_input("CMake cannot read the toolchain file, or the project's first lines",
                    "correct what it names", split(result.err, '\n'));
  CacheValues values;
  for (const fs::path& answer : files_under(folder.path() / "values"))
    values[answer.filename()] = read_file(answer);
  return values;
}

} // namespace

CompilerChoice choose_compiler(const CmakeInvocation& invocation) {
  const bool asks = !invocation.value("CMAKE_TOOLCHAIN_FILE")
                         .value_or(environment("CMAKE_TOOLCHAIN_FILE"))
                         .empty() ||
                    chooses_before_project(invocation.source);
  const CacheValues taken = asks && !invocation.source.empty() && !find_program("cmake").empty()
                                ? values_at_project(invocation)
                                : CacheValues();
  const auto value = [&](const std::string& name, const std::string& otherwise = "") {
    return taken.contains(name) ? taken.at(name) : invocation.value(name).value_or(otherwise);
  };
  const auto of_language = [&](const std::string& ending, const std::string& otherwise = "") {
    return value("CMAKE_C_" + ending, value("CMAKE_CXX_" + ending, otherwise));
  };
  // A compiler may be a list: the driver, then arguments.
  const Strings cc = split(value("CMAKE_C_COMPILER"), ';');
  const Strings cxx = split(value("CMAKE_CXX_COMPILER"), ';');
  CompilerChoice choice{.cc = cc.empty() ? "" : cc.front(),
                        .cxx = cxx.empty() ? "" : cxx.front(),
                        .emulator = split(value("CMAKE_CROSSCOMPILING_EMULATOR"), ';'),
                        .names_system = value("CMAKE_CROSSCOMPILING") == "TRUE" ||
                                        invocation.value("CMAKE_SYSTEM_NAME")};
  if (!cc.empty())
    choice.flags.assign(cc.begin() + 1, cc.end());
  for (const auto& [flag, given] :
       {std::pair{"--target=", of_language("COMPILER_TARGET")},
        {"--gcc-toolchain=", of_language("COMPILER_EXTERNAL_TOOLCHAIN")},
        {"--sysroot=", value("CMAKE_SYSROOT_COMPILE", value("CMAKE_SYSROOT"))}})
    if (!given.empty())
      choice.flags.push_back(flag + given);
  append(choice.flags, shell_split(of_language("FLAGS", environment("CFLAGS") + " " +
                                                            of_language("FLAGS_INIT"))));
  return choice;
}

} // namespace pgo_build

#include "e2e_reruns/editable_project.hpp"

#include <fmt/format.h>

namespace pgo_build::test {
namespace {

constexpr const char* dials_cmake = R"cmake(
set(outside ${CMAKE_SOURCE_DIR}/../outside)
include(options.cmake)
file(STRINGS VERSION read)
file(STRINGS ../outside/value.txt read_outside)
file(STRINGS version.h header_read REGEX "[0-9]")
string(REGEX MATCH "[0-9]+" header_read "${header_read}")
file(GLOB parts parts/*)
list(LENGTH parts glob)
file(GLOB parts ${outside}/parts/*)
list(LENGTH parts glob_outside)
execute_process(COMMAND git describe --tags WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}
                OUTPUT_VARIABLE tag OUTPUT_STRIP_TRAILING_WHITESPACE)
set(variable $ENV{DIAL})
execute_process(COMMAND sh ${CMAKE_SOURCE_DIR}/print.sh ../outside/process.txt
                OUTPUT_VARIABLE process_outside OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS ${CMAKE_SOURCE_DIR}/second/leftover.h)
  configure_file(leftover.in made/leftover.h)
endif()
foreach(name option read read_outside header_read glob glob_outside tag variable process_outside)
  string(APPEND shown "SHOW(${name}, ${${name}})\n")
endforeach()
file(WRITE ${CMAKE_BINARY_DIR}/configured.h "${shown}")
file(WRITE ${CMAKE_SOURCE_DIR}/last-configured.txt "${CMAKE_BINARY_DIR}")

add_custom_command(OUTPUT generated.h DEPENDS declared.txt
  COMMAND cat ${CMAKE_SOURCE_DIR}/declared.txt ${CMAKE_SOURCE_DIR}/undeclared.txt > generated.h)
add_custom_command(OUTPUT scripted.h COMMAND sh ${CMAKE_SOURCE_DIR}/script.sh > scripted.h)
add_executable(app main.c other.c embeds.c generated.h scripted.h)
target_include_directories(app PRIVATE ${CMAKE_BINARY_DIR}/made first second ${CMAKE_BINARY_DIR})
set_source_files_properties(embeds.c PROPERTIES COMPILE_DEFINITIONS
  "INSIDE=\"${CMAKE_SOURCE_DIR}/embedded.txt\";OUTSIDE=\"${outside}/embedded.txt\"")
set_source_files_properties(other.c PROPERTIES COMPILE_OPTIONS @${outside}/flags.rsp)
target_link_directories(app PRIVATE ${outside}/first ${outside}/second)
target_link_libraries(app library script rival)
install(TARGETS app)
install(DIRECTORY data DESTINATION share USE_SOURCE_PERMISSIONS)

get_filename_component(stage ${CMAKE_BINARY_DIR} NAME)
add_custom_command(TARGET app POST_BUILD COMMAND sh ${outside}/hook.sh ${stage}.build)
execute_process(COMMAND sh ${outside}/hook.sh ${stage}.configure))cmake";

constexpr const char* dials_main = R"(#include <stdio.h>
#include <cpath.h>
#include <leftover.h>
#include <shadowed.h>
#include "header.h"
#include "version.h"
#define SHOW(name, number) printf(#name "=%d\n", number);
int library(void), script(void), rival(void), source(void), response_file(void);
extern const char embedded[];
int main(void) {
  fputs(embedded, stdout);
  SHOW(leftover, LEFTOVER)
#include "configured.h"
#include "scripted.h"
#include "generated.h"
  SHOW(header, HEADER) SHOW(cpath, CPATH) SHOW(shadow, SHADOW) SHOW(toolchain_file, TOOLCHAIN)
  SHOW(library, library()) SHOW(linker_script, script()) SHOW(rival_library, rival())
  SHOW(source, source()) SHOW(response_file, response_file())
#if __has_include("optional.h")
  SHOW(has_include, 1)
#else
  SHOW(has_include, 0)
#endif
}
)";

} // namespace

EditableProject::EditableProject() {
  project.cmake(dials_cmake);
  project.write("main.c", dials_main);
  project.write("second/shadowed.h", "#define SHADOW 0\n");
  project.write("data/notes", "");
  project.write("leftover.in", "#define LEFTOVER 0\n");
  project.write("print.sh", R"(cd "${0%/*}" && cat "$@")");
  project.write("script.sh", R"sh(sh "${0%/*}/print.sh" script.txt ../outside/script.txt
                                  echo "SHOW(script_variable, $SCRIPT_DIAL)")sh");
  project.write("embeds.c", R"(__asm__(".section .rodata\n.globl embedded\nembedded:\n"
    ".incbin \"" INSIDE "\"\n.incbin \"" OUTSIDE "\"\n.byte 0\n.text");)");
  write_file(outside / "second/librival.a", library_returning("rival", "0"));
  write_file(outside / "hook.sh", R"(pending=${0%/*}/../pending-$1
                                     if test -e "$pending"; then sh "$pending"; rm "$pending"; fi)");
  project.pipeline(to_text(
      Json{{"cmake", {{"defines", {{"CMAKE_TOOLCHAIN_FILE", outside / "toolchain.cmake"}}}}},
           {"train",
            {{{"name", "run"},
              {"shell", "${target:app} && date +%N > ${source}/trained.txt && sh " +
                            (outside / "hook.sh").string() + " train"}}}}}));
  git(project.source, {"init", "-q"});
  add_file_dials();
  add_other_dials();
  for (const std::string& name : names())
    turn(name);
}

void EditableProject::add_file_dial(const std::string& name, const fs::path& file,
                                    const std::string& text) {
  setters_[name] = [=, this](const std::string& number) {
    put(project.source / file, replace_all(text, "@", number) + "\n");
  };
}

void EditableProject::add_file_dials() {
  add_file_dial("source", "other.c",
                "int source(void) { return @; }\nint response_file(void) { return RESPONSE; }");
  add_file_dial("header", "header.h", "#define HEADER @");
  add_file_dial("header_read", "version.h", "#define VERSION @");
  add_file_dial("option", "options.cmake", "set(option @ CACHE STRING \"\")");
  add_file_dial("read", "VERSION", "@");
  add_file_dial("declared", "declared.txt", "SHOW(declared, @)");
  add_file_dial("undeclared", "undeclared.txt", "SHOW(undeclared, @)");
  add_file_dial("script", "script.txt", "SHOW(script, @)");
  add_file_dial("script_outside", outside / "script.txt", "SHOW(script_outside, @)");
  add_file_dial("process_outside", outside / "process.txt", "@");
  add_file_dial("embedded", "embedded.txt", "embedded=@");
  add_file_dial("embedded_outside", outside / "embedded.txt", "embedded_outside=@");
  add_file_dial("read_outside", outside / "value.txt", "@");
  add_file_dial("response_file", outside / "flags.rsp", "-DRESPONSE=@");
  add_file_dial("toolchain_file", outside / "toolchain.cmake",
                "set(CMAKE_C_FLAGS_INIT -DTOOLCHAIN=@)");
  setters_["library"] = [this](const std::string& number) {
    put(outside / "second/liblibrary.a", library_returning("library", number));
  };
  setters_["linker_script"] = [this](const std::string& number) {
    const fs::path library = outside / ("script" + number + ".a");
    write_file(library, library_returning("script", number));
    put(outside / "second/libscript.a", "INPUT(" + library.string() + ")\n");
  };
  setters_["glob"] = [this](const std::string& number) {
    put(project.source / "parts" / number, "");
  };
  setters_["glob_outside"] = [this](const std::string& number) {
    put(outside / "parts" / number, "");
  };
}

void EditableProject::add_other_dials() {
  // Each of these files comes and goes, and its dial shows 0 while it is gone.
  const auto toggle = [this](const std::string& name, const fs::path& file, const Setter& create) {
    setters_[name] = [=, this](const std::string&) {
      const bool comes = !fs::remove(file);
      numbers_[name] = comes ? 1 : 0;
      if (comes)
        create(file);
    };
  };
  toggle("shadow", project.source / "first/shadowed.h",
         [this](const std::string& file) { put(file, "#define SHADOW 1\n"); });
  toggle("leftover", project.source / "second/leftover.h",
         [this](const std::string& file) { put(file, "#define LEFTOVER 1\n"); });
  toggle("has_include", project.source / "optional.h",
         [this](const std::string& file) { put(file, ""); });
  toggle("rival_library", outside / "first/librival.a",
         [this](const std::string& file) { put(file, library_returning("rival", "1")); });
  setters_["variable"] = [this](const std::string& number) { project.env["DIAL"] = number; };
  setters_["script_variable"] = [this](const std::string& number) {
    project.env["SCRIPT_DIAL"] = number;
  };
  setters_["cpath"] = [this](const std::string& number) {
    project.env["CPATH"] = outside / ("include" + number);
    write_file(outside / ("include" + number) / "cpath.h", "#define CPATH " + number + "\n");
  };
  setters_["tag"] = [this](const std::string& number) {
    git(project.source, {"commit", "-q", "--allow-empty", "-m", number});
    git(project.source, {"tag", number});
  };
}

void EditableProject::turn(const std::string& dial, Manner manner) {
  manner_ = manner;
  setters_.at(dial)(std::to_string(++numbers_[dial]));
}

void EditableProject::put(const fs::path& file, const std::string& contents) const {
  const fs::path staged = project.scratch.write("staged", contents);
  fs::create_directories(file.parent_path());
  if (manner_ == Manner::DuringAStep) {
    project.scratch.write("pending-" + moment,
                          fmt::format("cat {} > {}", staged.string(), file.string()));
  } else if (manner_ == Manner::MovedInWithAnOlderDate) {
    fs::last_write_time(staged, fs::last_write_time(staged) - std::chrono::hours(48));
    fs::rename(staged, file);
  } else if (manner_ == Manner::UnderItsOldDate && fs::exists(file)) {
    const auto date = fs::last_write_time(file);
    fs::copy_file(staged, file, fs::copy_options::overwrite_existing);
    fs::last_write_time(file, date);
  } else {
    write_file(file, contents);
  }
}

void EditableProject::catch_up() const { output_of({.args = {"sh", outside / "hook.sh", moment}}); }

void EditableProject::check_out_anew() const {
  const fs::path copy = project.scratch / "copy";
  output_of({.args = {"cp", "-R", project.source, copy}});
  fs::remove_all(project.source);
  fs::rename(copy, project.source);
}

std::string EditableProject::library_returning(const std::string& function,
                                               const std::string& number) const {
  project.scratch.write("part.c", fmt::format("int {}(void) {{ return {}; }}", function, number));
  output_of({.args = {"sh", "-c", "gcc -fPIC -c part.c && rm -f part.a && ar rcD part.a part.o"},
             .cwd = project.scratch.path()});
  return read_file(project.scratch / "part.a");
}

Strings EditableProject::names() const {
  Strings names;
  for (const auto& [name, setter] : setters_)
    names.push_back(name);
  return names;
}

Strings EditableProject::expected_lines() const {
  Strings lines;
  for (const auto& [name, number] : numbers_)
    lines.push_back(fmt::format("{}={}", name, number));
  return lines;
}

} // namespace pgo_build::test

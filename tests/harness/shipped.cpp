#include "harness/shipped.hpp"

#include "pgo_build/support/elf.hpp"

namespace pgo_build::test {

bool has_section(const fs::path& file, const std::string& name) {
  return read_elf(file).sections.contains(name);
}

bool is_bolted(const fs::path& file) {
  return has_section(file, ".note.bolt_info") && !has_section(file, ".bolt.instr.counters");
}

std::string printed(const fs::path& program, const std::string& argument) {
  return output_of({.args = {program, argument}});
}

std::string instructions_of(const fs::path& file) {
  return output_of({.args = {llvm_tool(19, "llvm-objdump"), "-d", "--no-show-raw-insn",
                             "--no-leading-addr", file.filename()},
                    .cwd = file.parent_path()});
}

Ran profile_command(const Strings& args) {
  Command command{.args = {built_program("pgo-build"), "profile"}};
  append(command.args, args);
  return run_program(command);
}

std::uint64_t largest_count(const fs::path& profile, const std::string& function) {
  const Json shown = parse_json(
      output_of({.args = {built_program("pgo-build"), "profile", "show", profile, "--json"}}));
  for (const Json& entry : shown.at("hottest"))
    if (entry.at("name") == function)
      return entry.at("max_count");
  return 0;
}

void split_into_library(const Project& project, const std::string& type, const std::string& more) {
  const std::string work =
      "__attribute__((noinline)) unsigned work(unsigned value) { return value * value + 3; }";
  project.edit("main.c", work, "unsigned work(unsigned value);");
  project.write("work.c", work + "\n");
  project.pipeline(R"({"targets": ["app", "work"]})");
  if (project.builder == Builder::Cmake) {
    project.cmake("add_library(work " + type +
                  " work.c)\nadd_executable(app main.c)\ntarget_link_libraries(app work)\n" + more);
  } else if (project.builder == Builder::Meson) {
    project.meson("work = " + to_lower(type) +
                  "_library('work', 'work.c')\nexecutable('app', 'main.c', link_with: work)");
  } else {
    const std::string library = type == "STATIC" ? "libwork.a" : "libwork.so";
    project.write("Makefile", "CFLAGS = -O3 -fPIC\napp: main.o " + library +
                                  "\n\t$(CC) -o $@ main.o -L. -lwork\n"
                                  "libwork.a: work.o\n\tar rcs $@ $^\n"
                                  "libwork.so: work.o\n\t$(CC) -shared -o $@ $^\n");
    project.pipeline(R"({"targets": ["app", ")" + library + "\"]}");
  }
}

void write_lopsided_program(const Project& project) {
  project.write("main.c", R"(#include <stdio.h>
#include <stdlib.h>

volatile unsigned seen;
__attribute__((noinline)) void note(unsigned value) { seen += value; }

__attribute__((noinline)) unsigned work(int mode, unsigned value) {
  if (mode == 1) {
    note(value);
    value = value * 31 + seen % 7;
    note(value >> 3);
  } else {
    seen = value / 5;
    note(seen ^ 9);
    value += seen % 11;
  }
  return value + seen;
}

int main(int argc, char **argv) {
  const int rounds = atoi(argv[argc - 1]);
  unsigned total = 0;
  for (int left = abs(rounds); left > 0; --left)
    total += work(rounds > 0, left);
  printf("%u\n", total);
  return 0;
}
)");
}

void use_single_stepping_perf(Project& project) {
  const fs::path folder = project.scratch / "stand-in";
  fs::create_directories(folder);
  fs::copy_file(checkout_path("tests/fixtures/lbr/perf"), folder / "perf");
  output_of({.args = {"gcc", checkout_path("tests/fixtures/lbr/single_step.c"), "-o",
                      folder / "single_step"}});
  project.env["PATH"] = folder.string() + ":" + environment("PATH");
}

fs::path write_script(const Project& project, const fs::path& name, const std::string& body) {
  fs::path script = project.scratch.write(name, "#!/bin/sh\n" + body + "\n");
  fs::permissions(script, fs::perms::owner_exec, fs::perm_options::add);
  return script;
}

} // namespace pgo_build::test

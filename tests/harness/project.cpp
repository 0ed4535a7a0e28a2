#include "harness/project.hpp"

#include <algorithm>
#include <stdexcept>

void nlohmann::PrintTo(const json& value, std::ostream* out) { *out << pgo_build::to_line(value); }

namespace pgo_build::test {

const Json& Ran::step(const std::string& id) const {
  for (const Json& entry : report.at("steps"))
    if (entry.at("id") == id)
      return entry;
  throw std::runtime_error("the report has no step " + id + "\n" + err);
}

Strings Ran::ran() const {
  Strings ids;
  for (const Json& entry : report.at("steps"))
    if (entry.at("status") == "ran")
      ids.push_back(entry.at("id"));
  return ids;
}

Strings Ran::ran_untimed() const {
  Strings ids = ran();
  std::erase_if(ids, [](const std::string& id) {
    return id.starts_with("benchmark.") || id.starts_with("measure.");
  });
  return ids;
}

std::string Ran::warnings() const { return join(report.at("warnings").get<Strings>(), "\n"); }

Project::Project(int clang_version, const std::string& folder_name)
    : clang_version(clang_version), source(scratch / folder_name), out(scratch / "out"),
      env{{"GITHUB_STEP_SUMMARY", ""}} {
  cmake("add_executable(app main.c)");
  write("main.c", R"(#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) unsigned work(unsigned value) { return value * value + 3; }

int main(int argc, char **argv) {
  unsigned total = 0;
  for (int left = argc > 1 ? atoi(argv[1]) : 0; left > 0; --left)
    total += work(left);
  printf("%u\n", total);
  return 0;
}
)");
  write("pgo-build.json",
        R"({"targets": ["app"], "train": [{"name": "loop", "run": ["${target:app}", "1000"]}]})");
}

Project::Project(Builder builder, int clang_version) : Project(clang_version) {
  this->builder = builder;
  if (builder != Builder::Cmake)
    fs::remove(source / "CMakeLists.txt");
  if (builder == Builder::Meson)
    meson("executable('app', 'main.c')");
  if (builder == Builder::Make)
    write("Makefile", "CFLAGS = -O3 -DNDEBUG\napp: main.o\n\t$(CC) -o $@ $^\n");
}

void Project::meson(const std::string& body, const std::string& languages) const {
  write("meson.build", "project('story', " + languages + ")\n" + body + "\n");
}

fs::path Project::built(const std::string& stage, const fs::path& name) const {
  return builder == Builder::Meson ? out / stage / "meson-build" / name : out / stage / name;
}

void Project::write(const fs::path& name, std::string_view contents) const {
  write_file(source / name, contents);
}

void Project::edit(const fs::path& name, std::string_view from, std::string_view to) const {
  const std::string text = read_file(source / name);
  if (!contains(text, from))
    throw std::runtime_error(name.string() + " does not hold " + std::string(from));
  write(name, replace_all(text, from, to));
}

void Project::cmake(const std::string& body, const std::string& languages) const {
  write("CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(story " + languages + ")\n" + body + "\n");
}

void Project::pipeline(const std::string& changes) const {
  Json file = read_json(source / "pgo-build.json");
  file.update(parse_json(changes));
  write("pgo-build.json", to_text(file));
}

Command Project::command(const Strings& args) const {
  Command command{.args = {built_program("pgo-build"), "--source-dir", source, "--out-dir", out,
                           "--compiler", llvm_tool(clang_version, "clang"),
                           "--ship=last"}, // What ships must not depend on the machine's load.
                  .cwd = scratch.path(),
                  .env = env};
  append(command.args, args);
  return command;
}

Ran Project::run(const Strings& args) const { return run_program(command(args), out); }

Ran Project::succeed(const Strings& args) const {
  Ran result = run(args);
  if (result.exit_code != 0)
    throw std::runtime_error(command(args).to_shell() + " failed:\n" + result.err);
  return result;
}

std::uint64_t Project::count_of(const std::string& function) const {
  const std::string shown = output_of({.args = {llvm_tool(clang_version, "llvm-profdata"), "merge",
                                                "--text", "-o", "-", out / "pgo_profile.prof"}});
  std::uint64_t largest = 0;
  std::string current;
  bool in_counters = false;
  const Strings lines = split(shown, '\n');
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (lines[i] == "# Func Hash:")
      current = lines[i - 1].substr(lines[i - 1].rfind(';') + 1);
    if (lines[i].starts_with('#'))
      in_counters = lines[i] == "# Counter Values:";
    else if (in_counters && current == function)
      largest = std::max(largest, parse_unsigned(lines[i]).value_or(0));
  }
  return largest;
}

Ran run_program(const Command& command, const fs::path& out) {
  const Captured result = capture(command);
  const bool reported = !out.empty() && fs::exists(out / "report.json");
  return {result.status.signal == 0 ? result.status.code : -result.status.signal, result.out,
          result.err, reported ? read_json(out / "report.json") : Json()};
}

} // namespace pgo_build::test

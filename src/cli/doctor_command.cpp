// pgo-build doctor: the tools here, and which modes they allow.
#include "pgo_build/buildsys/kinds.hpp"
#include "pgo_build/cli/commands.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/recipe/recipe.hpp"
#include "pgo_build/toolchain/versions.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

void print_tool(const std::string& name, const Paths& copies, const std::string& package) {
  if (copies.empty() || copies[0].empty())
    fmt::print("  {:<14} {:<10} install {}\n", name, "missing", package);
  for (const fs::path& copy : copies) {
    if (copy.empty())
      continue;
    const std::string version = printed_version(copy);
    fmt::print("  {:<14} {:<10} {}{}\n", name, version.empty() ? "unknown" : version, copy.string(),
               is_too_old(name, version) ? "  (too old: " + least_version(name) + " is the least)"
                                         : "");
  }
}

void print_tools() {
  fmt::print("Tools\n");
  const std::vector<std::pair<std::string, std::string>> on_path{
      {"cmake", "cmake"},
      {"ninja", "ninja-build"},
      {"make", "make"},
      {"meson", "meson"},
      {"autoreconf", "autoconf, automake and libtool"},
      {"gcc", "gcc"},
      {"g++", "g++"},
      {"perf", "linux-perf"},
      {"ccache", "ccache"},
      {"sccache", "sccache"},
      {"distcc", "distcc"}};
  for (const auto& [name, package] : on_path)
    print_tool(name, {find_program(name)}, package);
  const std::vector<std::pair<std::string, std::string>> of_llvm{
      {"clang", "clang-19 and libclang-rt-19-dev"},
      {"ld.lld", "lld-19"},
      {"llvm-profdata", "llvm-19"},
      {"llvm-bolt", "bolt-19 and libbolt-19-dev"}};
  for (const auto& [name, package] : of_llvm)
    print_tool(name, installed_llvm_tools(name), package);
}

/// Asks the same questions that a real run would.
bool print_mode(const std::string& flags, const std::function<void(Request&)>& choose) {
  Request request{.generator = find_program("ninja").empty() ? Generator::Make : Generator::Ninja};
  choose(request);
  request.pipeline.kind = some_usable_kind();
  try {
    fmt::print("  {:<20} works, with {}\n", flags, find_tools(request).compiler.name());
    return true;
  } catch (const Error& error) {
    fmt::print("  {:<20} no: {}\n  {:<20} fix: {}\n", flags, error.what(), "", error.fix);
    return false;
  }
}

} // namespace

int run_command(const DoctorArguments& /*given*/) {
  print_tools();
  fmt::print("\nModes\n");
  const bool usable = print_mode("--pgo ir", [](Request&) {});
  for (const std::string& mode : pgo_mode_names())
    if (mode != default_pgo && mode != no_pgo)
      print_mode("--pgo " + mode, [&](Request& request) {
        request.pipeline = {.pgo = mode, .lto = default_lto_of(mode), .contextual_roots = {"main"}};
      });
  print_mode("--lto thin", [](Request& request) { request.pipeline.lto = LtoMode::Thin; });
  for (const std::string mode : {"instrument", "perf", "lbr"})
    print_mode("--bolt " + mode,
               [&](Request& request) { request.pipeline.bolt = parse_bolt_mode(mode); });
  print_mode("--strip", [](Request& request) { request.ship.strip = true; });
  print_mode("--compiler gcc", [](Request& request) { request.pipeline.compiler = "gcc"; });
  return static_cast<int>(usable ? ExitCode::Done : ExitCode::BadInput);
}

} // namespace pgo_build

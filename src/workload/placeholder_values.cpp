// What a workload's placeholders stand for in one variant.
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/journal/settings.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/workload/bound_workload.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

bool is_program(const Variant& variant, const std::string& name) {
  const auto built = variant.built.targets.find(name);
  return built != variant.built.targets.end() && built->second.type == TargetKind::Program;
}

} // namespace

bool BoundWorkload::is_emulated() const {
  if (compiler.emulator.empty())
    return false;
  // A workload that starts the emulator itself needs the programs as they are.
  const std::string name = fs::path(compiler.emulator.front()).filename();
  if (const auto* run = std::get_if<RunWork>(&workload.work))
    return !contains(join(run->args, " "), name);
  const auto* shell = std::get_if<ShellWork>(&workload.work);
  return shell == nullptr || !contains(shell->line, name);
}

fs::path BoundWorkload::bin() const {
  if (programs.empty())
    throw bad_input(title() + " uses ${bin}, but no target is a program",
                    "name a library as ${target:NAME}");
  fs::path first = variant->files.at(programs.front()).parent_path();
  const bool together = std::ranges::all_of(programs, [&](const std::string& name) {
    return variant->files.at(name).parent_path() == first;
  });
  if (first.empty())
    return "<the folder of the programs>";
  return needs_its_prefix || (together && !is_emulated()) ? first : helper_files() / "bin";
}

Placeholders BoundWorkload::placeholders() const {
  const auto target = [this](const std::string& name) -> std::string {
    const auto found = variant->files.find(name);
    if (found == variant->files.end())
      throw bad_input(fmt::format("{} names the target \"{}\", which has no file", title(), name),
                      "use ${target:NAME} only for programs and libraries");
    return is_program(*variant, name) && is_emulated()
               ? helper_files() / "bin" / found->second.filename()
               : found->second;
  };
  return {.target = target,
          .source = source,
          .build = build_folder,
          .work = scratch,
          .jobs = tool.jobs,
          .cc = compiler.cc,
          .cxx = compiler.cxx,
          .link_flags = "@" + (helper_files() / "link-flags").string(),
          .bin = [this] { return bin(); }};
}

Strings BoundWorkload::link_flags() const {
  Strings flags = compiler.target_flags;
  bool has_archive = false;
  for (const auto& [name, target] : variant->built.targets) {
    has_archive = has_archive || target.type == TargetKind::StaticLibrary;
    if (target.type == TargetKind::SharedLibrary)
      append(flags, {"-Xlinker", "-rpath", "-Xlinker", variant->files.at(name).parent_path()});
  }
  if (!has_archive)
    return flags;
  // An archive lacks the profile runtime, and may hold bitcode.
  append(flags, system->own_link_flags(variant->tree));
  append(flags, WrapperSettings::read(variant->tree).words("link"));
  std::erase_if(flags,
                [](const std::string& flag) { return contains(flag, "--thinlto-cache-dir="); });
  // The outside program's own code is no part of the profile.
  append(flags, compiler.is_clang()
                    ? Strings{"-Qunused-arguments", "-Xclang", "-fprofile-instrument=none"}
                    : Strings{"-fprofile-exclude-files=.*"});
  return flags;
}

void BoundWorkload::write_helper_files(const OutFolder& out) const {
  out.discard(helper_files());
  const WorkloadUses uses = uses_of(workload);
  if (uses.link_flags)
    write_file(helper_files() / "link-flags", cmake_option_words(link_flags()) + "\n");
  if (!is_emulated() && !(uses.bin && is_within(bin(), helper_files())))
    return;
  for (const auto& [name, file] : variant->files) {
    const fs::path entry = helper_files() / "bin" / file.filename();
    if (!is_program(*variant, name))
      continue;
    if (!is_emulated()) {
      write_link(entry, file);
      continue;
    }
    write_file(entry, fmt::format("#!/bin/sh\nexec {} {} \"$@\"\n", shell_join(compiler.emulator),
                                  shell_quote(file.string())));
    fs::permissions(entry, static_cast<fs::perms>(0755));
  }
}

void BoundWorkload::clean_up(const OutFolder& out) const {
  out.discard(helper_files());
  out.discard(scratch);
}

} // namespace pgo_build

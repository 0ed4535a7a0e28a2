#include "pgo_build/build/native_code.hpp"

#include "pgo_build/support/elf.hpp"

namespace pgo_build {
namespace {

constexpr const char* native_code_fix = "build with --lto=off, or do not install this file";

void compile_bitcode(const fs::path& object, const Toolchain& toolchain, const Strings& contextual,
                     Runner& runner) {
  if (!contextual.empty()) {
    // Only ThinLTO's second half turns a contextual profile's markers into counts.
    Command link{.args = {toolchain.cc, "-r", "-nostdlib", "-O3", "-flto=thin", "-fuse-ld=lld",
                          object, "-o", object}};
    append(link.args, toolchain.target_flags);
    append(link.args, contextual);
    runner.check(link, native_code_fix);
    return;
  }
  // The bitcode carries the profile's counts and each function's own target and size attributes.
  Command compile{.args = {toolchain.cc, "-O3", "-fPIC", "-ffunction-sections", "-fdata-sections",
                           "-w", "-c", "-xir", object, "-o", object}};
  append(compile.args, toolchain.target_flags);
  runner.check(compile, native_code_fix);
}

} // namespace

bool holds_bitcode(const fs::path& file) {
  if (!is_archive(file))
    return file.extension() == ".o" && is_bitcode(read_head(file, 4));
  bool found = false;
  for_each_member(file, [&](const std::string&, std::string_view bytes) {
    found = found || is_bitcode(bytes);
  });
  return found;
}

void make_native(const fs::path& file, const Toolchain& toolchain, const Strings& contextual,
                 const fs::path& scratch, StepContext& context) {
  if (!holds_bitcode(file))
    return;
  const fs::perms permissions = fs::status(file).permissions();
  if (!is_archive(file)) {
    compile_bitcode(file, toolchain, contextual, context);
    fs::permissions(file, permissions);
    return;
  }
  context.out().make_empty(scratch);
  Command archive{.args = {toolchain.ar, "qcsD", "native.a"}, .cwd = scratch};
  for_each_member(file, [&](const std::string& name, std::string_view bytes) {
    // Two members may have one name, so each gets a folder.
    const fs::path member =
        fs::path(std::to_string(archive.args.size())) / fs::path(name).filename();
    write_file(scratch / member, bytes);
    if (is_bitcode(bytes))
      compile_bitcode(scratch / member, toolchain, contextual, context);
    archive.args.push_back(member);
  });
  context.check(archive, native_code_fix);
  fs::permissions(scratch / "native.a", permissions);
  fs::rename(scratch / "native.a", file);
}

} // namespace pgo_build

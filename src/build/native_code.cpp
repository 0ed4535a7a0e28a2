#include "pgo_build/build/native_code.hpp"

#include "pgo_build/support/elf.hpp"

namespace pgo_build {
namespace {

constexpr const char* native_code_fix = "build with --lto=off, or do not install this file";

/// The command that turns a file into native code where it is, for xargs.
Strings compile_in_place(const Toolchain& toolchain, const Strings& contextual) {
  // The bitcode carries the profile's counts and each function's own target and size attributes.
  Strings args{toolchain.cc,      "-O3", "-fPIC", "-ffunction-sections",
               "-fdata-sections", "-w",  "-c",    "-xir"};
  // Only ThinLTO's second half turns a contextual profile's markers into counts.
  if (!contextual.empty())
    args = {toolchain.cc, "-r", "-nostdlib", "-O3", "-flto=thin", "-fuse-ld=lld"};
  append(args, {"@OBJECT@", "-o", "@OBJECT@"});
  append(args, toolchain.target_flags);
  append(args, contextual);
  return args;
}

/// A toolchain's libraries have thousands of members.
void compile_bitcode(const Paths& objects, const NativeCompiler& compiler, const fs::path& scratch,
                     Runner& runner) {
  std::string list;
  for (const fs::path& object : objects)
    list += object.string() + '\0';
  write_file(scratch / "objects", list);
  Command all{.args = {"xargs", "-0", "-P" + compiler.jobs, "-I@OBJECT@"},
              .stdin_file = scratch / "objects"};
  append(all.args, compile_in_place(compiler.toolchain, compiler.contextual));
  runner.check(all, native_code_fix);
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

void make_native(const fs::path& file, const NativeCompiler& compiler, const fs::path& scratch,
                 StepContext& context) {
  if (!holds_bitcode(file))
    return;
  if (is_archive(file)) {
    repack_archive(file, file, compiler, scratch, context);
    return;
  }
  const fs::perms permissions = fs::status(file).permissions();
  context.out().make_empty(scratch);
  compile_bitcode({file}, compiler, scratch, context);
  fs::permissions(file, permissions);
}

void repack_archive(const fs::path& from, const fs::path& file, const NativeCompiler& compiler,
                    const fs::path& scratch, StepContext& context) {
  const fs::perms permissions = fs::status(file).permissions();
  context.out().make_empty(scratch);
  Paths bitcode;
  Command archive{.args = {compiler.toolchain.ar, "qcsD", "native.a"}, .cwd = scratch};
  for_each_member(from, [&](const std::string& name, std::string_view bytes) {
    // Two members may have one name, so each gets a folder.
    const fs::path member =
        fs::path(std::to_string(archive.args.size())) / fs::path(name).filename();
    write_file(scratch / member, bytes);
    if (is_bitcode(bytes))
      bitcode.push_back(scratch / member);
    archive.args.push_back(member);
  });
  if (!bitcode.empty())
    compile_bitcode(bitcode, compiler, scratch, context);
  context.check(archive, native_code_fix);
  fs::permissions(scratch / "native.a", permissions);
  fs::rename(scratch / "native.a", file);
}

} // namespace pgo_build

#include "pgo_build/project/llvm/portable.hpp"

#include "pgo_build/project/llvm/variables.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/support/runner.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

const CacheValues& portable_settings() {
  static const CacheValues settings{
      {"LLVM_ENABLE_LIBXML2", "OFF"},        {"LLVM_ENABLE_LIBEDIT", "OFF"},
      {"LLVM_ENABLE_LIBPFM", "OFF"},         {"LLVM_ENABLE_TERMINFO", "OFF"},
      {"LLVM_STATIC_LINK_CXX_STDLIB", "ON"}, {"LLVM_USE_STATIC_ZSTD", "ON"},
      {"ZLIB_USE_STATIC_LIBS", "ON"}};
  return settings;
}

/// What went wrong in building `source` as C++, and in running it; empty if nothing did.
Strings trial_errors(const LlvmSetup& setup, const Toolchain& compiler, std::string_view source,
                     const Strings& flags) {
  const TemporaryFolder folder;
  write_file(folder.path() / "main.cpp", source);
  Command build{.args = {compiler.cxx, "main.cpp", "-o", "program"}, .cwd = folder.path()};
  if (compiler.is_clang()) { // They are meant for a clang.
    const ProjectSettings settings = settings_for(setup.pipeline, StageKind::Optimized);
    append(build.args,
           shell_split(setup.user.value("CMAKE_CXX_FLAGS").value_or(environment("CXXFLAGS")) + " " +
                       setup.user.program_ldflags()));
    append(build.args, settings.cflags);
    append(build.args, settings.ldflags);
  }
  if (!setup.pipeline.sysroot.empty())
    build.args.push_back("--sysroot=" + setup.pipeline.sysroot.string());
  append(build.args, flags);
  Captured result = capture(build);
  if (result.status.ok() && !contains(flags, "-shared"))
    result = capture({.args = {"./program"}, .cwd = folder.path()});
  if (result.status.ok())
    return {};
  Strings lines = split(build.to_shell() + "\n" + result.err, '\n');
  lines.resize(std::min<std::size_t>(lines.size(), 6));
  return lines;
}

struct Compression {
  const char* variable;
  const char* header;
  const char* call;
  const char* archive;
  const char* package;
};

/// Empty if the library is there as an archive, or is not wanted.
std::string missing_archive(const LlvmSetup& setup, const Compression& library) {
  const Toolchain& compiler = setup.installed_compiler();
  if (is_off(setup.user, library.variable) || find_program(compiler.cxx).empty())
    return "";
  const std::string source =
      fmt::format("#include <{}>\nint main() {{ return {}; }}\n", library.header, library.call);
  Strings flags{fmt::format("-l:{}", library.archive)};
  const std::string without = fmt::format("-D{}=OFF", library.variable);
  if (const Strings errors = trial_errors(setup, compiler, source, flags); !errors.empty()) {
    const std::string fix =
        fmt::format("install it (on Debian, {}), or give {}", library.package, without);
    if (is_on(setup.user, library.variable))
      throw bad_input(fmt::format("--portable needs {}, which was not found", library.archive), fix,
                      errors);
    return fmt::format("{} was not found, so the portable toolchain will lack that compression; {}",
                       library.archive, fix);
  }
  append(flags, {"-shared", "-fPIC"});
  if (is_on(setup.user, "LLVM_LINK_LLVM_DYLIB") || is_on(setup.user, "BUILD_SHARED_LIBS"))
    if (const Strings errors = trial_errors(setup, compiler, source, flags); !errors.empty())
      throw bad_input(
          fmt::format("--portable cannot link {} into a shared library", library.archive),
          "build no dylib, or give " + without, errors);
  return "";
}

} // namespace

void choose_libraries(const LlvmSetup& setup, CmakeInvocation& invocation, bool installs) {
  if (setup.pipeline.portable) {
    for (const auto& [name, value] : portable_settings())
      invocation.add_default(name, value);
    invocation.add_ldflags({"-static-libgcc"});
  }
  if (setup.pipeline.sysroot.empty())
    return;
  // The instrumented stage must see the same headers, or its profile would not fit. But stage1's
  // profile runtime calls this machine's C library, so it links with that.
  invocation.add_default(installs ? "CMAKE_SYSROOT" : "CMAKE_SYSROOT_COMPILE",
                         setup.pipeline.sysroot);
  invocation.add_default("CMAKE_FIND_ROOT_PATH_MODE_PROGRAM", "NEVER");
  for (const std::string kind : {"INCLUDE", "LIBRARY", "PACKAGE"})
    invocation.add_default("CMAKE_FIND_ROOT_PATH_MODE_" + kind, "ONLY");
}

Strings check_portable_settings(const LlvmSetup& setup) {
  const fs::path& sysroot = setup.pipeline.sysroot;
  if (!sysroot.empty() && !fs::is_directory(sysroot))
    throw bad_input("--sysroot " + sysroot.string() + " is not a folder", "correct the path");
  if (!sysroot.empty())
    require_cmake_path(sysroot, "sysroot", setup.request.generator, "$`'");
  if (!setup.pipeline.portable)
    return {};
  for (const auto& [name, value] : portable_settings())
    if (setup.user.value(name) && is_on(setup.user, name) != cmake_truth(value))
      throw bad_input(fmt::format("{}={} contradicts --portable", name, text_of(setup.user, name)),
                      "leave one of them out");
  Strings warnings{missing_archive(setup, {"LLVM_ENABLE_ZLIB", "zlib.h", "deflateEnd(0) == Z_OK",
                                           "libz.a", "zlib1g-dev"}),
                   missing_archive(setup, {"LLVM_ENABLE_ZSTD", "zstd.h", "ZSTD_freeCCtx(0) != 0",
                                           "libzstd.a", "libzstd-dev"})};
  std::erase(warnings, "");
  return warnings;
}

std::optional<Error> why_product_cannot_link(const LlvmSetup& setup, const Toolchain& compiler) {
  Strings flags;
  Strings causes;
  Strings fixes;
  if (is_on(setup.user, "LLVM_ENABLE_LIBCXX")) {
    flags.emplace_back("-stdlib=libc++");
    causes.emplace_back("LLVM_ENABLE_LIBCXX");
    fixes.emplace_back("install libc++ for that compiler, or let pgo-build build stage1");
  }
  if (!setup.pipeline.sysroot.empty()) {
    causes.emplace_back("--sysroot");
    fixes.emplace_back("the sysroot needs the development files of glibc, GCC and libstdc++");
  }
  if (setup.pipeline.portable) {
    flags.emplace_back("-static-libgcc");
    causes.emplace_back("--portable");
    fixes.emplace_back("install the static C++ library (on Fedora, libstdc++-static)");
  }
  if (causes.empty())
    return std::nullopt;
  if (setup.pipeline.portable || is_on(setup.user, "LLVM_STATIC_LINK_CXX_STDLIB"))
    flags.emplace_back("-static-libstdc++");
  flags.emplace_back("-pthread");
  const Strings errors =
      trial_errors(setup, compiler, "#include <iostream>\nint main() { std::cout << 1; }\n", flags);
  if (errors.empty())
    return std::nullopt;
  return bad_input(fmt::format("{} cannot build a working C++ program under {}", compiler.name(),
                               join(causes, " and ")),
                   join(fixes, "; "), errors);
}

void require_portable(const fs::path& prefix) {
  const Strings c_library{"libc", "libm", "libdl", "libpthread", "librt", "libutil", "libresolv"};
  for (const fs::path& file : files_under(prefix / "bin")) {
    if (!is_plain_file(file) || !is_elf(file))
      continue;
    for (const auto& [name, place] : loaded_libraries(file))
      if (!contains(c_library, name.substr(0, name.find('.'))) && !contains(name, "ld-") &&
          (place.empty() || !is_within(real_path(place), real_path(prefix))))
        throw failure(
            fmt::format("bin/{} needs {}, so it is not portable", file.filename().string(), name),
            "turn off the LLVM option that brings that library in, or leave out --portable");
  }
}

} // namespace pgo_build

#include "pgo_build/project/allocator.hpp"

#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/elf_exports.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

using Symbols = std::set<std::string, std::less<>>;

Symbols exports_of(const fs::path& file) {
  Symbols names;
  for_each_exported_symbol(file, [&](std::string_view name) { names.emplace(name); });
  return names;
}

/// Its own, and those of the libraries that it loads.
Symbols imports_of(const fs::path& program) {
  Symbols names;
  const auto note = [&](std::string_view name) { names.emplace(name); };
  for_each_imported_symbol(program, note);
  const bool is_native = read_elf(program).machine == read_elf("/proc/self/exe").machine;
  if (is_native)
    for (const auto& [name, library] : loaded_libraries(program))
      if (is_elf(library))
        for_each_imported_symbol(library, note);
  return names;
}

/// Memory from the C library's version of any of these would reach the other allocator's free.
Strings left_to_the_c_library(const Symbols& imported, const Symbols& provided) {
  Strings names{"calloc",   "realloc", "posix_memalign", "aligned_alloc",
                "memalign", "valloc",  "pvalloc",        "malloc_usable_size"};
  std::erase_if(names, [&](const std::string& name) { return !imported.contains(name); });
  names.insert(names.begin(), {"malloc", "free"});
  std::erase_if(names, [&](const std::string& name) { return provided.contains(name); });
  return names;
}

/// Debian's mimalloc is compiled as C, and aborts where std::bad_alloc is due.
bool has_new_that_cannot_throw(const fs::path& library) {
  bool throws = false;
  for_each_imported_symbol(
      library, [&](std::string_view name) { throws = throws || contains(name, "bad_alloc"); });
  const Symbols exported = exports_of(library);
  return !throws && (exported.contains("_Znwm") || exported.contains("_Znwj"));
}

Error unfit(const std::string& name, const fs::path& program, const std::string& why,
            const std::string& fix) {
  return failure(
      fmt::format("the allocator {} cannot serve {}: {}", name, program.filename().string(), why),
      fix + "leave the allocator out");
}

} // namespace

/// An archive is preferred, since it leaves nothing to ship beside the program.
fs::path find_allocator(const Plan& plan) {
  const std::string& name = plan.request.pipeline.allocator;
  const Toolchain& compiler = plan.tools.compiler;
  if (plan.request.dry_run)
    return "<the library of " + name + ">";
  for (const char* ending : {"_pic.a", ".a", ".so"}) {
    const std::string file = "lib" + name + ending;
    for (const fs::path folder : split(environment("LIBRARY_PATH"), ':'))
      if (fs::exists(folder / file))
        return real_path(folder / file);
    Command ask{.args = {compiler.cc, "-print-file-name=" + file}};
    append(ask.args, compiler.target_flags);
    if (const fs::path found = trim(capture(ask).out); found.is_absolute() && fs::exists(found))
      return real_path(found);
  }
  throw bad_input(
      fmt::format("the allocator {} was not found for {}", name, compiler.name()),
      fmt::format("install it (on Debian, lib{}-dev), or put its folder in LIBRARY_PATH", name));
}

Strings fit_allocator(const std::string& name, const fs::path& file, const fs::path& program) {
  const Symbols imported = imports_of(program);
  if (imported.contains("mlockall"))
    throw unfit(name, program, "that calls mlockall, which would lock all that it reserves", "");
  if (is_archive(file) || !read_elf(file).loadable)
    return {};
  if (const Strings left = left_to_the_c_library(imported, exports_of(file)); !left.empty())
    throw unfit(name, program, file.string() + " does not replace " + join(left, ", "),
                "put the folder of a copy that does in LIBRARY_PATH, or ");
  if (!has_new_that_cannot_throw(file))
    return {};
  // The C++ library's own operator new throws, and calls the allocator's malloc.
  for (const std::string& library : read_elf(program).needed)
    if (library.starts_with("libstdc++.") || library.starts_with("libc++."))
      return {"-l" + library.substr(3, library.find('.') - 3)};
  bool has_new = false;
  for_each_function_symbol(program, [&](std::string_view symbol) {
    has_new = has_new || symbol == "_Znwm" || symbol == "_Znwj";
  });
  if (has_new)
    throw unfit(name, program, "its operator new aborts where std::bad_alloc is due",
                "link with the shared C++ library, or ");
  return {};
}

void require_allocator_exported(const std::string& name, const fs::path& program) {
  const Strings left = left_to_the_c_library(imports_of(program), exports_of(program));
  if (!left.empty())
    throw unfit(name, program,
                "it does not export " + join(left, ", ") + ", so the C library would keep its own",
                "take --exclude-libs or the version script out of its link, or ");
}

} // namespace pgo_build

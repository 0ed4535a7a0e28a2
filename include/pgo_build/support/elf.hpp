// What ELF files and archives hold.
#pragma once

#include "pgo_build/support/files.hpp"

#include <set>

namespace pgo_build {

struct ElfInfo {
  bool loadable = false;      ///< A program or shared library, not an object file.
  bool is_debug_file = false; ///< It has such a file's headers and debug info, but not its code.
  bool executable_stack = false;
  unsigned machine = 0; ///< The processor, as an EM_ constant.
  std::string build_id; ///< Hexadecimal; empty if there is none.
  std::set<std::string> sections;
  std::string soname;
  Strings needed;
  Strings run_path;        ///< Its RUNPATH or RPATH.
  std::string least_glibc; ///< Such as "2.34"; empty if it uses no versioned symbol of glibc.
};

bool is_elf(const fs::path& file);
bool is_archive(const fs::path& file);
/// It only names its members, so it is of no use elsewhere.
bool is_thin_archive(const fs::path& file);
bool is_bitcode(std::string_view contents);

ElfInfo read_elf(const fs::path& file);

/// Streams the names of the functions that the file defines.
void for_each_function_symbol(const fs::path& file, const LineSink& sink);

/// The functions that GCC instrumented, each with the number that a .gcda file knows it by.
void for_each_gcov_function(
    const fs::path& file,
    const std::function<void(std::string_view name, std::uint32_t number)>& sink);

/// Streams the sections that are loaded, and so neither debug info nor symbols.
void for_each_loaded_block(const fs::path& file, const ByteSink& sink);

/// A hash of the address and bytes of every section that is loaded, as the loader would map them.
std::string hash_loaded_image(const fs::path& file);

/// Rewrites the library search path in place. False if the file has no room for it.
bool set_run_path(const fs::path& file, const Strings& folders);

/// Replaces its build id, if it has one, by one that follows from its contents.
void renew_build_id(const fs::path& file);

/// Puts the PLT relocations of a 64-bit file back in the order that they have in `original`.
/// A lazy call finds its relocation by index.
void restore_plt_order(const fs::path& file, const fs::path& original);

void for_each_member(
    const fs::path& archive,
    const std::function<void(const std::string& name, std::string_view bytes)>& sink);

} // namespace pgo_build

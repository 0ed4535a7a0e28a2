// What ELF files and archives hold.
#pragma once

#include "pgo_build/support/files.hpp"

#include <set>

namespace pgo_build {

struct ElfInfo {
  bool loadable = false; ///< A program or shared library, not an object file.
  bool executable_stack = false;
  std::string build_id; ///< Hexadecimal; empty if there is none.
  std::set<std::string> sections;
  Strings needed;
  Strings run_path;
};

bool is_elf(const fs::path& file);
bool is_archive(const fs::path& file);
bool is_bitcode(std::string_view contents);

ElfInfo read_elf(const fs::path& file);

/// Streams the names of the functions that the file defines.
void for_each_function_symbol(const fs::path& file, const LineSink& sink);

/// A hash of the address and bytes of every section that is loaded, as the loader would map them.
std::string hash_loaded_image(const fs::path& file);

/// Rewrites the library search path in place. False if the file has no room for it.
bool set_run_path(const fs::path& file, const Strings& folders);

void for_each_member(
    const fs::path& archive,
    const std::function<void(const std::string& name, std::string_view bytes)>& sink);

} // namespace pgo_build

#include "pgo_build/support/elf_exports.hpp"

#include "elf_file.hpp"

namespace pgo_build {

namespace {

void for_each_dynamic_symbol(const fs::path& file, bool defined, const LineSink& sink) {
  const ElfFile elf(file);
  elf.for_each_section([&](Elf_Scn* section, const GElf_Shdr& header) {
    Elf_Data* data = header.sh_type == SHT_DYNSYM ? elf_getdata(section, nullptr) : nullptr;
    GElf_Sym symbol;
    for (int i = 0; data != nullptr && gelf_getsym(data, i, &symbol) != nullptr; ++i)
      if ((symbol.st_shndx != SHN_UNDEF) == defined)
        sink(elf.string(header.sh_link, symbol.st_name));
  });
}

} // namespace

void for_each_exported_symbol(const fs::path& file, const LineSink& sink) {
  for_each_dynamic_symbol(file, true, sink);
}

void for_each_imported_symbol(const fs::path& file, const LineSink& sink) {
  for_each_dynamic_symbol(file, false, sink);
}

} // namespace pgo_build

// An open ELF file or archive, for the sources that implement elf.hpp.
#pragma once

#include "pgo_build/support/error.hpp"
#include "pgo_build/support/files.hpp"

#include <algorithm>
#include <fcntl.h>
#include <gelf.h>
#include <memory>
#include <optional>
#include <unistd.h>

namespace pgo_build {

using ElfHandle = std::unique_ptr<Elf, decltype(&elf_end)>;

class ElfFile {
public:
  explicit ElfFile(const fs::path& file) : input_(file, O_RDONLY), elf_(nullptr, elf_end) {
    elf_version(EV_CURRENT);
    elf_.reset(elf_begin(input_.get(), ELF_C_READ, nullptr));
    if (!elf_ || elf_kind(get()) == ELF_K_NONE)
      throw failure(file.string() + " is not a valid ELF file", "delete it and run again");
  }

  [[nodiscard]] Elf* get() const { return elf_.get(); }
  [[nodiscard]] int descriptor() const { return input_.get(); }

  void for_each_section(const std::function<void(Elf_Scn*, const GElf_Shdr&)>& visit) const {
    GElf_Shdr header;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(get(), section)) != nullptr;)
      if (gelf_getshdr(section, &header) != nullptr)
        visit(section, header);
  }

  [[nodiscard]] std::vector<GElf_Phdr> segments() const {
    std::vector<GElf_Phdr> segments;
    for (GElf_Phdr header; gelf_getphdr(get(), static_cast<int>(segments.size()), &header);)
      segments.push_back(header);
    return segments;
  }

  /// Visits the dynamic entries, each with the index of its string table.
  void for_each_dynamic(const std::function<void(const GElf_Dyn&, std::size_t)>& visit) const {
    for_each_section([&](Elf_Scn* section, const GElf_Shdr& header) {
      Elf_Data* data = header.sh_type == SHT_DYNAMIC ? elf_getdata(section, nullptr) : nullptr;
      GElf_Dyn entry;
      for (int i = 0; data != nullptr && gelf_getdyn(data, i, &entry) != nullptr; ++i)
        visit(entry, header.sh_link);
    });
  }

  /// Visits the symbols that the file defines, each with the index of its string table.
  void for_each_symbol(const std::function<void(const GElf_Sym&, std::size_t)>& visit) const {
    for_each_section([&](Elf_Scn* section, const GElf_Shdr& header) {
      Elf_Data* data = header.sh_type == SHT_SYMTAB ? elf_getdata(section, nullptr) : nullptr;
      GElf_Sym symbol;
      for (int i = 0; data != nullptr && gelf_getsym(data, i, &symbol) != nullptr; ++i)
        if (symbol.st_shndx != SHN_UNDEF)
          visit(symbol, header.sh_link);
    });
  }

  [[nodiscard]] std::string string(std::size_t table, std::size_t offset) const {
    const char* text = elf_strptr(get(), table, offset);
    return text == nullptr ? "" : text;
  }

  [[nodiscard]] std::string name_of(const GElf_Shdr& section) const {
    std::size_t names = 0;
    elf_getshdrstrndx(get(), &names);
    return string(names, section.sh_name);
  }

  [[nodiscard]] std::optional<GElf_Shdr> section(std::string_view name) const {
    std::optional<GElf_Shdr> found;
    for_each_section([&](Elf_Scn*, const GElf_Shdr& header) {
      if (name_of(header) == name)
        found = header;
    });
    return found;
  }

  [[nodiscard]] std::string bytes(std::uint64_t offset, std::size_t size) const {
    std::string block(size, '\0');
    const ssize_t got = ::pread(input_.get(), block.data(), size, static_cast<off_t>(offset));
    block.resize(static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
    return block;
  }

  void for_each_block(std::uint64_t offset, std::uint64_t size, const ByteSink& sink) const {
    constexpr std::uint64_t block = 1 << 20;
    for (std::uint64_t done = 0; done < size; done += block)
      sink(bytes(offset + done, std::min(block, size - done)));
  }

private:
  Descriptor input_;
  ElfHandle elf_;
};

} // namespace pgo_build

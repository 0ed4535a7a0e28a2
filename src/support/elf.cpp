#include "pgo_build/support/elf.hpp"

#include "elf_file.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/version.hpp"

#include <cstring>
#include <map>

namespace pgo_build {
namespace {

std::string build_id_in(Elf_Scn* notes) {
  Elf_Data* data = elf_getdata(notes, nullptr);
  GElf_Nhdr note;
  std::size_t name = 0;
  std::size_t value = 0;
  if (data == nullptr || gelf_getnote(data, 0, &note, &name, &value) == 0)
    return "";
  return to_hex({static_cast<const char*>(data->d_buf) + value, note.n_descsz});
}

bool is_loaded(const GElf_Shdr& section) {
  return (section.sh_flags & SHF_ALLOC) != 0 && section.sh_type != SHT_NOBITS;
}

bool is_run_path(const GElf_Dyn& entry) {
  return entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH;
}

/// Takes in the symbol versions that a file requires of its libraries.
void read_glibc_versions(const ElfFile& elf, Elf_Scn* section, const GElf_Shdr& header,
                         ElfInfo& info) {
  Elf_Data* data = elf_getdata(section, nullptr);
  GElf_Verneed library;
  GElf_Vernaux version;
  std::uint32_t at = 0;
  for (unsigned i = 0; i < header.sh_info && gelf_getverneed(data, static_cast<int>(at), &library);
       ++i, at += library.vn_next) {
    std::uint32_t next = at + library.vn_aux;
    for (unsigned j = 0;
         j < library.vn_cnt && gelf_getvernaux(data, static_cast<int>(next), &version);
         ++j, next += version.vna_next) {
      const std::string name = elf.string(header.sh_link, version.vna_name);
      if (name == "GLIBC_ABI_DT_RELR") // Packed relocations.
        info.least_glibc = later_version(info.least_glibc, "2.36");
      else if (name.starts_with("GLIBC_2."))
        info.least_glibc = later_version(info.least_glibc, name.substr(name.find('_') + 1));
    }
  }
}

void overwrite(const fs::path& file, std::uint64_t offset, std::string_view bytes) {
  const fs::perms permissions = fs::status(file).permissions();
  fs::permissions(file, permissions | fs::perms::owner_write);
  const Descriptor output(file, O_WRONLY);
  fs::permissions(file, permissions);
  ::lseek(output.get(), static_cast<off_t>(offset), SEEK_SET);
  output.write(bytes, file);
}

/// A thin archive has only its tables: first that of symbols, then "//" with each member's path.
Strings thin_members(std::string_view archive) {
  constexpr std::size_t header_size = 60;
  for (std::size_t at = 8; at + header_size <= archive.size();) {
    const std::size_t size = parse_unsigned(trim(archive.substr(at + 48, 10))).value_or(0);
    if (archive.substr(at, 2) == "//")
      return split(replace_all(archive.substr(at + header_size, size), "/\n", "\n"), '\n');
    at += header_size + size + (size % 2);
  }
  return {};
}

} // namespace

bool is_elf(const fs::path& file) {
  return fs::is_regular_file(file) && read_head(file, 4) == ELFMAG;
}

bool is_archive(const fs::path& file) {
  return fs::is_regular_file(file) && (read_head(file, 8) == "!<arch>\n" || is_thin_archive(file));
}

bool is_thin_archive(const fs::path& file) {
  return fs::is_regular_file(file) && read_head(file, 8) == "!<thin>\n";
}

bool is_bitcode(std::string_view contents) { return contents.starts_with("BC\xc0\xde"); }

ElfInfo read_elf(const fs::path& file) {
  const ElfFile elf(file);
  ElfInfo info;
  if (GElf_Ehdr header; gelf_getehdr(elf.get(), &header) != nullptr)
    info.machine = header.e_machine;
  elf.for_each_section([&](Elf_Scn* section, const GElf_Shdr& header) {
    const std::string name = elf.name_of(header);
    info.sections.insert(name);
    if (name == ".note.gnu.build-id")
      info.build_id = build_id_in(section);
    if (name == ".text")
      info.is_debug_file = header.sh_type == SHT_NOBITS;
    if (header.sh_type == SHT_GNU_verneed)
      read_glibc_versions(elf, section, header, info);
  });
  for (const GElf_Phdr& segment : elf.segments()) {
    info.loadable = true;
    if (segment.p_type == PT_GNU_STACK)
      info.executable_stack = (segment.p_flags & PF_X) != 0;
  }
  elf.for_each_dynamic([&](const GElf_Dyn& entry, std::size_t strings) {
    if (entry.d_tag == DT_NEEDED)
      info.needed.push_back(elf.string(strings, entry.d_un.d_val));
    if (entry.d_tag == DT_SONAME)
      info.soname = elf.string(strings, entry.d_un.d_val);
    if (is_run_path(entry))
      info.run_path = split(elf.string(strings, entry.d_un.d_val), ':');
  });
  return info;
}

void for_each_function_symbol(const fs::path& file, const LineSink& sink) {
  const ElfFile elf(file);
  elf.for_each_symbol([&](const GElf_Sym& symbol, std::size_t strings) {
    if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
      sink(elf.string(strings, symbol.st_name));
  });
}

void for_each_gcov_function(
    const fs::path& file,
    const std::function<void(std::string_view name, std::uint32_t number)>& sink) {
  constexpr std::string_view prefix = "__gcov_.";
  const ElfFile elf(file);
  // The symbol is a gcov_fn_info: a pointer, then the number.
  const std::size_t pointer_size = gelf_fsize(elf.get(), ELF_T_ADDR, 1, EV_CURRENT);
  elf.for_each_symbol([&](const GElf_Sym& symbol, std::size_t strings) {
    const std::string name = elf.string(strings, symbol.st_name);
    GElf_Shdr home;
    if (!name.starts_with(prefix) ||
        gelf_getshdr(elf_getscn(elf.get(), symbol.st_shndx), &home) == nullptr)
      return;
    std::uint32_t number = 0;
    const std::string bytes =
        elf.bytes(home.sh_offset + symbol.st_value - home.sh_addr + pointer_size, sizeof number);
    std::memcpy(&number, bytes.data(), bytes.size());
    sink(name.substr(prefix.size()), number);
  });
}

void for_each_loaded_block(const fs::path& file, const ByteSink& sink) {
  const ElfFile elf(file);
  elf.for_each_section([&](Elf_Scn*, const GElf_Shdr& header) {
    if (is_loaded(header))
      elf.for_each_block(header.sh_offset, header.sh_size, sink);
  });
}

std::string hash_loaded_image(const fs::path& file) {
  const ElfFile elf(file);
  const std::vector<GElf_Phdr> segments = elf.segments();
  Hasher hasher;
  elf.for_each_section([&](Elf_Scn*, const GElf_Shdr& header) {
    if (!is_loaded(header))
      return;
    for (const GElf_Phdr& segment : segments) {
      if (segment.p_type != PT_LOAD || header.sh_addr < segment.p_vaddr ||
          header.sh_addr - segment.p_vaddr >= segment.p_filesz)
        continue;
      const std::uint64_t start = segment.p_offset + header.sh_addr - segment.p_vaddr;
      hasher.add_field(std::to_string(header.sh_addr), std::to_string(segment.p_flags));
      elf.for_each_block(start, header.sh_size, [&](std::string_view bytes) { hasher.add(bytes); });
    }
  });
  return hasher.digest();
}

bool set_run_path(const fs::path& file, const Strings& folders) {
  const ElfFile elf(file);
  std::uint64_t offset = 0;
  std::size_t room = 0;
  elf.for_each_dynamic([&](const GElf_Dyn& entry, std::size_t strings) {
    GElf_Shdr table;
    if (!is_run_path(entry) || gelf_getshdr(elf_getscn(elf.get(), strings), &table) == nullptr)
      return;
    offset = table.sh_offset + entry.d_un.d_val;
    // `cmake --install` fills what it frees of the string with zeros, and that is room too.
    const std::string rest =
        elf.bytes(offset, std::min<std::uint64_t>(table.sh_size - entry.d_un.d_val, 65536));
    room = std::min(rest.find_first_not_of('\0', rest.find('\0')), rest.size());
  });
  std::string text = join(folders, ":");
  if (text.size() >= room)
    return false;
  text.resize(room, '\0');
  overwrite(file, offset, text);
  return true;
}

void renew_build_id(const fs::path& file) {
  const auto note = ElfFile(file).section(".note.gnu.build-id");
  if (!note)
    return;
  const std::size_t size = read_elf(file).build_id.size() / 2;
  const std::string contents = hash_file(file);
  std::string id;
  while (id.size() < size)
    id += static_cast<char>(hash_number(contents, id.size()));
  constexpr std::size_t header_and_name = 16;
  overwrite(file, note->sh_offset + header_and_name, id);
}

void restore_plt_order(const fs::path& file, const fs::path& original) {
  const ElfFile before(original);
  const ElfFile after(file);
  const auto old_table = before.section(".rela.plt");
  const auto table = after.section(".rela.plt");
  if (!old_table || !table || old_table->sh_size != table->sh_size)
    return;
  // An entry opens with the address of the slot that it fills, and those do not move.
  constexpr std::size_t entry = sizeof(Elf64_Rela);
  constexpr std::size_t slot = sizeof(Elf64_Addr);
  const std::string old_entries = before.bytes(old_table->sh_offset, old_table->sh_size);
  const std::string entries = after.bytes(table->sh_offset, table->sh_size);
  std::map<std::string, std::string> by_slot;
  for (std::size_t at = 0; at < entries.size(); at += entry)
    by_slot[entries.substr(at, slot)] = entries.substr(at, entry);
  std::string ordered;
  for (std::size_t at = 0; at < old_entries.size(); at += entry)
    ordered += by_slot[old_entries.substr(at, slot)];
  if (ordered.size() == entries.size() && ordered != entries)
    overwrite(file, table->sh_offset, ordered);
}

void for_each_member(
    const fs::path& archive,
    const std::function<void(const std::string& name, std::string_view bytes)>& sink) {
  if (is_thin_archive(archive)) { // libelf cannot read it.
    for (const std::string& name : thin_members(read_file(archive)))
      sink(fs::path(name).filename(), read_file(archive.parent_path() / name));
    return;
  }
  const ElfFile elf(archive);
  for (Elf_Cmd next = ELF_C_READ;;) {
    const ElfHandle member(elf_begin(elf.descriptor(), next, elf.get()), elf_end);
    if (!member)
      return;
    const Elf_Arhdr* header = elf_getarhdr(member.get());
    if (header != nullptr &&
        header->ar_name[0] != '/') // "/" and "//" are the archive's own tables.
      sink(header->ar_name, elf.bytes(static_cast<std::uint64_t>(elf_getbase(member.get())),
                                      static_cast<std::size_t>(header->ar_size)));
    next = elf_next(member.get());
  }
}

} // namespace pgo_build

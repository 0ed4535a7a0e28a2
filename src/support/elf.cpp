#include "pgo_build/support/elf.hpp"

#include "pgo_build/support/error.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>
#include <fcntl.h>
#include <gelf.h>
#include <memory>
#include <unistd.h>

namespace pgo_build {
namespace {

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

  [[nodiscard]] std::string string(std::size_t table, std::size_t offset) const {
    const char* text = elf_strptr(get(), table, offset);
    return text == nullptr ? "" : text;
  }

  [[nodiscard]] std::string bytes(std::uint64_t offset, std::size_t size) const {
    std::string block(size, '\0');
    const ssize_t got = ::pread(input_.get(), block.data(), size, static_cast<off_t>(offset));
    block.resize(static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
    return block;
  }

private:
  Descriptor input_;
  ElfHandle elf_;
};

std::string build_id_in(Elf_Scn* notes) {
  Elf_Data* data = elf_getdata(notes, nullptr);
  GElf_Nhdr note;
  std::size_t name = 0;
  std::size_t value = 0;
  if (data == nullptr || gelf_getnote(data, 0, &note, &name, &value) == 0)
    return "";
  return to_hex({static_cast<const char*>(data->d_buf) + value, note.n_descsz});
}

bool is_run_path(const GElf_Dyn& entry) {
  return entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH;
}

} // namespace

bool is_elf(const fs::path& file) {
  return fs::is_regular_file(file) && read_head(file, 4) == ELFMAG;
}

bool is_archive(const fs::path& file) {
  return fs::is_regular_file(file) && read_head(file, 8) == "!<arch>\n";
}

bool is_bitcode(std::string_view contents) { return contents.starts_with("BC\xc0\xde"); }

ElfInfo read_elf(const fs::path& file) {
  const ElfFile elf(file);
  ElfInfo info;
  std::size_t names = 0;
  elf_getshdrstrndx(elf.get(), &names);
  elf.for_each_section([&](Elf_Scn* section, const GElf_Shdr& header) {
    const std::string name = elf.string(names, header.sh_name);
    info.sections.insert(name);
    if (name == ".note.gnu.build-id")
      info.build_id = build_id_in(section);
  });
  for (const GElf_Phdr& segment : elf.segments()) {
    info.loadable = true;
    if (segment.p_type == PT_GNU_STACK)
      info.executable_stack = (segment.p_flags & PF_X) != 0;
  }
  elf.for_each_dynamic([&](const GElf_Dyn& entry, std::size_t strings) {
    if (entry.d_tag == DT_NEEDED)
      info.needed.push_back(elf.string(strings, entry.d_un.d_val));
    if (is_run_path(entry))
      info.run_path = split(elf.string(strings, entry.d_un.d_val), ':');
  });
  return info;
}

void for_each_function_symbol(const fs::path& file, const LineSink& sink) {
  const ElfFile elf(file);
  elf.for_each_section([&](Elf_Scn* section, const GElf_Shdr& header) {
    Elf_Data* data = header.sh_type == SHT_SYMTAB ? elf_getdata(section, nullptr) : nullptr;
    GElf_Sym symbol;
    for (int i = 0; data != nullptr && gelf_getsym(data, i, &symbol) != nullptr; ++i)
      if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
        sink(elf.string(header.sh_link, symbol.st_name));
  });
}

std::string hash_loaded_image(const fs::path& file) {
  constexpr std::uint64_t block = 1 << 20;
  const ElfFile elf(file);
  const std::vector<GElf_Phdr> segments = elf.segments();
  Hasher hasher;
  elf.for_each_section([&](Elf_Scn*, const GElf_Shdr& header) {
    if ((header.sh_flags & SHF_ALLOC) == 0 || header.sh_type == SHT_NOBITS)
      return;
    for (const GElf_Phdr& segment : segments) {
      if (segment.p_type != PT_LOAD || header.sh_addr < segment.p_vaddr ||
          header.sh_addr - segment.p_vaddr >= segment.p_filesz)
        continue;
      const std::uint64_t start = segment.p_offset + header.sh_addr - segment.p_vaddr;
      hasher.add_field(std::to_string(header.sh_addr), std::to_string(segment.p_flags));
      for (std::uint64_t done = 0; done < header.sh_size; done += block)
        hasher.add(elf.bytes(start + done, std::min(block, header.sh_size - done)));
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
  const fs::perms permissions = fs::status(file).permissions();
  fs::permissions(file, permissions | fs::perms::owner_write);
  const Descriptor output(file, O_WRONLY);
  fs::permissions(file, permissions);
  ::lseek(output.get(), static_cast<off_t>(offset), SEEK_SET);
  output.write(text, file);
  return true;
}

void for_each_member(
    const fs::path& archive,
    const std::function<void(const std::string& name, std::string_view bytes)>& sink) {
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

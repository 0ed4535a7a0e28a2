#include "pgo_build/support/dwarf.hpp"

#include "elf_file.hpp"

#include <cstring>

namespace pgo_build {
namespace {

struct UnitHeader {
  std::uint32_t length = 0; ///< Of the rest of the unit.
  std::uint16_t version = 0;
  std::uint8_t type = 0; ///< From version 5 on.
};

void read_units(const ElfFile& elf, const GElf_Shdr& units, DwarfInfo& info) {
  constexpr std::uint32_t length_of_wide_unit = 0xffffffff;
  constexpr std::uint8_t skeleton_unit = 4;
  // Before version 5, only split DWARF has an address table.
  const bool has_addresses = elf.section(".debug_addr").has_value();
  for (std::uint64_t at = 0; at < units.sh_size && !info.wide;) {
    UnitHeader unit;
    const std::string bytes = elf.bytes(units.sh_offset + at, sizeof unit);
    std::memcpy(&unit, bytes.data(), bytes.size());
    at += sizeof unit.length + unit.length;
    info.wide = unit.length == length_of_wide_unit;
    if (info.wide || unit.length == 0)
      continue;
    info.version = std::max<unsigned>(info.version, unit.version);
    info.split = info.split || (unit.version >= 5 ? unit.type == skeleton_unit : has_addresses);
  }
}

} // namespace

DwarfInfo read_dwarf(const fs::path& file) {
  const ElfFile elf(file);
  DwarfInfo info;
  elf.for_each_section([&](Elf_Scn*, const GElf_Shdr& header) {
    const std::string name = elf.name_of(header);
    if ((header.sh_flags & SHF_COMPRESSED) != 0 || name.starts_with(".zdebug"))
      info.compressed = true;
    if (name == ".gnu_debuglink") {
      info.link = elf.bytes(header.sh_offset, header.sh_size);
      info.link.resize(std::strlen(info.link.c_str()));
    }
  });
  if (const auto units = elf.section(".debug_info"); units && !info.compressed)
    read_units(elf, *units, info);
  return info;
}

} // namespace pgo_build

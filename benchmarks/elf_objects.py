"""What a little-endian ELF64 object holds, in forms that can be compared."""

import re
import struct
from dataclasses import dataclass

SYMBOL_TABLE, STRING_TABLE, RELOCATIONS, NO_BITS = 2, 3, 4, 8
IS_LOADED, IS_MERGED, IS_STRINGS = 0x2, 0x10, 0x20


@dataclass(frozen=True)
class Section:
    name: bytes
    kind: int
    flags: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int
    body: bytes


def name_in(table: bytes, start: int) -> bytes:
    """Drops the number in a private symbol's name, or its section's: .Lswitch.table.f.47.rel."""
    name = table[start:table.index(b"\0", start)]
    return re.sub(rb"\.\d+(?=\.|$)", b"", name) if b".L" in name else name


def read_sections(data: bytes) -> list[Section]:
    table, size, count, names = struct.unpack_from("<Q10xHHH", data, 0x28)

    def header(index: int) -> tuple[int, ...]:
        return struct.unpack_from("<IIQQQQIIQQ", data, table + index * size)

    # Values too large for the file's header are in the first section's.
    names = header(header(0)[6] if names == 0xFFFF else names)[4]
    sections = []
    for index in range(count or header(0)[5]):
        name, kind, flags, _, offset, length, link, info, alignment, entry_size = header(index)
        body = b"" if kind == NO_BITS else data[offset:offset + length]
        sections.append(Section(name_in(data, names + name), kind, flags, length, link, info,
                                alignment, entry_size, body))
    return sections


def contents_in_order(data: bytes) -> list[object]:
    """Every section and symbol, with names spelled out."""
    sections = read_sections(data)
    contents: list[object] = []
    for section in sections[1:]:
        if section.kind == SYMBOL_TABLE:
            contents += [(name_in(sections[section.link].body, start), fields)
                         for start, fields in struct.iter_unpack("<I20s", section.body)]
        elif section.kind != STRING_TABLE:
            contents.append(section)
    return contents


def relocation_target(sections: list[Section], table: Section, symbol: int, addend: int) -> object:
    """A symbol's name, or the constant that it stands for."""
    start, index, value = struct.unpack_from("<I2xHQ", table.body, symbol * table.entry_size)
    name = name_in(sections[table.link].body, start)
    home = sections[index if index < len(sections) else 0]
    if not home.flags & IS_MERGED:
        return name or home.name, addend
    if not name:  # The section's own symbol.
        value, addend = addend, 0
    end = home.body.index(b"\0", value) if home.flags & IS_STRINGS else value + home.entry_size
    return home.body[value:end], addend


def contents_in_any_order(data: bytes) -> list[object]:
    """Each function and variable with what it refers to, if each has a section of its own. Leaves
    out the tables that only list them."""
    sections = read_sections(data)
    references: dict[int, list[object]] = {}
    for section in sections:
        if section.kind == RELOCATIONS:
            references[section.info] = [
                (offset, kind, relocation_target(sections, sections[section.link], symbol, addend))
                for offset, kind, symbol, addend in struct.iter_unpack("<QIIq", section.body)]
    return sorted(((section.name, section.flags, section.size, section.body, references.get(index))
                   for index, section in enumerate(sections)
                   if section.flags & IS_LOADED and not section.flags & IS_MERGED
                   and section.name not in (b".eh_frame", b"__llvm_prf_names")), key=repr)

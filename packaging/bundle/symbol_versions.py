"""Spells the symbol versions of bundled libraries in lower case.

auditwheel, and the indexes that use it, take a version such as GLIBCXX_3.4.34 for a need of the
system's, whichever file it is asked of.
"""

import struct
from collections.abc import Container
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.hash import ELFHashTable


def rename_versions(file: Path, bundled: Container[str], is_bundled: bool) -> None:
    """Those that it needs of the libraries `bundled`, and if it is bundled, those it defines."""
    places = []  # Of each name, and of its hash.
    with file.open("r+b") as stream:
        elf = ELFFile(stream)
        strings = elf.get_section_by_name(".dynstr")
        if needs := elf.get_section_by_name(".gnu.version_r"):
            at = needs["sh_offset"]
            for library, versions in needs.iter_versions():
                own = at + library["vn_aux"]
                for version in versions if library.name in bundled else []:
                    places.append((version["vna_name"], own))
                    own += version["vna_next"]
                at += library["vn_next"]
        if is_bundled and (definitions := elf.get_section_by_name(".gnu.version_d")):
            at = definitions["sh_offset"]
            for version, names in definitions.iter_versions():
                if version["vd_ndx"] > 1:  # The first is the library's own name.
                    places.append((next(names)["vda_name"], at + 8))
                at += version["vd_next"]

        for name_at, hash_at in places:
            name = strings.get_string(name_at).lower()
            stream.seek(strings["sh_offset"] + name_at)
            stream.write(name.encode())
            stream.seek(hash_at)
            stream.write(struct.pack("<I", ELFHashTable.elf_hash(name)))

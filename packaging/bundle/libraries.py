"""Copies in the shared libraries that fovea needs, and makes them its own.

They get new names, and so do their symbols. The dynamic linker would otherwise bind them to any
libvips, GLib or libstdc++ that the process has loaded, and half of one library would meet half of
another.
"""

import re
import shutil
import subprocess
from dataclasses import dataclass
from importlib.metadata import files
from os.path import relpath
from pathlib import Path

from elftools.elf.elffile import ELFFile

from .environment import Package
from .symbol_versions import rename_versions

# What every manylinux system has.
SYSTEM = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|util|pthread|resolv))\.so\.\d+")
# pyvips-binary's one library holds all of these.
WITHIN_LIBVIPS = re.compile(r"lib(vips|(glib|gobject|gio|gmodule)-2\.0)\.so\.\d+")
LIBVIPS = "libvips.so.42"
# operator new and delete, which a program may replace, and what the linker itself defines.
SHARED_SYMBOLS = re.compile(r"_Z(nw|na|dl|da).*|_init|_fini|_end|_edata|__bss_start")


@dataclass(frozen=True)
class Elf:
    needed: list[str]  # Less those that the system has.
    defined: set[str]
    unversioned: set[str]  # What it needs of libraries whose symbols have no versions.
    from_system: set[str]  # The symbols that it takes from glibc or libgcc.

    @staticmethod
    def read(file: Path) -> "Elf":
        with file.open("rb") as stream:
            elf = ELFFile(stream)
            needed = [t.needed for t in elf.get_section_by_name(".dynamic").iter_tags("DT_NEEDED")]
        listing = subprocess.check_output(["nm", "--dynamic", "-P", file], text=True)
        symbols = re.findall(r"^([^@\s]+)(?:@+(\S+))? (\w)", listing, re.M)
        # Exceptions need the system's libgcc_s. Highway throws none, and needs a newer one.
        needs_new_libgcc = any(re.match(r"GCC_\d\d", version) for _, version, _ in symbols)
        return Elf(
            [
                name
                for name in needed
                if not SYSTEM.fullmatch(name) and (needs_new_libgcc or name != "libgcc_s.so.1")
            ],
            {name for name, _, kind in symbols if kind not in "UwvA"},
            {name for name, version, kind in symbols if kind == "U" and not version},
            {name for name, version, _ in symbols if re.match(r"(GLIBC|GCC)_", version)},
        )


def _private_name(soname: str) -> str:
    return (LIBVIPS if WITHIN_LIBVIPS.fullmatch(soname) else soname).replace(".so", "-fovea.so", 1)


def _find_source(soname: str, packages: list[Package]) -> tuple[Path, Package | None]:
    if WITHIN_LIBVIPS.fullmatch(soname):
        (library,) = (f for f in files("pyvips-binary") or [] if f.name.startswith("libvips-"))
        return Path(library.locate()), None
    for package in packages:
        if f"lib/{soname}" in package.files:
            return package.folder / "lib" / soname, package
    raise SystemExit(f"No package has {soname}, which fovea needs.")


def add_libraries(ours: list[Path], folder: Path, packages: list[Package]) -> set[Package]:
    """Fills `folder`, points `ours` at it, and returns the packages that were drawn on."""
    elves = {file: Elf.read(file) for file in ours}
    own_names = {file.name: file for file in ours}
    used = set()
    waiting = [soname for elf in elves.values() for soname in elf.needed]
    while waiting:
        soname = waiting.pop()
        copy = folder / _private_name(soname)
        if soname in own_names or copy in elves:
            continue
        source, package = _find_source(soname, packages)
        shutil.copyfile(source, copy)
        if package:
            used.add(package)
        if soname.startswith(("libstdc++", "libgcc")):  # They alone come with debugging data.
            subprocess.run(["strip", copy], check=True)
        elves[copy] = Elf.read(copy)
        waiting += elves[copy].needed

    symbols = {name for file, elf in elves.items() if file not in ours for name in elf.defined}
    symbols.add("g_param_spec_types")  # Our module supplies it.
    wanted = {name for elf in elves.values() for name in elf.unversioned}
    missing = wanted.difference(*(elf.defined for elf in elves.values()))
    if missing := {name for name in missing if not re.match("_?Py", name)}:
        raise SystemExit(f"No bundled library has {', '.join(sorted(missing))}.")
    symbols -= {name for elf in elves.values() for name in elf.from_system}
    renames = folder / "renames"
    renames.write_text(
        "".join(f"{s} fovea_{s}\n" for s in sorted(symbols) if not SHARED_SYMBOLS.fullmatch(s))
    )
    for file, elf in elves.items():
        places = [own_names[name].parent for name in elf.needed if name in own_names] + [folder]
        changes = ["--force-rpath", "--set-rpath", _as_rpath(places, file)]
        for name in elf.needed:
            if name not in own_names:
                changes += ["--replace-needed", name, _private_name(name)]
        if file not in ours:
            changes += ["--set-soname", file.name]
        rename_versions(file, elf.needed, is_bundled=file not in ours)
        subprocess.run(["patchelf", "--rename-dynamic-symbols", renames, file], check=True)
        subprocess.run(["patchelf", *changes, file], check=True)
    renames.unlink()
    return used


def _as_rpath(places: list[Path], file: Path) -> str:
    return ":".join(f"$ORIGIN/{relpath(place, file.parent)}" for place in places)

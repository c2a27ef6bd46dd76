"""python -m bundle wheel|dist...: builds in build/bundle, and writes to dist/."""

import sys
import tarfile
from pathlib import Path

from .backend import write_wheel
from .project import MACHINE, PROJECT, ROOT
from .tree import build_tree


def _owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = "root"
    return entry


def write_archive(tree: Path, folder: Path) -> Path:
    name = f"fovea-{PROJECT['version']}-linux-{MACHINE}"
    path = folder / f"{name}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for part in ("bin", "include", "lib", "share"):
            archive.add(tree / part, f"{name}/{part}", filter=_owned_by_root)
    return path


def main(kinds: list[str]) -> None:
    writers = [{"wheel": write_wheel, "dist": write_archive}[kind] for kind in kinds]
    tree = build_tree(ROOT / "build/bundle")
    (ROOT / "dist").mkdir(exist_ok=True)
    for write in writers:
        print(write(tree, ROOT / "dist"))


main(sys.argv[1:])

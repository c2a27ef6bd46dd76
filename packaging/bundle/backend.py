"""The build backend that pip calls (PEP 517), and the wheel."""

import stat
import subprocess
import tarfile
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipInfo

from wheel.wheelfile import WheelFile

from .project import GLIBC, MACHINE, PROJECT, ROOT, STEM
from .tree import build_tree

TAG = f"cp311-abi3-manylinux_{GLIBC.replace('.', '_')}_{MACHINE}"
INFO = f"{STEM}.dist-info"


def _metadata() -> str:
    fields = [
        ("Metadata-Version", "2.1"),
        ("Name", PROJECT["name"]),
        ("Version", PROJECT["version"]),
        ("Summary", PROJECT["description"]),
        ("License", f"{PROJECT['license']}. licenses/NOTICES.md lists the bundled libraries."),
        ("Requires-Python", PROJECT["requires-python"]),
        *(("Requires-Dist", name) for name in PROJECT["dependencies"]),
        ("Description-Content-Type", "text/markdown"),
    ]
    head = "".join(f"{key}: {value}\n" for key, value in fields)
    return f"{head}\n{(ROOT / PROJECT['readme']).read_text()}"


def _list_files(tree: Path) -> dict[str, Path]:
    """By their names in the wheel. It has no headers, and so no link for the linker."""
    places = {
        "fovea": [*tree.glob("*.so"), *(ROOT / "python/fovea").iterdir()],
        "fovea/bin": [tree / "bin/fovea"],
        "fovea/lib": list(tree.glob("lib/*.so.*")),
        "fovea/lib/fovea": list(tree.glob("lib/fovea/*")),
        "fovea/share/fovea/weights": list(tree.glob("share/fovea/weights/*")),
    }
    files = {f"{place}/{file.name}": file for place, own in places.items() for file in own}
    notices = tree / "share/doc/fovea"
    files |= {f"{INFO}/licenses/{file.relative_to(notices)}": file for file in notices.rglob("*")}
    for shell in ("bash-completion", "fish", "zsh"):
        completions = (tree / "share" / shell).rglob("*")
        files |= {f"{STEM}.data/data/{file.relative_to(tree)}": file for file in completions}
    return {name: file for name, file in sorted(files.items()) if file.is_file()}


def write_wheel(tree: Path, folder: Path) -> Path:
    path = folder / f"{STEM}-{TAG}.whl"
    launcher = ZipInfo(f"{STEM}.data/scripts/fovea")
    launcher.external_attr = (stat.S_IFREG | 0o755) << 16
    with WheelFile(path, "w", ZIP_DEFLATED) as wheel:
        for name, file in _list_files(tree).items():
            wheel.write(file, name)
        script = Path(__file__).with_name("launcher.sh").read_text()
        wheel.writestr(launcher, script.replace("@STEM@", STEM))
        wheel.writestr(f"{INFO}/METADATA", _metadata())
        wheel.writestr(
            f"{INFO}/WHEEL",
            f"Wheel-Version: 1.0\nGenerator: fovea\nRoot-Is-Purelib: false\nTag: {TAG}\n",
        )
    return path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    with tempfile.TemporaryDirectory(prefix="fovea-build-") as work:
        return write_wheel(build_tree(Path(work)), Path(wheel_directory)).name


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: object = None
) -> str:
    Path(metadata_directory, INFO).mkdir()
    Path(metadata_directory, INFO, "METADATA").write_text(_metadata())
    return INFO


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    path = Path(sdist_directory, f"{STEM}.tar.gz")
    with tarfile.open(path, "w:gz") as archive, tempfile.TemporaryDirectory() as folder:
        for name in tracked.split("\0")[:-1]:
            archive.add(ROOT / name, f"{STEM}/{name}")
        Path(folder, "PKG-INFO").write_text(_metadata())
        archive.add(Path(folder, "PKG-INFO"), f"{STEM}/PKG-INFO")
    return path.name

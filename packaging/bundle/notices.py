"""Lists what is bundled, with each licence's text."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from .environment import Package
from .project import ROOT

# Compiled in from their headers.
HEADER_ONLY = {
    "cli11",
    "eigen",
    "indicators",
    "lemon",
    "libboost-headers",
    "nanobind",
    "nlohmann_json",
}

INTRODUCTION = """# Notices

fovea's code is under the MIT licence, in LICENSE. Its weights have the terms that
docs/model-card.md states. The libraries below are bundled, in lib/fovea or compiled in, and their
licences are in the folders beside this file. Each is conda-forge's build, whose recipe names its
source: https://github.com/conda-forge. Only their names and their symbols' names are changed. To
use another version of one, change environments/bundle.txt in fovea's source, and run `make wheel`
or `make dist`.

| Package | Version | Licence |
|---|---|---|
"""


def is_gpl(licence: str) -> bool:
    """GCC's runtime exception puts no terms on a program."""
    return bool(re.search(r"(?<!L)GPL(?![\w.-]* WITH GCC-exception)", licence))


def write_notices(packages: Iterable[Package], folder: Path) -> None:
    folder.mkdir(parents=True)
    shutil.copy(ROOT / "LICENSE", folder)
    rows = ""
    for package in sorted(packages, key=lambda package: package.name):
        if not package.licence or is_gpl(package.licence):
            raise SystemExit(
                f"{package.name} may not be bundled: its licence is {package.licence}."
            )
        rows += f"| {package.name} | {package.version} | {package.licence} |\n"
        if (package.folder / "info/licenses").is_dir():
            shutil.copytree(package.folder / "info/licenses", folder / package.name)
    libvips = Path(__file__).with_name("libvips.md").read_text()
    (folder / "NOTICES.md").write_text(f"{INTRODUCTION}{rows}\n{libvips}")

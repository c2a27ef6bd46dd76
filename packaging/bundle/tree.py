"""Builds the folder that both the wheel and the archive are made of. It runs wherever it is."""

import os
import shutil
import subprocess
from pathlib import Path

from .environment import install_python, install_toolchain, list_packages
from .libraries import add_libraries
from .notices import HEADER_ONLY, write_notices
from .project import ROOT

# nanobind can use Python's stable ABI only from 3.12 on, so 3.11 gets a module of its own.
PYTHONS = ["3.11", "3.12"]


def _cmake(source: Path, build: Path, toolchain: Path, tree: Path, *options: str) -> None:
    jobs = min(8, len(os.sched_getaffinity(0)))  # Each takes up to 1 GB of memory.
    configure = [
        f"-DCMAKE_CXX_COMPILER={toolchain}/bin/c++",
        f"-DCMAKE_CXX_FLAGS=-ffile-prefix-map={ROOT}=. -ffile-prefix-map={toolchain.parent}=.",
        f"-DCMAKE_PREFIX_PATH={toolchain};{tree}",
        "-DCMAKE_BUILD_TYPE=Release",
        f"-DCMAKE_CXX_COMPILER_LAUNCHER={'ccache' if 'CCACHE_DIR' in os.environ else ''}",
        # The system's libgcc_s may be too old for the helpers of half precision.
        "-DCMAKE_CXX_STANDARD_LIBRARIES=-lgcc",
    ]
    for arguments in (
        ["-S", source, "-B", build, "-G", "Ninja", "--log-level=WARNING", *configure, *options],
        ["--build", build, "--parallel", jobs],
        ["--install", build, "--prefix", tree, "--strip"],
    ):
        subprocess.run(["cmake", *map(str, arguments)], check=True)


def build_tree(work: Path) -> Path:
    """It is laid out as an installation, with Python's modules at its top. `work` may be reused."""
    toolchain, tree = work / "toolchain", work / "tree"
    install_toolchain(toolchain)
    # Nothing of the caller's own compiler or conda environment may get in.
    for name in ("CXX", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CMAKE_PREFIX_PATH", "CONDA_PREFIX"):
        os.environ.pop(name, None)
    os.environ["PATH"] = f"{toolchain}/bin:{os.environ['PATH']}"
    os.environ["PKG_CONFIG_PATH"] = str(toolchain / "pkgconfig")

    shutil.rmtree(tree, ignore_errors=True)
    _cmake(ROOT, work / "fovea", toolchain, tree, "-DFOVEA_BUNDLE=ON")
    for version in PYTHONS:
        install_python(python := work / f"python{version}", version)
        interpreter = f"-DPython_EXECUTABLE={python}/bin/python"
        _cmake(ROOT / "python", work / f"core{version}", toolchain, tree, interpreter)

    packages = list_packages(toolchain)
    ours = [tree / "bin/fovea", *tree.glob("lib/*.so.*"), *tree.glob("lib/fovea/*.so")]
    used = add_libraries([*ours, *tree.glob("*.so")], tree / "lib/fovea", packages)
    shutil.copy(toolchain / "ssl/cacert.pem", tree / "lib/fovea")
    others = {p.name: p for p in list_packages(python) + packages}
    used |= {others[name] for name in HEADER_ONLY | {"ca-certificates"}}
    write_notices(used, tree / "share/doc/fovea")
    return tree

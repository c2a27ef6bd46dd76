"""Installs the compiler and the libraries from conda-forge, with no conda."""

import asyncio
import json
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import rattler

from .project import GLIBC, MACHINE, ROOT

SUBDIRS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    folder: Path  # As it was published, with no path of this machine written into it.
    files: frozenset[str]


def _solve(specs: list[str]) -> list[rattler.RepoDataRecord]:
    if sys.platform != "linux" or MACHINE not in SUBDIRS:
        raise SystemExit(f"fovea builds for Linux on x86-64 and Arm, not {sys.platform} {MACHINE}.")
    machine = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in [("__glibc", GLIBC), ("__linux", "4.18"), ("__unix", "0")]
    ]
    channel = os.environ.get("FOVEA_CONDA_FORGE", "conda-forge")
    return list(asyncio.run(rattler.solve([channel], specs, virtual_packages=machine)))


def _read_specs(name: str) -> list[str]:
    specs = re.findall(r"^[^#\s]+", (ROOT / f"environments/{name}.txt").read_text(), re.M)
    return [spec.replace("=*=", " * ") for spec in specs]  # Rattler's spelling of a build.


def _install(records: list[rattler.RepoDataRecord], prefix: Path) -> None:
    asyncio.run(rattler.install(records, prefix, show_progress=False))


def install_toolchain(prefix: Path) -> None:
    """Of conda-forge's libvips, only the headers and the C++ binding are used."""
    specs = _read_specs("build") + _read_specs("bundle") + [f"sysroot_{SUBDIRS[MACHINE]}={GLIBC}"]
    vips = [spec for spec in specs if spec.startswith("libvips")]
    records = _solve([spec for spec in specs if spec not in vips])
    records += [record for record in _solve(vips) if record.name.normalized == "libvips"]
    _install(records, prefix)
    (prefix / "pkgconfig").mkdir(exist_ok=True)
    (prefix / "pkgconfig/vips-cpp.pc").write_text(
        "Name: vips-cpp\nDescription: libvips\nVersion: 8\nRequires: gobject-2.0\n"
        f"Libs: -L{prefix}/lib -lvips-cpp -lvips\n"
    )


def install_python(prefix: Path, version: str) -> None:
    _install(_solve([f"python={version}", "nanobind>=2.4"]), prefix)


def list_packages(prefix: Path) -> list[Package]:
    records = [json.loads(file.read_text()) for file in prefix.glob("conda-meta/*.json")]
    return [
        Package(
            record["name"],
            record["version"],
            record.get("license", ""),
            Path(record["extracted_package_dir"]),
            frozenset(record["files"]),
        )
        for record in records
    ]

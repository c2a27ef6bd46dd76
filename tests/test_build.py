"""What the build promises: layers that point one way, and a library that shows only its API."""

import json
import re
import subprocess
from os.path import normpath

import pytest
from helpers import ROOT, write

pytestmark = pytest.mark.plain_build
BUILD = ROOT / "build/cmake"


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


def build_two_folders(low_includes="", low_uses=""):
    """A project with the folders `low` and then `high`, each by fovea_folder()."""
    for name in ("folder.cmake", "check_includes.cmake"):
        write(f"cmake/{name}", (ROOT / "cmake" / name).read_text())
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 4.4)\nproject(layers CXX)\ninclude(cmake/folder.cmake)\n"
        "add_subdirectory(src/low)\nadd_subdirectory(src/high)\n",
    )
    for folder, includes, uses in [
        ("low", low_includes, low_uses),
        ("high", '#include "low/a.h"\n', "USES low"),
    ]:
        write(f"src/{folder}/a.h", "")
        write(f"src/{folder}/a.cc", includes)
        write(f"src/{folder}/CMakeLists.txt", f"fovea_folder(SOURCES a.cc a.h {uses})\n")
    done = run("sh", "-c", "cmake -S . -B build -G Ninja 2>&1 && cmake --build build")
    return done.returncode, re.sub(r"\s+", " ", done.stdout)


def test_a_back_edge_fails_the_build():
    assert build_two_folders()[0] == 0
    status, output = build_two_folders(low_includes='#include "high/a.h"\n')
    assert status != 0 and "includes high/a.h" in output
    status, output = build_two_folders(low_uses="USES high")
    assert status != 0 and "uses high, which does not come before it" in output


def test_the_shared_library_exports_only_the_public_api():
    listing = run(
        "nm", "--dynamic", "--defined-only", "--demangle", ROOT / "build/lib/libfovea.so"
    ).stdout
    symbols = [line.split(maxsplit=2)[2] for line in listing.splitlines()]
    assert any(symbol.startswith("fovea::Predictor::predict(") for symbol in symbols)
    public = set(re.findall(r"\w+", "".join(h.read_text() for h in ROOT.glob("include/fovea/*.h"))))
    for symbol in symbols:
        name = re.search(r"fovea::(\w+)", symbol)
        assert name and name[1] in public, symbol


def test_every_header_opens_by_saying_what_it_is_for():
    headers = [h for top in ("include", "src", "apps") for h in (ROOT / top).rglob("*.h")]
    assert headers and not [h for h in headers if not h.read_text().startswith("// ")]


def test_the_command_needs_only_the_packages_of_a_plain_make():
    """CI installs everything at once, where a package that build.txt lacks would go unnoticed."""
    environment = ROOT / ".deps/env"
    records = [json.loads(file.read_text()) for file in environment.glob("conda-meta/*.json")]
    packages = {record["name"]: record for record in records}
    wanted = re.findall(r"^[\w.-]+", (ROOT / "environments/build.txt").read_text(), re.M)
    supplied = set()
    while wanted:
        if record := packages.pop(wanted.pop(), None):
            wanted += [re.match(r"[\w.-]+", spec)[0] for spec in record["depends"]]
            supplied.update(record["files"])

    inputs = run("ninja", "-C", BUILD, "-t", "inputs", "fovea-cli").stdout.split("\n")
    headers = run("ninja", "-C", BUILD, "-t", "deps", *(i for i in inputs if i.endswith(".o")))
    text = (
        headers.stdout
        + run("ldd", ROOT / "build/bin/fovea", *ROOT.glob("build/lib/fovea/*")).stdout
    )
    used = {normpath(path) for path in re.findall(rf"{re.escape(str(environment))}/(\S+)", text)}
    assert "include/hwy/highway.h" in used and any("libvips" in path for path in used)
    assert not used - supplied

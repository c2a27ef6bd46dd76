"""How `make` gets a package installer on a machine that has none."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import ROOT, files_in, write

PROGRAM = b"#!/bin/sh\necho installed\n"


@pytest.fixture
def find_installer(server):
    Path("bin").mkdir()
    for tool in ["chmod", "curl", "mkdir", "mv", "rm", "sha256sum", "shasum", "uname"]:
        if path := shutil.which(tool):
            Path("bin", tool).symlink_to(path)
    environment = os.environ | {
        "PATH": str(Path("bin").resolve()),
        "MICROMAMBA_RELEASE_URL": server,
    }
    command = [ROOT / "scripts/find-installer", "tools"]
    return lambda: subprocess.run(command, env=environment, capture_output=True, text=True)


def publish(program):
    for platform in ["linux-64", "linux-aarch64", "osx-64", "osx-arm64"]:
        write(f"served/micromamba-{platform}", program)
        write(f"served/micromamba-{platform}.sha256", hashlib.sha256(PROGRAM).hexdigest() + "\n")


def test_it_downloads_micromamba_once(find_installer):
    publish(PROGRAM)
    assert subprocess.check_output(find_installer().stdout.strip()) == b"installed\n"
    shutil.rmtree("served")
    assert find_installer().stdout == "tools/micromamba\n"


def test_it_keeps_nothing_from_a_failed_or_altered_download(find_installer):
    assert "Could not download" in find_installer().stderr
    publish(PROGRAM + b"# altered")
    done = find_installer()
    assert done.returncode == 1 and "does not match its published hash" in done.stderr
    assert files_in("tools") == []


def test_it_prefers_an_installer_on_the_path(find_installer):
    write("bin/conda", PROGRAM)
    Path("bin/conda").chmod(0o755)
    assert find_installer().stdout.endswith("/bin/conda\n")

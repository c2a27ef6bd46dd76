"""Runs the examples on the pages about using fovea, in a folder with the files that they name."""

import os
import re
import subprocess
import sys

import pytest
from helpers import FOVEA, PHOTO, ROOT, make_data_set, serving, write
from PIL import Image


def blocks(page, language):
    found = re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S
    )
    assert found
    return found


def run(*command, **more):
    paths = {
        "PATH": f"{FOVEA.parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "build/cmake/python"),
    }
    done = subprocess.run(
        command,
        env=os.environ | paths | {"no_proxy": "127.0.0.1"} | more,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def files(in_scratch_folder, photo):
    for name in ("photo.jpg", "photos/photo.jpg"):
        write(name, PHOTO.read_bytes())
    for name, height in (("a.png", 800), ("b.png", 800), ("page.png", 2400)):
        picture = Image.new("RGB", (1280, height), "white")
        picture.paste(photo, (700, 200))
        picture.save(name)
    make_data_set("study", photo, count=5)


@pytest.mark.parametrize("page", ["cropping.md", "design-checks.md", "many-machines.md"])
def test_commands(page):
    if page == "design-checks.md":
        write("boxes.csv", *blocks(page, "csv"))
    for block in blocks(page, "sh"):
        assert run("sh", "-ec", block, SLURM_ARRAY_TASK_ID="0")


def test_requests():
    start, *requests = blocks("http.md", "sh")
    assert start.startswith("fovea serve")
    with serving() as (_, port):
        for block in requests:
            run("sh", "-ec", block.replace(":8470", f":{port}").replace("curl", "curl --fail"))
    assert Image.open("map.png").size == (512, 512) and Image.open("thumb.jpg").size == (256, 256)


@pytest.mark.plain_build
def test_python():
    run(sys.executable, "-c", "\n".join(blocks("python.md", "python")))


@pytest.mark.plain_build
def test_the_cpp_example_is_the_one_that_is_built():
    (shown,) = blocks("cpp.md", "cpp")
    source = re.sub(r"\s+", " ", (ROOT / "examples/tour.cc").read_text())
    assert re.sub(r"\s+", " ", shown) in source
    assert "kept" in run(ROOT / "build/cmake/example-tour")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["cr"], "crop"),
        (["data", "im"], "import"),
        (["crop", "a.jpg", "--as"], "--aspect"),
        pytest.param(["train", "--data"], "--data-root", marks=pytest.mark.plain_build),
        (["predict", "--model", "be"], "best"),
    ],
)
def test_bash_completes(words, expected):
    script = 'source "$0"; COMP_WORDS=(fovea "$@"); COMP_CWORD=$#; _fovea; echo "${COMPREPLY[@]}"'
    assert (
        run("bash", "-c", script, ROOT / "packaging/completions/fovea.bash", *words)
        == f"{expected}\n"
    )

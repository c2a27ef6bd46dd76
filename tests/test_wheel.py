"""What only the wheel promises. packaging/checks/wheel runs this, with all other tests that can."""

import os
import re
import subprocess
import sys
from itertools import permutations
from pathlib import Path
from zipfile import ZipFile

import pytest
from helpers import ROOT, fovea
from PIL import Image

pytestmark = pytest.mark.skipif("FOVEA_WHEEL" not in os.environ, reason="needs make test-install")
WHEEL = ROOT / os.environ.get("FOVEA_WHEEL", "")

STEPS = {
    "fovea": "import fovea; fovea.Model(precision='fp32').predict('a.webp')",
    "pyvips": "import pyvips; pyvips.cache_set_max(77); pyvips.concurrency_set(3)",
    "torch": "import torch; torch.nn.Conv2d(3, 8, 3)(torch.ones(1, 3, 64, 64))",
    "cv2": "import cv2; assert cv2.imread('a.webp').size",
}
AFTERWARDS = """
assert b"fovea" not in subprocess.check_output(["sh", "-c", "echo $VIPSHOME"])
assert (pyvips.cache_get_max(), pyvips.concurrency_get()) == (77, 3)
svg = b'<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"/>'
assert pyvips.Image.svgload_buffer(svg).width == 4
assert fovea.predict("a.webp").shape == cv2.imread("a.webp").shape[:2]
try:
    fovea.predict(b"RIFF....WEBPVP8 ")
except fovea.Error:
    print("fine")
"""


@pytest.mark.parametrize("scope", ["RTLD_LOCAL", "RTLD_GLOBAL"])
@pytest.mark.parametrize("order", list(permutations(STEPS))[::5], ids="-".join)
def test_it_lives_beside_other_libraries(order, scope, photo):
    """fovea blocks SVG in its own libvips, and sets its cache and its threads."""
    photo.save("a.webp")
    flags = f"import os, subprocess, sys; sys.setdlopenflags(os.RTLD_NOW | os.{scope})"
    script = "\n".join([flags, *(STEPS[name] for name in order), AFTERWARDS])
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "fine\n"


def test_it_is_small_and_holds_no_gpl_code():
    assert WHEEL.stat().st_size < 100e6
    with ZipFile(WHEEL) as wheel:
        names = wheel.namelist()
        (notices,) = (wheel.read(name).decode() for name in names if name.endswith("/NOTICES.md"))
    assert not [name for name in names if re.search("lib(x26|fftw|poppler|lzo|readline)", name)]
    assert all(f"| {package} |" in notices for package in ("onednn", "libheif", "libcurl", "eigen"))


def test_heic_is_read_and_its_crops_are_jpegs():
    subprocess.run(
        [
            ROOT / "build/bin/fovea",
            "crop",
            ROOT / "examples/cat.jpg",
            "--aspect=1:1",
            "--format=heic",
            "-o",
            "in",
        ],
        check=True,
    )
    (heic,) = Path("in").rglob("*.heic")
    fovea("crop", heic, "--size=64x32", "-o", "out")
    assert Image.open(next(Path("out").rglob("*.jpg"))).size == (64, 32)
    error = fovea("crop", heic, "--size=64x32", "--format=heic", "-o", "out", status=1).stderr
    assert "conda package" in error


@pytest.mark.parametrize(("mode", "compression"), [("RGB", "zstd"), ("RGB", "lzma"), ("LAB", None)])
def test_a_missing_codec_says_which_build_has_it(mode, compression):
    Image.new(mode, (64, 64)).save("a.tif", compression=compression)
    assert "conda package" in fovea("predict", "a.tif", "-o", "out", status=1).stderr


@pytest.mark.parametrize("compression", ["jpeg", "packbits", "tiff_adobe_deflate", "tiff_lzw"])
def test_the_other_codecs_are_there(compression, photo):
    photo.save("a.tif", compression=compression)
    assert "1 picture" in fovea("predict", "a.tif", "-o", "out").stdout


def test_the_command_runs_by_a_link_and_as_a_module():
    Path("link").symlink_to(Path(sys.executable).with_name("fovea"))
    for command in (["./link"], [sys.executable, "-m", "fovea"]):
        assert subprocess.check_output([*command, "--version"], text=True).startswith("fovea ")

"""A start loads and computes only what its work needs."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import FOVEA, PHOTO, ROOT, densities, fovea, peak_megabytes
from PIL import ImageCms

pytestmark = pytest.mark.plain_build
LARGE = {"libvips", "libdnnl", "libcurl", "libcrypto", "libarchive", "libmatio", "libglib"}


def large_libraries(*arguments):
    traced = os.environ | {"LD_DEBUG": "files"}
    done = subprocess.run([FOVEA, *arguments], env=traced, capture_output=True, text=True)
    assert done.returncode == 0
    loaded = set(re.findall(r"file=(lib[a-z]+)", done.stderr))
    assert "libfovea" in loaded and "libtorch" not in loaded
    return loaded & LARGE


def test_jpeg_and_png_load_no_large_library(photo):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    photo.save("a.jpg", icc_profile=profile)
    photo.convert("RGBA").save("b.png", icc_profile=profile)
    assert not large_libraries("predict", "a.jpg", "b.png", "-o", "maps", "--precision=int8")
    assert not large_libraries("crop", "a.jpg", "--size=64x64", "-o", "crops", "--precision=int8")
    photo.save("c.webp")
    assert "libvips" in large_libraries("predict", "c.webp", "-o", "maps")
    assert large_libraries("predict", "a.jpg", "-o", "exact", "--precision=fp32") == {"libdnnl"}


def test_a_crop_in_python_needs_no_numpy():
    script = f"import fovea, sys; fovea.crop({str(PHOTO)!r}, '9:16'); print('numpy' in sys.modules)"
    path = os.environ | {"PYTHONPATH": str(ROOT / "build/cmake/python")}
    assert subprocess.check_output([sys.executable, "-c", script], env=path) == b"False\n"


def test_one_map_takes_under_40_megabytes(photo):
    photo.resize((1024, 768)).save("a.jpg")
    assert peak_megabytes("predict", "a.jpg", "--write=map", "-o", "out", "--precision=int8") < 40


def test_the_prepacked_model_gives_what_its_file_does():
    (built_in,) = densities(PHOTO)
    (from_file,) = densities(PHOTO, "--model", ROOT / "models/default.safetensors")
    assert np.array_equal(built_in, from_file)


def test_a_backbone_is_hashed_once_and_again_when_it_changes(backbone):
    shutil.copytree(backbone, "backbone")
    command = ["regions", PHOTO, "--model=best", "--backbone=backbone"]
    time.sleep(2.1)  # A file that has only just changed is hashed every time.
    assert "libcrypto" in large_libraries(*command)
    assert "libcrypto" not in large_libraries(*command)
    weights = Path("backbone/model.safetensors")
    times = weights.stat()
    with weights.open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write(b"?")
    os.utime(weights, ns=(times.st_atime_ns, times.st_mtime_ns))
    time.sleep(2.1)
    assert "SHA-256" in fovea(*command, status=2).stderr


def test_without_the_trainer_train_says_how_to_get_it(monkeypatch):
    shutil.copytree(FOVEA.parents[1] / "lib", "lib")
    monkeypatch.setenv("LD_PRELOAD", str(Path("lib/libfovea.so").absolute()))
    assert "make trainer" in fovea("train", "r.toml", status=2).stderr

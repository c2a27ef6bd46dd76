"""Quick versions of bench/scale.py and bench/memory.py."""

import json
import os
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import FOVEA, PHOTO, correlation, densities, files_in, peak_megabytes
from PIL import Image


def mixed_sizes(photo, count):
    sizes = random.Random(1)
    Path("in").mkdir()
    for i in range(count):
        photo.resize([sizes.randrange(60, 240) for _ in "xy"]).save(f"in/{i}.jpg")
    return [f"in/{i}.jpg" for i in range(count)]


@pytest.mark.plain_build
def test_memory_does_not_grow_with_the_number_of_shapes(photo):
    files = mixed_sizes(photo, 400)
    few, many = (
        peak_megabytes("predict", *some, "-o", "out", "--write=map", "--threads=2")
        for some in (files[:100], files)
    )
    assert many < 1.25 * few


@pytest.mark.plain_build
@pytest.mark.parametrize(
    ("name", "scale", "outputs"),
    [("0.jpg", "8", "overlay,density"), ("0.png[compression=1]", "12", "map")],
)
def test_huge_pictures_keep_to_the_budget_on_many_threads(name, scale, outputs):
    subprocess.run(["vips", "resize", PHOTO, name, scale, "--kernel=nearest"], check=True)
    for i in range(1, 12):
        os.link(name[:5], f"{i}{name[1:5]}")
    call = ["predict", "-o", "out", f"--write={outputs}", "--threads=12"]
    program = peak_megabytes(*call, PHOTO)
    assert peak_megabytes(*call, ".", "--max-memory-mb=400") < program + 400
    for output in outputs.split(","):
        assert len(files_in(f"out/{output}")) == 13


@pytest.mark.plain_build
@pytest.mark.parametrize("name", ["a.jpg", "a.png[compression=1]", "a.tif[compression=jpeg,tile]"])
def test_fifty_megapixels_are_not_held_whole_for_a_crops_box(name):
    subprocess.run(["vips", "resize", PHOTO, name, "14", "--kernel=nearest"], check=True)
    Image.open(PHOTO).save("small.tif")  # It loads libvips, as a huge PNG or TIFF does.
    files = (PHOTO if name == "a.jpg" else "small.tif", name[:5])
    small, large = (peak_megabytes("crop", file, "--aspect=1:2") for file in files)
    assert large - small < 110  # Its pixels alone would take 154.


def test_every_core_means_those_that_are_allowed():
    one = str(min(os.sched_getaffinity(0)))
    command = ["taskset", "--cpu-list", one, FOVEA, "bench", "--json", "--seconds=0"]
    assert json.loads(subprocess.check_output(command))["threads"] == 1


@pytest.mark.parametrize("model", ["default", "itti"])
def test_a_result_does_not_depend_on_its_batch_or_its_threads(model, photo):
    files = mixed_sizes(photo, 8)
    options = ["--model", model]
    batch = densities(*files, *options, "--threads=1")
    backwards = densities(*reversed(files), *options, "--threads=5")
    assert all(map(np.array_equal, batch, reversed(backwards)))
    for file, expected in zip(files[:3], batch, strict=False):
        assert correlation(*densities(file, *options, "--threads=3"), expected) > 0.9999

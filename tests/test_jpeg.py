"""JPEGs are resized and blended as planes, and read at an eighth by their DC coefficients alone."""

import io
from pathlib import Path

import numpy as np
import pytest
from helpers import crop, fovea, predict
from PIL import Image

KINDS = [
    {"subsampling": "4:2:0"},
    {"subsampling": "4:2:2", "optimize": True},
    {"subsampling": "4:4:4", "quality": 100},
    {"subsampling": "4:2:0", "restart_marker_blocks": 7},
    {"subsampling": "4:2:0", "progressive": True},
]


def as_cropped(file, size):
    (line,) = crop(file, f"--size={size[0]}x{size[1]}", "--format=tif", "-o", "out")
    return np.asarray(Image.open(line["crops"][0]["output"]).convert("RGB"), float)


def noisy(photo, size):
    pixels = np.asarray(photo.resize(size)) + np.random.default_rng(0).normal(
        0, 6, (*size[::-1], 1)
    )
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize("mode", ["RGB", "L"])
@pytest.mark.parametrize("settings", KINDS, ids=str)
def test_every_scale_agrees_with_pillow(settings, mode, photo):
    noisy(photo, (1001, 803)).convert(mode).save("a.jpg", **settings)
    whole = Image.open("a.jpg").convert("RGB")
    assert np.abs(as_cropped("a.jpg", whole.size) - whole).max() <= 4
    for size in [(500, 401), (202, 162), (106, 85)]:
        expected = whole.resize(size, Image.Resampling.LANCZOS)
        assert np.abs(as_cropped("a.jpg", size) - expected).mean() < 3


@pytest.mark.parametrize("settings", KINDS[:4], ids=str)
def test_dc_coefficients_give_what_libjpeg_does_at_an_eighth(settings, photo):
    noisy(photo, (800, 640)).convert("L").save("a.jpg", **settings | {"subsampling": 0})
    expected = Image.open("a.jpg")
    expected.draft("L", (100, 80))
    assert np.array_equal(as_cropped("a.jpg", (100, 80))[..., 0], expected)


@pytest.mark.parametrize("settings", KINDS[:4], ids=str)
def test_lost_data_is_an_error_at_an_eighth_too(settings, photo):
    noisy(photo, (3200, 2400)).save(file := io.BytesIO(), "JPEG", **settings)
    whole = file.getvalue()
    for damaged in (whole[:-3000], whole[:50_000] + whole[150_000:]):
        Path("a.jpg").write_bytes(damaged)
        assert "damaged" in fovea("regions", "a.jpg", status=1).stderr


@pytest.mark.parametrize("size", [(1, 1), (17, 9), (415, 321)])
@pytest.mark.parametrize("settings", KINDS[:3], ids=str)
def test_an_overlay_of_planes_is_that_of_rgb(settings, size, photo):
    photo.resize(size).save("a.jpg", **settings)
    Image.open("a.jpg").save("b.png")
    lines = predict("a.jpg", "b.png", "--model=centre")
    planes, rgb = (np.asarray(Image.open(line["outputs"]["overlay"]), float) for line in lines)
    assert planes.shape == rgb.shape and np.abs(planes - rgb).mean() < (3 if size[0] > 99 else 12)

"""fovea's own PNG reader against Pillow's, and against damage."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from helpers import densities, fovea
from picture_files import png_chunk
from PIL import Image


def filtered(pixels, kinds):
    """Each row by its kind of filter, as section 9 of the specification has them."""
    padded = np.pad(pixels.astype(int), [(1, 0), (1, 0), (0, 0)])
    a, b, c = padded[1:, :-1], padded[:-1, 1:], padded[:-1, :-1]
    paeth = np.choose(np.argmin(np.abs([b - c, a - c, a + b - 2 * c]), axis=0), [a, b, c])
    guesses = [0 * a, a, b, (a + b) // 2, paeth]
    return b"".join(
        bytes([kind]) + (pixels[y] - guesses[kind][y]).astype(np.uint8).tobytes()
        for y, kind in enumerate(kinds)
    )


def png(pixels, stream, piece=4000):
    height, width, channels = pixels.shape
    header = struct.pack(">IIBBBBB", width, height, 8, {1: 0, 3: 2, 4: 6}[channels], 0, 0, 0)
    data = b"".join(png_chunk("IDAT", stream[i : i + piece]) for i in range(0, len(stream), piece))
    return b"\x89PNG\r\n\x1a\n" + png_chunk("IHDR", header) + data + png_chunk("IEND", b"")


def noise(width, height, channels):
    random = np.random.default_rng(width)
    pixels = random.integers(0, 256, (height, width, channels), np.uint8)
    pixels[..., 3:] = 255
    return pixels, filtered(pixels, random.integers(0, 5, height))


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize(("width", "height", "piece"), [(1, 40, 1), (37, 23, 7), (401, 300, 4000)])
def test_every_filter_is_undone_exactly(width, height, piece, channels):
    pixels, rows = noise(width, height, channels)
    Path("a.png").write_bytes(png(pixels, zlib.compress(rows), piece))
    assert np.array_equal(Image.open("a.png"), pixels)
    fovea("crop", "a.png", f"--aspect={width}:{height}", "-o", "out")
    (written,) = Path("out").rglob("a.png")
    assert np.array_equal(Image.open(written), pixels[..., :3])


@pytest.mark.parametrize("damage", ["filter", "short", "bit"])
def test_damage_is_an_error(damage):
    pixels, rows = noise(50, 50, 3)
    rows = {"filter": b"\x05" + rows[1:], "short": rows[:-151]}.get(damage, rows)
    file = bytearray(png(pixels, zlib.compress(rows, 0)))
    if damage == "bit":
        file[500] ^= 1
    Path("a.png").write_bytes(file)
    assert "damaged" in fovea("predict", "a.png", "-o", "out", status=1).stderr


def test_a_grey_picture_is_read_as_its_colour_twin_is():
    pixels, rows = noise(203, 150, 1)
    Path("grey.png").write_bytes(png(pixels, zlib.compress(rows)))
    Image.open("grey.png").convert("RGB").save("colour.png")
    assert np.array_equal(*densities("grey.png", "colour.png"))


def test_transparency_in_the_last_pixel_is_kept():
    pixels, _ = noise(50, 50, 4)
    pixels[-1, -1, 3] = 0
    Image.fromarray(pixels).save("a.png")
    fovea("crop", "a.png", "--aspect=1:1", "-o", "out")
    (written,) = Path("out").rglob("a.png")
    assert np.array_equal(Image.open(written), pixels)

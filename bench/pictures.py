"""Draws the benchmarks' inputs."""

import os
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from timing import HERE


def photograph(size: tuple[int, int], example: str = "cat.jpg") -> Image.Image:
    """With noise, which makes it as large as a camera's."""
    pixels = np.asarray(Image.open(HERE.parent / "examples" / example).resize(size))
    noise = np.random.default_rng(0).integers(-4, 5, (*size[::-1], 1), np.int16)
    return Image.fromarray((pixels + noise).clip(0, 255).astype(np.uint8))


def screenshot(size: tuple[int, int]) -> Image.Image:
    page = Image.new("RGBA", size, "white")
    draw = ImageDraw.Draw(page)
    for top in range(0, size[1], 450):
        page.paste(photograph((480, 360)), (900, top + 40))
        for line in range(14):
            words = f"Line {line} of the section that begins {top} pixels down this page"
            draw.text((60, top + 40 + 26 * line), words, "black", font_size=20)
    return page


def repeat(picture: Path, count: int) -> None:
    """Links to it from its folder, until there are `count`."""
    for i in range(1, count):
        os.link(picture, picture.with_stem(str(i)))

"""Times folders of each format, small and large: thumbnails beside libvips, maps beside OpenCV."""

import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from pages import publish, table
from PIL import Image, ImageDraw
from thumbnails import VIPS
from timing import FOVEA, HERE, Command, run

ROUNDS = 3
SIZES = {(800, 600): 40, (4000, 3000): 4}  # With the number of pictures in a folder.
PHOTOGRAPHS = {
    "JPEG": "a.jpg[Q=90]",
    "Progressive JPEG": "a.jpg[Q=90,interlace]",
    "PNG": "a.png",
    "WebP": "a.webp[Q=85]",
    "TIFF": "a.tif[compression=lzw]",
    "AVIF": "a.avif[effort=0]",
}
PAGES = {(1440, 900): 20, (1440, 9000): 4}


def photograph(size: tuple[int, int]) -> Image.Image:
    """With noise, which makes it as large as a camera's."""
    pixels = np.asarray(Image.open(HERE.parent / "examples/cat.jpg").resize(size))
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


def ratio(own: Command, peer: Command, out: Path) -> str:
    def seconds(command: Command) -> float:
        out.mkdir()
        taken = run([*command, out]).seconds
        shutil.rmtree(out)
        return taken

    return f"{statistics.median(seconds(own) / seconds(peer) for _ in range(ROUNDS)):.2f}"


def compare(picture: Image.Image, saved_as: str, count: int) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        source, folder, out = (Path(scratch, name) for name in ("source.tif", "in", "out"))
        folder.mkdir()
        picture.save(source)
        run(["vips", "copy", source, folder / saved_as])
        (first,) = folder.iterdir()
        for i in range(1, count):
            os.link(first, first.with_stem(str(i)))
        crop: Command = [
            FOVEA,
            "crop",
            folder,
            "--size=256x256",
            "--format=jpg",
            "--threads=2",
            "-o",
        ]
        predict: Command = [FOVEA, "predict", folder, "--write=map", "--threads=2", "-o"]
        opencv: Command = [sys.executable, HERE / "opencv_peer.py", folder]
        return [
            ratio(crop, ["sh", "-c", VIPS.format(half=count // 2), folder], out),
            ratio(predict, opencv, out) if first.suffix != ".avif" else "It reads none",
        ]


def main() -> None:
    cases = [(name, saved_as, photograph, SIZES) for name, saved_as in PHOTOGRAPHS.items()]
    cases.append(("PNG screenshot", "a.png", screenshot, PAGES))
    rows = [
        [name, "{}x{}".format(*size), str(count), *compare(draw(size), saved_as, count)]
        for name, saved_as, draw, sizes in cases
        for size, count in sizes.items()
    ]
    header = ["Format", "Size", "Pictures", "Thumbnails, times libvips'", "Maps, times OpenCV's"]
    publish("formats", table(header, rows), f"Medians of {ROUNDS} rounds.")


if __name__ == "__main__":
    main()

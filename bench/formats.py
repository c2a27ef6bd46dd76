"""Times folders of each format, small and large: thumbnails beside libvips, maps beside OpenCV."""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pages import publish, table
from pictures import photograph, repeat, screenshot
from PIL import Image
from thumbnails import VIPS
from timing import FOVEA, HERE, Command, run, run_into, take_turns

type Draw = Callable[[tuple[int, int]], Image.Image]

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


def ratio(own: Command, peer: Command, out: Path, pattern: str, count: int) -> str:
    commands = {"fovea": own, "peer": peer}
    work = {name: partial(run_into, out, one, pattern, count) for name, one in commands.items()}
    return f"{take_turns(work, ROUNDS, warm_ups=0).ratio('fovea', 'peer'):.2f}"


def compare(picture: Image.Image, saved_as: str, count: int) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        source, folder, out = (Path(scratch, name) for name in ("source.tif", "in", "out"))
        folder.mkdir()
        picture.save(source)
        run(["vips", "copy", source, folder / saved_as])
        (first,) = folder.iterdir()
        repeat(first, count)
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
            ratio(crop, ["sh", "-c", VIPS.format(half=count // 2), folder], out, "*.jpg", count),
            ratio(predict, opencv, out, "*.png", count)
            if first.suffix != ".avif"
            else "It reads none",
        ]


def main() -> None:
    cases: list[tuple[str, str, Draw, dict[tuple[int, int], int]]]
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

"""Draws contact sheets for judging by eye: each picture, fovea's crop, and then libvips'."""

import argparse
import json
from itertools import batched, cycle
from pathlib import Path

from crops import vips_corner
from PIL import Image, ImageDraw, ImageOps
from timing import FOVEA, run

ASPECTS = ("1:1", "9:16", "16:9", "3:1")
CELL = 200
COLUMNS, ROWS = 3, 7


def draw_row(file: Path, aspect: str, options: list[str]) -> list[Image.Image]:
    line = json.loads(run([FOVEA, "crop", file, f"--aspect={aspect}", "--json", *options]).output)
    (box,) = line["crops"]
    width, height = box["width"], box["height"]
    picture = Image.open(file).convert("RGB")
    corners = [(box["x"], box["y"]), vips_corner(file, width, height)]
    return [picture, *(picture.crop((x, y, x + width, y + height)) for x, y in corners)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a folder for the sheets")
    parser.add_argument("pictures", type=Path, nargs="+", help="they take the shapes in turn")
    arguments, options = parser.parse_known_args()

    arguments.out.mkdir(parents=True, exist_ok=True)
    cases = enumerate(zip(arguments.pictures, cycle(ASPECTS)))
    for number, own in enumerate(batched(cases, COLUMNS * ROWS)):
        sheet = Image.new("RGB", (COLUMNS * (3 * CELL + 20), ROWS * CELL), "white")
        for place, (index, (file, aspect)) in enumerate(own):
            left, top = place % COLUMNS * (3 * CELL + 20), place // COLUMNS * CELL
            for i, part in enumerate(draw_row(file, aspect, options)):
                sheet.paste(ImageOps.contain(part, (CELL - 6, CELL - 6)), (left + i * CELL, top))
            label = ImageDraw.Draw(sheet)
            label.text(
                (left, top), str(index), "yellow", font_size=16, stroke_width=2, stroke_fill="black"
            )
        sheet.save(arguments.out / f"{number}.png")


if __name__ == "__main__":
    main()

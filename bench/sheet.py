"""The sheet of example pictures, with a row of maps for each model."""

import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from timing import FOVEA, HERE, run

PICTURES = sorted((HERE.parent / "examples").glob("*.jpg"))
HEIGHT = 120
GAP = 4
LABEL_WIDTH = 190


def strip(files: list[Path], mode: str) -> Image.Image:
    """The files side by side, at one height."""
    parts = [Image.open(file) for file in files]
    widths = [round(part.width * HEIGHT / part.height) for part in parts]
    joined = Image.new(mode, (sum(widths) + GAP * (len(parts) - 1), HEIGHT), "white")
    left = 0
    for part, width in zip(parts, widths, strict=True):
        joined.paste(part.resize((width, HEIGHT), Image.Resampling.BOX), (left, 0))
        left += width + GAP
    return joined


def maps_of(model: str) -> Image.Image:
    with tempfile.TemporaryDirectory() as out:
        run([FOVEA, "predict", *PICTURES, "--model", model, "--write=map", "-o", out])
        return strip([Path(out, "map", f"{picture.stem}.png") for picture in PICTURES], "L")


def draw_sheet(maps: dict[str, Image.Image]) -> Image.Image:
    rows = {"": strip(PICTURES, "RGB")} | maps
    sheet = Image.new("RGB", (LABEL_WIDTH + rows[""].width, (HEIGHT + GAP) * len(rows)), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(16)
    for i, (name, row) in enumerate(rows.items()):
        top = i * (HEIGHT + GAP)
        sheet.paste(row, (LABEL_WIDTH, top))
        pen.text(
            (LABEL_WIDTH - 12, top + HEIGHT / 2), name, "black", font, anchor="rm", align="right"
        )
    return sheet

"""Tests whether heads are found, and chosen, as often when they are darker, lighter or mirrored."""

import argparse
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from heads import LEAST_IOU, SIDES, iou, read_heads
from pages import publish, table
from PIL import Image, ImageOps
from timing import FOVEA, run

SIDE = 200  # Of a portrait, half of which is the head's height.
PICTURE = (800, 400)
LEFTS = (100, 500)
LEAST_HEIGHT = 40  # Of a head that is worth enlarging.


def gamma(power: float) -> Callable[[Image.Image], Image.Image]:
    return lambda picture: picture.point(lambda level: round(255 * (level / 255) ** power))


CHANGES: dict[str, Callable[[Image.Image], Image.Image]] = {
    "Unchanged": lambda picture: picture,
    "Darker": gamma(1.8),
    "Lighter": gamma(1 / 1.8),
    "Mirrored": ImageOps.mirror,
}


def cut_portraits(data: Path) -> list[tuple[Image.Image, float]]:
    """Each with its head in the middle, and that head's width."""
    portraits = []
    for name, heads in read_heads(data / "faces.csv").items():
        with Image.open(data / "images" / name) as picture:
            for _, (x, y, width, height) in heads:
                left, top = x + width / 2 - height, y - height / 2
                box = (left, top, left + 2 * height, top + 2 * height)
                is_inside = min(box) >= 0 and box[2] <= picture.width and box[3] <= picture.height
                if height >= LEAST_HEIGHT and is_inside:
                    portrait = picture.convert("RGB").resize((SIDE, SIDE), box=box)
                    portraits.append((portrait, SIDE / 2 * width / height))
    return portraits


def is_found(line: Any, left: int, width: float) -> bool:
    box = np.array([left + (SIDE - width) / 2, PICTURE[1] / 2 - SIDE / 4, width, SIDE / 2])
    return any(iou(box, np.array([head[k] for k in SIDES])) >= LEAST_IOU for head in line["heads"])


def measure(model: str, portraits: list[tuple[Image.Image, float]], change: str) -> list[str]:
    """A changed portrait stands beside the original, on the left and then on the right."""
    with tempfile.TemporaryDirectory() as scratch:
        for i, (portrait, _) in enumerate(portraits):
            for side in range(2):
                picture = Image.new("RGB", PICTURE, "grey")
                top = (PICTURE[1] - SIDE) // 2
                picture.paste(CHANGES[change](portrait), (LEFTS[side], top))
                picture.paste(portrait, (LEFTS[1 - side], top))
                picture.save(f"{scratch}/{i:04}-{side}.png", compress_level=1)
        done = run([FOVEA, "crop", scratch, "--aspect=9:16", "--json", "--model", model])
    found, chosen, on_left = [], [], []
    for i, line in enumerate(map(json.loads, done.output.splitlines())):
        (box,) = line["crops"]
        found.append(is_found(line, LEFTS[i % 2], portraits[i // 2][1]))
        on_left.append(2 * box["x"] + box["width"] < PICTURE[0])
        chosen.append(on_left[-1] == (i % 2 == 0))
    return [f"{np.mean(own):.0%}" for own in (found, chosen, on_left)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a data set with faces.csv")
    parser.add_argument("--models", nargs="+", default=["default", "best"])
    parser.add_argument("--heads", type=int, default=50)
    arguments = parser.parse_args()

    every = cut_portraits(arguments.data)
    portraits = every[:: max(1, len(every) // arguments.heads)][: arguments.heads]
    rows = [
        [f"`{model}`", change, *measure(model, portraits, change)]
        for model in arguments.models
        for change in CHANGES
    ]
    header = ["Model", "The copy", "Its head is found", "It is chosen", "The left one is chosen"]
    publish("fairness", table(header, rows), f"{len(portraits)} heads, each on both sides.")


if __name__ == "__main__":
    main()

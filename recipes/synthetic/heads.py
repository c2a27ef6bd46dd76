"""Large heads, made from the small ones of a set of crowds by enlarging and pasting them."""

import csv
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

Box = tuple[float, float, float, float]  # x, y, width, height

SIZES = (*[(512, 384)] * 6, (384, 512), (384, 512), (544, 352), (448, 448), (576, 324))
# Smaller heads are too blurred once they are enlarged.
LEAST_HEIGHT = 55


def _open_rgb(file: Path) -> Image.Image:
    with Image.open(file) as picture:
        return picture.convert("RGB")


def read_boxes(file: Path) -> dict[str, list[Box]]:
    """By picture. One whose row has no box has no heads."""
    boxes: dict[str, list[Box]] = defaultdict(list)
    with file.open(newline="") as rows:
        for row in csv.DictReader(rows):
            own = boxes[row["image"]]
            if row["x"]:
                own.append(
                    (float(row["x"]), float(row["y"]), float(row["width"]), float(row["height"]))
                )
    return dict(boxes)


def _enlarge(
    rng: random.Random, crowd: Image.Image, boxes: list[Box], head: Box, size: tuple[int, int]
) -> tuple[Image.Image, list[Box]]:
    """A view in which `head` is a quarter to nine tenths of the shorter side."""
    zoom = rng.uniform(0.25, 0.9) * min(size) / head[3]
    zoom = max(zoom, size[0] / crowd.width, size[1] / crowd.height)
    width, height = min(size[0] / zoom, crowd.width), min(size[1] / zoom, crowd.height)
    left = min(max(0, head[0] - rng.uniform(0.1, 0.9) * (width - head[2])), crowd.width - width)
    top = min(max(0, head[1] - rng.uniform(0, 0.6) * (height - head[3])), crowd.height - height)
    view = crowd.resize(size, Image.Resampling.LANCZOS, (left, top, left + width, top + height))
    moved = [((x - left) * zoom, (y - top) * zoom, w * zoom, h * zoom) for x, y, w, h in boxes]
    return view.filter(ImageFilter.UnsharpMask(zoom / 2, 80, 0)), moved


def _paste(rng: random.Random, crowd: Image.Image, head: Box, ground: Image.Image) -> Box:
    x, y, width, height = head
    zoom = rng.uniform(0.12, 0.5) * min(ground.size) / height
    margin = 0.12 * height
    patch = crowd.crop((x - margin, y - margin, x + width + margin, y + height + margin))
    patch = patch.resize((round(patch.width * zoom), round(patch.height * zoom)))
    inset = margin * zoom
    mask = Image.new("L", patch.size)
    ImageDraw.Draw(mask).ellipse(
        (inset / 2, inset / 2, patch.width - inset / 2, patch.height - inset / 2), 255
    )
    left = rng.randrange(max(1, ground.width - patch.width))
    top = rng.randrange(max(1, ground.height - patch.height))
    ground.paste(patch, (left, top), mask.filter(ImageFilter.GaussianBlur(inset / 4)))
    return left + inset, top + inset, width * zoom, height * zoom


def write_heads(folder: Path, crowds: Path, grounds: Sequence[Path], count: int, seed: int) -> None:
    """`crowds` is a set with faces.csv, and `grounds` are pictures without heads."""
    boxes = read_boxes(crowds / "faces.csv")
    large = [(name, box) for name, own in boxes.items() for box in own if box[3] >= LEAST_HEIGHT]
    with (folder / "faces.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(("image", "x", "y", "width", "height"))
        for i in range(count):
            rng = random.Random(f"{seed} {i}")
            name, head = rng.choices(large, [box[3] for _, box in large])[0]
            crowd = _open_rgb(crowds / "images" / name)
            if rng.random() < 0.7:
                picture, shown = _enlarge(rng, crowd, boxes[name], head, rng.choice(SIZES))
            else:
                picture = _open_rgb(rng.choice(grounds))
                shown = [_paste(rng, crowd, head, picture)]
            # So that a head is found whether it is dark, light or grey.
            picture = ImageEnhance.Brightness(picture).enhance(rng.uniform(0.5, 1.3))
            picture = ImageEnhance.Color(picture).enhance(rng.choice((0, 1, 1, 1, 1)))
            picture.save(folder / f"images/{i:05}.jpg", quality=92)
            rows.writerows(
                (f"{i:05}.jpg", *(round(value, 1) for value in (x, y, width, height)))
                for x, y, width, height in shown
                if -width < x < picture.width and -height < y < picture.height
            )

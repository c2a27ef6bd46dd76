"""Search arrays, in which one item pops out by its colour, orientation or size.

The labels are synthetic: nobody viewed these pictures. They follow Treisman & Gelade 1980 in
making a singleton about as easy to find whatever the number of distractors.
"""

import colorsys
import math
import random
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .shapes import HELD_OUT_SHAPES, TRAINING_SHAPES, Shape

Colour = tuple[int, int, int]

FEATURES = ("colour", "orientation", "size")
# In degrees. No item of a training array has one of these hues, and every held-out item does.
HELD_OUT_HUES = ((40, 54), (160, 180), (270, 290))
SIZES = ((640, 480), (640, 480), (640, 480), (640, 360), (560, 560), (480, 640))
WORDS = ("Start", "Home", "More", "Buy", "Save", "Next", "Help", "Open", "Join", "Info", "Send")
# The share of the gaze that the odd items get.
ODD_SHARE = 0.45
SUPERSAMPLING = 2


@dataclass(frozen=True)
class Item:
    x: float
    y: float
    radius: float
    angle: float
    colour: Colour
    is_odd: bool = False


@dataclass(frozen=True)
class Array:
    picture: Image.Image
    items: list[Item]
    pitch: float  # The least distance between the grid's points.


def _colour(hue: float, saturation: float, value: float) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(hue / 360, saturation, value)
    return round(255 * red), round(255 * green), round(255 * blue)


def _draw_hue(rng: random.Random, held_out: bool, far_from: float | None = None) -> float:
    while True:
        hue = rng.uniform(0, 360)
        if any(low <= hue <= high for low, high in HELD_OUT_HUES) != held_out:
            continue
        if far_from is None or abs((hue - far_from + 180) % 360 - 180) > 70:
            return hue


def _draw_colours(
    rng: random.Random, held_out: bool, feature: str
) -> tuple[Colour, Colour, Colour]:
    """The ground, the distractors, and an item that is odd by its colour."""
    while True:
        level = rng.choice((0, 1, 1, 0.5, 0.5, rng.random(), rng.uniform(0.85, 1), rng.random()))
        ground = _colour(rng.uniform(0, 360), rng.choice((0, 0, rng.uniform(0, 0.35))), level)
        hue = _draw_hue(rng, held_out)
        saturation, value = rng.uniform(0.55, 1), rng.uniform(0.5, 1)
        common = _colour(hue, saturation, value)
        if not held_out and rng.random() < (0.25 if feature == "colour" else 0.5):
            common = _colour(0, 0, rng.choice((0, 1, rng.random(), rng.random())))
        odd = _colour(_draw_hue(rng, held_out, hue), saturation, rng.uniform(0.6, 1))
        if min(math.dist(common, ground), math.dist(odd, ground), math.dist(odd, common)) > 75:
            return ground, common, odd


def _draw_items(
    rng: random.Random, size: tuple[int, int], grid: tuple[int, int], like: Item, pitch: float
) -> list[Item]:
    jitter = rng.choice((0, 0.08, 0.16)) * pitch
    margin = rng.choice((0, 0, 0.5))  # In cells.
    return [
        replace(
            like,
            x=(column + 0.5 + margin / 2) * size[0] / (grid[0] + margin)
            + rng.uniform(-1, 1) * jitter,
            y=(row + 0.5 + margin / 2) * size[1] / (grid[1] + margin) + rng.uniform(-1, 1) * jitter,
        )
        for row in range(grid[1])
        for column in range(grid[0])
    ]


def _paint(
    size: tuple[int, int], ground: Colour, shape: Shape, items: list[Item], rng: random.Random
) -> Image.Image:
    picture = Image.new("RGB", (SUPERSAMPLING * size[0], SUPERSAMPLING * size[1]), ground)
    canvas = ImageDraw.Draw(picture)
    for item in items:
        x, y, radius = (SUPERSAMPLING * value for value in (item.x, item.y, item.radius))
        turn = radius * complex(math.cos(item.angle), math.sin(item.angle))
        for outline, fill in ((shape.outline, item.colour), (shape.hole, ground)):
            if outline:
                canvas.polygon([(x + (p * turn).real, y + (p * turn).imag) for p in outline], fill)
        if shape.has_word:
            ink = "black" if sum(item.colour) > 480 else "white"
            canvas.text((x, y), rng.choice(WORDS), ink, ImageFont.load_default(radius / 2), "mm")
    return picture.reduce(SUPERSAMPLING)


def draw_array(
    rng: random.Random,
    feature: str,
    *,
    held_out: bool = False,
    grid: tuple[int, int] | None = None,
    odd_items: int = 1,
) -> Array:
    """An array whose odd items differ in `feature`. `grid` is its columns and rows."""
    size = rng.choice(SIZES) if grid is None else SIZES[0]
    if grid is None:
        cell = math.sqrt(size[0] * size[1] / rng.choice((12, 20, 24, 30, 35, 35, 48, 48, 63, 80)))
        grid = round(size[0] / cell), round(size[1] / cell)
    pitch = min(size[0] / grid[0], size[1] / grid[1])
    shapes = HELD_OUT_SHAPES if held_out else TRAINING_SHAPES
    shape = rng.choice([s for s in shapes if s.is_elongated or feature != "orientation"])
    ground, common, odd_colour = _draw_colours(rng, held_out, feature)
    angle = rng.choice((0, math.pi / 2, math.pi / 4, -math.pi / 4, rng.uniform(0, math.tau)))
    radius = pitch * (rng.uniform(0.26, 0.42) if shape.is_elongated else rng.uniform(0.18, 0.38))
    like = odd = Item(0, 0, radius, 0 if shape.has_word else angle, common)
    if feature == "colour":
        odd = replace(like, colour=odd_colour)
    elif feature == "orientation":
        turn = rng.choice((90, 90, 45, rng.uniform(35, 90))) * rng.choice((-1, 1))
        odd = replace(like, angle=like.angle + math.radians(turn))
    else:
        large = pitch * rng.uniform(0.3, 0.48)
        small = large / rng.uniform(1.5, 2.4)
        usual, other = (small, large) if rng.random() < 0.8 else (large * 0.85, small * 0.75)
        like, odd = replace(like, radius=usual), replace(like, radius=other)

    items = _draw_items(rng, size, grid, like, pitch)
    for i in rng.sample(range(len(items)), odd_items):
        items[i] = replace(odd, x=items[i].x, y=items[i].y, is_odd=True)
    return Array(_paint(size, ground, shape, items, rng), items, pitch)


def label(array: Array) -> Image.Image:
    """A map at a quarter of the picture's size. Distractors near the centre get more."""
    width, height = array.picture.size
    xs, ys = (4 * (np.arange(side // 4) + 0.5) for side in (width, height))
    sigma = min(0.22 * array.pitch, 22)
    maps = np.zeros((2, len(ys), len(xs)))
    for item in array.items:
        off_centre = math.hypot(item.x / width - 0.5, item.y / height - 0.5)
        weight = 1 if item.is_odd else math.exp(-0.5 * (off_centre / 0.3) ** 2)
        down, across = (np.exp(-0.5 * (d / sigma) ** 2) for d in (ys - item.y, xs - item.x))
        maps[int(item.is_odd)] += weight * np.outer(down, across)
    common, odd = maps / np.maximum(maps.sum(axis=(1, 2), keepdims=True), 1e-9)
    gaze = (1 - ODD_SHARE) * common + ODD_SHARE * odd
    return Image.fromarray(np.round(gaze * 255 / gaze.max()).astype(np.uint8))


def _write_array(folder: Path, seed: int, i: int) -> None:
    rng = random.Random(f"{seed} {i}")
    # A few have no odd item, so that a model learns not to invent one.
    odd_items = rng.choices((0, 1, 2), (1, 18, 1))[0]
    array = draw_array(rng, FEATURES[i % len(FEATURES)], odd_items=odd_items)
    array.picture.save(folder / f"images/{i:05}.jpg", quality=rng.randint(85, 98))
    label(array).save(folder / f"maps/{i:05}.png", compress_level=1)


def write_arrays(folder: Path, count: int, seed: int) -> None:
    (folder / "maps").mkdir()
    with Pool() as pool:
        pool.map(partial(_write_array, folder, seed), range(count))
    headless = "".join(f"{i:05}.jpg,,,,\n" for i in range(count))
    (folder / "faces.csv").write_text("image,x,y,width,height\n" + headless)

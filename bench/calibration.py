"""Plots the share of attention that a model gives a region against its share of the fixations."""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from pages import publish, table
from timing import FOVEA, HERE, run

from gaze import fixations_of

SETS = ["mit1003", "osie", "eyecrowd", "scene500", "saleci", "fiwi"]
BOXES = 300
LEVELS = np.linspace(0.1, 0.9, 9)


def random_boxes(
    density: np.ndarray, points: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Predicted and recorded shares, for boxes of 5% to 80% of each side."""
    size = np.array(density.shape[::-1])
    sides = (random.uniform(0.05, 0.8, (BOXES, 2)) * size).astype(int)
    starts = random.integers(0, size - sides + 1)
    (left, top), (right, bottom) = starts.T, (starts + sides).T
    sums = np.pad(density.cumsum(0, dtype=float).cumsum(1), ((1, 0), (1, 0)))
    predicted = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    inside = (points >= starts[:, None]) & (points < (starts + sides)[:, None])
    return np.stack([predicted, inside.all(2).mean(1)], 1)


def hottest_parts(density: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The recorded share in the likeliest pixels that hold each of LEVELS."""
    falling = np.sort(density, axis=None)[::-1]
    least = falling[np.searchsorted(falling.cumsum(dtype=float), LEVELS)]
    x, y = np.minimum(points, np.array(density.shape[::-1]) - 1).T
    return np.asarray((density[y, x] >= least[:, None]).mean(1))


def measure(model: str, data: Path) -> tuple[np.ndarray, np.ndarray]:
    random, gaze = np.random.default_rng(1), fixations_of(data)
    boxes, hottest = [], []
    with tempfile.TemporaryDirectory() as out:
        done = run(
            [FOVEA, "predict", *gaze, "--model", model, "-o", out, "--write=density", "--json"]
        )
        for line in map(json.loads, done.output.splitlines()):
            density, points = np.load(line["outputs"]["density"]), gaze[Path(line["image"])]
            boxes.append(random_boxes(density, points, random))
            hottest.append(hottest_parts(density, points))
    return np.concatenate(boxes), np.mean(hottest, 0)


def binned(boxes: np.ndarray) -> np.ndarray:
    tenths = np.minimum(9, (boxes[:, 0] * 10).astype(int))
    return np.array([boxes[tenths == tenth].mean(0) for tenth in np.unique(tenths)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_root", type=Path)
    parser.add_argument("--models", nargs="+", default=["default", "best"])
    parser.add_argument("--plot", type=Path, default=HERE.parent / "docs/calibration.png")
    arguments = parser.parse_args()

    figure = Figure((6 * len(arguments.models), 3.4), layout="constrained")
    panels = iter(figure.subplots(1, 2 * len(arguments.models), sharey=True))
    rows = []
    for model in arguments.models:
        any_box, hot = next(panels), next(panels)
        for panel, kind in ((any_box, "random boxes"), (hot, "hottest pixels")):
            panel.plot([0, 100], [0, 100], "--", color="grey", linewidth=1)
            panel.set(title=f"{model}: {kind}", xlabel="Predicted share, %", aspect="equal")
        for name in SETS:
            boxes, hottest = measure(model, arguments.data_root / name / "val")
            any_box.plot(*(100 * binned(boxes).T), ".-", label=name)
            hot.plot(100 * LEVELS, 100 * hottest, ".-")
            near = boxes[np.abs(boxes[:, 0] - 0.3) < 0.05, 1]
            low, high = np.quantile(near, [0.1, 0.9])
            held = f"{near.mean():.1%} ({low:.0%} to {high:.0%})"
            rows.append([f"`{model}`", f"`{name}`", held, f"{hottest[2]:.1%}"])
    figure.axes[0].set_ylabel("Share of the fixations, %")
    figure.axes[0].legend()
    figure.savefig(arguments.plot, dpi=90)
    header = ["Model", "`val` of", "Boxes given 25 to 35% hold", "The hottest 30% holds"]
    publish("calibration", table(header, rows))


if __name__ == "__main__":
    main()

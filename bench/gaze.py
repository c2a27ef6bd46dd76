"""Reads a data set's fixations."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np


def fixations_of(data: Path) -> dict[Path, np.ndarray]:
    """For each picture, the x and y of the pixels that were looked at."""
    points = defaultdict(list)
    with (data / "fixations.csv").open(newline="") as table:
        for row in csv.DictReader(table):
            points[data / "images" / row["image"]].append((float(row["x"]), float(row["y"])))
    return {picture: np.array(own).astype(int) for picture, own in points.items()}

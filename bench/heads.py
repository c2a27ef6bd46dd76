"""Scores the heads that a model finds against labelled boxes."""

import argparse
import csv
import json
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from pages import publish, table
from timing import FOVEA, HERE, run

LABELS = HERE.parent / "recipes/heads"
SIDES = ("x", "y", "width", "height")
# A smaller head, as a fraction of the picture's height, matters little to a crop.
PROMINENT = 0.06
LEAST_IOU = 0.5
SLICED = (0.1, 0.9)  # How much of a head shows.


def iou(a: np.ndarray, b: np.ndarray) -> float:
    overlap = np.maximum(0, np.minimum(a[:2] + a[2:], b[:2] + b[2:]) - np.maximum(a[:2], b[:2]))
    return float(overlap.prod() / (a[2:].prod() + b[2:].prod() - overlap.prod()))


def read_heads(labels: Path) -> dict[str, list[tuple[str, np.ndarray]]]:
    """By picture, each head's kind and box."""
    truths: dict[str, list[tuple[str, np.ndarray]]] = defaultdict(list)
    with labels.open(newline="") as file:
        for row in csv.DictReader(file):
            own = truths[row["image"]]
            if row["x"]:
                own.append((row.get("kind", "person"), np.array([float(row[k]) for k in SIDES])))
    return truths


def prominent(labels: list[tuple[str, np.ndarray]], picture: np.ndarray) -> np.ndarray:
    """Their top left and bottom right corners, within the picture."""
    corners = [[b[:2], b[:2] + b[2:]] for _, b in labels if b[3] >= PROMINENT * picture[1]]
    return np.asarray(np.array(corners).reshape(-1, 2, 2).clip(0, picture))


def shown(heads: np.ndarray, corners: np.ndarray, size: np.ndarray) -> np.ndarray:
    """For each box and each head, the fraction of it that is inside."""
    starts = corners[:, None]
    overlap = np.minimum(heads[:, 1], starts + size) - np.maximum(heads[:, 0], starts)
    fractions: np.ndarray = overlap.clip(0).prod(-1) / (heads[:, 1] - heads[:, 0]).prod(-1)
    return fractions


def slices(fractions: np.ndarray) -> np.ndarray:
    return np.asarray(((fractions > SLICED[0]) & (fractions < SLICED[1])).any(-1))


def measure(model: str, images: Path, labels: Path) -> list[str]:
    """The recall for people and for animals, the precision, and the IoU of those found."""
    truths = read_heads(labels)
    files = [images / name for name in truths]
    scores: dict[str, list[float]] = {"person": [], "animal": [], "precision": [], "iou": []}
    with tempfile.TemporaryDirectory() as out:
        done = run([FOVEA, "predict", *files, "--model", model, "-o", out, "--write=map", "--json"])
    for text in done.output.splitlines():
        line = json.loads(text)
        least = PROMINENT * line["height"]
        unmatched = list(truths[Path(line["image"]).name])
        for head in line["heads"]:
            box = np.array([head[k] for k in SIDES])
            overlaps = [iou(box, truth) for _, truth in unmatched]
            is_right = max(overlaps, default=0) >= LEAST_IOU
            if box[3] >= least:
                scores["precision"].append(is_right)
            if is_right:
                kind, truth = unmatched.pop(int(np.argmax(overlaps)))
                if truth[3] >= least:
                    scores[kind].append(True)
                    scores["iou"].append(max(overlaps))
        for kind, truth in unmatched:
            if truth[3] >= least:
                scores[kind].append(False)
    *shares, overlaps = scores.values()
    cells = [f"{np.mean(own):.0%} of {len(own)}" if own else "" for own in shares]
    return [*cells, f"{np.mean(overlaps):.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_root", type=Path)
    parser.add_argument("--models", nargs="+", default=["default", "best"])
    arguments = parser.parse_args()
    root = arguments.data_root
    sets = {
        "eyecrowd": root / "eyecrowd/val/faces.csv",
        "osie": LABELS / "osie-val.csv",
        "mit1003": LABELS / "mit1003-val.csv",
    }
    rows = [
        [f"`{model}`", f"`{name}`", *measure(model, root / name / "val/images", labels)]
        for model in arguments.models
        for name, labels in sets.items()
    ]
    header = ["Model", "`val` of", "Recall, people", "Recall, animals", "Precision", "Mean IoU"]
    publish("heads", table(header, rows))


if __name__ == "__main__":
    main()

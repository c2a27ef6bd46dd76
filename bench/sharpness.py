"""Chooses the sharpness of `best` on sets that it has not met.

Short runs of its recipe each leave out two whole sets. Their densities on those sets are then
raised to each power, which is what `sharpness` does, and scored.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

import numpy as np
from pages import publish, table
from timing import FOVEA, HERE, run

from gaze import fixations_of

FOLDS = (("mit1003", "saleci"), ("osie", "fiwi"), ("eyecrowd", "scene500"))
POWERS = (0.6, 0.7, 0.8, 0.9, 1.0, 1.1)
STEPS = 1500
RUNS = HERE.parent / "build/sharpness"


def recipe_without(sets: tuple[str, ...]) -> str:
    """Shorter, at a sharpness of 1, and without the heads, which have layers of their own."""
    text = (HERE.parent / "recipes/best.toml").read_text()
    names = "|".join([*(f"{name}/train" for name in sets), "synthetic/heads"])
    text = re.sub(rf'\[\[data]]\nname = "({names})"\n(.+\n)*', "", text)
    text = re.sub(r"(?m)^steps = \d+", f"steps = {STEPS}", text)
    return re.sub(r"(?m)^(heads = .*|\[(output|int8|validation)]\n.*)\n", "", text)


def train_without(sets: tuple[str, ...], root: Path) -> Path:
    model = RUNS / f"without-{'-'.join(sets)}.safetensors"
    if not model.exists():
        RUNS.mkdir(parents=True, exist_ok=True)
        recipe = model.with_suffix(".toml")
        recipe.write_text(recipe_without(sets))
        run([FOVEA, "train", recipe, "-o", model, "--data-root", root, "--resume"])
    return model


def score(model: Path, data: Path) -> np.ndarray:
    """For each power, the NSS and the bits over uniform."""
    gaze, scores = fixations_of(data), []
    with tempfile.TemporaryDirectory() as out:
        options = ["--write=density", "--json"]
        done = run([FOVEA, "predict", *gaze, "--model", model, "-o", out, *options])
        for line in map(json.loads, done.output.splitlines()):
            density = np.load(line["outputs"]["density"])
            x, y = np.minimum(gaze[Path(line["image"])], np.array(density.shape[::-1]) - 1).T
            for power in POWERS:
                ratios = density**power / np.mean(density**power)
                fixated = ratios[y, x]
                scores.append([(fixated.mean() - 1) / ratios.std(), np.log2(fixated).mean()])
    return np.asarray(np.reshape(scores, (-1, len(POWERS), 2)).mean(0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_root", type=Path)
    root = parser.parse_args().data_root
    scores = {
        f"`{name}`": score(train_without(sets, root), root / name / "val")
        for sets in FOLDS
        for name in sets
    }
    scores["Mean"] = np.mean(list(scores.values()), 0)
    rows = [
        [name, *(f"{nss:.3f} / {bits:.3f}" for nss, bits in own)] for name, own in scores.items()
    ]
    publish("sharpness", table(["Set left out", *map(str, POWERS)], rows))


if __name__ == "__main__":
    main()

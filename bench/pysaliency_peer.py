"""Scores a folder of maps with pysaliency, as its benchmark does, and prints the means as JSON."""

import csv
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np

# pysaliency imports PyTorch for a model that is not used here, and does not depend on it.
sys.modules["torch"] = MagicMock(Tensor=type("Tensor", (), {}))
import pysaliency  # noqa: E402

EPSILON = 2.2204e-16
TOGETHER = ["kl", "ig", "auc", "sauc", "nss", "cc", "sim"]


def scorers(data: Path, folder: Path) -> dict[str, Callable[[], float]]:
    """For each metric, what computes its mean. They share a cache of maps."""
    files = sorted((data / "images").iterdir())
    stimuli = pysaliency.FileStimuli([str(file) for file in files])
    numbers = {file.name: number for number, file in enumerate(files)}
    with (data / "fixations.csv").open() as table:
        rows = [(row["x"], row["y"], numbers[row["image"]]) for row in csv.DictReader(table)]
    x, y, n = np.array(rows, dtype=float).T
    fixations = pysaliency.Fixations.create_without_history(x, y, n.astype(int))
    sigma = json.loads((data / "dataset.json").read_text())["sigma_px"]

    maps = pysaliency.SaliencyMapModelFromDirectory(stimuli, str(folder))
    truth = pysaliency.saliency_map_models.FixationMap(stimuli, fixations, kernel_size=sigma)
    floats = pysaliency.saliency_map_models.LambdaSaliencyMapModel(
        [maps], lambda stored: stored[0].astype(float)
    )

    @np.errstate(divide="ignore")
    def kl() -> float:
        regularization = {"log_regularization": EPSILON, "quotient_regularization": EPSILON}
        return float(
            floats.image_based_kl_divergence(stimuli, truth, minimum_value=0, **regularization)
        )

    @np.errstate(divide="ignore")
    def ig() -> float:
        density = pysaliency.models.SaliencyMapNormalizingModel(floats, minimum_value=0)
        shares = np.exp(density.log_likelihoods(stimuli, fixations))
        pixels = np.prod(stimuli.sizes, axis=1)[fixations.n]
        gains = np.log2((EPSILON + shares) * pixels)
        return float(np.mean(np.bincount(fixations.n, gains) / np.bincount(fixations.n)))

    return {
        "auc": lambda: floats.AUC(stimuli, fixations, average="image"),
        "auc_judd": lambda: floats.AUC_Judd(stimuli, fixations),
        "sauc": lambda: floats.sAUC(stimuli, fixations, average="image"),
        "nss": lambda: floats.NSS(stimuli, fixations, average="image"),
        "cc": lambda: floats.CC(stimuli, truth),
        "sim": lambda: floats.SIM(stimuli, truth),
        "kl": kl,
        "ig": ig,
    }


if __name__ == "__main__":
    start = time.perf_counter()
    score = scorers(Path(sys.argv[1]), Path(sys.argv[2]))
    means = {metric: score[metric]() for metric in TOGETHER}
    print(json.dumps({"mean": means, "seconds": time.perf_counter() - start}))

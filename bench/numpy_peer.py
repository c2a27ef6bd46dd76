"""The metrics that pysaliency lacks, straight from their definitions in docs/evaluation.md."""

import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import ot
from PIL import Image
from scipy.ndimage import gaussian_filter

from gaze import fixations_of

EMD_CELL = 32


def auc_borji(saliency: np.ndarray, counts: np.ndarray, _: float) -> float:
    steps = (10 * (saliency - saliency.min()) / np.ptp(saliency)).astype(int)
    hits, alarms = (np.bincount(own, minlength=11) for own in (steps[counts > 0], steps.ravel()))
    return float(hits @ (alarms.cumsum() - alarms / 2) / hits.sum() / alarms.sum())


def emd(saliency: np.ndarray, counts: np.ndarray, sigma: float) -> float:
    rows, columns = (math.ceil(side / EMD_CELL) for side in saliency.shape)
    ours, truth = (
        np.asarray(Image.fromarray(own.astype(np.float32)).resize((columns, rows)), float).ravel()
        for own in (saliency, gaussian_filter(counts, sigma))
    )
    surplus = ours / ours.sum() - truth / truth.sum()
    cells = np.indices((rows, columns), float).reshape(2, -1).T
    costs = ot.dist(cells[surplus > 0], cells[surplus < 0], "euclidean")
    return float(ot.emd2(surplus[surplus > 0], -surplus[surplus < 0], costs))


def on_masks(metric: str, saliency: np.ndarray, counts: np.ndarray, sigma: float) -> float:
    maps = saliency, gaussian_filter(counts, sigma)
    ours, truth = (own > (own.min() + own.max()) / 2 for own in maps)
    both, either = np.count_nonzero(ours & truth), np.count_nonzero(ours | truth)
    salient, background = both / either, (ours.size - either) / (ours.size - both)
    area = np.count_nonzero(truth) / truth.size
    scores = {
        "accuracy": 1 - (either - both) / ours.size,
        "salient_iou": salient,
        "mean_iou": (salient + background) / 2,
        "weighted_iou": area * salient + (1 - area) * background,
    }
    return float(scores[metric])


METRICS: dict[str, Callable[[np.ndarray, np.ndarray, float], float]] = {
    "auc_borji": auc_borji,
    "emd": emd,
    **{m: partial(on_masks, m) for m in ("accuracy", "salient_iou", "mean_iou", "weighted_iou")},
}


def mean(metric: str, data: Path, folder: Path) -> float:
    sigma = json.loads((data / "dataset.json").read_text())["sigma_px"]
    scores = []
    for picture, points in fixations_of(data).items():
        saliency = np.asarray(Image.open(folder / f"{picture.stem}.png"), float)
        counts = np.zeros_like(saliency)
        np.add.at(counts, (points[:, 1], points[:, 0]), 1)
        scores.append(METRICS[metric](saliency, counts, sigma))
    return float(np.mean(scores))

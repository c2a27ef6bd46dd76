"""Times Python's calls on a 12-megapixel array, beside OpenCV's spectral residual on it."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import cv2
import fovea
import numpy as np
from pages import publish, table
from PIL import Image
from timing import HERE

ROUNDS = 15


def seconds(work: Callable[[Any], object], picture: object) -> float:
    start = time.perf_counter()
    work(picture)
    return time.perf_counter() - start


def spectral_residual(picture: Any) -> object:
    """With the conversion that OpenCV needs. The order of the channels hardly matters to it."""
    pixels = np.asarray(picture)
    if pixels.dtype != np.uint8:
        pixels = cv2.convertScaleAbs(pixels, alpha=255)
    if pixels.strides[2] < 0:
        pixels = pixels[..., ::-1]
    return cv2.saliency.StaticSaliencySpectralResidual_create().computeSaliency(pixels)


def main() -> None:
    picture = Image.open(HERE.parent / "examples/coffee.jpg").resize((4000, 3000))
    rgb = np.array(picture)
    forms = {
        "`uint8`": rgb,
        "A BGR array's view": rgb[..., ::-1].copy()[..., ::-1],
        "`float32`": rgb.astype(np.float32) / 255,
        "A PIL image": picture,
    }
    calls: list[Callable[[Any], object]] = [fovea.predict, lambda own: fovea.crop(own, "1:1")]
    rows = []
    for name, form in forms.items():
        # They take turns, so that a slow spell of the machine falls on all. Round 0 warms up.
        taken = [
            [seconds(call, form) for call in [spectral_residual, *calls]] for _ in range(1 + ROUNDS)
        ][1:]
        peer = statistics.median(times[0] for times in taken)
        ratios = [statistics.median(times[i] / times[0] for times in taken) for i in (1, 2)]
        rows.append([name, f"{1000 * peer:.0f} ms", *(f"{ratio:.2f}" for ratio in ratios)])
    header = ["Picture", "OpenCV", "`predict`, times OpenCV's", "`crop`, times OpenCV's"]
    publish("arrays", table(header, rows), f"OpenCV {cv2.__version__}; medians of {ROUNDS} rounds.")


if __name__ == "__main__":
    main()

"""Times Python's calls on a 12-megapixel array, beside OpenCV's spectral residual on it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import fovea
import numpy as np
from pages import publish, table
from PIL import Image
from timing import HERE, call, take_turns

ROUNDS = 15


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
    calls: dict[str, Callable[[Any], object]] = {
        "OpenCV": spectral_residual,
        "predict": fovea.predict,
        "crop": lambda own: fovea.crop(own, "1:1"),
    }
    rows = []
    for name, form in forms.items():
        turns = take_turns({key: partial(call, own, form) for key, own in calls.items()}, ROUNDS)
        peer = turns.seconds("OpenCV")
        ratios = [turns.ratio(own, "OpenCV") for own in ("predict", "crop")]
        rows.append([name, f"{1000 * peer:.0f} ms", *(f"{ratio:.2f}" for ratio in ratios)])
    header = ["Picture", "OpenCV", "`predict`, times OpenCV's", "`crop`, times OpenCV's"]
    publish("arrays", table(header, rows), f"OpenCV {cv2.__version__}; medians of {ROUNDS} rounds.")


if __name__ == "__main__":
    main()

"""The peer for regions: OpenCV's spectral residual, summed over boxes.

Usage: regions_peer.py PICTURE
"""

import sys
from pathlib import Path
from typing import Any

import cv2

BOXES = {"logo": (20, 20, 160, 60), "headline": (60, 100, 500, 120), "button": (240, 320, 160, 60)}


def saliency(picture: Path) -> Any:
    method = cv2.saliency.StaticSaliencySpectralResidual_create()
    return method.computeSaliency(cv2.imread(str(picture)))[1]


def shares(picture: Path) -> list[float]:
    values = saliency(picture)
    total = cv2.sumElems(values)[0]
    return [cv2.sumElems(values[y : y + h, x : x + w])[0] / total for x, y, w, h in BOXES.values()]


if __name__ == "__main__":
    print(shares(Path(sys.argv[1])))

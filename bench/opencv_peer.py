"""The peer: OpenCV's spectral residual over a folder, on a pool of two threads.

Usage: opencv_peer.py PICTURES OUT
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cv2


def write_map(out: Path, picture: Path) -> None:
    method = cv2.saliency.StaticSaliencySpectralResidual_create()
    found, saliency = method.computeSaliency(cv2.imread(str(picture)))
    if not (
        found and cv2.imwrite(str(out / f"{picture.stem}.png"), (saliency * 255).astype("uint8"))
    ):
        raise RuntimeError(f"{picture}: OpenCV wrote no map")


def main() -> None:
    pictures, out = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(partial(write_map, out), sorted(pictures.iterdir())))


if __name__ == "__main__":
    main()

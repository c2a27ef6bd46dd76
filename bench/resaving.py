"""Measures how far the default model's density moves when a picture is saved in another way."""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from pages import publish, table
from PIL import Image
from timing import FOVEA

WAYS: dict[str, Callable[[Image.Image, Path], None]] = {
    "plain": lambda picture, file: picture.save(file, "PNG"),
    "JPEG, quality 75": lambda picture, file: picture.save(file, "JPEG", quality=75),
    "WebP, quality 80": lambda picture, file: picture.save(file, "WEBP", quality=80),
    "GIF, 256 colours": lambda picture, file: picture.quantize(256).save(file, "GIF"),
    "GIF, dithered": lambda picture, file: picture.convert("P").save(file, "GIF"),
}


def densities(source: Path, way: str) -> list[np.ndarray]:
    with tempfile.TemporaryDirectory() as scratch:
        for number, file in enumerate(sorted(source.iterdir())):
            picture = Image.open(file).convert("RGB")
            # Resizing hides the blocks of the source's own JPEG, which a new one would fall on.
            picture.thumbnail((500, 500))
            WAYS[way](picture, Path(scratch, str(number)))
        command = [str(FOVEA), "predict", scratch, "-o", f"{scratch}/out", "--write=density"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return [np.load(file).ravel() for file in sorted(Path(scratch).rglob("*.npy"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="a folder that holds only pictures")
    source = parser.parse_args().pictures

    plain = densities(source, "plain")
    rows = []
    for way in list(WAYS)[1:]:
        pairs = zip(plain, densities(source, way), strict=True)
        found = np.array([np.corrcoef(a, b)[0, 1] for a, b in pairs])
        rows.append([way, f"{found.mean():.3f}", f"{found.min():.3f}", str(np.sum(found < 0.98))])
    header = ["Saved as", "Mean", "Least", "Pictures under 0.98"]
    publish("resaving", table(header, rows), f"{len(plain)} pictures.")


if __name__ == "__main__":
    main()

"""Counts how often a model ranks the odd item first, of 35, in held-out shapes and colours."""

import argparse
import random
import tempfile
from pathlib import Path

import numpy as np
from pages import publish, table
from synthetic.popout import FEATURES, Array, draw_array
from timing import FOVEA, run

ARRAYS = 100  # For each feature.


def is_found(array: Array, density: np.ndarray) -> bool:
    """An item's attention is the density within half of the grid's pitch."""
    reach = round(array.pitch / 2)
    shares = [
        density[max(0, y - reach) : y + reach, max(0, x - reach) : x + reach].sum()
        for x, y in ((round(item.x), round(item.y)) for item in array.items)
    ]
    return bool(array.items[np.argmax(shares)].is_odd)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=["default", "best"])
    models = parser.parse_args().models

    arrays = {
        f"{feature}-{i}": draw_array(
            random.Random(f"{feature} {i}"), feature, held_out=True, grid=(7, 5)
        )
        for feature in FEATURES
        for i in range(ARRAYS)
    }
    rows = []
    with tempfile.TemporaryDirectory() as pictures:
        for name, array in arrays.items():
            array.picture.save(f"{pictures}/{name}.png", compress_level=1)
        for model in models:
            with tempfile.TemporaryDirectory() as out:
                run([FOVEA, "predict", pictures, "--model", model, "-o", out, "--write=density"])
                found = [
                    is_found(array, np.load(Path(out, f"density/{name}.npy")))
                    for name, array in arrays.items()
                ]
            shares = np.reshape(found, (len(FEATURES), ARRAYS)).mean(1)
            rows.append([f"`{model}`", *(f"{share:.0%}" for share in (*shares, shares.mean()))])
    publish("popout", table(["Model", *map(str.capitalize, FEATURES), "All"], rows))


if __name__ == "__main__":
    main()

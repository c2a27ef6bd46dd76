"""Measures the share of real fixations that a 9:16 crop keeps, beside other ways to crop."""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
from heads import prominent, read_heads, shown, slices
from pages import publish, table
from timing import FOVEA, run

from gaze import fixations_of


def vips_corner(picture: Path, width: int, height: int) -> tuple[int, int]:
    """The top left of libvips' attention crop."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "crop.v")
        run(["vips", "smartcrop", picture, out, str(width), str(height), "--interesting=attention"])
        x, y = (-int(run(["vipsheader", f"--field={axis}offset", out]).output) for axis in "xy")
        return x, y


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a data set of pictures wider than 9:16")
    parser.add_argument("heads", type=Path, help="its table of heads")
    parser.add_argument("--models", nargs="+", default=["default", "best"])
    arguments = parser.parse_args()

    gaze = fixations_of(arguments.data)
    labels = read_heads(arguments.heads)
    lines = {
        model: run(
            [FOVEA, "crop", *gaze, "--aspect=9:16", "--json", "--model", model]
        ).output.splitlines()
        for model in arguments.models
    }
    rows = []
    for i, (picture, points) in enumerate(gaze.items()):
        own = {model: json.loads(lines[model][i]) for model in lines}
        line = own[arguments.models[0]]
        width, height = (line["crops"][0][side] for side in ("width", "height"))
        lefts = np.arange(line["width"] - width + 1)[:, None]
        kept = ((points[:, 0] >= lefts) & (points[:, 0] < lefts + width)).mean(1)
        heads = prominent(labels[picture.name], np.array([line["width"], line["height"]]))
        whole = ~slices(shown(heads, np.c_[lefts, 0 * lefts], np.array([width, height])))
        whole |= not whole.any()
        rows.append(
            {
                "The centre": kept[len(kept) // 2],
                "libvips' attention": kept[vips_corner(picture, width, height)[0]],
            }
            | {f"`{model}`": kept[own[model]["crops"][0]["x"]] for model in own}
            | {"The best that slices no head": kept[whole].max(), "The best possible": kept.max()}
        )

    means = {name: np.mean([row[name] for row in rows]) for name in rows[0]}
    floor, ceiling = means["The centre"], means["The best possible"]
    header = ["Crop", "Fixations kept", "Of the way from the centre to the best possible"]
    cells = [
        [name, f"{mean:.1%}", f"{(mean - floor) / (ceiling - floor):.0%}"]
        for name, mean in means.items()
    ]
    publish("crops", table(header, cells), f"{len(rows)} pictures.")


if __name__ == "__main__":
    main()

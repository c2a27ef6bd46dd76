"""Counts the crops that slice a labelled head although some box of their shape would not."""

import argparse
import json
from pathlib import Path

import numpy as np
from crops import vips_corner
from heads import SLICED, prominent, read_heads, shown, slices
from pages import publish, table
from timing import FOVEA, run

ASPECTS = ("1:1", "9:16", "16:9", "3:1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a data set with faces.csv")
    parser.add_argument("--models", nargs="+", default=["default", "best"])
    arguments = parser.parse_args()

    labels = read_heads(arguments.data / "faces.csv")
    files = [arguments.data / "images" / name for name in labels]
    shapes = [f"--aspect={aspect}" for aspect in ASPECTS]
    lines = {
        f"`{model}`": run([FOVEA, "crop", *files, *shapes, "--json", "--model", model]).output
        for model in arguments.models
    }
    found = {name: list(map(json.loads, text.splitlines())) for name, text in lines.items()}
    sliced: dict[str, dict[str, list[bool]]] = {}
    for i, line in enumerate(next(iter(found.values()))):
        picture = np.array([line["width"], line["height"]])
        heads = prominent(labels[files[i].name], picture)
        for shape, aspect in enumerate(ASPECTS):
            size = np.array([line["crops"][shape][side] for side in ("width", "height")])
            every = shown(heads, np.argwhere(np.ones(picture - size + 1)), size)
            if not ((every >= SLICED[1]).any(-1) & ~slices(every)).any():
                continue
            corners = {
                "The centre": (picture - size) // 2,
                "libvips' attention": vips_corner(files[i], *size),
            } | {name: [own[i]["crops"][shape][k] for k in "xy"] for name, own in found.items()}
            for name, corner in corners.items():
                is_sliced = bool(slices(shown(heads, np.array([corner]), size))[0])
                sliced.setdefault(name, {}).setdefault(aspect, []).append(is_sliced)

    rows = []
    for name, own in sliced.items():
        columns = [own[aspect] for aspect in ASPECTS]
        columns.append([one for column in columns for one in column])
        rows.append([name, *(f"{np.mean(column):.0%}" for column in columns)])
    publish(
        "framing",
        table(["Crop", *ASPECTS, "All"], rows),
        f"{len(columns[-1])} crops of {len(files)} pictures.",
    )


if __name__ == "__main__":
    main()

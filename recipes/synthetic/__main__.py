"""python -m synthetic DATA ROOT [SET]...

Makes ROOT the --data-root of our own recipes: links to the sets in DATA, and the synthetic sets in
ROOT/synthetic. Only `train` splits are read. A set that is there already is kept.
"""

import argparse
import json
import shutil
from collections.abc import Callable
from pathlib import Path

from .designs import write_designs
from .heads import read_boxes, write_heads
from .popout import write_arrays

LABELS = Path(__file__).parents[1] / "heads"


def list_sets(data: Path) -> dict[str, Callable[[Path], None]]:
    """By name, what fills a set's folder."""

    def pictures(*sets: str) -> list[Path]:
        return [file for name in sets for file in sorted((data / name / "train/images").iterdir())]

    photos = pictures("mit1003", "osie", "eyecrowd", "scene500", "salicon", "salicon-more")
    adverts, small = pictures("saleci"), pictures("dut-omron")
    boxes = read_boxes(LABELS / "mit1003-train.csv")
    headless = [data / "mit1003/train/images" / name for name, own in boxes.items() if not own]
    return {
        "arrays": lambda out: write_arrays(out, 900, seed=1),
        "more-arrays": lambda out: write_arrays(out, 8000, seed=2),
        "heads": lambda out: write_heads(out, data / "eyecrowd/train", headless, 300, seed=3),
        "designs": lambda out: write_designs(out / "images", photos + adverts + small, 1800, 4),
    }


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("root", type=Path)
    parser.add_argument("sets", nargs="*")
    arguments = parser.parse_args()
    data, root = arguments.data.resolve(), arguments.root
    (root / "synthetic").mkdir(parents=True, exist_ok=True)
    for folder in data.iterdir():
        if folder.is_dir() and not (root / folder.name).exists():
            (root / folder.name).symlink_to(folder)
    sets = list_sets(data)
    for name in arguments.sets or sets:
        if (root / "synthetic" / name).exists():
            continue
        print(f"Writing {root / 'synthetic' / name}", flush=True)
        partial = root / "synthetic" / f".{name}"
        shutil.rmtree(partial, ignore_errors=True)
        (partial / "images").mkdir(parents=True)
        sets[name](partial)
        (partial / "dataset.json").write_text(json.dumps({"name": name}) + "\n")
        partial.rename(root / "synthetic" / name)


if __name__ == "__main__":
    main()

"""Times `fovea predict --write map` beside OpenCV's spectral residual, as whole processes."""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import cv2
from pages import publish, table
from timing import FOVEA, HERE, Command, parser_with_rounds, run, run_into, take_turns

LONG_SIDE = 1024


def enlarge(source: Path, target: Path) -> int:
    """Saves each picture as a JPEG with a long side of 1,024 pixels, and returns their number."""
    target.mkdir()
    files = sorted(source.iterdir())
    for file in files:
        picture = cv2.imread(str(file))
        scale = LONG_SIDE / max(picture.shape[:2])
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
        cv2.imwrite(str(target / f"{file.stem}.jpg"), picture, [cv2.IMWRITE_JPEG_QUALITY, 90])
    return len(files)


def compare(commands: dict[str, Command], out: Path, count: int, rounds: int) -> list[list[str]]:
    """A table row for each command, with its time and its ratio to the first's."""
    work = {name: partial(run_into, out, own, "*.png", count) for name, own in commands.items()}
    turns, first = take_turns(work, rounds), next(iter(commands))
    rows = []
    for name in commands:
        seconds, ratio, peak = turns.seconds(name), turns.ratio(name, first), turns.peak_mb(name)
        rows.append([str(count), name, f"{seconds:#.3g}", f"{ratio:.2f}", f"{peak:,.0f} MB"])
    return rows


def stage_table(bench: dict[str, Any]) -> str:
    """From `fovea bench --json`. The network's own times are in runtime.py's table."""
    stages = {
        "decode_ms": "Decoding and shrinking, on one thread",
        "map_ms": "Enlarging the map and encoding the PNG, on one thread",
        "latency_ms": "From JPEG to PNG, for one picture on two threads",
    }
    rows = [[stage, f"{bench[key]:.1f} ms"] for key, stage in stages.items()]
    rows.append(
        ["The same, with a picture on each thread", f"{bench['images_per_second']:.0f} a second"]
    )
    return table(["Stage", f"`default` in {bench['precision']}"], rows)


def main() -> None:
    parser = parser_with_rounds(__doc__, 5)
    parser.add_argument("pictures", type=Path, help="a folder that holds only pictures")
    arguments = parser.parse_args()

    rounds = arguments.rounds
    with tempfile.TemporaryDirectory() as scratch:
        pictures, out = Path(scratch, "pictures"), Path(scratch, "out")
        count = enlarge(arguments.pictures, pictures)

        def peer(folder: Path) -> Command:
            return [sys.executable, HERE / "opencv_peer.py", folder]

        def own(folder: Path, *options: str) -> Command:
            return [FOVEA, "predict", folder, *(options or ["--write=map", "--threads=2"]), "-o"]

        folder = {
            "OpenCV": peer(pictures),
            "fovea": own(pictures),
            "fovea, with overlays": own(pictures, "--threads=2"),
            "fovea, held to AVX2": ["env", "ONEDNN_MAX_CPU_ISA=AVX2", *own(pictures)],
            "fovea, fp32": own(pictures, "--write=map", "--threads=2", "--precision=fp32"),
        }
        rows = compare(folder, out, count, rounds)
        threads = {"two": own(pictures), "one": own(pictures, "--write=map", "--threads=1")}
        _, (_, _, _, speedup, _) = compare(threads, out, count, rounds)

    bench = json.loads(run([FOVEA, "bench", "--threads=2", "--json"]).output)
    publish(
        "folder",
        table(["Pictures", "Program", "Seconds", "Times OpenCV's", "Peak memory"], rows),
        f"OpenCV {cv2.__version__}; medians of {rounds} rounds. "
        f"On the folder, two threads are {speedup} times as fast as one.",
    )
    publish("stages", stage_table(bench))


if __name__ == "__main__":
    main()

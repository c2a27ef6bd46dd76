"""Times each classical method on small and large JPEGs, beside OpenCV's spectral residual."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
from pages import publish, table
from pictures import photograph, repeat
from timing import FOVEA, HERE, Command, Turns, parser_with_rounds, run_into, take_turns

METHODS = ["itti", "gbvs", "aim", "judd", "spectral-residual", "centre"]
SIZES = {(640, 427): 20, (4032, 3024): 2}  # With the number of pictures in a folder.


def compare(size: tuple[int, int], count: int, rounds: int) -> Turns:
    with tempfile.TemporaryDirectory() as scratch:
        folder, out = Path(scratch, "in"), Path(scratch, "out")
        folder.mkdir()
        photograph(size, "coffee.jpg").save(folder / "a.jpg", quality=90)
        repeat(folder / "a.jpg", count)
        predict: Command = [FOVEA, "predict", folder, "--write=map", "--threads=2"]
        commands: dict[str, Command] = {own: [*predict, "--model", own, "-o"] for own in METHODS}
        commands["OpenCV"] = [sys.executable, HERE / "opencv_peer.py", folder]
        work = {name: partial(run_into, out, own, "*.png", count) for name, own in commands.items()}
        return take_turns(work, rounds)


def main() -> None:
    rounds = parser_with_rounds(__doc__, 3).parse_args().rounds
    columns = {
        f"{count} of {size[0]}x{size[1]}, times OpenCV's": compare(size, count, rounds)
        for size, count in SIZES.items()
    }
    rows = [
        [f"`{method}`", *(turns.cell(method, "OpenCV") for turns in columns.values())]
        for method in METHODS
    ]
    note = f"OpenCV {cv2.__version__}; medians of {rounds} rounds."
    publish("methods", table(["Method", *columns], rows), note)


if __name__ == "__main__":
    main()

"""Times `fovea predict --write map` beside OpenCV's spectral residual, as whole processes."""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
from timing import FOVEA, HERE, Command, Run, run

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


def measure(command: Command, out: Path, count: int) -> Run:
    done = run([*command, out])
    if len(list(out.rglob("*.png"))) != count:
        sys.exit(f"{command[0]} did not write {count} maps.")
    shutil.rmtree(out)
    return done


def compare(commands: dict[str, Command], out: Path, count: int, rounds: int) -> None:
    """Prints each command's time, and its ratio to the first's."""
    # They take turns, so that a slow spell of the machine falls on all. Round 0 warms up.
    taken = [
        {name: measure(command, out, count) for name, command in commands.items()}
        for _ in range(1 + rounds)
    ][1:]
    first = next(iter(commands))
    print(f"\n{f'Pictures: {count}':22}{'seconds':>9}{'ratio':>7}{'peak MB':>9}")
    for name in commands:
        seconds = statistics.median(runs[name].seconds for runs in taken)
        ratio = statistics.median(runs[name].seconds / runs[first].seconds for runs in taken)
        peak = max(runs[name].peak_mb for runs in taken)
        print(f"{name:22}{seconds:9.3f}{ratio:7.2f}{peak:9.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="a folder that holds only pictures")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()

    print(f"OpenCV {cv2.__version__}, two threads, median of {arguments.rounds} rounds")
    with tempfile.TemporaryDirectory() as scratch:
        pictures, one, out = (Path(scratch, name) for name in ("pictures", "one", "out"))
        count = enlarge(arguments.pictures, pictures)
        one.mkdir()
        shutil.copy(min(pictures.iterdir()), one)

        def peer(folder: Path) -> Command:
            return [sys.executable, HERE / "opencv_peer.py", folder]

        def own(folder: Path, threads: int = 2, precision: str = "auto") -> Command:
            options = [f"--threads={threads}", f"--precision={precision}"]
            return [FOVEA, "predict", folder, "--write=map", *options, "-o"]

        folder = {"OpenCV": peer(pictures), "fovea": own(pictures)}
        compare(folder | {"fovea, fp32": own(pictures, 2, "fp32")}, out, count, arguments.rounds)
        compare({"OpenCV": peer(one), "fovea": own(one)}, out, 1, 3 * arguments.rounds)
        threads = {"fovea": own(pictures), "fovea, one thread": own(pictures, 1)}
        compare(threads, out, count, arguments.rounds)
    print(flush=True)
    subprocess.run([FOVEA, "bench", "--threads=2"], check=True)


if __name__ == "__main__":
    main()

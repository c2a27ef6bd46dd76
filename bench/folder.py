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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="a folder that holds only pictures")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        pictures, out = Path(scratch, "pictures"), Path(scratch, "out")
        count = enlarge(arguments.pictures, pictures)
        predict: Command = [FOVEA, "predict", pictures, "--write=map", "--threads=2"]
        commands: dict[str, Command] = {
            "OpenCV": [sys.executable, HERE / "opencv_peer.py", pictures],
            "fovea": [*predict, "-o"],
            "fovea, fp32": [*predict, "--precision=fp32", "-o"],
        }
        # They take turns, so that a slow spell of the machine falls on all. Round 0 warms up.
        rounds = [
            {name: measure(command, out, count) for name, command in commands.items()}
            for _ in range(1 + arguments.rounds)
        ][1:]

    print(
        f"{count} pictures, two threads, OpenCV {cv2.__version__}, median of {len(rounds)} rounds"
    )
    print(f"{'':14}{'seconds':>9}{'x OpenCV':>10}{'peak MB':>9}")
    for name in commands:
        seconds = statistics.median(runs[name].seconds for runs in rounds)
        ratio = statistics.median(runs[name].seconds / runs["OpenCV"].seconds for runs in rounds)
        peak = max(runs[name].peak_mb for runs in rounds)
        print(f"{name:14}{seconds:9.2f}{ratio:10.2f}{peak:9.0f}")
    print(flush=True)
    subprocess.run([FOVEA, "bench", "--threads=2"], check=True)


if __name__ == "__main__":
    main()

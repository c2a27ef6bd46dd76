"""Times whole processes on one 1,024 px JPEG, each beside its peer."""

import argparse
import compileall
import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import cv2
from pages import publish, table
from timing import FOVEA, HERE, Command, run

OPENCV = """import cv2
method = cv2.saliency.StaticSaliencySpectralResidual_create()
assert method.computeSaliency(cv2.imread("photo.jpg"))[0]"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=31)
    rounds = parser.parse_args().rounds

    os.environ["PYTHONPATH"] = str(HERE.parent / "build/cmake/python")
    compileall.compile_dir(os.environ["PYTHONPATH"], quiet=1)  # As pip does.
    thumbnail = ["photo.jpg", "--size", "256x256", "-o"]
    pairs: dict[str, tuple[Command, Command]] = {
        "`fovea crop --size 256x256`, beside `vipsthumbnail --smartcrop attention`": (
            [FOVEA, "crop", *thumbnail, "out"],
            ["vipsthumbnail", *thumbnail, "thumbnail.jpg[Q=88]", "--smartcrop", "attention"],
        ),
        "`fovea predict --write map`, beside the OpenCV script": (
            [FOVEA, "predict", "photo.jpg", "--write=map", "-o", "out"],
            [sys.executable, HERE / "opencv_peer.py", "one", "out"],
        ),
        "`import fovea` and a prediction, beside `import cv2` and a spectral residual": (
            [sys.executable, "-c", "import fovea; fovea.predict('photo.jpg')"],
            [sys.executable, "-c", OPENCV],
        ),
    }
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        photo = cv2.imread(str(HERE.parent / "examples/coffee.jpg"))
        cv2.imwrite("photo.jpg", cv2.resize(photo, (1024, 768), interpolation=cv2.INTER_CUBIC))
        Path("one").mkdir()
        shutil.copy("photo.jpg", "one")
        for work, (own, peer) in pairs.items():
            taken = []
            for _ in range(1 + rounds):  # They take turns. Round 0 warms up.
                shutil.rmtree("out", ignore_errors=True)
                taken.append((run(own), run(peer)))
            ours, theirs = zip(*taken[1:], strict=True)
            ratio = statistics.median(a.seconds / b.seconds for a, b in taken[1:])
            times = [
                f"{1000 * statistics.median(r.seconds for r in runs):.0f} ms"
                for runs in (ours, theirs)
            ]
            peaks = " / ".join(f"{max(r.peak_mb for r in runs):.0f}" for runs in (ours, theirs))
            rows.append([work, *times, f"{ratio:.2f}", f"{peaks} MB"])
    header = ["Work", "fovea", "Peer", "Times the peer's", "Peak memory, fovea / peer"]
    publish("start", table(header, rows), f"Medians of {rounds} rounds.")


if __name__ == "__main__":
    main()

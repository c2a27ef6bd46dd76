"""Times whole processes on one 1,024 px JPEG, each beside its peer."""

import compileall
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
from pages import publish, table
from timing import FOVEA, HERE, Command, parser_with_rounds, run_afresh, take_turns

OPENCV = """import cv2
method = cv2.saliency.StaticSaliencySpectralResidual_create()
assert method.computeSaliency(cv2.imread("photo.jpg"))[0]"""


def main() -> None:
    rounds = parser_with_rounds(__doc__, 31).parse_args().rounds

    os.environ["PYTHONPATH"] = str(HERE.parent / "build/cmake/python")
    compileall.compile_dir(os.environ["PYTHONPATH"], quiet=1)  # As pip does.
    thumbnail = ["photo.jpg", "--size", "256x256", "-o"]
    pairs: dict[str, tuple[Command, Command]] = {
        "`fovea crop --size 256x256`, beside `vipsthumbnail --smartcrop attention`": (
            [FOVEA, "crop", *thumbnail, "out"],
            ["vipsthumbnail", *thumbnail, "thumbnail.jpg", "--smartcrop", "attention"],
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
            both = {"fovea": partial(run_afresh, own), "peer": partial(run_afresh, peer)}
            turns = take_turns(both, rounds)
            rows.append([work, *turns.cells(*both), turns.peaks(*both)])
    header = ["Work", "fovea", "Peer", "Times the peer's", "Peak memory, fovea / peer"]
    publish("start", table(header, rows), f"Medians of {rounds} rounds.")


if __name__ == "__main__":
    main()

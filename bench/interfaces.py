"""Times each feature through the command, Python, HTTP and C++, beside its peer.

A new feature is an entry in FEATURES, and a branch in library.cc.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import cv2
import fovea
import pyvips
from pages import publish, table
from pictures import photograph, screenshot
from regions_peer import BOXES, saliency, shares
from timing import FOVEA, HERE, Command, Run, call, parser_with_rounds, run_afresh, take_turns

type Work = Callable[[Path], object]

INPUTS = {
    "JPEG, 640x427": ("a.jpg", partial(photograph, (640, 427), "coffee.jpg")),
    "JPEG, 4032x3024": ("a.jpg", partial(photograph, (4032, 3024), "coffee.jpg")),
    "PNG screenshot, 1920x1080": ("a.png", partial(screenshot, (1920, 1080))),
    "PNG page, 1536x7200": ("a.png", partial(screenshot, (1536, 7200))),
}
REGIONS = ["{}={},{},{},{}".format(name, *box) for name, box in BOXES.items()]


@dataclass
class Feature:
    command: Command  # Before the picture.
    peer_command: Callable[[Path], Command]
    python: Work
    python_peer: Work
    http: str
    cpp: str  # For library.cc, with {} for the picture.
    peer: Work  # Of HTTP and C++.


def attention_crop(picture: Path) -> Any:
    pyvips.concurrency_set(2)  # fovea sets one thread, and the two may share a libvips.
    return pyvips.Image.thumbnail(str(picture), 256, height=256, crop="attention")


FEATURES = {
    "Map": Feature(
        command=["predict", "--write=map", "-o", "out"],
        peer_command=lambda file: [sys.executable, HERE / "opencv_peer.py", file.parent, "out"],
        python=fovea.predict,
        python_peer=saliency,
        http="/v1/predict?write=map",
        cpp="map {}",
        peer=lambda file: cv2.imencode(".png", cv2.convertScaleAbs(saliency(file), alpha=255)),
    ),
    "Thumbnail": Feature(
        command=["crop", "--size=256x256", "--format=jpg", "-o", "out"],
        peer_command=lambda file: [
            *("vipsthumbnail", file, "--size=256x256", "--smartcrop=attention"),
            *("-o", Path("thumbnail.jpg").absolute()),
        ],
        python=lambda file: fovea.crop(file, size=(256, 256)),
        python_peer=lambda file: attention_crop(file).copy_memory(),
        http="/v1/crop?size=256x256&format=jpg&write=crop",
        cpp="thumbnail {} 256x256",
        peer=lambda file: attention_crop(file).jpegsave_buffer(),
    ),
    "Regions": Feature(
        command=["regions", *(f"--region={region}" for region in REGIONS), "--json"],
        peer_command=lambda file: [sys.executable, HERE / "regions_peer.py", file],
        python=lambda file: fovea.regions(file, BOXES),
        python_peer=shares,
        http="/v1/regions?" + "&".join(f"region={region}" for region in REGIONS),
        cpp="regions {} " + " ".join(REGIONS),
        peer=shares,
    ),
}


@contextmanager
def started(command: Command) -> Iterator[Callable[[str], str]]:
    """Gives a function that writes to the program, and returns its next line."""
    pipe, merged = subprocess.PIPE, subprocess.STDOUT
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=merged, text=True) as process:

        def ask(text: str) -> str:
            assert process.stdin and process.stdout
            print(text, end="", file=process.stdin, flush=True)
            return str(process.stdout.readline()).strip()

        try:
            yield ask
        finally:
            process.terminate()


def request(connection: HTTPConnection, path: str, picture: bytes | None = None) -> None:
    connection.request("POST" if picture else "GET", path, picture)
    response = connection.getresponse()
    body = response.read()
    if response.status != 200:
        sys.exit(f"{path} failed: {body.decode()}")


def compare(
    feature: Feature, file: Path, server: str, library: Callable[[str], str], rounds: int
) -> list[str]:
    def through_http() -> Run:
        with closing(HTTPConnection(server)) as connection:  # The server soon closes an idle one.
            request(connection, "/v1/health")
            return call(lambda: request(connection, feature.http, file.read_bytes()))

    def through_cpp() -> None:
        answer = library(feature.cpp.format(file) + "\n")
        if not answer.isdigit():
            sys.exit(f"{feature.cpp} failed: {answer}")

    work: dict[str, Callable[[], Run]] = {
        "command": partial(run_afresh, [FOVEA, *feature.command, file]),
        "peer's command": partial(run_afresh, feature.peer_command(file)),
        "Python": partial(call, feature.python, file),
        "peer in Python": partial(call, feature.python_peer, file),
        "HTTP": through_http,
        "peer": partial(call, feature.peer, file),
        "C++": partial(call, through_cpp),
    }
    turns = take_turns(work, rounds)
    peers = {"command": "peer's command", "Python": "peer in Python", "HTTP": "peer", "C++": "peer"}
    return [turns.cell(own, peer) for own, peer in peers.items()]


def main() -> None:
    parser = parser_with_rounds(__doc__, 5)
    parser.add_argument("--library", type=Path, default=FOVEA.with_name("bench-library"))
    arguments = parser.parse_args()
    program = arguments.library.resolve()

    pyvips.cache_set_max(0)  # Or a second call would reuse the first's pixels.
    with (
        tempfile.TemporaryDirectory() as scratch,
        chdir(scratch),
        started([FOVEA, "serve", "--port=0"]) as serve,
        started([program]) as library,
    ):
        greeting = serve("")
        _, found, server = greeting.partition("Serving on http://")
        if not found:
            sys.exit(f"fovea serve failed: {greeting}")
        files = {}
        for number, (name, (file, draw)) in enumerate(INPUTS.items()):
            files[name] = Path(str(number), file)
            files[name].parent.mkdir()
            draw().save(files[name], quality=90)
        rows = [
            [name, picture, *compare(feature, file, server, library, arguments.rounds)]
            for name, feature in FEATURES.items()
            for picture, file in files.items()
        ]
    publish(
        "interfaces",
        table(["Feature", "Picture", "Command", "Python", "HTTP", "C++"], rows),
        f"OpenCV {cv2.__version__}, libvips {pyvips.version(0)}.{pyvips.version(1)}; "
        f"medians of {arguments.rounds} rounds.",
    )


if __name__ == "__main__":
    main()

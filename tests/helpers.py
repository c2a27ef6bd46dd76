import csv
import io
import json
import os
import pty
import struct
import subprocess
import sys
import zlib
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
FOVEA = ROOT / os.environ.get("FOVEA", "build/bin/fovea")
PHOTO = ROOT / "examples/astronaut.jpg"
SHARED = ROOT.parent / "shared"
DATA = SHARED / "data"

NETWORKS = {
    "vgg16-fusion": 25_244_810,
    "segnet": 29_444_166,
    "dva": 25_072_735,
    "shallownet": 64_392_512,
    "deepnet": 25_806_209,
    "mr-cnn": 5_337_921,
}

RECIPE = """
batch = 2
checkpoint_every = 5
[network]
backbone = "mobilenetv4_conv_small"
width = 8
dropout = 0.1
{weights}
[input]
pixels = 6144
min_side = 64
[augment]
crop = 0.8
colour = 0.1
[[data]]
name = "study"
[validation]
data = ["study"]
every = 10
[[stage]]
name = "=frozen"
steps = 5
rates = {{ decoder = 1e-3, output = 1e-2 }}
[[stage]]
name = "tuned"
steps = 25
decay = "cosine"
rates = {{ decoder = 1e-3, output = 1e-2, "backbone.blocks.3" = 1e-4 }}
"""
HUB_FILE = "served/owner/net/resolve/main/model.safetensors"

needs_shared = pytest.mark.skipif(not DATA.exists(), reason="needs ../shared")


def fovea(*arguments, status=0):
    done = subprocess.run([FOVEA, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def peak_megabytes(*arguments):
    """Through a small process, because a child starts with its parent's peak."""
    script = "import os, sys; print(os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0)[2][2])"
    command = [sys.executable, "-Sc", script, FOVEA, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stderr == ""
    return int(done.stdout.split()[-1]) * 1024 / 1e6


def ask(port, path, body=None, **headers):
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()


def png_that_claims(width, height):
    """Its pixels are missing."""
    png = io.BytesIO()
    Image.new("RGB", (9, 9)).save(png, "PNG")
    png = png.getvalue()
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def predict(*arguments, status=0):
    """The JSON lines of `fovea predict -o out`."""
    done = fovea("predict", "-o", "out", "--json", *arguments, status=status)
    return [json.loads(line) for line in done.stdout.splitlines()]


def crop(*arguments, status=0):
    done = fovea("crop", "--json", *arguments, status=status)
    return [json.loads(line) for line in done.stdout.splitlines()]


def edges(box):
    return box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]


def densities(*files):
    return [np.load(line["outputs"]["density"]) for line in predict("--write=density", *files)]


def evaluate(data, *arguments):
    return json.loads(fovea("eval", "--data", data, "--json", *arguments).stdout)


def import_set(*arguments):
    """The report of `fovea data import -o set`."""
    return json.loads(fovea("data", "import", *arguments, "-o", "set", "--json").stdout)


def refused_import(*arguments):
    """Its message. It leaves nothing behind."""
    before = set(Path().iterdir())
    error = fovea("data", "import", *arguments, "-o", "set", status=2).stderr
    assert set(Path().iterdir()) == before
    return error


def read_rows(file="set/fixations.csv"):
    return list(csv.DictReader(Path(file).read_text().splitlines()))


def points(folder="set"):
    rows = read_rows(f"{folder}/fixations.csv")
    return [(row["image"], float(row["x"]), float(row["y"])) for row in rows]


def blank_picture(file, size):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, "grey").save(file)


def correlation(a, b):
    assert a.shape == b.shape
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


def files_in(folder):
    files = [
        p
        for p in Path(folder).rglob("*")
        if p.is_file() and not p.name.startswith(".fovea-journal")
    ]
    return sorted(str(file.relative_to(folder)) for file in files)


def write(file, content):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


def encoded(picture, kind, **options):
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return buffer.getvalue()


def vips(*arguments):
    subprocess.run(["vips", *arguments], check=True)


def stderr_on_terminal(*arguments):
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([FOVEA, *arguments], stdout=subprocess.DEVNULL, stderr=theirs):
        os.close(theirs)
        with suppress(OSError):  # How Linux says that the other end has closed.
            while part := os.read(ours, 4096):
                shown += part
    os.close(ours)
    return shown.decode()


@contextmanager
def serving(*arguments):
    """The process and the port of `fovea serve`."""
    command = [FOVEA, "serve", "--port=0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, int(process.stdout.readline().split(":")[-1])
        finally:
            process.terminate()


def make_data_set(folder, picture, count=4):
    """Crops of a picture, with the gaze of four observers round their (120, 110)."""
    random = np.random.default_rng(1)
    rows = ["image,x,y,observer"]
    Path(folder, "images").mkdir(parents=True)
    for i in range(count):
        picture.crop((4 * i, 0, 4 * i + 300, 200)).save(f"{folder}/images/{i}.png")
        gaze = random.normal((120, 110), 15, (20, 2))
        rows += [f"{i}.png,{x:.1f},{y:.1f},p{n // 5}" for n, (x, y) in enumerate(gaze)]
    write(f"{folder}/fixations.csv", "\n".join(rows))
    write(f"{folder}/dataset.json", '{"name": "study", "sigma_px": 6}')

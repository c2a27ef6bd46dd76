import json
import os
import pty
import subprocess
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[1]
FOVEA = ROOT / "build/bin/fovea"
PHOTO = ROOT / "examples/astronaut.jpg"
DATA = ROOT.parent / "shared/data"

needs_shared = pytest.mark.skipif(not DATA.exists(), reason="needs ../shared")


def fovea(*arguments, status=0):
    done = subprocess.run([FOVEA, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def predict(*arguments, status=0):
    """The JSON lines of `fovea predict -o out`."""
    done = fovea("predict", "-o", "out", "--json", *arguments, status=status)
    return [json.loads(line) for line in done.stdout.splitlines()]


def densities(*files):
    return [np.load(line["outputs"]["density"]) for line in predict("--write=density", *files)]


def correlation(a, b):
    assert a.shape == b.shape
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


def files_in(folder):
    return sorted(str(p.relative_to(folder)) for p in Path(folder).rglob("*") if p.is_file())


def write(file, content):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_bytes(content if isinstance(content, bytes) else content.encode())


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


def make_data_set(folder, picture, count=4):
    """Crops of a picture, with gaze round their (120, 110)."""
    random = np.random.default_rng(1)
    rows = ["image,x,y"]
    Path(folder, "images").mkdir(parents=True)
    for i in range(count):
        picture.crop((4 * i, 0, 4 * i + 300, 200)).save(f"{folder}/images/{i}.png")
        rows += [f"{i}.png,{x:.1f},{y:.1f}" for x, y in random.normal((120, 110), 15, (20, 2))]
    write(f"{folder}/fixations.csv", "\n".join(rows))
    write(f"{folder}/dataset.json", '{"name": "study", "sigma_px": 6}')

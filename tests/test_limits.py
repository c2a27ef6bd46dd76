"""Past each limit in docs/reliability.md, the refusal is quick and needs little memory."""

import io
import json
import os
import struct
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
from helpers import FOVEA, PHOTO, ask, make_data_set, png_that_claims, serving, write

pytestmark = pytest.mark.plain_build  # A sanitizer takes terabytes of addresses.

MB, GB = 10**6, 10**9
PREDICT = ["predict", "-o", "out", "--threads=2"]
IMPORT = ["data", "import", "-o", "set"]
INFO = ["data", "info", "study"]
DEEP = "[" * 10**6 + "]" * 10**6


def sparse(file, size, head=b"x"):
    write(file, head)
    os.truncate(file, size)


def many_scans(photo):
    jpeg = io.BytesIO()
    photo.save(jpeg, "JPEG", progressive=True)
    jpeg = jpeg.getvalue()
    return jpeg[:-2] + 1000 * jpeg[jpeg.rindex(b"\xff\xda") : -2][:20] + jpeg[-2:]


def tar_of(size):
    entry = tarfile.TarInfo("gaze.csv")
    entry.size = size
    return entry.tobuf(tarfile.GNU_FORMAT)


def zip_of_empty_files(file, count):
    """From one entry's bytes, since zipfile would take a quarter of a minute."""
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("a", b"")
    one = Path(file).read_bytes()
    local, central = one[:31], one[31:78]
    index = b"".join(central[:42] + struct.pack("<I", 31 * i) + b"a" for i in range(count))
    end = struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 0xFFFF, 0xFFFF, len(index), 31 * count, 0)
    write(file, local * count + index + end)


def zip_that_claims(file, sizes):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for i, size in enumerate(sizes):
            with archive.open(str(i), "w", force_zip64=True) as entry:
                entry.write(b"x")
            archive.filelist[-1].file_size = size
    content = Path(file).read_bytes()
    for size in sizes:
        content = content.replace(struct.pack("<QQ", 1, 3), struct.pack("<QQ", size, 3), 1)
    write(file, content)


# How to make the input, the call, and the words of the refusal.
CASES = {
    "pixels": (
        lambda _: write("a", png_that_claims(25_000, 20_001)),
        [*PREDICT, "a"],
        "500 megapixels",
    ),
    "side": (
        lambda _: write("a", png_that_claims(1, 1_000_001)),
        [*PREDICT, "a"],
        "1000000 pixels a side",
    ),
    "scans": (lambda photo: write("a", many_scans(photo)), [*PREDICT, "a"], "1000 scans"),
    "memory": (
        lambda _: write("a", png_that_claims(20_000, 20_000)),
        [*PREDICT, "a"],
        "MB of memory",
    ),
    "model": (lambda _: sparse("a", 2 * GB + 1), [*PREDICT, PHOTO, "--model=a"], "2 GB"),
    "model nesting": (
        lambda _: write("a", struct.pack("<Q", len(DEEP) + 6) + f'{{"a":{DEEP}}}'.encode()),
        [*PREDICT, PHOTO, "--model=a"],
        "64 levels",
    ),
    "map": (
        lambda _: sparse("maps/0.npy", 4 * GB + 1, b"\x93NUMPY"),
        ["eval", "--data=study", "--maps=maps"],
        "4 GB",
    ),
    "fixations": (lambda _: sparse("study/fixations.csv", 8 * GB + 1), INFO, "8 GB"),
    "export": (
        lambda _: sparse("a.tsv", 8 * GB + 1),
        [*IMPORT, "a.tsv", "--images=study/images"],
        "8 GB",
    ),
    "columns": (
        lambda _: write("study/fixations.csv", "image,x,y" + "," * 20 * MB),
        INFO,
        "20000 columns",
    ),
    "settings": (lambda _: sparse("study/dataset.json", 100 * MB + 1), INFO, "100 MB"),
    "settings nesting": (lambda _: write("study/dataset.json", DEEP), INFO, "64 levels"),
    "regions": (lambda _: sparse("a", 100 * MB + 1), ["regions", PHOTO, "--regions=a"], "100 MB"),
    "regions nesting": (lambda _: write("a", DEEP), ["regions", PHOTO, "--regions=a"], "64 levels"),
    "list": (lambda _: sparse("a", GB + 1), [*PREDICT, "--files-from=a"], "1 GB"),
    "recipe": (lambda _: sparse("a", 50_001), ["train", "a", "-o", "model"], "50 kB"),
    "recipe nesting": (
        lambda _: write("a", "a = " + "[" * 20_000),
        ["train", "a", "-o", "model"],
        "depth",
    ),
    "recipe keys": (
        lambda _: write("a", "a." * 24_000 + "a = 1"),
        ["train", "a", "-o", "model"],
        "a: ",
    ),
    "archive": (lambda _: sparse("a.tar", 50 * GB + 1, tar_of(1)), [*IMPORT, "a.tar"], "50 GB"),
    "unpacked": (
        lambda _: zip_that_claims("a.zip", [30 * GB, 30 * GB]),
        [*IMPORT, "a.zip"],
        "50 GB",
    ),
    "entries": (
        lambda _: zip_of_empty_files("a.zip", 10**6 + 1),
        [*IMPORT, "a.zip"],
        "1000000 files",
    ),
}


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=pytest.mark.trainer if "recipe" in name else ()) for name in CASES],
)
def test_input_past_a_limit_is_refused(name, photo):
    make, arguments, words = CASES[name]
    make_data_set("study", photo, count=1)
    make(photo)
    cap = 2 * GB if arguments[0] == "train" else GB  # LibTorch alone maps most of a gigabyte.
    # Seconds of CPU, which other work on the machine does not use up.
    command = ["prlimit", f"--as={cap}", "--cpu=5", FOVEA, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode in (1, 2) and words in done.stderr, done.stderr
    assert not Path("set").exists()


def test_a_list_that_never_ends_is_refused():
    with subprocess.Popen(["yes", "a.jpg"], stdout=subprocess.PIPE) as endless:
        command = ["prlimit", f"--as={3 * GB}", FOVEA, *PREDICT, "--files-from=-"]
        done = subprocess.run(command, stdin=endless.stdout, capture_output=True, text=True)
    assert done.returncode in (1, 2) and "1 GB" in done.stderr, done.stderr


def test_an_upload_past_the_limit_is_refused_by_its_header():
    with serving() as (_, port):
        status, body = ask(port, "/v1/predict", b"", **{"Content-Length": 10**12})
        assert status == 413 and "--max-body-mb" in json.loads(body)["error"]
        assert ask(port, "/v1/predict", (bytes(1 << 20) for _ in range(65)))[0] == 413
        assert ask(port, "/v1/predict", png_that_claims(25_000, 20_001))[0] == 413
        assert ask(port, "/v2/predict", b"", **{"Content-Length": 10**12})[0] == 404

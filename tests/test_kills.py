"""A run that is killed, or meets a full disk, loses nothing, and a second run finishes its job."""

import hashlib
import io
import json
import random
import shutil
import signal
import subprocess
import time
import zipfile
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from helpers import FOVEA, PHOTO, ROOT, files_in, fovea, make_data_set, write

# Each job writes below work/, which starts as a copy of before/, and returns its arguments.


@pytest.fixture
def predicting(photo):
    Path("in").mkdir()
    for i in range(24):
        photo.resize((400 + 8 * i, 300)).save(f"in/{i}.jpg")
    call = ["predict", "in", "--write=map,overlay,density", "--threads=2"]
    fovea(*call, "--model=centre", "-o", "before/out")
    return [*call, "--resume", "-o", "work/out"]


@pytest.fixture
def training(hub, photo, monkeypatch):
    """It downloads its backbone, and replaces an older model."""
    make_data_set("data/study", photo)
    write("before/model", (ROOT / "models/centre.safetensors").read_bytes())
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("work/cache").absolute()))
    return ["train", "r.toml", "--data-root=data", "--threads=1", "--resume", "-o", "work/model"]


def packed_study():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for i in range(60):
            archive.write(PHOTO, f"images/{i}.jpg")
        gaze = np.random.default_rng(1).integers(512, size=(30_000, 2))
        rows = [f"{n % 60}.jpg,{x},{y}" for n, (x, y) in enumerate(gaze)]
        archive.writestr("gaze.csv", "\n".join(["image,x,y", *rows]))
    return packed.getvalue()


@pytest.fixture
def importing():
    write("study.zip", packed_study())
    write("before/notes.txt", "kept")
    return ["data", "import", "study.zip", "-o", "work/set"]


@pytest.fixture
def downloading(host):
    host.content = packed_study()
    url = f"http://127.0.0.1:{host.server_port}/a.zip"
    entry = {"file": "a.zip", "url": url, "md5": hashlib.md5(host.content).hexdigest()}
    write("sets.json", json.dumps({"study": [entry]}))
    write("before/notes.txt", "kept")
    return ["data", "fetch", "study", "--catalogue=sets.json", "-o", "work/set"]


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in files_in(folder)}


def start_afresh():
    shutil.rmtree("work", ignore_errors=True)
    shutil.copytree("before", "work")


def partials(folder="work"):
    return list(Path(folder).rglob("*.part"))


class Job:
    def __init__(self, name, arguments):
        self.name, self.command = name, [FOVEA, *arguments]
        start_afresh()
        start = time.monotonic()
        fovea(*arguments)
        self.seconds = time.monotonic() - start
        self.before, self.whole = contents("before"), contents("work")

    def start(self, signals="--default-signal"):
        """A shell's background job ignores SIGINT, and would pass that on to fovea."""
        start_afresh()
        return subprocess.Popen(["env", signals, *self.command], stdout=subprocess.DEVNULL)

    def assert_nothing_is_lost_or_partial(self, folder):
        found = contents(folder)
        assert self.before.keys() <= found.keys()
        # A checkpoint and its log are of an earlier step. Resuming from them shows them whole.
        for name in found.keys() - {"model.checkpoint", "model.log.csv", "model.curves.svg"}:
            if ".part" not in name and name != "set.download/a.zip":
                assert found[name] in (self.before.get(name), self.whole.get(name)), name
        if Path(folder, "set").exists():
            assert self.whole.keys() <= found.keys()

    def assert_finished(self, folder):
        found = contents(folder)
        names = found.keys() | self.whole.keys()
        assert [name for name in names if found.get(name) != self.whole.get(name)] == []
        assert partials(folder) == []


TRAINING = pytest.param("training", marks=pytest.mark.trainer)


@pytest.fixture(params=["predicting", TRAINING, "importing", "downloading"])
def job(request, in_scratch_folder):
    return Job(request.param, request.getfixturevalue(request.param))


def wait_until_writing(process):
    while process.poll() is None and not any(map(holds_bytes, partials())):
        pass


def holds_bytes(path):
    try:
        return path.stat().st_size > 0
    except FileNotFoundError:
        return False


def test_kills_at_random_moments(job, full):
    moments = random.Random(1)
    kills = midway = 0
    for attempt in count():
        assert attempt < 500, f"of {kills} kills, {midway} came in the middle of a write"
        with job.start() as process:
            # After a miss the moments come sooner, in case the timed run was a slow one.
            time.sleep(moments.uniform(0, job.seconds) * ((1 + kills) / (1 + attempt)) ** 0.5)
            if kills % 2:
                wait_until_writing(process)
            process.kill()
        if process.returncode == 0:
            continue
        assert process.returncode == -signal.SIGKILL
        midway += any(map(holds_bytes, partials()))
        job.assert_nothing_is_lost_or_partial("work")
        shutil.rmtree("work/set", ignore_errors=True)  # One that is whole would be refused.
        fovea(*job.command[1:])
        job.assert_finished("work")
        kills += 1
        if kills >= (50 if full else 2) and midway >= (10 if full else 1):
            break


ON_A_SMALL_DISK = """
    mount -t tmpfs tmpfs work && cp -a before/. work || exit 1
    mount -o remount,size=$(($(du -sk work | cut -f1) + $0))k work || exit 1
    "$@"; echo "status $?"
    cp -a work when-full && mount -o remount,size=500m work && "$@" && cp -a work afterwards
"""


def test_a_full_disk_stops_the_run(job, full):
    alone = ["unshare", "--map-root-user", "--mount"]
    trial = [*alone, "mount", "-t", "tmpfs", "tmpfs", "work"]
    if not shutil.which("unshare") or subprocess.run(trial).returncode != 0:
        pytest.skip("needs a mount namespace")
    # Prediction replaces files, so it needs room for only one more.
    needed = 400 if job.name == "predicting" else sum(map(len, job.whole.values())) // 1100
    sizes = random.Random(1)
    for _ in range(10 if full else 1):
        free = str(sizes.randrange(needed))
        command = [*alone, "sh", "-c", ON_A_SMALL_DISK, free, *job.command]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert "status 1" in done.stdout and done.stderr.count("the disk is full") == 1
        job.assert_nothing_is_lost_or_partial("when-full")
        assert [path for path in partials("when-full") if path.name != "a.zip.part"] == []
        job.assert_finished("afterwards")
        shutil.rmtree("when-full")
        shutil.rmtree("afterwards")


def test_ctrl_c_stops_the_run_and_leaves_no_partial_file(job, full):
    stopped = 0
    for _ in range(100):
        with job.start() as process:
            wait_until_writing(process)
            process.send_signal(signal.SIGINT)
            process.wait(5)
        assert process.returncode in (0, -signal.SIGINT)
        job.assert_nothing_is_lost_or_partial("work")
        assert [path for path in partials() if path.name != "a.zip.part"] == []
        stopped += contents("work") != job.whole
        if stopped == (10 if full else 1):
            break
    assert stopped


def test_a_signal_that_was_ignored_stays_ignored(predicting):
    job = Job("predicting", predicting)
    with job.start("--ignore-signal=HUP") as process:
        wait_until_writing(process)
        process.send_signal(signal.SIGHUP)
    assert process.returncode == 0
    job.assert_finished("work")


def test_results_that_cannot_be_printed_are_an_error():
    with Path("/dev/full").open("w") as disk:
        command = [FOVEA, "regions", PHOTO, "--json"]
        done = subprocess.run(command, stdout=disk, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "standard output" in done.stderr

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import FOVEA, files_in, fovea, make_data_set, write
from safetensors.numpy import load_file

pytestmark = pytest.mark.trainer

# vgg16-fusion has no batch norm or dropout. Of five pictures, each epoch's last batch has one,
# which leaves a process with none.
RECIPE = """
batch = {batch}
optimiser = "sgd"
precision = "fp32"
storage = "fp32"
checkpoint_every = 4
network.name = "vgg16-fusion"
input = {{ width = 32, height = 32 }}
augment.crop = 0.8
data = [{{ name = "study" }}]
validation.data = ["study"]
[[stage]]
name = "some"
steps = 12
rates = {{ "decoder.1" = 0.1, "backbone.features.2" = 0.1 }}
"""
OPTIONS = ["--data-root=data", "--threads=1", "--device=cpu"]
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1"]
MPIRUN += ["--mca", "btl", "self,sm"]
TRAINER = FOVEA.with_name("fovea-train")


@pytest.fixture(autouse=True)
def study(in_scratch_folder, photo):
    make_data_set("data/study", photo, count=5)
    write("2.toml", RECIPE.format(batch=2))
    write("4.toml", RECIPE.format(batch=4))


def pair(model, *more):
    return [*MPIRUN, "-n", "2", TRAINER, "2.toml", "-o", model, *OPTIONS, *more]


def test_two_processes_end_at_the_weights_of_one_with_twice_the_batch():
    alone = fovea("train", "4.toml", "-o", "alone/m", *OPTIONS).stdout
    # Each is told of another folder, to show who writes.
    ranks = [["-n", "1", TRAINER, "2.toml", "-o", f"rank{i}/m", *OPTIONS] for i in (0, 1)]
    done = subprocess.run([*MPIRUN, *ranks[0], ":", *ranks[1]], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout == alone.replace("alone", "rank0")
    assert files_in("rank0") == files_in("alone") and not Path("rank1").exists()

    fovea("train", "2.toml", "-o", "half", *OPTIONS)
    one, two, half = (load_file(file) for file in ("alone/m", "rank0/m", "half"))
    assert max(np.abs(one[name] - two[name]).max() for name in one) < 1e-5
    assert max(np.abs(one[name] - half[name]).max() for name in one) > 1e-3


def process_of_rank(rank, launcher):
    threads = Path(f"/proc/{launcher}/task").glob("*/children")
    for child in " ".join(thread.read_text() for thread in threads).split():
        if f"\0PMIX_RANK={rank}\0" in Path(f"/proc/{child}/environ").read_text():
            return int(child)


def test_a_run_resumes_after_a_process_is_killed():
    subprocess.run(pair("unbroken"), check=True)
    with subprocess.Popen(pair("broken")) as running:
        while not Path("broken.checkpoint").exists() and running.poll() is None:
            time.sleep(0.005)
        os.kill(process_of_rank(1, running.pid), signal.SIGKILL)
    assert running.returncode != 0 and not Path("broken").exists()
    error = fovea("train", "2.toml", "-o", "broken", *OPTIONS, "--resume", status=2).stderr
    assert "number of processes" in error
    subprocess.run(pair("broken", "--resume"), check=True)
    assert Path("broken").read_bytes() == Path("unbroken").read_bytes()

import csv
import json
import shutil
import subprocess
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    FOVEA,
    HUB_FILE,
    PHOTO,
    RECIPE,
    ROOT,
    correlation,
    densities,
    files_in,
    fovea,
    make_data_set,
    stderr_on_terminal,
    write,
)
from safetensors import safe_open
from safetensors.numpy import load_file, save

pytestmark = pytest.mark.plain_build

TRAIN = ["train", "r.toml", "--data-root", "data", "-o"]


@pytest.fixture(autouse=True)
def study(in_scratch_folder, photo):
    make_data_set("data/study", photo)
    write("r.toml", RECIPE.format(weights=""))


def has_pretrained_stem(model):
    stem = "backbone.conv_stem.weight"
    return np.array_equal(
        load_file(model)[stem], load_file(ROOT / "models/default.safetensors")[stem]
    )


def test_a_killed_run_resumes_to_the_same_file(hub):
    fovea(*TRAIN, "unbroken")
    with subprocess.Popen([FOVEA, *TRAIN, "broken"], stdout=subprocess.DEVNULL) as running:
        while not Path("broken.checkpoint").exists() and running.poll() is None:
            time.sleep(0.005)
        running.kill()
    assert not Path("broken").exists()
    assert "--resume" in fovea(*TRAIN, "broken", status=2).stderr
    fovea(*TRAIN, "broken", "--resume")
    assert Path("broken").read_bytes() == Path("unbroken").read_bytes()


def test_a_run_leaves_a_model_that_says_where_it_came_from_and_a_log():
    assert "/12" in stderr_on_terminal(*TRAIN, "models/mine", "--steps=12")
    fovea("predict", PHOTO, "-o", "out", "--model", "models/mine")
    with safe_open("models/mine", "numpy") as model:
        provenance = json.loads(model.metadata()["provenance"])
    assert provenance["recipe"] == Path("r.toml").read_text()
    assert provenance["data"] == [{"name": "study", "images": 4}]
    rows = list(csv.DictReader(Path("models/mine.log.csv").read_text().splitlines()))
    assert [row["stage"] for row in rows] == ["'=frozen"] * 5 + ["tuned"] * 7
    assert [row["step"] for row in rows if row["nss study"]] == ["10"]


def test_a_backbone_is_downloaded_once(hub):
    fovea(*TRAIN, "first", "--steps=1")
    shutil.rmtree("served/owner")
    fovea(*TRAIN, "second", "--steps=1")
    assert has_pretrained_stem("first") and has_pretrained_stem("second")


def test_a_backbone_comes_from_a_folder(hub):
    shutil.move(Path(HUB_FILE).parent, "folder")
    fovea(*TRAIN, "model", "--steps=1", "--backbone=folder")
    assert has_pretrained_stem("model")
    assert files_in("cache") == []


@pytest.mark.parametrize(("served", "cause"), [(None, "404"), (b"something else", "SHA-256")])
def test_a_failed_download_says_what_to_do_and_caches_nothing(hub, served, cause):
    Path(HUB_FILE).unlink()
    if served:
        write(HUB_FILE, served)
    error = fovea(*TRAIN, "model", status=2).stderr
    assert cause in error and "by hand" in error
    assert files_in("cache") == []


def test_deepnets_first_layers_come_from_a_file():
    shapes = {"conv1": (96, 3, 7, 7), "conv2": (256, 96, 5, 5), "conv3": (512, 256, 3, 3)}
    tensors = {
        f"{name}.weight": np.full(shape, 2**-9, np.float32) for name, shape in shapes.items()
    }
    tensors |= {f"{name}.bias": np.ones(shape[0], np.float32) for name, shape in shapes.items()}
    write("first.safetensors", save(tensors))
    recipe = """batch = 1
        network.name = "{}"
        data = [{{ name = "study" }}]
        stage = [{{ name = "last", steps = 1, rates = {{ "{}" = 1e-3 }} }}]
    """
    write("r.toml", recipe.format("deepnet", "decoder.up") + "input = { width = 32, height = 32 }")
    fovea(*TRAIN, "model", "--backbone=first.safetensors")
    trained = load_file("model")
    assert all(np.array_equal(trained[f"backbone.{name}"], tensors[name]) for name in tensors)
    write("r.toml", recipe.format("mr-cnn", "dense"))
    assert (
        "no pretrained layers"
        in fovea(*TRAIN, "other", "--backbone=first.safetensors", status=2).stderr
    )


def test_wrong_calls(monkeypatch):
    assert "--data-root" in fovea("train", "r.toml", "-o", "model", status=2).stderr
    assert "is not a model" in fovea(*TRAIN, "r.toml", status=2).stderr
    assert "is a folder" in fovea(*TRAIN, "data", status=2).stderr
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "make trainer-cuda" in fovea(*TRAIN, "model", "--device=cuda", status=2).stderr


def test_a_teacher_labels_pictures_and_layouts_once_and_int8_is_calibrated(photo):
    Path("data/plain/images").mkdir(parents=True)
    photo.save("data/plain/images/a.png")
    more = """
        [[data]]
        name = "plain"
        gaze = false
        [layouts]
        count = 3
        [teacher]
        model = "default"
        [int8]
        pictures = 6
    """
    fovea(*TRAIN, "uncalibrated", "--steps=1")
    assert "[int8]" in fovea("bench", "--model=uncalibrated", "--precision=int8", status=2).stderr
    write("r.toml", RECIPE.format(weights="") + more)
    fovea(*TRAIN, "first", "--steps=12")
    assert len(files_in("cache/fovea/lessons")) == 4 + 1 + 3
    fovea(*TRAIN, "second", "--steps=12")
    assert Path("first").read_bytes() == Path("second").read_bytes()
    exact, quick = (
        densities(PHOTO, "--model=first", f"--precision={p}")[0] for p in ("fp32", "int8")
    )
    assert correlation(exact, quick) > 0.99 and not np.array_equal(exact, quick)


@pytest.mark.parametrize("name", ["default", "best"])
def test_a_bundled_model_is_small_and_came_from_its_recipe(name):
    file = ROOT / f"models/{name}.safetensors"
    assert file.stat().st_size <= 12e6
    with safe_open(file, "numpy") as model:
        recipe = json.loads(model.metadata()["provenance"])["recipe"]
    assert tomllib.loads(recipe) == tomllib.loads((ROOT / f"recipes/{name}.toml").read_text())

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
    blank_picture,
    correlation,
    densities,
    files_in,
    fovea,
    make_data_set,
    stderr_on_terminal,
    write,
)
from PIL import Image
from safetensors import safe_open
from safetensors.numpy import load_file, save

pytestmark = pytest.mark.trainer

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


def test_a_run_that_was_stopped_early_is_not_overwritten():
    fovea(*TRAIN, "model", "--steps=2")
    before = Path("model.checkpoint").read_bytes()
    assert "stopped at step 2" in fovea(*TRAIN, "model", status=2).stderr
    assert Path("model.checkpoint").read_bytes() == before


def paint(file):
    """Changes a few pixels, and not the size."""
    picture = Image.open(file)
    picture.paste("white", (0, 0, 2, 2))
    picture.save(file)


def swap_teacher():
    shutil.copy(ROOT / "tests/stored/2/model.safetensors", "teacher")


def move_a_fixation():
    table = Path("data/study/fixations.csv")
    write(table, table.read_text().replace(",p0", "1,p0", 1))


@pytest.mark.parametrize(
    ("what", "change"),
    [
        ("pictures", lambda: paint("data/study/images/0.png")),
        ("maps", lambda: paint("data/mapped/maps/a.png")),
        ("fixations", move_a_fixation),
        ("blur", lambda: write("data/study/dataset.json", '{"name": "study", "sigma_px": 7}')),
        ("teacher", swap_teacher),
    ],
)
def test_resuming_notices_what_has_changed(what, change):
    for part in ("images", "maps"):
        blank_picture(f"data/mapped/{part}/a.png", (60, 40))
    shutil.copy(ROOT / "tests/stored/1/model.safetensors", "teacher")
    more = '[[data]]\nname = "mapped"\n[teacher]\nmodel = "teacher"'
    write("r.toml", RECIPE.format(weights="") + more)
    fovea(*TRAIN, "model", "--steps=1")
    change()
    assert f"other data (the {what})" in fovea(*TRAIN, "model", "--resume", status=2).stderr


def test_two_drafts_that_differ_in_a_detail_each_get_their_own_label():
    for draft in ("a", "b"):
        blank_picture(f"data/drafts/images/{draft}.png", (1280, 800))
    picture = Image.open("data/drafts/images/b.png")
    picture.paste((140, 140, 140), (600, 400, 603, 403))
    picture.save("data/drafts/images/b.png")
    more = '[[data]]\nname = "drafts"\ngaze = false\n[teacher]\nmodel = "default"'
    write("r.toml", RECIPE.format(weights="") + more)
    fovea(*TRAIN, "model", "--steps=8")
    assert len(files_in("cache/fovea/features")) == 4 + 2


def normalisation(model):
    with safe_open(model, "numpy") as file:
        stage = json.loads(file.metadata()["input"])
    return stage["mean"], stage["deviation"]


def test_a_backbones_own_normalisation_is_used_and_survives_a_resume(hub):
    assert "no config.json" in fovea(*TRAIN, "plain", "--steps=1").stderr
    assert normalisation("plain")[0] == pytest.approx([0.485, 0.456, 0.406])

    config = Path(HUB_FILE).with_name("config.json")
    write(config, '{"pretrained_cfg": {"mean": [0.5, 0.5, 0.5], "std": [0.5, 0.25, 1]}}')
    fovea(*TRAIN, "model", "--steps=1")
    shutil.rmtree("cache")
    write(config, "<html>")
    fovea(*TRAIN, "model", "--steps=2", "--resume")
    assert normalisation("model") == ([0.5] * 3, [0.5, 0.25, 1])

    assert "Give mean and deviation" in fovea(*TRAIN, "own", "--steps=1", status=2).stderr
    given = "[input]\nmean = [0, 0, 0]\ndeviation = [1, 1, 1]"
    write("r.toml", Path("r.toml").read_text().replace("[input]", given))
    fovea(*TRAIN, "own", "--steps=1")
    assert normalisation("own") == ([0] * 3, [1] * 3)


@pytest.mark.parametrize("task", ["0", "1"])
def test_tasks_of_srun_without_pmix_are_refused_but_a_batch_script_is_not(task, monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "2")
    monkeypatch.setenv("SLURM_PROCID", "0")
    fovea(*TRAIN, "script", "--steps=1")
    monkeypatch.setenv("SLURM_STEP_NUM_TASKS", "2")
    monkeypatch.setenv("SLURM_PROCID", task)
    assert "--mpi=pmix" in fovea(*TRAIN, "models/task", status=2).stderr
    assert not Path("models").exists()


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


def test_a_teacher_labels_each_of_a_few_cutmix_pictures_once():
    recipe = RECIPE.format(weights="").replace('name = "study"', 'name = "study"\ncutmix = 1')
    write("r.toml", recipe + '[teacher]\nmodel = "default"\nviews = 2')
    fovea(*TRAIN, "model")
    assert len(files_in("cache/fovea/features")) == 4 * 2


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
    assert len(files_in("cache/fovea/features")) == 4 + 1 + 3
    fovea(*TRAIN, "second", "--steps=12")
    fovea(*TRAIN, "uncached", "--steps=12", "--cache-gb=0")
    assert files_in("cache/fovea/features") == []
    assert len({Path(file).read_bytes() for file in ("first", "second", "uncached")}) == 1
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

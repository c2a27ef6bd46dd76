"""The weights that ship for the published networks. Three download VGG-16 into the user's cache."""

import json
import shutil
import subprocess
import tomllib
from pathlib import Path

import numpy as np
import pytest
from helpers import FOVEA, NETWORKS, PHOTO, ROOT, correlation, densities, fovea, predict
from PIL import Image
from safetensors import safe_open

pytestmark = pytest.mark.plain_build

ON_VGG16 = ["vgg16-fusion", "segnet", "dva"]


def metadata(name):
    with safe_open(ROOT / f"models/{name}.safetensors", "numpy") as model:
        return model.metadata()


@pytest.fixture
def options(name, request):
    backbone = ["--backbone", request.getfixturevalue("vgg16")] if name in ON_VGG16 else []
    return ["--model", name, *backbone]


def test_together_they_take_under_40_megabytes():
    assert sum((ROOT / f"models/{name}.safetensors").stat().st_size for name in NETWORKS) < 40e6


@pytest.mark.parametrize("name", NETWORKS)
def test_it_came_from_its_recipe_and_is_the_file_that_was_scored(name):
    stored = metadata(name)
    recipe = tomllib.loads(json.loads(stored["provenance"])["recipe"])
    current = tomllib.loads((ROOT / f"recipes/{name}.toml").read_text())
    assert recipe | {"hints": None} == current | {"hints": None}  # They name layers of `default`.
    assert "input" not in recipe  # So it has the paper's size.
    figures = json.loads((ROOT / f"results/{name}.json").read_text())
    assert figures["training"]["crc32"] == stored["crc32"]
    assert figures["parameters"] == NETWORKS[name]


@pytest.mark.parametrize("name", NETWORKS)
def test_it_finds_the_face_and_int8_agrees_with_floats(name, options):
    (line,) = predict(PHOTO, "--write=density,mask", "--precision=int8", *options)
    quick = np.load(line["outputs"]["density"])
    face = np.s_[60:190, 160:290]
    assert quick[face].mean() > 2 * quick.mean()
    if name in ("vgg16-fusion", "segnet"):
        mask = np.asarray(Image.open(line["outputs"]["mask"])) > 0
        assert 0.005 < mask.mean() < 0.06 and mask[face].sum() > 0.3 * mask.sum()

    (exact,) = densities(PHOTO, "--precision=fp32", *options)
    assert correlation(exact, quick) > 0.98


def test_deepnets_map_has_no_light_rim():
    (density,) = densities(PHOTO, "--model=deepnet")

    def ring(depth):
        inside = density[depth : -depth or None, depth : -depth or None]
        return np.concatenate([inside[0], inside[-1], inside[:, 0], inside[:, -1]]).mean()

    assert ring(0) < ring(8) < density.mean()


@pytest.mark.plain_build
def test_the_weights_are_found_beside_a_program_that_has_moved(monkeypatch):
    Path("prefix/bin").mkdir(parents=True)
    moved = Path(shutil.copy(FOVEA, "prefix/bin")).absolute()
    shutil.copytree(FOVEA.parents[1] / "lib", "prefix/lib")
    monkeypatch.setenv("PATH", str(moved.parent))
    monkeypatch.setenv("LD_PRELOAD", str(Path("prefix/lib/libfovea.so").absolute()))
    command = ["fovea", "predict", PHOTO, "-o", "out", "--model=shallownet"]
    alone = subprocess.run(command, capture_output=True, text=True)
    assert alone.returncode == 2 and "share/fovea/weights/shallownet.safetensors" in alone.stderr
    Path("prefix/share/fovea/weights").mkdir(parents=True)
    shutil.copy(ROOT / "models/shallownet.safetensors", "prefix/share/fovea/weights")
    subprocess.run(command, check=True)


def test_they_are_listed_as_our_retrainings_with_their_data():
    listed = {model["name"]: model for model in json.loads(fovea("models", "--json").stdout)}
    for name in NETWORKS:
        assert listed[name]["description"].startswith("Our retraining")
        assert "salicon-more/train" in listed[name]["training"]
        assert "dut-omron/train, model-labelled by best" in listed[name]["training"]
    assert listed["dva"]["training"] in fovea("models").stdout

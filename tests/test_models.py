"""The published networks and the classical methods, by name."""

import csv
import json
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    DATA,
    NETWORKS,
    PHOTO,
    ROOT,
    correlation,
    densities,
    evaluate,
    fovea,
    make_data_set,
    needs_shared,
    predict,
    write,
)
from PIL import Image, ImageDraw
from safetensors.numpy import load_file

BOTTOM_UP = ["itti", "gbvs", "aim", "judd", "spectral-residual"]
CLASSICAL = [*BOTTOM_UP, "centre"]

RECIPE = """
batch = 2
[network]
name = "vgg16-fusion"
[input]
width = 32
height = 32
[[data]]
name = "study"
[validation]
data = ["study"]
[[stage]]
name = "heads"
steps = 12
rates = { "decoder.1" = 2e-3, "decoder.2" = 1e-3 }
"""


def models():
    return {model["name"]: model for model in json.loads(fovea("models", "--json").stdout)}


def test_models_lists_what_is_ready():
    listed = models()
    downloading = {name for name in listed if not listed[name]["ready"]}
    assert downloading == {"best", "vgg16-fusion", "segnet", "dva"}
    assert {name: listed[name]["parameters"] for name in NETWORKS} == NETWORKS
    assert str(listed["default"]["parameters"]) in fovea("models").stdout


@pytest.mark.trainer
def test_a_users_own_training_takes_the_place_of_ours(photo, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "Ann's files"))
    make_data_set("DATA/study", photo)
    write("recipes/vgg16-fusion.toml", RECIPE)
    named = ["--model=vgg16-fusion", "--precision=fp32"]
    ours = models()["vgg16-fusion"]
    file = ours["file"]
    fovea("train", "recipes/vgg16-fusion.toml", "-o", file, "--data-root=DATA")
    theirs = models()["vgg16-fusion"]
    assert theirs["ready"] and theirs["user_trained"] and not ours["user_trained"]
    assert theirs["description"].startswith("Your own training")
    assert theirs["training"] == "Learned from study."
    assert "Your own training" in fovea("eval", "--data=DATA/study", *named).stdout

    rows = list(csv.DictReader(Path(f"{file}.log.csv").read_text().splitlines()))
    assert float(rows[-1]["loss"]) < float(rows[0]["loss"])
    assert {"Loss", "Pixel accuracy", "NSS"} <= set(
        ET.parse(f"{file}.curves.svg").getroot().itertext()
    )

    # Its own mask is written and scored, and the map is scored as a plain one.
    lines = predict("DATA/study/images", "--write=density,mask", *named)
    density = np.load(lines[0]["outputs"]["density"])
    mask = np.asarray(Image.open(lines[0]["outputs"]["mask"])) > 0
    assert mask.any() and (mask != (density > (density.min() + density.max()) / 2)).mean() > 0.01
    own, maps, masks = evaluate("DATA/study", *named, "--maps=out/density", "--maps=out/mask")[
        "results"
    ]
    assert own["mean"]["cc"] == pytest.approx(maps["mean"]["cc"], abs=1e-5)
    assert own["mean"]["accuracy"] == pytest.approx(masks["mean"]["accuracy"])

    picture = lines[0]["image"]
    assert np.allclose(densities(picture, *named, "--branches=5,4,3,2,1")[0], density, rtol=1e-3)
    assert not np.allclose(densities(picture, *named, "--branches=3,4,5")[0], density, rtol=1e-3)
    assert "1 to 5" in fovea("bench", *named, "--branches=6", status=2).stderr


def test_a_damaged_file_of_the_users_is_not_skipped():
    write(models()["shallownet"]["file"], "damaged")
    assert not models()["shallownet"]["ready"]
    error = fovea("predict", PHOTO, "-o", "out", "--model=shallownet", status=2).stderr
    assert "home/fovea/models/shallownet.safetensors" in error


@pytest.mark.parametrize("name", ["default", "itti"])
def test_only_a_mean_of_branches_has_branches(name):
    assert (
        "Leave out --branches" in fovea("bench", "--model", name, "--branches=1", status=2).stderr
    )


@pytest.mark.parametrize("name", BOTTOM_UP)
def test_a_lone_spot_stands_out(name):
    noise = np.random.default_rng(1).normal(110, 3, (300, 400, 1))
    picture = Image.fromarray(noise.repeat(3, axis=2).astype(np.uint8))
    ImageDraw.Draw(picture).ellipse((260, 90, 290, 120), "yellow")
    picture.save("spot.png")
    (line,) = predict("spot.png", "--model", name)
    assert np.hypot(line["focus"]["x"] - 275, line["focus"]["y"] - 105) < 25


@pytest.mark.parametrize("name", CLASSICAL)
def test_any_shape_and_a_flat_picture_give_a_density(name, photo):
    sizes = [(1, 1), (2, 3), (900, 1), (7, 600), (33, 20)]
    for i, size in enumerate(sizes):
        photo.resize(size).save(f"{i}.png")
    Image.new("RGB", (90, 60), "teal").save("flat.png")
    *shapes, flat = densities(*(f"{i}.png" for i in range(len(sizes))), "flat.png", "--model", name)
    assert [density.shape[::-1] for density in shapes] == sizes
    assert all(d.min() >= 0 and d.sum() == pytest.approx(1, abs=1e-4) for d in [*shapes, flat])
    if name in ("aim", "spectral-residual", "itti"):
        assert flat.min() == flat.max()


@needs_shared
@pytest.mark.parametrize(
    ("name", "auc", "nss"),
    [
        ("itti", 0.751, 0.98),
        ("gbvs", 0.819, 1.36),
        ("judd", 0.823, 1.28),
        ("spectral-residual", 0.680, 0.68),
        ("centre", 0.810, 1.32),
    ],
)
@pytest.mark.plain_build
def test_it_scores_as_an_independent_implementation_does(name, auc, nss):
    mean = evaluate(DATA / "mit1003/val", "--model", name, "--metrics=auc,nss")["results"][0][
        "mean"
    ]
    assert mean["auc"] == pytest.approx(auc, abs=0.01)
    assert mean["nss"] == pytest.approx(nss, abs=0.05)


def test_centre_and_judd_are_fitted_to_a_study(photo):
    make_data_set("study", photo)
    for name in ("centre", "judd"):
        for threads in (1, 2):
            fovea("fit", name, "--data=study", "-o", f"{threads}.safetensors", "--threads", threads)
        assert Path("1.safetensors").read_bytes() == Path("2.safetensors").read_bytes()
        scores = evaluate("study", "--model=1.safetensors", "--model", name, "--metrics=auc")
        fitted, bundled = (result["mean"]["auc"] for result in scores["results"])
        assert fitted > max(bundled, 0.9)
    assert (
        "aim, judd or centre"
        in fovea("fit", "itti", "--data=study", "-o", "i.safetensors", status=2).stderr
    )


def test_the_bundled_basis_of_aim_separates_a_photographs_patches(photo):
    basis = load_file(ROOT / "models/aim.safetensors")["basis.weight"]
    patches = np.lib.stride_tricks.sliding_window_view(np.asarray(photo) / 255, (21, 21), (0, 1))
    outputs = patches[::4, ::4].reshape(-1, basis[0].size) @ basis.reshape(25, -1).T
    assert np.abs(np.corrcoef(outputs.T) - np.eye(25)).mean() < 0.15


def test_a_plain_map_is_submitted_to_mit300_as_it_is():
    (line,) = predict(PHOTO, "--model=spectral-residual", "--write=mit300,density")
    assert correlation(*map(np.load, line["outputs"].values())) > 0.9999


def test_the_results_page_is_what_its_figures_give():
    subprocess.run([sys.executable, ROOT / "bench/results.py", "--docs=."], check=True)
    assert Path("results.md").read_text() == (ROOT / "docs/results.md").read_text()
    assert Image.open("results.jpg").size == Image.open(ROOT / "docs/results.jpg").size

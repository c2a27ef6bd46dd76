import json
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, correlation, densities, fovea, make_data_set, needs_shared, write
from PIL import Image


def evaluate(data, *arguments):
    done = fovea("eval", "--data", data, "--model", "default", "--json", *arguments)
    return json.loads(done.stdout)["results"][0]


def blur(values, sigma, border):
    radius = round(4 * sigma)
    kernel = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    values = np.pad(values, radius, border)
    for axis in (0, 1):
        values = np.apply_along_axis(np.convolve, axis, values, kernel, "valid")
    return values


def test_scores_are_those_of_the_densities_that_predict_writes(photo):
    make_data_set("study", photo)
    result = evaluate("study")
    density = densities("study/images")[0].astype(float)
    x, y = np.loadtxt("study/fixations.csv", delimiter=",", skiprows=1, usecols=(1, 2))[:20].T
    at = (y.astype(int), x.astype(int))
    counts = np.zeros_like(density)
    np.add.at(counts, at, 1)
    assert result["images"]["0"] == pytest.approx(
        {
            "nss": (density[at].mean() - density.mean()) / density.std(),
            "auc": np.mean([np.mean(density < value) for value in density[at]]),
            "cc": correlation(blur(density, 6, "constant"), blur(counts, 6, "symmetric")),
            "ig": np.log2(density[at] * density.size).mean(),
        },
        abs=1e-3,
    )
    scores = [image["nss"] for image in result["images"].values()]
    assert result["mean"]["nss"] == pytest.approx(np.mean(scores))
    table = fovea("eval", "--data=study", "--model=default", "--metrics=nss").stdout
    assert table.split()[-2:] == ["default", f"{np.mean(scores):.3f}"]


def test_a_set_of_maps_has_only_cc_and_no_blur(photo):
    Path("set/images").mkdir(parents=True)
    Path("set/maps").mkdir()
    photo.save("set/images/a.png")
    (density,) = densities("set/images")
    Image.fromarray((density / density.max() * 1000).astype(np.uint16)).save("set/maps/a.png")
    assert evaluate("set")["mean"] == pytest.approx({"cc": 1}, abs=1e-4)
    done = fovea("eval", "--data=set", "--model=default", "--metrics=nss", status=2)
    assert "nss needs fixations.csv" in done.stderr


def test_what_is_left_out_is_reported(photo):
    make_data_set("study", photo)
    write("study/fixations.csv", "image,x,y\n0.png,5,5\n0.png,9,9\n1.png,-1,5\n")
    done = fovea("eval", "--data=study", "--model=default", "--json")
    assert list(json.loads(done.stdout)["results"][0]["images"]) == ["0"]
    assert "outside their picture: 1" in done.stderr and "no fixation: 3" in done.stderr


def test_a_damaged_picture_gives_no_score(photo):
    make_data_set("study", photo)
    write("study/images/2.png", Path("study/images/2.png").read_bytes()[:9000])
    done = fovea("eval", "--data=study", "--model=default", status=2)
    assert done.stdout == "" and "2.png" in done.stderr


@needs_shared
@pytest.mark.parametrize(("name", "least"), [("mit1003", 2.2), ("osie", 2.6), ("eyecrowd", 1.9)])
def test_the_default_model_is_accurate_in_every_precision(name, least):
    auto, exact = (
        evaluate(DATA / name / "val", "--metrics=nss", "--precision", precision)["mean"]["nss"]
        for precision in ("auto", "fp32")
    )
    assert auto >= least
    assert auto == pytest.approx(exact, abs=0.02)

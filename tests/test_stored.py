"""What earlier releases wrote. The files in tests/stored are never changed."""

import json

import numpy as np
import pytest
from helpers import ROOT, densities, fovea, import_set, predict, read_rows

STORED = ROOT / "tests/stored"


@pytest.mark.parametrize("version", ["1", "2", "3", "4"])
def test_a_model_file_predicts_as_it_did(version):
    model = STORED / version / "model.safetensors"
    (density,) = densities(STORED / "1/picture.png", "--model", model, "--precision=fp32")
    assert np.allclose(density, np.load(STORED / version / "density.npy"), rtol=1e-3, atol=0)


def test_a_model_file_finds_the_heads_that_it_did():
    model = STORED / "4/model.safetensors"
    (line,) = predict(STORED / "1/picture.png", "--model", model, "--precision=fp32")
    assert {"x": 7, "y": 21, "width": 36, "height": 20, "score": 0.46} in line["heads"]


def test_a_data_set_opens_whole():
    assert json.loads(fovea("data", "info", STORED / "1/set", "--json").stdout) == {
        "name": "stored",
        "images": 2,
        "images_with_gaze": 2,
        "observers": 2,
        "fixations": 6,
        "dropped_fixations": 0,
        "sigma_px": 3.5,
    }
    assert import_set(STORED / "1/set")["fixations"] == 6
    assert read_rows() == read_rows(STORED / "1/set/fixations.csv")

"""fovea train --from."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import PHOTO, densities, fovea, make_data_set, write

pytestmark = pytest.mark.trainer


def fine_tune(model, *options, output="ours", status=0):
    return fovea("train", "--from", model, "--data=study", "-o", output, *options, status=status)


def test_the_gain_is_reported_and_the_result_can_be_tuned_again(photo):
    make_data_set("study", photo, count=10)
    report = json.loads(fine_tune("default", "--json", "--steps=20").stdout)
    assert (report["images"], report["held_out"], report["fine_tuned"]) == (8, 2, True)
    assert report["gain"] == pytest.approx(report["nss_after"] - report["nss_before"])
    assert report["gain"] > 0.1
    assert "Held-out gain" in fine_tune("ours", "--steps=1", output="again").stdout


def test_a_model_that_training_does_not_help_is_written_unchanged(photo):
    make_data_set("study", photo, count=10)
    # The two that are held out are looked at on the face, and the rest in a corner.
    rows = [f"{i}.png,120,110" if i in (0, 4) else f"{i}.png,280,180" for i in range(10)]
    write("study/fixations.csv", "\n".join(["image,x,y", *rows]))
    report = json.loads(fine_tune("default", "--json", "--steps=20").stdout)
    (before,), (after,) = (
        densities(PHOTO, "--overwrite", "--model", m) for m in ("default", "ours")
    )
    assert report["gain"] < 0 and not report["fine_tuned"]
    assert np.array_equal(before, after)


def test_what_cannot_be_tuned_is_refused(photo):
    make_data_set("study", photo, count=10)
    assert "recipe with `start`" in fine_tune("shallownet", status=2).stderr
    assert "--data" in fovea("train", "--from=default", "-o", "ours", status=2).stderr
    make_data_set("few", photo)
    error = fovea("train", "--from=default", "--data=few", "-o", "ours", status=2).stderr
    assert "fewer than 10 pictures" in error
    assert not Path("ours").exists()

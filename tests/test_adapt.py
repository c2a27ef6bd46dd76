import json
from pathlib import Path

import numpy as np
import pytest
from helpers import densities, evaluate, fovea, make_data_set, write

ADAPT = ["adapt", "--data=study", "-o", "ours"]


def look(place):
    """Replaces the study's gaze by place(picture's number)."""
    count = len(list(Path("study/images").iterdir()))
    rows = [f"{i}.png,{x:.1f},{y:.1f}" for i in range(count) for x, y in place(i)]
    write("study/fixations.csv", "\n".join(["image,x,y", *rows]))


def test_it_learns_a_studys_own_bias_and_reports_what_eval_finds(photo):
    make_data_set("study", photo, count=10)
    random = np.random.default_rng(1)
    look(lambda _: random.normal((240, 150), 12, (30, 2)).clip(0, (299, 199)))
    report = json.loads(fovea(*ADAPT, "--json").stdout)
    assert report["adapted"] and report["images"] == 10 and report["gain"] > 2
    scores = evaluate("study", "--model=default", "--model=ours", "--metrics=ig")["results"]
    before, after = (result["mean"]["ig"] for result in scores)
    assert report["bits_before"] == pytest.approx(before, abs=0.05)
    assert report["bits_after"] < after


def test_a_fit_that_does_not_carry_over_leaves_the_model_as_it_was(photo):
    make_data_set("study", photo, count=5)
    seen = densities(*(f"study/images/{i}.png" for i in range(5)))

    def sharpened(i):
        """Sharper than predicted on some and flatter on others, so the others mislead each."""
        cumulative = np.cumsum(seen[i].ravel().astype(float) ** [0.7, 1.3, 0.7, 1.3, 1][i])
        quantiles = (np.arange(400) + 0.5) / 400 * cumulative[-1]
        y, x = np.divmod(np.searchsorted(cumulative, quantiles), 300)
        return zip(x + 0.5, y + 0.5, strict=True)

    look(sharpened)
    report = json.loads(fovea(*ADAPT, "--json").stdout)
    assert report["gain"] < 0 and not report["adapted"]
    assert np.array_equal(densities("study/images/0.png", "--model=ours")[0], seen[0])


def test_wrong_calls(photo):
    make_data_set("few", photo, count=4)
    assert "fewer than 5" in fovea("adapt", "--data=few", "-o", "ours", status=2).stderr
    make_data_set("study", photo, count=5)
    assert "plain maps" in fovea(*ADAPT, "--model=itti", status=2).stderr
    assert "not a model" in fovea(*ADAPT[:-1], "study/fixations.csv", status=2).stderr
    fovea(*ADAPT)
    assert "another name" in fovea(*ADAPT, "--model=ours", status=2).stderr

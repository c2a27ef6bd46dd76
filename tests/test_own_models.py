"""default and best. The tests of best download its backbone, unless it is in the user's cache."""

import json
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    DATA,
    PHOTO,
    ROOT,
    correlation,
    densities,
    evaluate,
    files_in,
    fovea,
    needs_shared,
    predict,
    write,
)
from PIL import Image, ImageDraw


@pytest.fixture(params=["default", "best"])
def model(request):
    if request.param == "default":
        return []
    return ["--model=best", "--backbone", request.getfixturevalue("backbone")]


@pytest.mark.parametrize("wide", [False, True])
def test_a_face_far_along_a_page_is_found_as_in_a_screenshot(model, wide):
    screen = Image.new("RGB", (1280, 800), "white")
    screen.paste(Image.open(PHOTO).resize((300, 300)), (700, 300))
    page = Image.new("RGB", (9000, 800) if wide else (1280, 12000), "white")
    left, top = (7000, 0) if wide else (0, 10400)
    page.paste(screen, (left, top))
    screen.save("screen.png")
    page.save("page.png", compress_level=1)
    alone, whole = densities("screen.png", "page.png", *model)
    part = whole[top : top + 800, left : left + 1280]
    assert whole.max() == part.max()
    assert correlation(alone, part) > 0.9


def test_a_design_at_twice_the_size_gives_the_same(model, photo):
    photo.resize((728, 180)).save("1x.png")
    photo.resize((1456, 360)).save("2x.png")
    small, large = densities("1x.png", "2x.png", *model)
    assert correlation(small, large.reshape(180, 2, 728, 2).sum((1, 3))) > 0.98


def test_best_downloads_its_backbone_once_and_checks_it(backbone, server, monkeypatch):
    def is_ready():
        return next(m for m in json.loads(fovea("models", "--json").stdout) if m["name"] == "best")[
            "ready"
        ]

    monkeypatch.setenv("HF_ENDPOINT", server)
    served = Path("served/facebook/dinov2-small/resolve/main/model.safetensors")
    write(served, (ROOT / "models/default.safetensors").read_bytes())
    error = fovea("predict", PHOTO, "-o", "out", "--model=best", status=2).stderr
    assert "SHA-256" in error and "--backbone" in error
    assert files_in("cache") == [] and not is_ready()
    shutil.copy(backbone / "model.safetensors", served)
    first = predict(PHOTO, "--model=best")
    served.unlink()
    assert is_ready() and predict(PHOTO, "--model=best") == first
    assert np.hypot(first[0]["focus"]["x"] - 225, first[0]["focus"]["y"] - 120) < 35


@needs_shared
@pytest.mark.plain_build
def test_best_is_accurate(backbone):
    scores = evaluate(
        DATA / "eyecrowd/val", "--model=best", "--backbone", backbone, "--metrics=nss"
    )
    assert scores["results"][0]["mean"]["nss"] > 2.4


def test_export_says_what_it_takes_and_refuses_what_it_cannot_hold():
    assert "448x256" in fovea("export", "-o", "m.onnx", "--for=1920x1080").stdout
    assert Path("m.onnx").stat().st_size > 1e6
    assert "tiles" in fovea("export", "-o", "m.onnx", "--for=1280x12000", status=2).stderr
    assert "classical" in fovea("export", "-o", "m.onnx", "--model=itti", status=2).stderr
    assert ".onnx" in fovea("export", "-o", "photo.jpg", status=2).stderr


def test_best_finds_the_heads_of_people_and_animals(backbone):
    pictures = [PHOTO, *(ROOT / f"examples/{name}.jpg" for name in ("cat", "coffee"))]
    person, cat, cup = (
        line["heads"] for line in predict(*pictures, "--model=best", "--backbone", backbone)
    )
    assert (len(person), len(cat), len(cup)) == (1, 1, 0)
    box = [person[0][side] for side in ("x", "y", "width", "height")]
    assert box == pytest.approx([155, 15, 145, 165], abs=25)


def test_best_sees_one_red_disc_among_47_green(backbone):
    picture = Image.new("RGB", (800, 600), "white")
    for x, y in product(range(20, 800, 100), range(20, 600, 100)):
        colour = "red" if (x, y) == (620, 120) else "green"
        ImageDraw.Draw(picture).ellipse((x, y, x + 60, y + 60), colour)
    picture.save("discs.png")
    (line,) = predict("discs.png", "--model=best", "--backbone", backbone)
    assert line["focus"] == pytest.approx({"x": 650, "y": 150}, abs=30)

import json
import multiprocessing
import pickle
import shutil
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import fovea
import helpers
import numpy as np
import pytest
from helpers import PHOTO, ROOT, correlation, densities, make_data_set
from PIL import Image


def command(*arguments):
    return json.loads(helpers.fovea(*arguments, "--json").stdout)


def test_every_kind_of_input_gives_the_commands_density(photo):
    photo.save("a.png")
    (expected,) = densities("a.png")
    pixels = np.asarray(photo)
    for picture in (
        "a.png",
        Path("a.png"),
        Path("a.png").read_bytes(),
        photo,
        pixels,
        pixels / 255,
        pixels.astype(np.uint16) * 257,
        np.asfortranarray(pixels),
        np.asarray(photo.convert("RGBA")),
    ):
        found = fovea.predict(picture)
        assert found.dtype == np.float32 and np.allclose(found, expected, rtol=1e-3, atol=0)


@pytest.mark.parametrize(
    ("mode", "name"),
    [("RGBA", "a.png"), ("P", "a.gif"), ("L", "a.png"), ("CMYK", "a.tif"), ("1", "a.png")],
)
def test_a_pil_image_is_seen_as_its_file_is(mode, name, photo):
    picture = photo.convert(mode)
    if mode == "RGBA":
        picture.putalpha(Image.linear_gradient("L").resize(photo.size))
    exif = Image.Exif()
    exif[0x0112] = 6 if name == "a.png" else 1
    picture.save(name, exif=exif)
    predict = fovea.Model(precision="fp32").predict
    assert correlation(predict(Image.open(name)), predict(name)) > 0.999
    if mode in ("RGBA", "L", "1"):
        assert correlation(predict(np.asarray(picture)), predict(picture.copy())) > 0.995


def test_crops_regions_and_models_mirror_the_commands():
    crops = command(
        "crop", PHOTO, "--aspect=9:16", "--aspect=2:1", "--size=9x9", "--zoom", "--keep=300,90,9,9"
    )
    assert (
        fovea.crop(PHOTO, ["9:16", (2, 1)], size=(9, 9), zoom=True, keep=(300, 90, 9, 9))
        == crops["crops"]
    )
    line = command("regions", PHOTO, "--region=face=172,60,108,118", "--viewport=2x1")
    face = {"face": (172, 60, 108, 118)}
    assert fovea.regions(PHOTO, face) == line["regions"]
    assert fovea.Model().screens(PHOTO, (2, 1), face) == line["screens"]
    assert fovea.models() == command("models")


def test_errors_are_pythons_own():
    with pytest.raises(FileNotFoundError, match=r"gone\.jpg") as raised:
        fovea.predict("gone.jpg")
    assert pickle.loads(pickle.dumps(raised.value)).code == "not_found"
    for call, words in [
        (lambda: fovea.predict(PHOTO.read_bytes()[:9000]), "cut off"),
        (lambda: fovea.predict(np.zeros((3, 50, 50), np.uint8)), "channels last"),
        (lambda: fovea.predict(np.full((9, 9, 3), 200.0)), "from 0 to 1"),
        (lambda: fovea.predict(np.full((9, 9), np.nan)), "nan"),
        (lambda: fovea.crop(PHOTO, "0:1"), "0:1"),
        (lambda: fovea.Model(precision="fp8"), "fp8"),
        (lambda: fovea.Model(max_megapixels=0.2).predict(PHOTO), "0.2 megapixels"),
        (lambda: fovea.Model(max_megapixels=0.2).crop(PHOTO.read_bytes(), "1:1"), "megapixels"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()
    with pytest.raises(TypeError):
        fovea.predict(7)


@pytest.mark.parametrize("start", ["spawn", "fork"])
@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_a_model_travels_to_workers(start, monkeypatch, tmp_path):
    shutil.copy(ROOT / "models/default.safetensors", "mine")
    model = fovea.Model("mine", precision="fp32")
    expected = model.predict(PHOTO)
    monkeypatch.chdir(tmp_path.parent)
    with ProcessPoolExecutor(1, multiprocessing.get_context(start)) as pool:
        assert np.array_equal(pool.submit(model.predict, PHOTO).result(60), expected)


def test_python_runs_on_while_a_model_predicts(photo):
    """With a switch interval this long, only a released GIL lets the main thread wake."""
    model = fovea.Model(threads=1)
    photo.resize((2000, 1500)).save("a.png", compress_level=0)
    begun, ended = threading.Event(), threading.Event()

    def work():
        image = fovea._core.Image.open("a.png", 500)
        begun.set()
        density = model._predictor.density(image, 1)
        ended.set()
        return density

    before = sys.getswitchinterval()
    sys.setswitchinterval(60)
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(work)
            begun.wait()
            assert not ended.is_set()
    finally:
        sys.setswitchinterval(before)


def test_evaluate_scores_a_function_as_the_command_scores_its_files(photo):
    make_data_set("study", photo)

    def redness(picture):
        return picture[::2, ::2, 0] + 1.0

    Path("maps").mkdir()
    for file in Path("study/images").iterdir():
        np.save(f"maps/{file.stem}.npy", redness(np.asarray(Image.open(file))))
    for kind in ("maps", "densities"):
        expected = command("eval", "--data=study", f"--{kind}=maps", "--model=default")
        expected["results"][0]["name"] = expected["comparisons"][0]["against"] = "redness"
        assert fovea.evaluate("study", redness, "default", gives=kind) == expected
    logs = fovea.evaluate("study", lambda picture: np.log(redness(picture)), gives="log_densities")
    assert logs["results"][0]["mean"] == pytest.approx(expected["results"][0]["mean"], abs=1e-4)

    with pytest.raises(ZeroDivisionError):
        fovea.evaluate("study", lambda _: 1 / 0)
    with pytest.raises(ValueError, match="height x width"):
        fovea.evaluate("study", lambda picture: picture)

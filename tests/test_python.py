import json
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import fovea
import helpers
import numpy as np
import pytest
from helpers import PHOTO, ROOT, correlation, densities, make_data_set
from picture_files import png_with
from PIL import Image


def command(*arguments):
    return json.loads(helpers.fovea(*arguments, "--json").stdout)


def test_the_heads_are_the_commands():
    model, picture = ROOT / "tests/stored/4/model.safetensors", ROOT / "tests/stored/1/picture.png"
    expected = command("predict", picture, "--model", model, "-o", "out")["heads"]
    assert expected
    assert fovea.heads(picture, model) == [pytest.approx(head, abs=0.005) for head in expected]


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


@pytest.mark.parametrize(
    "view",
    [np.s_[..., ::-1], np.s_[::-1], np.s_[20:300, 30:400], np.s_[:, ::2], np.s_[:, ::-1, ::-1]],
    ids=["bgr", "upside down", "a crop", "every other column", "mirrored bgr"],
)
def test_a_view_of_an_array_gives_what_its_copy_does(photo, view):
    pixels = np.asarray(photo)[view]
    assert not pixels.flags.c_contiguous
    assert np.array_equal(fovea.predict(pixels), fovea.predict(pixels.copy()))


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


def test_a_crop_comes_with_its_pixels_and_its_file():
    command("crop", PHOTO, "--size=60x40", "--quality=60", "-o", "thumb.webp")
    (thumb,) = fovea.crop(PHOTO, size="60x40", format="webp", quality=60)
    assert thumb["data"] == Path("thumb.webp").read_bytes() and "pixels" not in thumb
    array = np.asarray(Image.open(PHOTO))
    for picture in (PHOTO, array):
        wide, small = fovea.crop(picture, "2:1", "900x", enlarge=False, pixels=True)
        assert np.abs(wide["pixels"] - array[wide["y"] :][:256].astype(int)).mean() < 1
        assert small["pixels"].shape == (512, 512, 3)
        (padded,) = fovea.crop(picture, size=(400, 50), pad=True, background="ff0000", pixels=True)
        assert padded["padded"] and padded["pixels"][25, 0].tolist() == [255, 0, 0]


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


def orientation_in(carrier):
    exif = Image.Exif()
    exif[0x0112] = 6
    xmp = b'<rdf:Description tiff:Orientation="6"/>'
    return {"exif": {"exif": exif}, "xmp": {"xmp": xmp, "tiffinfo": {700: xmp}}}[carrier]


@pytest.mark.parametrize("carrier", ["exif", "xmp"])
@pytest.mark.parametrize("kind", ["jpg", "png", "webp", "tif", "late.png"])
def test_a_path_and_its_pil_image_agree_on_orientation(photo, kind, carrier):
    photo.save(f"a.{kind}", **orientation_in(carrier))
    if kind == "late.png" and carrier == "exif":
        exif = orientation_in(carrier)["exif"].tobytes()[6:]
        helpers.write("a.late.png", png_with(photo, at=-12, eXIf=exif))
    by_path = fovea.predict(f"a.{kind}")
    assert (by_path.shape == (416, 320)) == (carrier == "exif" or kind == "tif")
    with Image.open(f"a.{kind}") as picture:
        assert correlation(fovea.predict(picture), by_path) > 0.99


def test_a_white_logo_is_the_same_as_an_array():
    pixels = np.full((200, 300, 4), 255, np.uint8)
    pixels[..., 3] = 0
    pixels[60:120, 200:260, 3] = 255
    Image.fromarray(pixels).save("a.png")
    assert np.array_equal(fovea.predict(pixels), fovea.predict("a.png"))
    assert np.array_equal(fovea.predict(pixels[..., 2:] / 255), fovea.predict("a.png"))


def run_python(script, **variables):
    """In a process of its own, which has only the libraries that fovea loads."""
    environment = os.environ | {"PYTHONPATH": str(Path(fovea.__file__).parents[1])} | variables
    command = [sys.executable, "-W", "ignore", "-c", "import fovea, os, sys\n" + script, PHOTO]
    return subprocess.run(
        command, env=environment, check=True, timeout=120, stdout=subprocess.PIPE
    ).stdout


def test_a_forked_child_predicts_on_several_threads_and_every_format(photo):
    photo.save("in.png")
    photo.save("a.gif")
    photo.convert("RGBA").save("a.alpha.png")
    for name in [
        "a.png[interlace]",
        "a.webp",
        "a.tif[tile]",
        "a.heic",
        "a.avif[effort=0]",
        "a.jpg",
    ]:
        helpers.vips("copy", "in.png", name)
    script = """
import glob, signal
model = fovea.Model(threads=2)
def predict_all():
    return [model.predict(name).tobytes() for name in sorted(glob.glob("a.*"))]
before = predict_all()
if os.fork() == 0:
    signal.alarm(60)
    os._exit(predict_all() != before)
print(os.wait()[1])
"""
    assert run_python(script) == b"0\n"


def test_openmps_settings_change_no_map():
    script = "sys.stdout.buffer.write(fovea.Model(threads=2).predict(sys.argv[1]).tobytes())"
    assert run_python(script, OMP_THREAD_LIMIT="1", OMP_DYNAMIC="true") == run_python(script)


def test_calls_on_many_threads_share_the_memory_budget():
    Image.new("L", (8000, 8000)).save("a.png", compress_level=1)
    script = """
from concurrent.futures import ThreadPoolExecutor
model = fovea.Model(threads=1)
list(ThreadPoolExecutor(8).map(lambda _: model.predict("a.png").shape, range(8)))
print(next(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line))
"""
    budget_mb = max(1000, 125 * len(os.sched_getaffinity(0)))
    assert int(run_python(script)) / 1000 < budget_mb + 300  # All eight at once hold 2,050 MB.

import json
import os
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    PHOTO,
    correlation,
    densities,
    files_in,
    fovea,
    predict,
    stderr_on_terminal,
    write,
)
from PIL import Image


def put(*names):
    for name in names:
        write(name, PHOTO.read_bytes())


def test_the_four_outputs_agree_and_the_face_lights_up(photo):
    photo.save("a.png")
    (line,) = predict("--write", "map,overlay,density,mask", "a.png")
    assert (line["image"], line["width"], line["height"]) == ("a.png", 416, 320)
    assert line["outputs"] == {
        "map": "out/map/a.png",
        "overlay": "out/overlay/a.jpg",
        "density": "out/density/a.npy",
        "mask": "out/mask/a.png",
    }
    density = np.load("out/density/a.npy")
    assert (density.dtype, density.shape) == (np.float32, (320, 416))
    assert density.sum() == pytest.approx(1, abs=1e-5)

    heat = Image.open("out/map/a.png")
    assert (heat.mode, heat.getextrema()[1]) == ("L", 255)
    assert np.abs(np.asarray(heat) - 255 * density / density.max()).max() <= 0.51
    mask = np.asarray(Image.open("out/mask/a.png"))
    assert np.mean(mask != 255 * (density > (density.min() + density.max()) / 2)) < 1e-4
    assert Image.open("out/overlay/a.jpg").size == photo.size

    x, y = line["focus"]["x"], line["focus"]["y"]
    assert density[y, x] > 0.99 * density.max()
    assert 90 < x < 170 and 80 < y < 160


def test_a_folder_is_searched_and_junk_skipped():
    put("in/a.jpg", "in/deep/er/b.v2.JPG", "in/no-extension", "in/._a.jpg", "in/.cache/c.jpg")
    for junk in [".DS_Store", "Thumbs.db", "notes.txt"]:
        write(f"in/{junk}", "junk")
    os.mkfifo("in/pipe.jpg")
    Path("in/deep/loop").symlink_to("..")
    Path("in/above").symlink_to("..")
    put("outside.jpg")

    for _ in range(2):
        done = fovea("predict", "in", "-o", "in/out")
        assert (done.stdout, done.stderr) == ("3 pictures written to in/out\n", "")
    assert files_in("in/out/map") == ["a.png", "deep/er/b.v2.png", "no-extension.png"]
    assert len(files_in("in/out")) == 6


def test_outputs_beside_the_inputs_are_not_read_again():
    put("out/a.jpg")
    assert len(predict("out")) == len(predict("out")) == 1


def test_inputs_that_share_a_name_each_get_their_own_outputs():
    put("x/a.jpg", "x/a.png", "x/a.jpg.png", "x/1.jpg", "y/1.jpg", "y/1~2.jpg")
    lines = predict("x", "y", "x/1.jpg", "--write=map")
    assert {line["image"]: line["outputs"]["map"] for line in lines} == {
        "x/1.jpg": "out/map/1.png",
        "y/1.jpg": "out/map/1~3.png",
        "y/1~2.jpg": "out/map/1~2.png",
        "x/a.jpg.png": "out/map/a.jpg.png",
        "x/a.jpg": "out/map/a.jpg~2.png",
        "x/a.png": "out/map/a.png.png",
    }
    assert len(files_in("out")) == 6


def test_odd_names():
    names = ["a b.jpg", "é 猫.jpg", "c.jpg[shrink=2]", "[d,e]", "\"f'.jpg", "-g.jpg", "h\n%s.jpg"]
    names += ["models", "train", "[[ii]]"]
    put(*names)
    lines = predict("--", *names)
    assert [(line["image"], line["width"]) for line in lines] == [(name, 512) for name in names]
    assert all(Path(line["outputs"]["overlay"]).exists() for line in lines)


def test_a_folder_may_be_named_like_a_command():
    put("train/a.jpg", "eval/b.jpg")
    assert len(predict("train", "eval")) == 2


def test_the_batch_goes_on_past_bad_files():
    put("a.jpg", "z.jpg")
    write("text.jpg", "hello")
    done = fovea("predict", "a.jpg", "gone.jpg", "text.jpg", "z.jpg", "-o", "out", status=1)
    assert "gone.jpg: no such file" in done.stderr and "text.jpg: not a picture" in done.stderr
    assert files_in("out/map") == ["a.png", "z.png"]
    lines = predict("gone.jpg", "text.jpg", "z.jpg", status=1)
    assert [line.get("code") for line in lines] == ["not_found", "unsupported_format", None]


def test_an_input_is_never_overwritten():
    put("out/map/a.png")
    assert "is an input" in fovea("predict", "out/map", "-o", "out", status=2).stderr
    assert Path("out/map/a.png").read_bytes() == PHOTO.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--write", "map,heat"], '"heat"'),
        (["--precision", "fp8"], '"fp8"'),
        (["--threads", "0"], "--threads"),
        (["--model", "nothing"], "nothing: no model"),
        (["--model", PHOTO], "not a safetensors file"),
        (["--colour"], "--colour"),
    ],
)
def test_a_wrong_call_does_nothing(arguments, words):
    assert words in fovea("predict", PHOTO, "-o", "out", *arguments, status=2).stderr
    assert not Path("out").exists()


def test_a_folder_with_no_pictures_is_a_wrong_call():
    assert "no pictures" in fovea("predict", ".", "-o", "out", status=2).stderr


def test_threads_and_precision_change_only_rounding():
    def density(*arguments):
        return np.load(predict(PHOTO, "--write=density", *arguments)[0]["outputs"]["density"])

    exact = density("--precision=fp32", "--threads=1")
    assert np.allclose(density("--precision=fp32", "--threads=3"), exact, rtol=1e-3, atol=0)
    assert correlation(density("--precision=auto"), exact) > 0.995


@pytest.mark.parametrize("instructions", ["AVX2", "AVX2_VNNI", "AVX512_CORE", "AVX512_CORE_VNNI"])
def test_int8_is_right_on_older_cpus(instructions, monkeypatch):
    (exact,) = densities(PHOTO, "--precision=fp32")
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", instructions)
    assert correlation(densities(PHOTO, "--precision=int8")[0], exact) > 0.995


def test_a_cpu_without_bf16_says_so(monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    assert "bf16" in fovea("predict", PHOTO, "-o", "out", "--precision=bf16", status=2).stderr


def test_progress_shows_on_a_terminal():
    put("in/a.jpg", "in/b.jpg", "in/c.jpg")
    assert "1/3" in stderr_on_terminal("predict", "in", "-o", "out")


def test_bench():
    result = json.loads(fovea("bench", "--json", "--seconds=0", "--threads=1").stdout)
    assert (result["model"], result["threads"]) == ("default", 1)
    assert result["network_ms"] > 0 and result["images_per_second"] > 0

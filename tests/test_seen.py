"""Models know the pictures that they were trained on, and `fovea eval` tells."""

import shutil
from pathlib import Path

import pytest
from helpers import DATA, RECIPE, ROOT, evaluate, fovea, needs_shared, read_rows, write
from PIL import Image

EXAMPLES = sorted((ROOT / "examples").glob("*.jpg"))
MINE = ["--model=mine.safetensors", "--metrics=nss"]
WARNING = "mine.safetensors was trained on 2 of the 4 scored pictures."


def make_set(folder, pictures):
    Path(folder, "images").mkdir(parents=True)
    for name, (picture, options) in pictures.items():
        picture.save(f"{folder}/images/{name}", **options)
    rows = [f"{name},{x},{x + 9}" for name in pictures for x in (20, 30, 50)]
    write(f"{folder}/fixations.csv", "\n".join(["image,x,y", *rows]))


@pytest.fixture(autouse=True)
def sets(in_scratch_folder):
    """`test` has the two pictures of `study`, resized and saved anew, and two others."""
    a, b, c, d = map(Image.open, EXAMPLES)
    make_set("study", {"a.png": (a, {}), "b.png": (b, {})})
    small, stretched = a.resize((150, 150), Image.Resampling.NEAREST), b.resize((1300, 700))
    make_set(
        "test",
        {
            "1.jpg": (small, {"quality": 40}),
            "2.gif": (stretched, {}),
            "3.png": (c, {}),
            "4.png": (d, {}),
        },
    )
    fovea("fit", "centre", "--data=study", "-o", "mine.safetensors")


def seen(*arguments):
    return [result.get("seen") for result in evaluate(*arguments)["results"]]


def test_json_names_them():
    fovea("predict", "test/images", "-o", "out", "--write=map")
    assert seen("test", *MINE, "--model=itti", "--maps=out/map") == [
        {"count": 2, "images": ["1", "2"], "complete": True},
        {"count": 0, "images": [], "complete": True},
        None,
    ]


@pytest.mark.parametrize("form", ["text", "markdown", "latex"])
def test_every_format_says_how_many(form):
    done = fovea("eval", "--data=test", *MINE, "--format", form, "--csv=s.csv", "--report=r.html")
    for text in (done.stdout.replace("\\", ""), done.stderr, Path("r.html").read_text()):
        assert WARNING in text
    assert "seen in training" in done.stdout and "--skip-seen" in done.stderr
    assert [row["seen"] for row in read_rows("s.csv")[:4]] == ["1", "1", "0", "0"]


def test_they_are_left_out_of_every_row():
    scores = evaluate("test", *MINE, "--model=itti", "--skip-seen", "--report=r.html")
    assert all(list(row["images"]) == ["3", "4"] for row in [*scores["results"], scores["centre"]])
    assert scores["dropped"] == {"fixations": 0, "images": 0, "seen": 2}
    assert "left out, as seen in training: 2" in Path("r.html").read_text()
    assert "none to score" in fovea("eval", "--data=study", *MINE, "--skip-seen", status=2).stderr


def test_an_older_file_says_that_it_cannot_tell():
    old = ["--model", ROOT / "tests/stored/2/model.safetensors", "--metrics=nss"]
    assert seen("test", *old) == [{"count": 0, "images": [], "complete": False}]
    assert "does not record all the pictures" in fovea("eval", "--data=test", *old).stdout


@pytest.mark.trainer
def test_a_student_has_seen_what_its_teacher_has():
    recipe = RECIPE.format(weights="")
    write("teacher.toml", recipe)
    fovea("train", "teacher.toml", "-o", "teacher", "--steps=1")
    shutil.rmtree("study")
    make_set("study", {"c.png": (Image.open(EXAMPLES[2]), {})})
    write("student.toml", recipe + '[teacher]\nmodel = "teacher"')
    fovea("train", "student.toml", "-o", "student", "--steps=1")
    found = seen("test", "--model=teacher", "--model=student", "--metrics=nss")
    assert [each["images"] for each in found] == [["1", "2"], ["1", "2", "3"]]


@needs_shared
@pytest.mark.plain_build
@pytest.mark.parametrize("name", ["default", "centre", "shallownet"])
def test_our_models_know_their_training_pictures_and_no_others(name):
    def some(split):
        files = sorted((DATA / "osie" / split / "images").iterdir())[:30]
        small = {f"{f.stem}.webp": (Image.open(f).resize((200, 150)), {}) for f in files}
        make_set(split, small)
        return seen(split, "--model", name, "--metrics=nss")[0]

    assert [some(split)["count"] for split in ("train", "val")] == [30, 0]

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import correlation, evaluate, files_in, fovea, make_data_set, read_rows, write
from PIL import Image
from scipy.ndimage import gaussian_filter


@pytest.fixture(autouse=True)
def study(in_scratch_folder, photo):
    make_data_set("study", photo, count=7)


def folds(folder, *arguments):
    fovea("data", "split", "study", "-o", folder, "--folds=3", *arguments)
    return [files_in(f"{folder}/fold{k}/val/images") for k in (1, 2, 3)]


def test_info_counts_what_a_set_holds():
    info = json.loads(fovea("data", "info", "study", "--json").stdout)
    assert [info[key] for key in ("images", "observers", "fixations", "sigma_px")] == [7, 4, 140, 6]
    assert "fixations  140" in fovea("data", "info", "study").stdout


def test_a_set_of_a_later_format_is_refused():
    write("study/dataset.json", '{"format_version": 2}')
    assert "format version 2" in fovea("data", "info", "study", status=2).stderr


def test_maps_are_the_blurred_fixations():
    fovea("data", "maps", "study", "-o", "gaze")
    assert len(files_in("gaze/map")) == len(files_in("gaze/overlay")) == 7
    counts = np.zeros((200, 300))
    for row in read_rows("study/fixations.csv")[:20]:
        counts[int(float(row["y"])), int(float(row["x"]))] += 1
    assert correlation(np.array(Image.open("gaze/map/0.png")), gaussian_filter(counts, 6)) > 0.999


def test_each_picture_is_in_one_fold_with_all_its_rows():
    held_out = folds("folds")
    assert sorted(name for fold in held_out for name in fold) == files_in("study/images")
    assert sorted(map(len, held_out)) == [2, 2, 3]
    assert sorted(files_in("folds/fold1/train/images") + held_out[0]) == files_in("study/images")

    def cells(rows):
        return [(r["image"], float(r["x"]), float(r["y"]), r["observer"]) for r in rows]

    expected = [row for row in cells(read_rows("study/fixations.csv")) if row[0] in held_out[0]]
    assert cells(read_rows("folds/fold1/val/fixations.csv")) == expected
    assert "cc" in evaluate("folds/fold1/val", "--model=default")["centre"]["mean"]


def test_folds_follow_from_the_seed():
    assert folds("a") == folds("b") != folds("c", "--seed=1")


def test_a_split_overwrites_nothing_and_needs_enough_pictures():
    before = files_in("study")
    assert "study" in fovea("data", "split", "study", "-o", "study", status=2).stderr
    assert "8 folds" in fovea("data", "split", "study", "-o", "f", "--folds=8", status=2).stderr
    assert files_in("study") == before and not Path("f").exists()


def test_maps_go_into_the_folds_even_of_pictures_that_share_a_stem(photo):
    for folder in ("images", "maps"):
        Path("own", folder).mkdir(parents=True)
    for i, name in enumerate(["a.jpg", "a.png", "b.png"]):
        photo.save(f"own/images/{name}")
        photo.convert("L").rotate(9 * i).save(f"own/maps/{name}.png")
    fovea("data", "split", "own", "-o", "folds", "--folds=3")
    for fold in Path("folds").glob("*/*"):
        scores = evaluate(fold, "--maps=own/maps", "--metrics=cc")
        assert scores["results"][0]["mean"]["cc"] == pytest.approx(1)


def test_an_observer_in_fractions_is_not_scored():
    with Path("study/fixations.csv").open("a") as table:
        table.write("\n0.png,0.5,0.25,odd" * 3)
    fovea("data", "info", "study")
    assert '"odd"' in fovea("eval", "--data=study", "--model=centre", status=2).stderr

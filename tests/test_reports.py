import base64
import csv
import html
import io
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import evaluate, fovea, make_data_set, predict, read_rows, write
from PIL import Image

ODD = "=<b>a_b|50%"


@pytest.fixture(autouse=True)
def study(in_scratch_folder, photo):
    make_data_set("study", photo, count=6)
    Path(ODD).mkdir()
    for i in range(6):
        np.save(f"{ODD}/{i}.npy", np.random.default_rng(i).random((20, 30)))


def table(*arguments):
    return fovea("eval", "--data=study", "--model=default", "--maps", ODD, *arguments).stdout


def test_models_stand_beside_the_floor_and_the_ceiling():
    scores = evaluate("study", "--model=default", "--maps", ODD)
    model, noise = scores["results"]
    assert [model["name"], noise["name"]] == ["default", ODD]
    values = [image["nss"] for image in model["images"].values()]
    low, high = model["ci95"]["nss"]
    assert model["mean"]["nss"] == pytest.approx(np.mean(values))
    assert min(values) < low < np.mean(values) < high < max(values)
    assert scores["human"]["mean"].keys() == {"auc", "nss", "ig"}
    assert scores["background"]["mean"]["salient_iou"] == 0
    assert 0.95 < scores["background"]["mean"]["accuracy"] < 1

    (comparison,) = scores["comparisons"]
    difference = noise["mean"]["nss"] - model["mean"]["nss"]
    assert comparison["mean"]["nss"] == pytest.approx(difference)
    assert comparison["p"]["nss"] == 2 / 2**6


def test_the_share_explained_runs_from_the_centre_to_the_ceiling():
    rows = [f"{i}.png,{40 * i + n + 9},{90 + n},{n % 3}" for i in range(6) for n in range(9)]
    write("study/fixations.csv", "\n".join(["image,x,y,observer", *rows]))
    scores = evaluate("study", "--model=default")
    (model,) = scores["results"]
    ours, centre, human = (row["mean"]["ig"] for row in (model, scores["centre"], scores["human"]))
    assert model["explained"] == pytest.approx((ours - centre) / (human - centre))


def test_each_format_of_table_has_the_mean_and_keeps_names_as_text():
    mean = evaluate("study", "--model=default")["results"][0]["mean"]["nss"]
    assert re.search(rf"\nnss +{mean:.3f} \[", table())
    markdown = table("--format=markdown", "--metrics=nss")
    assert f"| default | {mean:.3f} [" in markdown
    assert r"| =\<b\>a\_b\|50% |" in markdown
    latex = table("--format=latex", "--metrics=nss")
    assert f"default & ${mean:.3f}$" in latex
    assert r"=\textless{}b\textgreater{}a\_b\textbar{}50\% &" in latex


def test_the_csv_has_a_row_for_each_picture_and_runs_no_formula():
    table("--csv=scores.csv", "--metrics=nss,cc")
    rows = read_rows("scores.csv")
    assert [row["model"] for row in rows[::6]] == ["default", "'" + ODD, "centre", "human"]
    expected = evaluate("study", "--model=default")["results"][0]["images"]["3"]["cc"]
    assert float(rows[3]["cc"]) == pytest.approx(expected)


def test_the_report_is_one_page_with_curves_and_pictures():
    write("study/dataset.json", '{"name": "<script>", "sigma_px": 6}')
    table("--report=r.html")
    page = Path("r.html").read_text()
    assert "<script" not in page and "<b>a_b" not in page and "&lt;b&gt;a_b" in page
    assert page.count("<svg") == 1 and len(re.findall(r'h24M[-\d. L]+"', page)) == 4
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(sources) == 2 * 6 * 2
    for source in sources:
        jpeg = base64.b64decode(source.removeprefix("data:image/jpeg;base64,"), validate=True)
        assert Image.open(io.BytesIO(jpeg)).size == (300, 200)
    shown = [float(score) for score in re.findall(r": nss (\S+)</figcaption>", page)[:6]]
    assert shown[:3] + shown[:2:-1] == sorted(shown, reverse=True)


def test_maps_written_for_pictures_that_share_a_stem_are_found():
    shutil.copy("study/images/0.png", "study/images/0.jpg")
    write("study/fixations.csv", "image,x,y\n0.png,120,110\n0.jpg,5,5")
    predict("study/images", "--write=map")
    images = evaluate("study", "--maps=out/map")["results"][0]["images"]
    assert images["0.png"]["nss"] > images["0.jpg"]["nss"]


def test_a_spreadsheets_file_with_odd_names_scores_the_same_and_they_stay_text():
    clean = evaluate("study", "--model=default")["results"][0]["images"]
    names = ["a b", "é 猫", "[c;d]", "\"e'<i>", "-f", "=1+1"]
    with Path("saved.csv").open("w", encoding="utf-8-sig", newline="") as file:
        saved = csv.writer(file, delimiter=";")
        saved.writerows([["Study 2"], [], ["Y", "X", "Observer", "IMAGE"], [""] * 4])
        for row in read_rows("study/fixations.csv"):
            numbers = [row[axis].replace(".", ",") for axis in "yx"]
            saved.writerow([*numbers, row["observer"], names[int(row["image"][0])] + ".png"])
    Path("saved.csv").replace("study/fixations.csv")
    for i, name in enumerate(names):
        Path(f"study/images/{i}.png").rename(f"study/images/{name}.png")

    scores = evaluate("study", "--model=default", "--csv=scores.csv", "--report=r.html")
    for i, name in enumerate(names):
        assert scores["results"][0]["images"][name] == pytest.approx(clean[str(i)])
    cells = {row["image"] for row in read_rows("scores.csv")}
    assert cells == {*names[:4], "'-f", "'=1+1"}
    captions = re.findall(r"<figcaption>([^<]*): nss", Path("r.html").read_text())
    assert sorted(map(html.unescape, captions)) == sorted(names)


def test_a_report_shows_no_absolute_path(tmp_path):
    for name in ("one/maps", "two/maps"):
        shutil.copytree(ODD, name)
    with Path("study/fixations.csv").open("a") as gaze:
        gaze.write("\n0.png,999,5,p0")  # Its note names the set's folder.
    maps = [f"--maps={tmp_path / name}/maps" for name in ("one", "two")]
    fovea("eval", "--data", tmp_path / "study", *maps, "--metrics=nss", "--report=r.html")
    page = Path("r.html").read_text()
    assert "two/maps" in page and "study: fixations dropped" in page and tmp_path.name not in page

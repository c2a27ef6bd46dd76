import json
import re
from pathlib import Path

import pytest
from helpers import PHOTO, densities, fovea, write
from PIL import Image


def regions(*arguments, status=0):
    done = fovea("regions", "--json", *arguments, status=status)
    return [json.loads(line) for line in done.stdout.splitlines()]


def page(file, size, *places):
    picture = Image.new("RGB", size, "white")
    for place in places:
        picture.paste(Image.open(PHOTO).crop((126, 10, 326, 230)), place)
    picture.save(file)


def test_shares_and_lifts_are_those_of_the_density():
    boxes = ["all=0,0,512,512", "face=172,60,108,118", "a=b, c=400,400,50,30"]
    (line,) = regions(PHOTO, *(f"--region={box}" for box in boxes))
    assert [region["name"] for region in line["regions"]] == ["all", "face", "a=b, c"]
    (density,) = densities(PHOTO)
    for r in line["regions"]:
        inside = density[r["y"] : r["y"] + r["height"], r["x"] : r["x"] + r["width"]]
        assert r["attention"] == pytest.approx(inside.sum(), rel=0.01)
        assert r["lift"] == pytest.approx(inside.mean() / density.mean(), rel=0.01)


def test_hot_spots_are_found_and_ranked_by_share():
    page("a.png", (1200, 800), (150, 300), (800, 250))
    spots = regions("a.png")[0]["regions"]
    shares = [spot["attention"] for spot in spots]
    assert shares == sorted(shares, reverse=True) and 0.5 < sum(shares) < 1
    centres = sorted((s["x"] + s["width"] / 2, s["y"] + s["height"] / 2) for s in spots[:2])
    assert centres == [pytest.approx((250, 410), abs=35), pytest.approx((900, 360), abs=35)]


TABLES = {
    "r.csv": "image,name,x,y,width,height\na.png,face,150,300,200,220\n"
    "b,face,800,250,200,220\n,top,0,0,1200,100\n",
    "saved.csv": "\ufeffDrafts\r\n\r\nName;Image;Y;X;W;H\r\nface;a.png;300,2;150;200;220\r\n"
    "face;b;250;800;200;220\r\ntop;;0;0;1200;100\r\n",
    "r.json": json.dumps(
        [
            {"image": "a.png", "name": "face", "x": 150, "y": 300, "width": 200, "height": 220},
            {"image": "b", "name": "face", "x": 800, "y": 250, "width": 200, "height": 220},
            {"name": "top", "x": 0, "y": 0, "width": 1200, "height": 100},
        ]
    ),
}


@pytest.mark.parametrize("file", TABLES)
def test_drafts_are_compared_by_name_each_with_its_own_boxes(file):
    page("a.png", (1200, 800), (150, 300))
    page("b.png", (1200, 800), (800, 250))
    write(file, TABLES[file])
    a, b = (line["regions"] for line in regions("a.png", "b.png", "--regions", file))
    assert [(r["name"], r["x"], r["y"]) for r in a + b] == [
        ("face", 150, 300),
        ("top", 0, 0),
        ("face", 800, 250),
        ("top", 0, 0),
    ]
    assert min(a[0]["attention"], b[0]["attention"]) > 0.5
    row = rf"face +{a[0]['attention']:.1%} \S+ +{b[0]['attention']:.1%}"
    assert re.search(row, fovea("regions", "a.png", "b.png", "--regions", file).stdout)
    assert "is for b," in fovea("regions", "a.png", "--regions", file, status=2).stderr


def test_each_screen_of_a_long_page_is_measured_as_a_screenshot():
    page("long.png", (1280, 3000), (200, 200), (900, 1800))
    Image.open("long.png").crop((0, 1600, 1280, 2400)).save("third.png")
    (line,) = regions("long.png", "--viewport=640x400", "--region=low=900,1800,200,220")
    screens = line["screens"]
    assert [(s["y"], s["height"]) for s in screens] == [
        (0, 800),
        (800, 800),
        (1600, 800),
        (2200, 800),
    ]
    assert [len(s["regions"]) for s in screens] == [0, 0, 1, 0]
    (alone,) = regions("third.png", "--region=low=900,200,200,220")[0]["regions"]
    assert screens[2]["regions"][0]["attention"] == pytest.approx(alone["attention"], abs=0.03)
    assert (
        screens[2]["regions"][0]["y"] == 1800
        and screens[2]["attention"] > 3 * screens[1]["attention"]
    )


def test_the_report_stands_alone_and_names_stay_text():
    write("<i>.jpg", PHOTO.read_bytes())
    regions("<i>.jpg", PHOTO, "--region=<script>=0,0,99,99", "--viewport=2x1", "--report=r.html")
    html = Path("r.html").read_text()
    assert "<script>" not in html and "<i>" not in html and "&lt;script&gt;" in html
    assert html.count("data:image/jpeg") == 2 and "http" not in html.replace("http-equiv", "")
    assert "photographs" in html


def test_a_region_outside_only_one_draft_fails_only_that_one():
    page("small.png", (300, 300))
    lines = regions("small.png", PHOTO, "--region=low=0,400,50,50", status=1)
    assert [line.get("code") for line in lines] == ["invalid_argument", None]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--region=logo=600,0,10,10"], "logo=600,0,10,10"),
        (["--region=logo=-1,0,10,10"], "logo=-1,0,10,10"),
        (["--region=logo=0,0,0,10"], "0,0,0,10"),
        (["--region=0,0,10,10"], "NAME="),
        (["--region=a=0,0,9,9", "--region=a=5,5,9,9"], "two regions"),
        (["--regions=shares.csv"], "shares.csv:2"),
        (["--regions=ansi.csv"], "cannot be read as UTF-8"),
        (["--regions=comma.json"], "line 2"),
        (["--regions=gone.csv"], "gone.csv"),
        (["--viewport=1280"], "1280"),
        (["--viewport=1280x1"], "screens"),
        (["--report=photo.jpg"], ".html"),
    ],
)
def test_wrong_calls(arguments, words):
    write("shares.csv", "name,x,y,width,height\nlogo,0.1,0.1,0.3,0.2")
    write("comma.json", '[{"name": "a",\n"x": 1,}]')
    write("ansi.csv", "name,x,y,width,height\nMenü,1,1,30,20".encode("cp1252"))
    assert words in fovea("regions", PHOTO, *arguments, status=2).stderr


def test_a_column_of_pictures_names_is_obeyed_or_refused(photo):
    for name in ("a.png", "b.png"):
        photo.save(name)
    rows = ",name,x,y,width,height\na.png,offer,0,0,9,9\nb.png,logo,9,9,9,9"
    lines = regions("a.png", "b.png", "--regions", write("r.csv", "File name" + rows))
    assert [[region["name"] for region in line["regions"]] for line in lines] == [
        ["offer"],
        ["logo"],
    ]
    error = fovea("regions", "a.png", "--regions", write("r.csv", "mockup" + rows), status=2).stderr
    assert '"mockup"' in error


def test_the_text_grows_in_step_with_pictures_that_have_regions_of_their_own():
    def length(count):
        names = [f"{i:03}.png" for i in range(count)]
        for name in names:
            Image.new("L", (9, 9)).save(name)
        write("r.csv", "\n".join(["image,name,x,y,w,h", *(f"{n},of {n},0,0,5,5" for n in names)]))
        return len(fovea("regions", *names, "--regions=r.csv", "--model=centre").stdout)

    assert length(80) < 2.1 * length(40)


def test_a_report_shows_the_shortest_names_that_differ(photo, tmp_path):
    files = [tmp_path / name for name in ("one/a.png", "two/a.png", "two/b.png")]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        photo.save(file)
    fovea("regions", *files, "--report=r.html")
    page = Path("r.html").read_text()
    assert re.findall("<figcaption><p>(.*?)<", page) == ["one/a.png", "two/a.png", "b.png"]
    assert tmp_path.name not in page

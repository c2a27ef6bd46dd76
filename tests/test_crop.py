import json
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, PHOTO, ROOT, densities, edges, fovea, needs_shared, read_rows, write
from PIL import Image, ImageCms, ImageDraw, ImageOps

FACE = (172, 60, 280, 178)  # In PHOTO, from brow to chin and from ear to ear.


def crops(*arguments):
    return json.loads(fovea("crop", "--json", *arguments).stdout)["crops"]


def holds(box, inner):
    left, top, right, bottom = edges(box)
    return left <= inner[0] and top <= inner[1] and right >= inner[2] and bottom >= inner[3]


def moved(box, x, y):
    return box[0] + x, box[1] + y, box[2] + x, box[3] + y


def difference(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


def test_shapes_follow_the_order_asked_and_files_have_their_sizes(photo):
    photo.save("a.png")
    found = crops(
        "a.png", "--size=100x400", "--aspect=1.5:1", "--size=25x100", "--size=900x3600", "-o", "out"
    )
    assert [crop["output"] for crop in found] == [
        f"out/{name}/a.png" for name in ("100x400", "1.5x1", "25x100", "900x3600")
    ]
    assert [Image.open(crop["output"]).size for crop in found] == [
        (100, 400),
        (416, 277),
        (25, 100),
        (900, 3600),
    ]
    assert edges(found[0]) == edges(found[2]) == edges(found[3])
    assert (found[0]["width"], found[0]["height"]) == (80, 320)
    assert difference(Image.open(found[1]["output"]), photo.crop(edges(found[1]))) == 0

    left, top, right, bottom = edges(found[0])
    assert found[0]["attention"] == pytest.approx(
        densities("a.png")[0][top:bottom, left:right].sum(), abs=2e-3
    )
    assert found[0]["object_position"] == f"{100 * left / (416 - 80):.1f}% 50.0%"
    assert "object-position" in fovea("crop", "a.png", "--aspect=1:4").stdout


@pytest.mark.parametrize("size", [(1, 1), (1, 256), (256, 1), (90, 160)])
def test_a_box_stays_inside_and_is_never_empty(size):
    Image.new("RGB", size, "teal").save("a.png")
    for zoom in ([], ["--zoom"]):
        for box in crops("a.png", "--aspect=9:16", "--size=300x20", "-o", "out", *zoom):
            left, top, right, bottom = edges(box)
            assert 0 <= left < right <= size[0] and 0 <= top < bottom <= size[1]
    assert edges(crops("a.png", f"--aspect={size[0]}:{size[1]}")[0]) == (0, 0, *size)


def test_a_wide_crop_of_a_standing_person_keeps_the_face_whole():
    picture = Image.new("RGB", (400, 1100), (150, 140, 130))
    picture.paste(Image.open(PHOTO).crop((30, 0, 430, 512)))
    picture.save("a.png")
    assert holds(crops("a.png", "--aspect=16:9")[0], moved(FACE, -30, 0))


@pytest.mark.parametrize("apart", [170, 190, 220, 260, 400])
def test_of_two_faces_that_do_not_both_fit_one_is_kept_whole(apart):
    picture = Image.new("RGB", (900, 400), (150, 140, 130))
    head = Image.open(PHOTO).crop((146, 10, 306, 230))
    lefts = (370 - apart // 2, 370 + apart // 2)
    for left in lefts:
        picture.paste(head, (left, 90))
    picture.save("a.png")
    (box,) = crops("a.png", "--aspect=9:16")
    assert any(holds(box, moved(FACE, left - 146, 80)) for left in lefts)


@pytest.mark.parametrize("left", [150, 420, 750])
def test_a_subject_is_not_left_at_the_edge_of_its_box(left):
    picture = Image.new("RGB", (1200, 400), (150, 140, 130))
    picture.paste(Image.open(PHOTO).crop((146, 10, 306, 230)), (left, 90))
    picture.save("a.png")
    (box,) = crops("a.png", "--aspect=1:1")
    assert abs(box["x"] + 200 - (left + 80)) < 50


@pytest.mark.parametrize("colour", ["navy", (228, 228, 232)])
def test_a_zoom_keeps_a_whole_product_and_not_just_its_logo(colour):
    picture = Image.new("RGB", (1200, 1000), "white")
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((650, 250, 850, 750), 40, colour)
    pen.text((690, 300), "ACME", "red", font_size=42)
    picture.save("a.jpg")
    (box,) = crops("a.jpg", "--aspect=1:1", "--zoom")
    assert holds(box, (650, 250, 850, 750)) and box["width"] == box["height"] < 700


def test_a_zoom_closes_in_on_a_face():
    picture = Image.effect_noise((1200, 900), 40).convert("RGB").resize((12, 9)).resize((1200, 900))
    picture = Image.blend(
        picture, Image.linear_gradient("L").rotate(90).resize((1200, 900)).convert("RGB"), 0.3
    )
    picture.paste(Image.open(PHOTO).crop((146, 10, 306, 230)), (800, 200))
    picture.save("a.png")
    (box,) = crops("a.png", "--aspect=1:1", "--zoom")
    assert holds(box, moved(FACE, 654, 190)) and box["width"] < 600


@pytest.mark.parametrize("zoom", [[], ["--zoom"]])
def test_what_is_to_be_kept_stays_in(zoom):
    (box,) = crops(PHOTO, "--aspect=9:16", "--keep=470,480,42,32", "--keep=300,0,5,5", *zoom)
    assert holds(box, (300, 0, 512, 512))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.jpg", "a.tif"])
def test_a_crop_is_upright_and_says_nothing_of_where_it_was_taken(name, orientation, photo):
    exif = Image.Exif()
    exif[0x0112] = orientation
    if name == "a.jpg":
        exif[0x8825] = {1: "N", 2: (52.0, 31.0, 0.0)}
    photo.resize((1664, 1280)).save(name, exif=exif)
    upright = ImageOps.exif_transpose(Image.open(name))
    for crop in crops(name, "--size=60x90", "--aspect=5:2", "--zoom", "-o", "out"):
        made = Image.open(crop["output"])
        assert made.getexif().get(0x0112, 1) == 1 and 0x8825 not in made.getexif()
        assert difference(made, upright.resize(made.size, box=edges(crop))) < 8
    assert Image.open(f"out/60x90/{name}").size == (60, 90)


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif"])
def test_a_crop_keeps_its_format_and_its_colour_profile(extension, photo):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red, green = (profile.index(tag) for tag in (b"rXYZ", b"gXYZ"))
    odd = bytearray(profile)
    odd[red : red + 4], odd[green : green + 4] = b"gXYZ", b"rXYZ"
    photo.save(f"a.{extension}", icc_profile=bytes(odd))
    (crop,) = crops(f"a.{extension}", "--size=160x160", "-o", "out")
    made = Image.open(f"out/160x160/a.{extension}")
    assert made.info["icc_profile"] == odd
    assert difference(made, photo.resize(made.size, box=edges(crop))) < 8


@pytest.mark.parametrize("extension", ["avif", pytest.param("heic", marks=pytest.mark.checkout)])
def test_other_formats_are_written_and_kept(extension):
    (first,) = crops(PHOTO, "--size=120x80", "--format", extension, "-o", "first")
    (second,) = crops(first["output"], "--size=60x40", "-o", "second")
    assert second["output"] == f"second/60x40/astronaut.{extension}"
    (seen,) = crops(second["output"], "--aspect=3:2", "--format=png", "-o", "third")
    assert (
        difference(Image.open(seen["output"]), Image.open(PHOTO).resize((60, 40), box=edges(first)))
        < 10
    )


def test_a_gif_is_cropped_to_a_png(photo):
    photo.save("a.gif")
    assert crops("a.gif", "--aspect=1:1", "-o", "out")[0]["output"] == "out/1x1/a.png"


def test_transparency_is_kept_and_what_it_hides_does_not_bleed():
    picture = Image.new("RGBA", (400, 400), (0, 255, 0, 0))
    ImageDraw.Draw(picture).ellipse((100, 100, 300, 300), "red")
    picture.save("a.png")
    made = np.asarray(Image.open(crops("a.png", "--size=90x90", "-o", "out")[0]["output"]))
    assert made[0, 0, 3] == 0 and made[45, 45, 3] == 255 and made[made[..., 3] > 20, 1].max() < 10
    flat = Image.open(crops("a.png", "--size=90x90", "--format=jpg", "-o", "out")[0]["output"])
    assert min(flat.getpixel((0, 0))) > 250


@pytest.mark.parametrize(
    ("mode", "name"),
    [("CMYK", "a.jpg"), ("L", "a.jpg"), ("P", "a.png"), ("1", "a.png"), ("LA", "a.png")],
)
def test_other_kinds_of_colour_look_the_same(mode, name, photo):
    photo.convert(mode).save(name)
    (crop,) = crops(name, "--aspect=1:1", "-o", "out")
    assert (
        difference(
            Image.open(crop["output"]).convert("RGB"),
            Image.open(name).convert("RGB").crop(edges(crop)),
        )
        < 4
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "--aspect"),
        (["--size=0x100"], "0x100"),
        (["--size=-5x100"], "-5x100"),
        (["--size=10.5x100"], "10.5x100"),
        (["--size=99999x9"], "99999x9"),
        (["--aspect=16/9"], "16/9"),
        (["--aspect=1:0"], "1:0"),
        (["--aspect=4:3", "--size=4x3"], "share the folder"),
        (["--aspect=1:1", "--keep=500,0,20,20"], "500,0,20,20"),
        (["--aspect=1:4", "--keep=0,0,200,20"], "0,0,200,20"),
        (["--aspect=1:1", "--format=bmp"], "bmp"),
    ],
)
def test_a_wrong_call_does_nothing(arguments, words):
    assert words in fovea("crop", PHOTO, "-o", "out", *arguments, status=2).stderr
    assert not Path("out").exists()


def test_a_crop_never_replaces_an_input():
    write("out/1x1/cat.jpg", (ROOT / "examples/cat.jpg").read_bytes())
    assert "is an input" in fovea("crop", "out/1x1", "--aspect=1:1", "-o", "out", status=2).stderr


def test_the_astronaut_keeps_her_hair_and_a_zoom_shows_head_and_shoulders():
    assert crops(PHOTO, "--aspect=16:9")[0]["y"] <= 15
    (box,) = crops(PHOTO, "--aspect=1:1", "--zoom")
    assert holds(box, (160, 15, 295, 200)) and box["width"] <= 300 and not box["cut"]
    (strip,) = crops(PHOTO, "--aspect=6:1")
    assert strip["cut"] and holds(strip, (190, 85, 260, 115))  # Her eyes.


def test_a_line_of_text_is_not_sliced():
    picture = Image.linear_gradient("L").rotate(90).resize((900, 600)).point(lambda v: v // 2)
    picture = picture.convert("RGB")
    ImageDraw.Draw(picture).ellipse((620, 420, 720, 520), "red")
    ImageDraw.Draw(picture).text((40, 260), "Open on Sunday", "white", font_size=72)
    picture.save("a.png")
    assert holds(crops("a.png", "--aspect=1:1")[0], (45, 277, 580, 345))


@needs_shared
@pytest.mark.plain_build
def test_few_crops_of_a_crowd_slice_a_head():
    faces = read_rows(DATA / "eyecrowd/val/faces.csv")
    done = fovea("crop", DATA / "eyecrowd/val/images", "--aspect=1:1", "--aspect=9:16", "--json")
    slices = []
    for line in map(json.loads, done.stdout.splitlines()):
        own = [row for row in faces if row["image"] == Path(line["image"]).name]
        heads = np.array([[float(row[k]) for k in ("x", "y", "width", "height")] for row in own])
        x, _, width, _ = heads[heads[:, 3] >= 0.06 * line["height"]].T
        for left, _, right, _ in map(edges, line["crops"]):
            ends = [(edge - x) / width for edge in (left, right) if 0 < edge < line["width"]]
            slices.append((np.abs(np.array(ends) - 0.5) < 0.4).any())
    assert len(slices) == 80 and np.mean(slices) < 0.3  # By attention alone, three in four do.

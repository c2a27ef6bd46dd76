"""A crop's file: its size, encoding, metadata, frames and padding, and where it goes."""

import io
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import FOVEA, PHOTO, crop, edges, encoded, files_in, fovea, write
from PIL import Image, ImageDraw, ImageSequence, PngImagePlugin

ARTIST, COPYRIGHT, GPS, MODEL = 0x013B, 0x8298, 0x8825, 0x0110
XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:GPSLatitude="52,31.0N">
<dc:creator><rdf:Seq><rdf:li>Zoë</rdf:li><rdf:li>B &amp; C</rdf:li></rdf:Seq></dc:creator>
<dc:rights><rdf:Alt><rdf:li xml:lang="de">© Agentur</rdf:li></rdf:Alt></dc:rights>
</rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


def made(*arguments):
    """The file of the first crop."""
    return Path(crop(*arguments, "-o", "out", "--overwrite")[0]["crops"][0]["output"])


def piped(*arguments, source=b""):
    return subprocess.run([FOVEA, "crop", *arguments], input=source, capture_output=True)


@pytest.mark.parametrize("extension", ["jpg", "webp", "avif"])
def test_a_higher_quality_gives_a_larger_file(extension):
    shape = (PHOTO, "--size=96x96", "--format", extension)
    low, usual, high = (
        made(*shape, *quality).stat().st_size
        for quality in (["--quality=20"], [], ["--quality=95"])
    )
    assert low < 0.8 * usual < 0.6 * high


@pytest.mark.parametrize("extension", ["jpg", "webp"])
def test_a_thumbnail_is_no_larger_than_libvips_makes_of_the_same_pixels(extension):
    pixels = made(PHOTO, "--size=200x150", "--format=png")
    subprocess.run(["vips", "copy", pixels, f"vips.{extension}[keep=none]"], check=True)
    own = made(PHOTO, "--size=200x150", "--format", extension)
    assert own.stat().st_size <= Path(f"vips.{extension}").stat().st_size
    assert np.array_equal(Image.open(own), Image.open(f"vips.{extension}"))


@pytest.mark.parametrize("source", ["a.jpg", "a.tif"])
def test_progressive_files(source, photo):
    photo.save(source)
    for extension, key in (("jpg", "progressive"), ("png", "interlace")):
        shape = (source, "--size=90x90", "--format", extension)
        assert not Image.open(made(*shape)).info.get(key)
        assert Image.open(made(*shape, "--progressive")).info[key]


def test_lossless_files_have_the_same_pixels(photo):
    photo.resize((104, 80)).save("a.jpg")
    exact = made("a.jpg", "--aspect=1:1", "--lossless")
    assert exact.suffix == ".png"
    for extension in ("webp", "avif"):
        own = made("a.jpg", "--aspect=1:1", "--lossless", "--format", extension)
        subprocess.run(["vips", "copy", own, "copy.png"], check=True)
        assert np.array_equal(Image.open("copy.png"), Image.open(exact))


def test_several_formats_share_a_box_and_resume():
    arguments = (PHOTO, "--size=60x40", "--format=webp,jpg", "--format=png", "-o", "out")
    (line,) = crop(*arguments)
    names = [f"out/60x40/astronaut.{extension}" for extension in ("webp", "jpg", "png")]
    assert (line["crops"][0]["output"], line["crops"][0]["outputs"]) == (names[0], names)
    assert [Image.open(name).format for name in names] == ["WEBP", "JPEG", "PNG"]
    assert "1 up to date" in fovea("crop", *arguments, "--resume").stdout
    assert "1 picture written" in fovea("crop", *arguments, "--resume", "--quality=9").stdout
    Path(names[2]).unlink()
    assert "1 picture written" in fovea("crop", *arguments, "--resume", "--quality=9").stdout


@pytest.mark.parametrize(
    ("arguments", "folder", "size"),
    [
        (["--size=208x"], "208x", (208, 160)),
        (["--size=x640"], "x640", (832, 640)),
        (["--size=x640", "--no-enlarge"], "x640", (416, 320)),
        (["--size=900x450", "--no-enlarge"], "900x450", (416, 208)),
        (["--size=300x300", "--no-enlarge", "--zoom"], "300x300", (300, 300)),
    ],
)
def test_sizes(arguments, folder, size, photo):
    photo.save("a.png")
    file = made("a.png", *arguments)
    assert (file.parent.name, Image.open(file).size) == (folder, size)


@pytest.mark.parametrize("source", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize("target", ["jpg", "png", "webp", "avif"])
def test_the_credit_is_kept_and_nothing_else(source, target, photo):
    exif = Image.Exif()
    exif.update({ARTIST: "Ann", COPYRIGHT: "A <b> & Sons (Agency)", MODEL: "Serial 77"})
    if source != "tif":
        exif[GPS] = {1: "N", 2: (52.0, 31.0, 0.0)}
    photo.save(f"a.{source}", exif=exif)
    shape = (f"a.{source}", "--size=40x40", "--format", target)
    file = made(*shape)
    if target == "avif":  # Pillow does not read it.
        subprocess.run(["vips", "copy", file, "copy.png"], check=True)
    kept = Image.open("copy.png" if target == "avif" else file).getexif()
    assert (kept[ARTIST], kept[COPYRIGHT]) == ("Ann", "A <b> & Sons (Agency)")
    assert GPS not in kept and b"Serial" not in file.read_bytes()
    assert b"Sons" not in made(*shape, "--strip").read_bytes()


@pytest.mark.parametrize("source", ["jpg", "webp"])
@pytest.mark.parametrize("target", ["jpg", "webp", "tif"])
def test_the_credit_in_xmp_is_kept_without_its_location(source, target, photo):
    photo.save(f"a.{source}", xmp=XMP)
    content = made(f"a.{source}", "--size=40x40", "--format", target).read_bytes()
    assert "Zoë</rdf:li><rdf:li>B &amp; C".encode() in content
    assert '"de">© Agentur'.encode() in content and b"GPS" not in content


def test_the_credit_is_read_from_iptc_and_from_png_text(photo):
    sets = b"\x1c\2\0\0\2\0\4" + b"\x1c\2\x50\0\3Zo\xeb" + b"\x1c\2\x74\0\6Agency"
    block = b"Photoshop 3.0\08BIM\4\4\0\0" + len(sets).to_bytes(4) + sets
    jpeg = encoded(photo, "JPEG")
    write("a.jpg", jpeg[:2] + b"\xff\xed" + (len(block) + 2).to_bytes(2) + block + jpeg[2:])
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", "Zoë")
    text.add_itxt("Copyright", "Agency")
    text.add_text("Comment", "private")
    photo.save("b.png", pnginfo=text)
    for name in ("a.jpg", "b.png"):
        file = made(name, "--size=40x40", "--format=jpg")
        assert Image.open(file).getexif()[COPYRIGHT] == "Agency"
        assert b"Zo&#235;" in Image.open(file).info["xmp"] and b"private" not in file.read_bytes()


def test_standard_input_and_output():
    expected = made(PHOTO, "--size=64x48").read_bytes()
    assert piped("-", "--size=64x48", "-o", "-", source=PHOTO.read_bytes()).stdout == expected
    webp = piped(PHOTO, "--size=64x48", "--format=webp", "-o", "-").stdout
    assert Image.open(io.BytesIO(webp)).format == "WEBP"
    line = json.loads(piped("-", "--aspect=1:2", "--json", source=PHOTO.read_bytes()).stdout)
    assert line == crop(PHOTO, "--aspect=1:2")[0] | {"image": "-"}
    for damaged in (b"", PHOTO.read_bytes()[:9000]):
        done = piped("-", "--size=64x48", "-o", "-", source=damaged)
        assert (done.returncode, done.stdout) == (1, b"") and b"fovea: -: " in done.stderr


def test_one_file_is_written_in_the_format_of_its_name_and_replaces_nothing():
    (line,) = crop(PHOTO, "--size=64x48", "-o", "small/thumb.webp")
    assert line["crops"][0]["output"] == "small/thumb.webp"
    assert files_in("small") == ["thumb.webp"] and Image.open("small/thumb.webp").format == "WEBP"
    fovea("crop", PHOTO, "--size=64x48", "-o", "small/thumb.webp")
    other = ("crop", PHOTO, "--size=48x64", "-o", "small/thumb.webp")
    assert "--overwrite" in fovea(*other, status=1).stderr
    assert Image.open("small/thumb.webp").size == (64, 48)
    fovea(*other, "--overwrite")
    assert Image.open("small/thumb.webp").size == (48, 64)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["a.jpg", "-o", "a.jpg", "--overwrite"], "is the input"),
        (["a.jpg", "a.jpg", "-o", "b.jpg"], "one picture"),
        ([".", "-o", "b.jpg"], "one picture"),
        (["a.jpg", "-o", "b.jpg", "--size=9x9"], "one shape"),
        (["a.jpg", "-o", "b.jpg", "--format=png"], "--format"),
        (["a.jpg", "-o", "b.gif"], "gif"),
        (["a.jpg", "-o", "-", "--json"], "--json"),
        (["-", "-o", "out"], "no name"),
        (["a.jpg", "-o", "out", "--format=png,jpg", "--lossless"], "JPEG cannot be lossless"),
        (["a.jpg", "-o", "out", "--quality=80", "--lossless"], "--quality"),
        (["a.jpg", "-o", "out", "--quality=0"], "--quality"),
        (["a.jpg", "-o", "out", "--size=x"], '"x"'),
        (["a.jpg", "-o", "out", "--size=0x"], "0x"),
        (["a.jpg", "-o", "out", "--pad", "--background=pink"], "pink"),
    ],
)
def test_a_wrong_call_writes_nothing(arguments, words):
    write("a.jpg", PHOTO.read_bytes())
    assert words in fovea("crop", "--aspect=1:1", *arguments, status=2).stderr
    assert files_in(".") == ["a.jpg"] and Path("a.jpg").read_bytes() == PHOTO.read_bytes()


def rolling_ball():
    frames = [Image.new("RGB", (600, 200), "white") for _ in range(4)]
    for i, frame in enumerate(frames):
        ImageDraw.Draw(frame).ellipse((400 + 30 * i, 70, 450 + 30 * i, 120), "red")
    return frames


@pytest.mark.parametrize("name", ["a.webp", "a.gif"])
def test_an_animation_keeps_its_frames_and_their_times_in_one_box(name):
    first, *rest = frames = rolling_ball()
    times = [50, 100, 150, 200]
    first.save(name, save_all=True, append_images=rest, duration=times, loop=3, lossless=True)
    (line,) = crop(name, "--aspect=1:1", "--size=50x50", "-o", "out")
    whole, small = line["crops"]
    assert "note" not in line and whole["x"] <= 400 and whole["x"] + 200 > 540
    animation = Image.open(whole["output"])
    for own, frame, time in zip(ImageSequence.Iterator(animation), frames, times, strict=True):
        assert np.array_equal(own.convert("RGB"), frame.crop(edges(whole)))
        assert own.info["duration"] == time
    # A GIF counts repeats, and a WebP counts showings.
    assert animation.info["loop"] == (4 if name == "a.gif" else 3)
    assert (Image.open(small["output"]).size, Image.open(small["output"]).n_frames) == ((50, 50), 4)

    (still,) = crop(name, "--aspect=1:1", "--format=png", "-o", "out")
    assert "only the first" in still["note"]
    (refused,) = crop(name, "--aspect=1:1", "--max-megapixels=0.3", status=1)
    assert refused["code"] == "too_large" and "4 frames" in refused["error"]


@pytest.mark.parametrize("turned", [False, True])
def test_padding_fits_a_subject_that_the_shape_would_cut(turned):
    picture = Image.new("RGB", (800, 300), (240, 230, 200))
    ImageDraw.Draw(picture).rounded_rectangle((100, 100, 700, 200), 30, "navy")
    exif = Image.Exif()
    exif[0x0112] = 6 if turned else 1
    picture.rotate(90 * turned, expand=True).save("a.png", exif=exif)
    narrow, wide = crop("a.png", "--aspect=1:1", "--aspect=5:2")[0]["crops"]
    assert narrow["cut"] and not wide["cut"] and not narrow["padded"]

    shapes = ("a.png", "--size=200x200", "--aspect=5:2", "--pad", "-o", "out")
    narrow, same = crop(*shapes, "--background=00ff00")[0]["crops"]
    assert narrow["padded"] and not narrow["cut"] and edges(same) == edges(wide)
    assert narrow["x"] <= 100 and edges(narrow)[2] >= 700
    plain = Image.open(narrow["output"])
    assert plain.size == (200, 200) and plain.getpixel((100, 5)) == (0, 255, 0)
    assert [plain.getpixel((x, 100)) for x in (15, 185)] == [(0, 0, 128)] * 2
    blurred = Image.open(crop(*shapes)[0]["crops"][0]["output"])
    assert blurred.getpixel((100, 5)) == pytest.approx((240, 230, 200), abs=3)
    assert blurred.getpixel((100, 100)) == (0, 0, 128)


def test_padding_holds_what_is_too_large_to_keep():
    (line,) = crop(PHOTO, "--aspect=1:2", "--keep=10,10,480,20", "--pad", "-o", "out")
    (box,) = line["crops"]
    assert box["x"] <= 10 and edges(box)[2] >= 490
    assert Image.open(box["output"]).size == (box["width"], 2 * box["width"])

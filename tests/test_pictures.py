"""Every ordinary form of a picture gives the prediction of the plain one."""

import io
from pathlib import Path

import numpy as np
import pytest
from helpers import correlation, densities, encoded, files_in, png_that_claims, predict, vips, write
from PIL import Image, ImageOps

ORIENTATION = 0x0112
GPS = 0x8825


def assert_same(file, plain):
    plain.save("plain-reference.png")
    assert correlation(*densities(file, "plain-reference.png")) >= 0.98


def overlay_of(file):
    """Under a heat map that ignores the picture, so that only its colours can differ."""
    return np.asarray(Image.open(predict(file, "--model=centre")[0]["outputs"]["overlay"]), float)


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.jpg", "RGB", {"quality": 90}),
        ("a.jpg", "RGB", {"quality": 90, "progressive": True}),
        ("a.jpg", "CMYK", {"quality": 90}),
        ("a.png", "RGBA", {}),
        ("a.webp", "RGB", {"quality": 90}),
        ("a.tif", "RGB", {"compression": "tiff_lzw"}),
        ("a.tif", "CMYK", {}),
    ],
)
def test_formats(photo, name, mode, options):
    photo.convert(mode).save(name, **options)
    assert_same(name, photo)


@pytest.mark.parametrize("name", ["a.png", "a.gif"])
def test_palettes(photo, name):
    photo.quantize(256).save(name)
    assert_same(name, photo)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("a.png", ["copy", "in.png", "a.png[interlace]"]),
        ("a.png", ["colourspace", "in.png", "a.png", "rgb16"]),
        ("a.tif", ["colourspace", "in.png", "a.tif[tile]", "rgb16"]),
        ("a.tif", ["colourspace", "in.png", "a.tif", "scrgb"]),
        ("a.tif", ["colourspace", "in.png", "a.tif", "lab"]),
        ("a.avif", ["copy", "in.png", "a.avif[Q=80,effort=0]"]),
        ("a.avif", ["copy", "in.png", "a.avif[Q=80,effort=0,bitdepth=10]"]),
        ("a.heic", ["copy", "in.png", "a.heic[Q=80,effort=0]"]),
        ("a.jpg", ["icc_transform", "in.png", "a.jpg[Q=90]", "cmyk"]),
    ],
)
def test_formats_that_libvips_writes(photo, name, command):
    photo.save("in.png")
    vips(*command)
    assert_same(name, photo)


@pytest.mark.parametrize("depth", ["8", "16"])
def test_a_colour_profile_is_applied(depth):
    Image.new("RGB", (64, 64), (220, 40, 30)).save("red.png")
    vips("icc_transform", "red.png", "p3.png", "p3", "--depth", depth)
    assert Image.open("p3.png").getpixel((0, 0))[1] > 55
    assert np.abs(overlay_of("p3.png") - overlay_of("red.png")).mean() < 1.5


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_a_broken_profile_is_ignored(photo, mode):
    photo.convert(mode).save("a.jpg", quality=90, icc_profile=b"not a profile" * 20)
    assert_same("a.jpg", photo.convert(mode).convert("RGB"))


@pytest.mark.parametrize("mode", ["L", "LA", "1"])
def test_grey_is_as_that_picture_in_rgb(photo, mode):
    photo.convert(mode).save("a.png")
    assert_same("a.png", photo.convert(mode).convert("RGB"))


def test_sixteen_bit_grey(photo):
    Image.fromarray(np.asarray(photo.convert("L"), np.uint16) * 257).save("a.png")
    assert_same("a.png", photo.convert("L").convert("RGB"))


@pytest.mark.parametrize("form", ["hidden.png", "hidden.webp", "deep.png"])
@pytest.mark.parametrize("scale", [1, 4])
def test_transparency_is_seen_over_white(photo, form, scale):
    pixels = np.array(photo.resize((416 * scale, 320 * scale)).convert("RGBA"))
    pixels[:, : 200 * scale, 3] = 0  # Hides the face.
    pixels[:, 200 * scale : 260 * scale, 3] = 128
    hidden = Image.fromarray(pixels)
    hidden.save("hidden.png", compress_level=1)
    hidden.save("hidden.webp", quality=95, exact=True, method=0)
    vips("colourspace", "hidden.png", "deep.png[compression=1]", "rgb16")
    white = Image.new("RGBA", hidden.size, "white")
    assert_same(form, Image.alpha_composite(white, hidden).convert("RGB"))


@pytest.mark.parametrize("kind", ["jpg", "png", "webp", "tif"])
def test_every_orientation_comes_out_upright(photo, kind):
    names = []
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[ORIENTATION] = {6: 8, 8: 6}.get(orientation, orientation)  # The inverse.
        stored = ImageOps.exif_transpose(Image.open(io.BytesIO(encoded(photo, "PNG", exif=exif))))
        exif[ORIENTATION] = orientation
        names.append(f"{orientation}.{kind}")
        options = {} if kind == "tif" else {"quality": 95}
        Image.fromarray(np.asarray(stored)).save(names[-1], exif=exif, **options)
    upright, *others = densities(*names)
    assert upright.shape == (320, 416)
    assert min(correlation(upright, other) for other in others) >= 0.98


def test_an_overlay_is_upright_and_carries_no_exif(photo):
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    exif.get_ifd(GPS)[1] = "N"
    photo.rotate(90, expand=True).save("a.jpg", exif=exif, quality=95)
    photo.save("b.png")
    assert np.abs(overlay_of("a.jpg") - overlay_of("b.png")).mean() < 4
    assert not Image.open("out/overlay/a.jpg").getexif()


@pytest.mark.parametrize("orientation", [0, 9])
def test_an_invalid_orientation_counts_as_upright(photo, orientation):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    photo.save("a.jpg", exif=exif, quality=90)
    assert_same("a.jpg", photo)


@pytest.mark.parametrize("name", ["a.gif", "a.tif", "a.webp", "a.png"])
def test_the_first_frame_is_read(photo, name):
    options = {"quality": 90} if name == "a.webp" else {}
    photo.save(name, save_all=True, append_images=[photo.rotate(180)], **options)
    assert_same(name, photo)
    assert ["note" in line for line in predict(name, "plain-reference.png")] == [True, False]


@pytest.mark.parametrize("kind", ["jpg", "png", "webp"])
def test_a_large_picture_decoded_small(photo, kind):
    photo.resize((3333, 2563)).save(f"large.{kind}", quality=90, compress_level=1, method=0)
    photo.save("small.png")
    large, small = densities(f"large.{kind}", "small.png")
    assert correlation(np.asarray(Image.fromarray(large).resize(photo.size)), small) >= 0.98


def test_a_jpeg_on_which_the_decoder_only_warns(photo):
    jpeg = encoded(photo, "JPEG", quality=90)
    scan = jpeg.index(b"\xff\xda")
    write("padded.jpg", jpeg[:scan] + b"\0\0\0" + jpeg[scan:])
    write("odd-scan.jpg", jpeg[: scan + 12] + b"\0" + jpeg[scan + 13 :])  # As Samsung phones write.
    write("trailer.jpg", jpeg + b"a motion photo's video" * 100)
    write("no-end-marker.jpg", jpeg[:-2])
    write("a-plain.jpg", jpeg)
    plain, *others = densities(".")
    assert len(others) == 4
    assert all(np.array_equal(plain, other) for other in others)


def test_a_named_file_is_known_by_its_content(photo):
    names = ["wrong.jpg", "upper.PNG", "none"]
    for name in names:
        photo.save(name, "PNG")
    assert [line["width"] for line in predict(*names)] == [416] * 3


@pytest.mark.parametrize("size", [(1, 1), (1, 256), (256, 1), (300, 200)])
def test_tiny_and_flat_pictures_give_a_density(size):
    Image.new("RGB", size, "teal").save("a.png")
    (line,) = predict("a.png", "--write=map,overlay,density,mask")
    density = np.load(line["outputs"]["density"])
    assert density.shape == size[::-1]
    assert density.sum() == pytest.approx(1, abs=1e-4)
    assert 0 <= line["focus"]["x"] < size[0] and 0 <= line["focus"]["y"] < size[1]


def test_other_formats_are_refused_by_name(photo):
    for name in ["a.pdf", "a.jp2"]:
        photo.save(name)
    vips("black", "a.jxl", "8", "8")
    write("a.svg", '<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"/>')
    for line, name in zip(predict(".", status=1), ["jp2", "jxl", "pdf", "svg"], strict=True):
        assert line["code"] == "unsupported_format"
        assert f".{name} files. Save it as PNG" in line["error"]


@pytest.mark.parametrize("kind", ["jpg", "progressive", "png", "webp", "tif", "gif", "heic"])
def test_a_cut_off_picture_is_never_taken_as_whole(photo, kind):
    photo.resize((1664, 1280) if kind == "jpg" else photo.size).save("in.png", compress_level=1)
    if kind == "gif":
        photo.save("whole.gif")
    else:
        vips("copy", "in.png", "whole.jpg[interlace]" if kind == "progressive" else f"whole.{kind}")
    whole = next(Path().glob("whole.*")).read_bytes()
    for share in [0, 0.005, 0.3, 0.7, 0.99]:
        write(f"cut/{share}.jpg", whole[: int(share * len(whole))])
    lines = predict("cut", "--write=map", status=1)
    assert len(lines) == 5
    for line in lines:
        assert line.get("code") == "corrupt", line
        assert line["image"] in line["error"]
    assert files_in("out") == []


@pytest.mark.parametrize("share", [0.5, 0.998])
def test_a_jpeg_that_lost_data_but_kept_its_end_marker(photo, share):
    jpeg = encoded(photo.resize((3328, 2560)), "JPEG")
    write("a.jpg", jpeg[: int(share * len(jpeg))] + b"\xff\xd9")
    assert "premature end" in predict("a.jpg", "--write=map", status=1)[0]["error"]


def test_a_png_with_damaged_pixels(photo):
    png = encoded(photo, "PNG")
    write("a.png", png[:50_000] + bytes(100) + png[50_100:])
    assert predict("a.png", status=1)[0]["code"] == "corrupt"


def test_too_many_pixels_are_refused_by_the_header():
    write("a.png", png_that_claims(30_000, 20_000))
    (line,) = predict("a.png", status=1)
    assert line["code"] == "too_large"
    assert "500 megapixels" in line["error"] and "--max-megapixels" in line["error"]
    assert predict("a.png", "--max-megapixels=700", status=1)[0]["code"] == "corrupt"

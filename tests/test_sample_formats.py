"""Pictures whose stored values are not plain sRGB, and damage that a decoder would pass."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from helpers import correlation, crop, densities, encoded, predict, vips, write
from picture_files import bmp, png_with, tiff
from PIL import Image, ImageCms, ImageDraw

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
PHOTOMETRIC, EXTRA_SAMPLES, PROFILE, SUBSAMPLING = 262, 338, 34675, 530


def as_seen(file):
    """Its pixels in sRGB, as they come out of a resized crop of the whole."""
    width, height = (predict(file, "--write=map")[0][side] // 2 for side in ("width", "height"))
    output = crop(file, f"--size={width}x{height}", "-o", "crops")[0]["crops"][0]["output"]
    vips("colourspace", output, "seen.png", "srgb")
    return np.asarray(Image.open("seen.png").convert("RGB"), float)


def assert_same(file, plain, levels=2):
    plain.save("plain.png")
    assert correlation(*densities(file, "plain.png")) >= 0.98
    assert np.abs(as_seen(file) - as_seen("plain.png")).mean() < levels


def with_mask(rgb):
    return np.dstack([rgb, np.zeros_like(rgb[..., 0])])


TIFFS = {
    "floats with a profile": lambda rgb: tiff(rgb / np.float32(255), {PROFILE: SRGB}),
    "floats to 255": lambda rgb: tiff(rgb.astype("f4")),
    "floats to 65535": lambda rgb: tiff(rgb.astype("f4") * 257),
    "int32": lambda rgb: tiff(rgb.astype("i4")),
    "a saved mask": lambda rgb: tiff(with_mask(rgb), {EXTRA_SAMPLES: [0]}),
    "a mask before alpha": lambda rgb: tiff(
        np.dstack([with_mask(rgb), np.full_like(rgb[..., 0], 255)]), {EXTRA_SAMPLES: [0, 2]}
    ),
    "YCbCr": lambda rgb: tiff(
        np.asarray(Image.fromarray(rgb).convert("YCbCr")), {PHOTOMETRIC: [6], SUBSAMPLING: [1, 1]}
    ),
    "Photoshop's layers": lambda rgb: tiff(rgb, {37724: bytes(30_000_000)}),
}


@pytest.mark.parametrize("kind", TIFFS)
def test_a_tiff_is_seen_as_a_viewer_shows_it(photo, kind):
    write("a.tif", TIFFS[kind](np.asarray(photo)))
    assert_same("a.tif", photo)


def test_floats_whose_zero_is_white(photo):
    write(
        "a.tif",
        tiff(1 - np.asarray(photo.convert("L"))[..., None] / np.float32(255), {PHOTOMETRIC: [0]}),
    )
    assert_same("a.tif", photo.convert("L"))


@pytest.mark.parametrize("kind", ["tif", "png", "jpg"])
def test_linear_floats_with_alpha_are_resized_and_saved(photo, kind):
    linear = (np.asarray(photo.convert("RGBA")) / np.float32(255)) ** np.float32(2.2)
    write("a.tif", tiff(linear, {EXTRA_SAMPLES: [2]}))
    size = f"--size={photo.width // 2}x{photo.height // 2}"
    output = crop("a.tif", size, f"--format={kind}", "-o", "crops")[0]["crops"][0]["output"]
    vips("colourspace", output, "seen.png", "srgb")
    assert (
        np.abs(np.asarray(Image.open("seen.png").convert("RGB"), float) - photo.reduce(2)).mean()
        < 5
    )


def test_a_grey_tiff_of_floats(photo):
    write("a.tif", tiff(np.asarray(photo.convert("L"))[..., None] / np.float32(255)))
    assert_same("a.tif", photo.convert("L"))


@pytest.mark.checkout
def test_a_lab_tiff(photo):
    photo.save("in.png")
    vips("colourspace", "in.png", "a.tif", "labq")
    assert_same("a.tif", photo)


def test_a_tiffs_fourth_channel_is_alpha_if_no_tag_says_otherwise(photo):
    write("a.tif", tiff(with_mask(np.asarray(photo))))  # As OpenCV writes it.
    assert as_seen("a.tif").shape[2] == 3 and Image.open("seen.png").getextrema()[3] == (0, 0)


def test_a_tiff_that_cannot_be_read_is_not_called_damaged(photo):
    write("a.tif", tiff(np.asarray(photo) / 255))
    write("b.tif", tiff(np.asarray(photo), {259: [50002]}))
    lines = predict("a.tif", "b.tif", status=1)
    assert {line["code"] for line in lines} == {"unsupported_format"}
    assert "64 bits" in lines[0]["error"] and "compression" in lines[1]["error"]


@pytest.mark.parametrize("mode", ["RGB", "P", "L", "1"])
def test_a_bmp(photo, mode):
    picture = photo.crop((0, 0, 414, 320)).convert(mode)  # Its rows need padding.
    picture.save("a.bmp")
    assert np.array_equal(
        *densities("a.bmp", write("b.png", encoded(picture.convert("RGB"), "PNG")))
    )


RED_GREEN = [[[255, 0, 0, 255]] * 3 + [[0, 255, 0, 255]], [[0, 255, 0, 255]] * 4]
PALETTE = b"\0\0\xff\0\0\xff\0\0"


@pytest.mark.parametrize(
    "file",
    [
        bmp(4, 2, 8, 1, PALETTE, b"\4\1\0\0\0\3\0\0\0\0\1\1\0\1"),
        bmp(4, 2, 4, 2, PALETTE, b"\4\x11\0\0\0\4\x00\x01\0\1"),
        bmp(4, -2, 16, 3, struct.pack("<3I", 0xF800, 0x7E0, 0x1F), b"\0\xf8" * 3 + b"\xe0\7" * 5),
        bmp(
            4,
            -2,
            32,
            6,
            struct.pack("<4I", 255, 255 << 8, 255 << 16, 255 << 24),
            b"\xff\0\0\0" * 3 + b"\0\xff\0\0" * 5,
        ),
    ],
    ids=["rle8", "rle4", "565 top down", "empty alpha"],
)
def test_the_other_kinds_of_bmp(file):
    write("a.bmp", file)
    output = crop("a.bmp", "--aspect=2:1", "-o", "crops")[0]["crops"][0]["output"]
    assert np.asarray(Image.open(output).convert("RGBA")).tolist() == RED_GREEN
    write("a.bmp", file[:-5])
    assert predict("a.bmp", status=1)[0]["code"] == "corrupt"


def test_a_pngs_gamma_is_applied(photo):
    linear = np.rint(255 * (np.asarray(photo) / 255) ** (2.2 * 0.7)).astype("u1")
    write("a.png", png_with(Image.fromarray(linear), gAMA=struct.pack(">I", 70_000)))
    assert_same("a.png", photo, levels=4)


@pytest.mark.parametrize(("transfer", "white"), [(16, 148), (18, 191)], ids=["PQ", "HLG"])
@pytest.mark.parametrize("kind", ["png", "avif", "heic"])
def test_hdrs_reference_white_stays_light(kind, transfer, white):
    picture = Image.new("RGB", (64, 64), (white,) * 3)
    if kind == "png":
        write("a", png_with(picture, cICP=bytes([9, transfer, 0, 1])))
    else:
        picture.save("in.png")
        vips("copy", "in.png", f"a.{kind}[lossless,effort=0]")
        file = Path(f"a.{kind}").read_bytes()
        tag = file.index(b"colrnclx") + 8
        write("a", file[:tag] + struct.pack(">HH", 9, transfer) + file[tag + 4 :])
    assert as_seen("a").mean() == pytest.approx(225, abs=4)


@pytest.mark.parametrize(("ink", "background"), [("white", 32), ("black", 255)])
def test_a_logo_is_seen_over_what_shows_it(ink, background):
    logo = Image.new("RGBA", (900, 300))
    ImageDraw.Draw(logo).ellipse((690, 90, 815, 210), outline=ink, width=25)
    logo.save("a.png")
    (box,) = crop("a.png", "--aspect=1:1", "--format=jpg", "-o", "crops")[0]["crops"]
    assert box["x"] <= 690 and box["x"] + box["width"] >= 815
    assert Image.open(box["output"]).getpixel((0, 0)) == pytest.approx((background,) * 3, abs=2)


def test_a_lossless_webp_stays_lossless(photo):
    photo.save("a.webp", lossless=True)
    (box,) = crop("a.webp", "--aspect=1:1", "-o", "crops")[0]["crops"]
    assert np.array_equal(Image.open(box["output"]), photo.crop((box["x"], 0, box["x"] + 320, 320)))


def test_a_progressive_jpeg_needs_every_scan_but_no_end_marker(photo):
    jpeg = encoded(photo, "JPEG", progressive=True)
    assert np.array_equal(*densities(write("a.jpg", jpeg), write("b.jpg", jpeg[:-2])))
    write("c.jpg", jpeg[: jpeg.rindex(b"\xff\xc4")])
    assert predict("c.jpg", status=1)[0]["code"] == "corrupt"


@pytest.mark.parametrize(
    "name", ["a.jpg", "a.jpg[interlace]", "a.gif", "a.webp", "a.webp[lossless]", "a.heic", "a.png"]
)
def test_a_tail_of_zeros_is_damage_but_padding_is_not(photo, name):
    photo.save("in.png")
    photo.save(name) if name == "a.gif" else vips("copy", "in.png", name)
    whole = Path(name.split("[")[0]).read_bytes()
    kept = 9 * len(whole) // 10
    write("padded", whole + bytes(4096))
    write("zeroed", whole[:kept] + bytes(len(whole) - kept))
    assert [line.get("code") for line in predict("padded", "zeroed", status=1)] == [None, "corrupt"]


def test_a_tiffs_one_block_may_not_end_in_zeros(photo):
    pixels = np.asarray(photo)[:128, :128]
    whole = tiff(pixels, {259: [8], 322: [128], 323: [128]}, [zlib.compress(pixels.tobytes())])
    write("padded.tif", whole + bytes(4096))
    write("zeroed.tif", whole[:-4096] + bytes(4096))
    assert [line.get("code") for line in predict("padded.tif", "zeroed.tif", status=1)] == [
        None,
        "corrupt",
    ]


@pytest.mark.parametrize("lost", ["cut", "zeroed"])
def test_a_tiled_tiff_that_lost_tiles(photo, lost):
    rows = np.asarray(photo)[:256, :256].reshape(8, 32, 8, 32, 3).swapaxes(1, 2)
    tiles = [zlib.compress(tile.tobytes()) for tile in rows.reshape(64, -1)]
    whole = tiff(np.asarray(photo)[:256, :256], {259: [8], 322: [32], 323: [32]}, tiles)
    assert_same(write("whole.tif", whole), photo.crop((0, 0, 256, 256)))
    write("a.tif", whole[:-9000] + bytes(9000 if lost == "zeroed" else 0))
    assert predict("a.tif", status=1)[0]["code"] == "corrupt"
    assert crop("a.tif", "--size=9x9", "-o", "crops", status=1)[0]["code"] == "corrupt"


def test_a_size_that_the_format_cannot_hold_is_too_large():
    Image.new("RGB", (17000, 10), "teal").save("a.png")
    (line,) = crop("a.png", "--aspect=1700:1", "--format=webp", "-o", "crops", status=1)
    assert line["code"] == "too_large" and "16383" in line["error"]

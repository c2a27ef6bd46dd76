"""The public data sets: the real samples in ../shared, and files built from the formats."""

import json
import shutil
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    SHARED,
    blank_picture,
    correlation,
    files_in,
    fovea,
    import_set,
    needs_shared,
    points,
    read_rows,
    refused_import,
    write,
)
from PIL import Image
from scipy.io import savemat

SAMPLES = SHARED / "samples/datasets"
BOSTON = "i05june05_static_street_boston_p1010"
COCO = "COCO_train2014_000000123"


def mat(file, **variables):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    savemat(file, variables, do_compression=True)


def cell(*entries):
    cells = np.empty((1, len(entries)), dtype=object)
    for i, entry in enumerate(entries):
        cells[0, i] = entry
    return cells


def marks(*pixels, size=(40, 30)):
    matrix = np.zeros(size[::-1], np.uint8)
    for x, y in pixels:
        matrix[y, x] = 1
    return matrix


def zipped(folder):
    archive = shutil.make_archive(folder, "zip", base_dir=folder)
    shutil.rmtree(folder)
    return archive


@needs_shared
@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("sample", "sigma", "expected"),
    [
        (
            "osie",
            24,
            {
                "1001": (15, 141, 395.0, 265.2, 246),
                "1002": (15, 140, 244.1, 307.5, 102),
                "1003": (15, 127, 398.2, 277.1, 102),
            },
        ),
        (
            "mit1003-nus",
            24,
            {
                BOSTON + "764": (15, 121, 501.753, 448.972, 100),
                BOSTON + "855": (14, 103, 532.386, 318.028, 1050),
            },
        ),
        (
            "salicon-2015",
            19,
            {
                COCO + "855": (60, 7570, 313.5, 241.5, 0),
                COCO + "749": (67, 8105, 261.5, 225.5, 0),
                COCO + "067": (56, 7189, 319.5, 173.5, 0),
            },
        ),
        ("mit-benchmark", 24, {"i210": (1, 259, 872.5, 107.5, 0)}),
    ],
)
def test_the_real_samples_give_their_figures(sample, sigma, expected, packed):
    source = shutil.make_archive("download", "zip", SAMPLES / sample) if packed else None
    assert import_set(source or SAMPLES / sample)["sigma_px"] == sigma
    assert len(files_in("set/images")) == len(expected)
    for stem, figures in expected.items():
        rows = [row for row in read_rows() if row["image"] == f"{stem}.jpg"]
        first = [float(rows[0].get(key, 0)) for key in ("x", "y", "duration_ms")]
        observers = {row.get("observer") for row in rows}
        assert (len(observers), len(rows), *first) == pytest.approx(figures, abs=1e-3)


@needs_shared
def test_the_real_salicon_sample_keeps_its_workers_and_repeats():
    import_set(SAMPLES / "salicon-2015")
    for stem, worker, pixels in [("855", "128", 7218), ("749", "576", 7666), ("067", "385", 6909)]:
        rows = [row for row in read_rows() if row["image"] == f"{COCO}{stem}.jpg"]
        assert (rows[0]["observer"], len({(r["x"], r["y"]) for r in rows})) == (worker, pixels)


@needs_shared
def test_the_benchmarks_own_map_is_redrawn():
    import_set(SAMPLES / "mit-benchmark")
    fovea("data", "maps", "set", "-o", "gaze")
    theirs = Image.open(SAMPLES / "mit-benchmark/FIXATIONMAPS/i210.jpg").convert("L")
    assert correlation(np.array(Image.open("gaze/map/i210.png")), np.array(theirs)) > 0.999


def make_osie(folder="osie"):
    blank_picture(f"{folder}/data/stimuli/1001.jpg", (40, 30))
    trial = {"fix_x": [[20.5, 3.0]], "fix_y": [[15.5, 4.0]], "fix_duration": [[200, 100]]}
    entry = {"img": "1001.jpg", "subjects": cell(trial, trial).T}
    mat(f"{folder}/data/eye/fixations.mat", fixations=cell(entry))
    mat(f"{folder}/data/mouse_amt/fixations.mat", fixations=cell())


def test_osie_takes_the_options_that_it_can_honour():
    make_osie()
    assert "--first-seconds" in refused_import("osie", "--first-seconds=1")
    report = import_set("osie", "--drop-first", "--exclude-observer=2", "--sigma-px=3")
    assert points() == [("1001.jpg", 2.5, 3.5)]
    assert report["dropped"] == {"first of their trial": 1, "of an observer left out": 2}
    assert json.loads(Path("set/dataset.json").read_text())["sigma_px"] == 3


def make_salicon_pictures():
    stems = {split: f"COCO_{split}2014_000000000009" for split in ("train", "val", "test")}
    for split, stem in stems.items():
        blank_picture(f"images/{split}/{stem}.jpg", (40, 30))
    return stems


@pytest.mark.parametrize("shape", [(3, 1), (1, 3)])
def test_salicons_mat_files_give_a_set_for_each_split(shape):
    stems = make_salicon_pictures()
    gaze = np.empty(3, dtype=[("location", "O"), ("timestamp", "O"), ("fixations", "O")])
    for i, fixations in enumerate([[[40, 1], [7, 30]], np.zeros((0, 0)), [[2, 3]]]):
        gaze[i] = (np.ones((5, 2)), np.ones((5, 1)), np.array(fixations, np.uint16))
    for split, stem in stems.items():
        variables = {"image": stem, "resolution": [30, 40], "gaze": gaze.reshape(shape)}
        mat(f"fixations/{split}/{stem}.mat", **variables)
    fovea("data", "import", zipped("images"), zipped("fixations"), "-o", "set")
    expected = [(39.5, 0.5), (6.5, 29.5), (1.5, 2.5)]
    assert points("set/val") == [(f"{stems['val']}.jpg", *point) for point in expected]
    assert [row["observer"] for row in read_rows("set/train/fixations.csv")] == ["1", "1", "3"]
    assert files_in("set/test") == ["dataset.json", f"images/{stems['test']}.jpg"]


def test_salicons_maps_stand_in_for_its_fixations():
    stems = make_salicon_pictures()
    blank_picture(f"maps/val/{stems['val']}.png", (40, 30))
    fovea("data", "import", "images", "maps", "-o", "set")
    assert files_in("set/val/maps") == [f"{stems['val']}.png"]


def test_salicons_json_has_rows_first_and_is_for_its_own_copies():
    name = "COCO_val2014_000000000009.jpg"
    annotations = [{"image_id": 9, "worker_id": 4, "fixations": [[30, 1], [2, 40]]}]
    images = [{"id": 9, "file_name": name, "width": 40, "height": 30}]
    write("fixations_val2014.json", json.dumps({"annotations": annotations, "images": images}))
    blank_picture(f"coco/{name}", (40, 27))
    assert "SALICON's own copies" in refused_import("fixations_val2014.json", "--images=coco")
    blank_picture(f"coco/{name}", (40, 30))
    import_set("fixations_val2014.json", "--images=coco")
    assert points() == [(name, 0.5, 29.5), (name, 39.5, 1.5)]


def test_mit1003s_marked_pixels_are_not_confused_with_ringing():
    blank_picture("ALLSTIMULI/ALLSTIMULI/i1.jpeg", (40, 30))
    write("ALLSTIMULI/__MACOSX/ALLSTIMULI/._i1.jpeg", "litter")
    Path("ALLFIXATIONMAPS").mkdir()
    for name in ["i1_fixPts.jpg", "i1_fixMap.jpg", "i1fixPts.jpg"]:
        Image.fromarray(255 * marks((5, 7), (30, 20))).save(f"ALLFIXATIONMAPS/{name}", quality=75)
    import_set(zipped("ALLSTIMULI"), zipped("ALLFIXATIONMAPS"))
    assert points() == [("i1.jpeg", 5.5, 7.5), ("i1.jpeg", 30.5, 20.5)]


@pytest.mark.parametrize("stem", ["i1", "syntheticData1"])
def test_mit1003s_raw_samples_are_cut_into_fixations(stem):
    blank_picture(f"ALLSTIMULI/{stem}.jpeg", (1024, 768))
    stops = [(512, 384), (200, 100), (800, 600)]
    times = [0, 150, 160, 400, 410, 720]
    track = [np.interp(range(720), times, np.repeat(axis, 2)) for axis in np.transpose(stops)]
    trial = {"DATA": {"eyeData": np.column_stack([*track, np.zeros(720)])}}
    mat(f"DATA/hp/{stem}.mat", **{stem: trial})
    mat("DATA/hp/CalibrationData.mat", other=1)
    assert import_set("ALLSTIMULI", "DATA")["dropped"] == {"first of their trial": 1}
    assert points() == [(f"{stem}.jpeg", 199.5, 99.5), (f"{stem}.jpeg", 799.5, 599.5)]
    assert read_rows()[0]["observer"] == "hp"


def test_toronto_numbers_its_pictures_from_one():
    for k in range(1, 12):
        blank_picture(f"eyetrackingdata/fixdens/Original Image Set/{k}.jpg", (40, 30))
        blank_picture(f"eyetrackingdata/fixdens/output/d{k}.jpg", (40, 30))
    white = cell(*(marks((k, 2)).astype(float) for k in range(1, 12)))
    mat("eyetrackingdata/fixdens/origfixdata.mat", white=white)
    assert import_set(zipped("eyetrackingdata"))["sigma_px"] == 20
    assert sorted(points()) == sorted((f"{k}.jpg", k + 0.5, 2.5) for k in range(1, 12))


def test_dut_omron_counts_from_zero_and_has_a_row_for_the_size():
    blank_picture("DUT-OMRON-image/sun_a.jpg", (40, 30))
    rows = np.array([[0, 0, 1], [40, 30, 0], [39, 5, 3]], np.uint16)
    mat("DUT-OMRON-eye-fixations/mat/sun_a.mat", s=rows)
    assert "--images" in refused_import("DUT-OMRON-eye-fixations")
    assert import_set("DUT-OMRON-eye-fixations", "--images=DUT-OMRON-image")["observers"] == 2
    assert points() == [("sun_a.jpg", 0.5, 0.5), ("sun_a.jpg", 39.5, 5.5)]


def test_cat2000_puts_the_category_in_the_name_and_ignores_exif():
    for x, category in enumerate(["Art", "Pattern"]):
        blank_picture(f"trainSet/Stimuli/{category}/Output/001_SaliencyMap.jpg", (4, 3))
        blank_picture(f"trainSet/FIXATIONMAPS/{category}/001.jpg", (40, 30))
        exif = Image.Exif()
        exif[0x0112] = 6 if category == "Pattern" else 1
        Image.new("RGB", (40, 30)).save(f"trainSet/Stimuli/{category}/001.jpg", exif=exif)
        mat(f"trainSet/FIXATIONLOCS/{category}/001.mat", fixLocs=marks((38 + x, 2)))
    import_set("trainSet")
    named = [(Path(image).stem, x, y) for image, x, y in points()]
    assert named == [("Art_001", 38.5, 2.5), ("Pattern_001", 39.5, 2.5)]
    assert json.loads(fovea("data", "info", "set", "--json").stdout)["fixations"] == 2


def test_mit300_has_pictures_only_and_cannot_be_scored():
    blank_picture("BenchmarkIMAGES/i1.jpg", (40, 30))
    blank_picture("BenchmarkIMAGES/SM/i1.jpg", (40, 30))
    assert "--write mit300" in import_set(zipped("BenchmarkIMAGES"))["notes"][0]
    assert files_in("set/images") == ["i1.jpg"]
    assert "any gaze" in fovea("eval", "--data=set", "--model=default", status=2).stderr


def test_damaged_files_are_named():
    make_osie()
    whole = Path(shutil.make_archive("osie", "zip", "osie")).read_bytes()
    write("osie.zip", whole[:-40])
    assert "osie.zip: cannot be unpacked" in refused_import("osie.zip")
    gaze = Path("osie/data/eye/fixations.mat")
    write(gaze, gaze.read_bytes()[:-30])
    assert "fixations.mat" in refused_import("osie")


@pytest.mark.parametrize("name", ["../../../../out.csv", "a/../../../../../out.csv", "{}/out.csv"])
def test_an_archive_cannot_write_outside_its_folder(name):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo(name.format(Path.cwd())), "x,y")
    assert "not within the archive" in refused_import("a.zip")


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE])
def test_an_archives_links_lead_nowhere(kind):
    write("mine/notes.csv", "kept")
    with tarfile.open("a.tar", "w") as archive:
        for name, target in (("folder", "mine"), ("notes.csv", "mine/notes.csv")):
            link = tarfile.TarInfo(name)
            link.type, link.linkname = kind, str(Path(target).absolute())
            archive.addfile(link)
        for name in ("folder/notes.csv", "notes.csv"):
            archive.addfile(tarfile.TarInfo(name))
    refused_import("a.tar")
    assert Path("mine/notes.csv").read_text() == "kept"


def test_a_tar_is_read_and_a_set_that_exists_is_kept():
    make_osie()
    with tarfile.open("osie.tar.gz", "w:gz") as archive:
        archive.add("osie")
    assert import_set("osie.tar.gz")["fixations"] == 4
    assert "set" in refused_import("osie", "--drop-first")
    assert len(points()) == 4

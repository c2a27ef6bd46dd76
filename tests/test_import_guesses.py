"""Where a guess would move or lose gaze, importing reads the file right, or asks."""

import io
import os
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    FOVEA,
    blank_picture,
    densities,
    encoded,
    import_set,
    points,
    read_rows,
    refused_import,
    vips,
    write,
)
from picture_files import png_with
from PIL import Image

PICTURES = "--images=pictures"
SCREEN = "--screen=800x600"


@pytest.fixture(autouse=True)
def pictures(in_scratch_folder):
    for name in ("quay", "field"):
        blank_picture(f"pictures/{name}.png", (800, 600))


def table(name, *rows, separator=","):
    return write(name, "\n".join(rows).replace(",", separator))


def asc(*lines):
    """A number is a fixation of 100 ms that begins then, and has that x. Text is a message."""

    def line(item):
        if isinstance(item, int):
            return f"EFIX R {item} {item + 98} 100 {item} 50 900"
        return item if item[0].isalpha() else f"MSG {item}"

    text = "\n".join(["MSG 1 DISPLAY_COORDS 0 0 799 599", *map(line, lines)])
    return write("p.asc", text.encode("latin-1"))


def xs():
    return [(image.removesuffix(".png"), x) for image, x, _ in points()]


def column(name):
    return [row[name] for row in read_rows()]


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        (
            [
                "2 TRIALID 1",
                "5 !V CLEAR 0 0 0",
                "5 !V IMGLOAD FILL quay.png",
                100,
                "300 !V CLEAR 0 0 0",
                400,
            ],
            [("quay", 100)],
        ),
        (
            [
                "2 TRIALID 1",
                "START 5 RIGHT",
                100,
                300,
                "500 !V IMGLOAD FILL quay.png",
                "501 !V CLEAR 0 0 0",
                600,
            ],
            [("quay", 100), ("quay", 300)],
        ),
        (
            [
                "START 2 RIGHT",
                "10 start_trial",
                100,
                "250 var pic quay.png",
                "260 stop_trial",
                300,
                "450 start_trial",
                500,
                "650 var pic field.png",
                "660 stop_trial",
            ],
            [("quay", 100), ("field", 500)],
        ),
        (
            ["2 part2 TRIALID quay.png", 100, "300 part2 TRIALID field.png", 400],
            [("quay", 100), ("field", 400)],
        ),
        (
            ["2 TRIALID 1", "3 preload field.png", 10, "200 image_onset quay.png", 300],
            [("quay", 300)],
        ),
        (
            [
                "2 TRIALID 1",
                "3 !V CLEAR 0 0 0",
                100,
                "300 !V CLEAR 0 0 0",
                400,
                "600 var pic quay.png",
            ],
            [("quay", 100)],
        ),
        (
            [
                "2 TRIALID 1",
                10,
                "200 image_onset",
                300,
                "450 image_offset",
                500,
                "700 var pic quay.png",
            ],
            [("quay", 300)],
        ),
        (
            ["2 TRIALID 1", "50 image_onset quay.png", 100, "300 image_offset quay.png", 400],
            [("quay", 100)],
        ),
        (
            ["2 TRIALID 1", 10, 200, "250 !V IMGLOAD FILL quay.png", "283 !V CLEAR 0 0 0", 400],
            [("quay", 200)],
        ),
    ],
    ids=[
        "cleared",
        "labelled afterwards",
        "one recording",
        "a word first",
        "in a message",
        "a variable, cleared",
        "bare events",
        "an offset",
        "shown briefly",
    ],
)
def test_an_asc_files_messages_say_what_was_up(lines, kept):
    import_set(asc(*lines), PICTURES)
    assert xs() == kept


def test_a_picture_that_changes_within_a_trial_is_not_guessed():
    file = asc(
        "START 2 RIGHT", 100, "250 var pic quay.png", 300, "450 var pic field.png", "END 500"
    )
    assert "changes within a trial" in refused_import(file, PICTURES)


def test_another_encoding_is_asked_for_and_obeyed():
    blank_picture("pictures/Kühe.png", (800, 600))
    file = asc("2 TRIALID 1", "5 !V IMGLOAD FILL Kühe.png", 100)
    assert "--encoding" in refused_import(file, PICTURES)
    assert "klingon" in refused_import(file, PICTURES, "--encoding=klingon")
    import_set(file, PICTURES, "--encoding=windows-1252")
    assert xs() == [("Kühe", 100)]


REPORT = "TRIAL_INDEX,CURRENT_FIX_X,CURRENT_FIX_Y"
SMI = "Stimulus,Event Start Trial Time [ms],Fixation Position X [px],Fixation Position Y [px]"
PUPIL_POINT = "fixation x [normalized],fixation y [normalized]"


def test_a_report_gives_one_eye_and_its_own_trial_index():
    rows = [f"1,{x},50,{eye},9,quay.png" for x, eye in [(10, "LEFT"), (20, "LEFT"), (11, "RIGHT")]]
    file = table("r.txt", REPORT + ",EYE_USED,Trial_Index_,pic", *rows, "2,31,50,RIGHT,9,quay.png")
    import_set(file, PICTURES, SCREEN)
    assert column("x") == ["10", "20", "31"] and column("trial") == ["1", "1", "2"]


def test_a_column_of_bare_numbers_is_not_taken_for_the_pictures():
    for name in "12":
        blank_picture(f"numbered/{name}.png", (800, 600))
    file = table("r.txt", REPORT + ",correct", "1,10,50,1", "2,20,50,1")
    assert "--column image" in refused_import(file, "--images=numbered", SCREEN)
    import_set(file, "--images=numbered", SCREEN, "--column=image=TRIAL_INDEX")
    assert xs() == [("1", 10), ("2", 20)]


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("MEDIA_NAME,FPOGID,FPOGV,FPOGX,FPOGY", "quay,1,1,0.5,0.5", [SCREEN]),
        (
            "StimuliName,FixationIndex,MappedFixationPointX,MappedFixationPointY",
            "quay,1,400,300",
            [],
        ),
        (
            "fixation id,fixation detected on surface," + PUPIL_POINT,
            "1,0.875,0.5,0.5",
            ["--stimulus=quay.png"],
        ),
        (
            SMI,
            "quay,0,400,300",
            [],
        ),
    ],
    ids=["gazepoint", "tobii", "pupil", "smi"],
)
def test_every_format_obeys_or_refuses_an_option(header, row, options):
    call = [table("e.csv", header + ",who", row + ",Ann", row + ",Bo"), PICTURES, *options]
    assert "cannot be obeyed" in refused_import(*call, "--column=time_ms=who")
    assert "--eye" in refused_import(*call, "--eye=right")
    import_set(*call, "--column=observer=who")
    assert column("observer") == ["Ann", "Bo"] and xs() == [("quay", 400)] * 2


@pytest.mark.parametrize(
    "rows",
    [
        ["StimuliName,FixationIndex,MappedFixationPointX,MappedFixationPointY", "quay,1,1000,600"],
        [
            SMI,
            "quay,0,1000,600",
        ],
    ],
    ids=["tobii", "smi"],
)
def test_an_export_without_the_shown_size_takes_it_from_the_options(rows):
    import_set(table("e.csv", *rows), PICTURES, "--shown-at=0,0,1600,1200")
    assert points() == [("quay.png", 500, 300)]


def test_an_option_that_the_export_contradicts_is_refused():
    file = asc("2 TRIALID 1", "5 !V IMGLOAD FILL quay.png", 100)
    assert "Leave out --placement" in refused_import(file, PICTURES, "--placement=centre")
    assert "800x600" in refused_import(file, PICTURES, "--screen=1024x768")


def test_gazepoints_older_pair_of_files_is_one_observer():
    header = "MEDIA_NAME,FPOGX,FPOGY,FPOGD,FPOGID,FPOGV"
    table("e/7-user.csv", header, "quay,0.4,0.5,0.1,1,1", "quay,0.5,0.5,0.2,1,1")
    table("e/7-user-fix.csv", header, "quay,0.5,0.5,0.2,1,1")
    import_set("e", PICTURES, SCREEN)
    assert column("observer") == ["7-user"]


def test_pupil_clouds_sections_are_trials():
    header = "section id,recording id,fixation id,start timestamp [ns],fixation detected on surface"
    rows = ["a,r,1,0,true,0.1,0.5", "b,r,9,60000000000,true,0.2,0.5"]
    table("f.csv", header + "," + PUPIL_POINT, *rows)
    import_set("f.csv", PICTURES, "--stimulus=quay.png", "--first-seconds=3")
    assert column("trial") == ["a", "b"]


def test_stimuli_with_no_picture_may_not_hold_most_gaze_or_nearly_match_one():
    def report(*names):
        return table(
            "r.txt", REPORT + ",pic", *(f"{i},10,50,{name}" for i, name in enumerate(names))
        )

    assert "2 of the 3" in refused_import(report("quay.png", "intro", "outro"), PICTURES, SCREEN)
    for near in ("feild.png", "Field_small.png", "fiel d.png"):
        error = refused_import(report("quay.png", "quay.png", near), PICTURES, SCREEN)
        assert near in error and "pictures/field.png" in error
    assert import_set(report("quay.png", "quay.png", "intro"), PICTURES, SCREEN)["fixations"] == 2


@pytest.mark.parametrize(
    "rows",
    [
        ["quay,1,0", "quay,2,300", "field,1,0", "field,2,300", "quay,1,0", "quay,2,300"],
        ["quay,2,600", "quay,2,300", "quay,1,0", "field,2,300", "field,1,0", "quay,1,0"],
        ["quay,1,12", "quay,2,300", "quay,2,600", "quay,1,8", "quay,2,280", "quay,2,500"],
    ],
    ids=["shown twice", "sorted otherwise", "twice running"],
)
def test_the_first_fixation_is_the_earliest_of_each_trial(rows):
    file = table(
        "t.csv", "image,x,onset_ms,y,Participant,mood", *(f"{row},50,P1,fine" for row in rows)
    )
    report = import_set(file, PICTURES, "--drop-first")
    assert column("x") == ["2"] * sum(",2," in row for row in rows)
    assert set(column("observer")) == {"P1"} and "not used: mood." in " ".join(report["notes"])


def test_two_sessions_are_two_trials_even_where_they_begin_alike():
    for name, x in [("1.csv", 100), ("2.csv", 200)]:
        table(name, "image,x,y,observer,trial", "quay,400,300,P1,1", f"quay,{x},50,P1,1")
    import_set("1.csv", "2.csv", PICTURES)
    assert column("trial") == ["1", "1", "1~2", "1~2"]


def test_three_decimals_are_ambiguous_only_where_they_could_be_thousands():
    assert "thousands" in refused_import(
        table("t.tsv", "image,x,y", "quay,1.234,50", separator="\t"), PICTURES
    )
    import_set(table("t.tsv", "image,x,y", "quay,126.702,1.250", separator="\t"), PICTURES)
    assert points() == [("quay.png", 126.702, 1.25)]


def test_a_tsv_may_quote_a_line_break_and_hold_a_stray_quote():
    rows = ['"two\nlines",quay,1,50', '",quay,2,50', '5",quay,3,50']
    import_set(table("t.tsv", "said,image,x,y", *rows, separator="\t"), PICTURES)
    assert column("x") == ["1", "2", "3"]


GAZE = np.random.default_rng(1).uniform(0.2, 0.8, (30, 2))


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        ("x,y", [f"{100 * x},{100 * y}" for x, y in GAZE], "--shown-at"),
        ("x,y,observer", [f"{x * n},{y * n},P{n}" for n in (500, 600, 1) for x, y in GAZE], '"P1"'),
        (
            "x,y,time_ms",
            [f"{500 * x},{500 * y},{4 * i}" for i, (x, y) in enumerate(GAZE)],
            "4 ms apart",
        ),
        (
            "x,y",
            [f"{500 * x + i / 3},{500 * y}" for x, y in GAZE[:3] for i in range(9)],
            "raw gaze samples",
        ),
        (
            "x,y,t",
            [f"{500 * x},{500 * y},{33 * i}" for i, (x, y) in enumerate(GAZE)],
            "33 ms apart",
        ),
        (
            "x,y,time_ms",
            [f"{500 * GAZE[i // 9, 0] + i % 2},50,{4000 * i}" for i in range(36)],
            "raw gaze samples",
        ),
        (
            "x,y,observer",
            [f"{x * n},{y * n},P{n}" for n in (500, 600, 100) for x, y in GAZE],
            '"P100"',
        ),
        ("x,y,duration_ms", ["100,200,0.25", "300,200,0.31"], "in seconds"),
    ],
    ids=[
        "percent",
        "one in fractions",
        "samples",
        "samples with no time",
        "a webcam's",
        "microseconds",
        "one in percent",
        "seconds",
    ],
)
def test_a_table_that_is_not_fixations_in_pixels(header, rows, cause):
    assert cause in refused_import(table("t.csv", header, *rows), "--stimulus=pictures/quay.png")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.asc.gz", b"\x1f\x8b\x08", "gzip"),
        ("p.xlsx", b"PK\3\4", "XLSX"),
        ("p.txt", "StimulusName\tEventSource\tx\ty\nquay\tET\t5\t5", "iMotions"),
        ("p.json", '[{"webgazer_data": []}]', "jsPsych"),
        ("sub-1_recording-eye1_physio.json", "{}", "BIDS"),
    ],
)
def test_a_format_that_is_not_read_is_named(name, content, cause):
    write(f"exports/{name}", content)
    assert cause in refused_import("exports", PICTURES)
    assert cause in refused_import(f"exports/{name}", PICTURES)


@pytest.mark.parametrize("encoding", ["cp437", "utf-8"])
def test_a_zips_names_need_no_flag(encoding):
    stand_in = b"X" * len("Kühe".encode(encoding))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.write("pictures/quay.png", stand_in.decode() + ".png")
        archive.writestr("gaze.csv", "image,x,y\nKühe.png,5,5")
    write("a.zip", packed.getvalue().replace(stand_in + b".png", "Kühe.png".encode(encoding)))
    import_set("a.zip")
    assert xs() == [("Kühe", 5)]


@pytest.mark.parametrize("kind", ["jpg", "png", "webp", "tif", "heic"])
def test_a_pictures_copy_loses_its_location_and_nothing_else(photo, kind):
    exif = Image.Exif()
    exif[0x0112], exif[0x8825] = 6, {18: "SECRET DATUM", 1: "N"}
    xmp = b'<rdf:RDF><a e:GPSLatitude="SECRET" e:Lens="kept">'
    xmp += b"<e:GPSLongitude>SECRET</e:GPSLongitude></a></rdf:RDF>"
    file = Path(f"own/a.{kind}")
    if kind == "png":
        write(
            file,
            png_with(photo, eXIf=exif.tobytes()[6:], iTXt=b"XML:com.adobe.xmp\0\0\0\0\0" + xmp),
        )
    elif kind == "heic":
        file.parent.mkdir()
        vips(
            "copy", write("a.jpg", encoded(photo, "JPEG", exif=exif, xmp=xmp)), f"{file}[effort=0]"
        )
    else:
        file.parent.mkdir()
        photo.save(file, exif=exif.tobytes(), xmp=xmp)
    assert b"SECRET" in file.read_bytes()
    import_set(table("t.csv", "image,x,y", "a,5,5"), "--images=own")
    copy = Path(f"set/images/a.{kind}")
    assert b"SECRET" not in copy.read_bytes()
    assert (b"kept" in copy.read_bytes()) == (kind not in ("png", "tif"))
    assert np.array_equal(*densities(file, copy))


def test_an_empty_folder_is_replaced_whole_unless_it_is_the_working_one():
    call = [
        FOVEA,
        "data",
        "import",
        Path(table("t.csv", "image,x,y", "quay,5,5")).absolute(),
        "--images",
        Path("pictures").absolute(),
    ]
    for name in ("set", "here"):
        Path(name).mkdir(mode=0o750)
    before = {name: Path(name).stat() for name in ("set", "here")}
    subprocess.run([*call, "-o", "set"], check=True)
    assert not os.path.samestat(before["set"], Path("set").stat())
    assert Path("set").stat().st_mode == before["set"].st_mode

    # As a kill leaves it between two renames.
    for name in (
        "fixations.csv",
        ".fovea-1.part/moving/fixations.csv",
        ".fovea-1.part/content/images/a",
    ):
        write(f"here/{name}", "")
    subprocess.run([*call, "-o", "."], check=True, cwd="here")
    assert os.path.samestat(before["here"], Path("here").stat())
    assert points("here") == points("set")


def test_a_public_set_refuses_the_options_for_exports():
    blank_picture("BenchmarkIMAGES/i1.jpg", (40, 30))
    assert "--placement is for" in refused_import("BenchmarkIMAGES", "--placement=fit")


def test_reading_is_not_taken_for_samples():
    rows = [f"quay,{20 + 12 * word},{100 + 40 * line}" for line in range(3) for word in range(60)]
    assert import_set(table("t.csv", "image,x,y", *rows), PICTURES)["fixations"] == 180


def test_one_picture_in_fractions_is_named():
    rows = [
        f"{name},{n * x},{n * y}"
        for name, n in [("quay", 500), ("quay", 600), ("field", 1)]
        for x, y in GAZE
    ]
    assert '"field"' in refused_import(table("t.csv", "image,x,y", *rows), PICTURES)


def test_a_table_gives_one_eye_and_only_fixations():
    rows = ["1,L,fixation,A", "2,R,fixation,A", "3,L,Saccade,A", "4,L,blink,A", "5,R,fixation,B"]
    import_set(
        table("t.csv", "image,y,x,eye,type,observer", *(f"quay,50,{row}" for row in rows)), PICTURES
    )
    assert column("x") == ["1", "5"]


def test_a_reports_own_index_gives_the_order():
    rows = ["1,30,50,3,quay.png", "1,10,50,1,quay.png", "1,20,50,2,quay.png"]
    import_set(
        table("r.csv", REPORT + ",CURRENT_FIX_INDEX,pic", *rows), PICTURES, SCREEN, "--drop-first"
    )
    assert column("x") == ["20", "30"]


def test_a_clock_tells_two_showings_apart_in_a_table_sorted_by_picture():
    rows = [
        "quay,1,0",
        "quay,2,400",
        "quay,1,60000",
        "quay,2,60400",
        "field,1,5000",
        "field,2,5400",
    ]
    file = table("t.csv", "image,x,time_ms,y", *(f"{row},50" for row in rows))
    import_set(file, PICTURES, "--drop-first", "--first-seconds=3")
    assert column("x") == ["2"] * 3


@pytest.mark.parametrize(
    ("header", "rows", "option", "cause"),
    [
        (
            "duration_ms",
            [f"{['quay', 'field'][i // 2 % 2]},{100 + i}" for i in range(8)],
            "--drop-first",
            "sorted by duration",
        ),
        (
            "onset_ms",
            ["quay,0", "quay,400", "field,5000", "field,5400"],
            "--first-seconds=1",
            "time_ms=NAME",
        ),
        ("observer", ["quay,A", "quay,", "quay,B"], "--drop-first", "t.csv:3: names no observer"),
    ],
)
def test_an_order_that_the_table_does_not_give_is_not_guessed(header, rows, option, cause):
    file = table("t.csv", f"x,y,image,{header}", *(f"200,50,{row}" for row in rows))
    assert cause in refused_import(file, PICTURES, option)


def test_a_picture_in_another_stimulus_folder_is_not_taken():
    for name in "12":
        blank_picture(f"pictures/cats/{name}.png", (800, 600))
    file = table("t.csv", "image,x,y", "dogs/1.png,200,50", "cats/2.png,200,50")
    assert "dogs/1.png" in refused_import(file, PICTURES)

"""Eye trackers' exports and plain tables, from the file to the picture's pixels."""

import json
from pathlib import Path

import pytest
from helpers import (
    SHARED,
    blank_picture,
    evaluate,
    fovea,
    import_set,
    needs_shared,
    points,
    read_rows,
    refused_import,
    write,
)

OUTSIDE = "outside the picture"
REPORT = """RECORDING_SESSION_LABEL,TRIAL_INDEX,CURRENT_FIX_START,CURRENT_FIX_X,CURRENT_FIX_Y,shown
s1,1,0,500,250,a.png
s1,1,300,300.5,100,a.png
s1,1,2500,700,400,a.png
s1,2,0,500,250,.
s2,1,0,500,250,a.png
s2,1,400,100,250,a.png
s2,1,800,.,.,a.png
""".replace(",", "\t")
UNPLACED = ["report.xls", "--images=pictures", "--screen=1000x500"]
ON_SCREEN = [*UNPLACED, "--placement=fit"]


@pytest.fixture(autouse=True)
def study(in_scratch_folder):
    write("report.xls", REPORT)
    blank_picture("pictures/a.png", (250, 250))


@needs_shared
@pytest.mark.parametrize(
    ("file", "pictures", "size", "screen", "kept", "dropped", "first"),
    [
        (
            "tobii-pro-lab.tsv",
            ["fixation.png", "pizza.png", "cereal.png"],
            (1366, 768),
            None,
            (2, 91),
            {},
            (0.5266 * 1366, 0.3898 * 768),
        ),
        ("tobii-studio-3.tsv", ["p.png"], (1864, 1977), None, (3, 94), {}, (520, 551)),
        (
            "tobii-studio-2.tsv",
            ["SMI Label.png"],
            (351, 287),
            None,
            (1, 4),
            {OUTSIDE: 11},
            (185, 132),
        ),
        (
            "eyelink-fixation-report.txt",
            ["29_A_1.jpeg", "69_A_1.jpeg", "37_A_1.jpeg"],
            (1024, 768),
            "1024x768",
            (8, 1000),
            {OUTSIDE: 5, "with no stimulus": 10},
            (513.8, 370.6),
        ),
        (
            "eyelink-trial-var.asc",
            ["MN_2.jpg", "MN_3.jpg", "FA_2.jpg"],
            (512, 384),
            None,
            (1, 19),
            {OUTSIDE: 1},
            (254.4, 178),
        ),
        ("eyelink-imgload.asc", ["text.png"], (960, 1080), None, (1, 2), {}, (434.25, 698.4)),
        ("eyelink-binocular.asc", ["p.png"], (1024, 768), None, (1, 9), {}, (513.4, 393.3)),
        (
            "gazepoint_fixations.csv",
            ["page1-instructions.png"],
            (1000, 500),
            "2000x1000",
            (1, 45),
            {"with no picture for their stimulus": 278},
            (397.73, 88.74),
        ),
        (
            "fixations_on_surface_Infotainment.csv",
            ["p.png"],
            (100, 100),
            None,
            (1, 50),
            {},
            (26.239, 21.057),
        ),
        (
            "pupil-cloud-marker-mapper.csv",
            ["p.png"],
            (100, 100),
            None,
            (2, 22),
            {OUTSIDE: 3, "off the surface": 16},
            (34.2627, 92.1271),
        ),
        (
            "smi-begaze-events.txt",
            ["p.png"],
            (1680, 1050),
            "1680x1050",
            (1, 169),
            {OUTSIDE: 31},
            (951.83, 791.4),
        ),
    ],
)
def test_the_real_samples_land_on_their_pictures(
    file, pictures, size, screen, kept, dropped, first
):
    for name in pictures:
        blank_picture(f"shown/{name}", size)
    options = ["--screen", screen] if screen else []
    options += {
        "eyelink-trial-var.asc": ["--placement=fit"],
        "gazepoint_fixations.csv": ["--placement=fit", "--skip-unmatched"],
    }.get(file, [])
    report = import_set(SHARED / "samples/eye-trackers" / file, "--images=shown", *options)
    assert (report["observers"], report["fixations"]) == kept
    assert dropped.items() <= report["dropped"].items()
    on_first = [point[1:] for point in points() if point[0] == pictures[0]]
    assert on_first[0] == pytest.approx(first, abs=1e-2)


def test_from_an_export_to_a_score():
    report = import_set(*ON_SCREEN)
    assert report["dropped"] == {OUTSIDE: 1, "with no position": 1, "with no stimulus": 1}
    assert report["fixations"] + sum(report["dropped"].values()) == REPORT.count("\n") - 1
    assert [point[1:] for point in points()] == [(125, 125), (25.25, 50), (225, 200), (125, 125)]
    notes = " ".join(report["notes"])
    for default in ["taken from shown", "sigma_px is 5.86"]:
        assert default in notes
    assert evaluate("set", "--model=default")["human"]["mean"]["nss"] > 0


def test_the_report_for_people_says_what_was_dropped():
    said = fovea("data", "import", *ON_SCREEN, "-o", "set").stdout
    assert "1 picture, 2 observers, 4 fixations" in said and f"{OUTSIDE}: 1" in said


@pytest.mark.parametrize(
    ("option", "second"),
    [
        ("--placement=stretch", (75.125, 50)),
        ("--placement=centre", (125, 125)),
        ("--shown-at=300,50,1000,500", (0.125, 25)),
    ],
)
def test_the_picture_is_where_the_user_says(option, second):
    import_set(*UNPLACED, option)
    assert points()[1][1:] == second


@pytest.mark.parametrize(
    ("option", "xs"),
    [
        ("--drop-first", [25.25, 225]),
        ("--first-seconds=2.5", [125, 25.25, 125]),
        ("--exclude-observer=s1", [125]),
    ],
)
def test_fixations_can_be_selected(option, xs):
    import_set(*ON_SCREEN, option)
    assert [x for _, x, _ in points()] == xs


def test_a_degree_on_the_screen_is_scaled_to_the_picture():
    assert import_set(*ON_SCREEN, "--pixels-per-degree=40")["sigma_px"] == 20


@pytest.mark.parametrize(
    "saved",
    [
        REPORT.encode("utf-16"),
        REPORT.replace("\n", "\r").encode("utf-8-sig"),
        REPORT.lower().replace("\t", ";").replace("300.5", "300,5").replace("\n", ";\r\n\r\n"),
        "My study\n\n" + REPORT.replace("\t", ","),
    ],
    ids=["utf-16", "bom and cr", "semicolons", "title"],
)
def test_an_export_reads_the_same_however_it_was_saved(saved):
    fovea("data", "import", *ON_SCREEN, "-o", "clean")
    write("report.xls", saved)
    import_set(*ON_SCREEN)
    assert read_rows() == read_rows("clean/fixations.csv")


def test_what_is_missing_is_asked_for_by_its_option():
    assert "--screen WxH" in refused_import("report.xls", "--images=pictures")
    assert "--images DIR" in refused_import("report.xls", "--screen=1000x500")
    assert '"a.png"' in refused_import(*ON_SCREEN, "--stimulus=b.png=a.png")
    assert "s1, s2" in refused_import(*ON_SCREEN, "--exclude-observer=s3")
    assert "1920x1080" in refused_import("report.xls", "--screen=wide")
    assert "not both" in refused_import(*ON_SCREEN, "--sigma-px=3", "--pixels-per-degree=3")
    assert "no fixation is left" in refused_import(*UNPLACED, "--shown-at=0,0,9,9")
    assert "--placement" in refused_import(*UNPLACED)


def test_a_stimulus_named_by_a_url_gets_its_picture():
    write("report.xls", REPORT.replace("a.png", "http://example.com/?page=1"))
    blank_picture("pictures/b.png", (250, 250))
    import_set(*ON_SCREEN, "--stimulus=http://example.com/?page=1=b.png")
    assert {image for image, _, _ in points()} == {"b.png"}


def test_any_table_is_read_by_the_names_of_its_columns():
    write("t.csv", "Who;File;Gaze X;Gaze Y\n=1+1;a;10,5;20\nAnn;a.png;30;40\n")
    assert "--column x=NAME" in refused_import("t.csv", "--images=pictures")
    columns = [f"--column={c}" for c in ["image=File", "x=Gaze X", "y=Gaze Y", "observer=Who"]]
    import_set("t.csv", "--images=pictures", *columns)
    assert points() == [("a.png", 10.5, 20), ("a.png", 30, 40)]
    assert [row["observer"] for row in read_rows()] == ["'=1+1", "Ann"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a.png,0.5,0.25", "0..1"),
        ("a.png,500,5", "1 of 1 fixations are outside"),
        ("a.png,5,5\nz.png,5,5", 't.csv:3: there is no picture "z.png"'),
        ("a.png,five,5", 't.csv:2: x is "five"'),
    ],
)
def test_a_table_that_would_be_misread_is_refused(rows, cause):
    write("t.csv", f"image,x,y\n{rows}\n")
    assert cause in refused_import("t.csv", "--images=pictures")


def test_a_folder_has_a_file_for_each_observer_and_gazepoint_twice():
    header = "MEDIA_NAME,FPOGX,FPOGY,FPOGS,FPOGD,FPOGID,FPOGV,\n"
    last = "a,0.5,0.25,0.1,0.3,1,1.0,\n"
    write("exports/Ann_fixations.csv", header + last)
    samples = header + "a,0.4,0.2,0.1,0.1,1,1,\n" + last + "a,0.9,0.9,0.1,0.3,1,0,\n"
    write("exports/Ann_all_gaze.csv", samples)
    write("exports/Bo_all_gaze.csv", samples)
    write("exports/notes.txt", "Calibration was good.")
    report = import_set("exports", "--images=pictures", "--screen=500x500", "--placement=fit")
    assert [(r["observer"], r["x"], r["y"], r["duration_ms"]) for r in read_rows()] == [
        (name, "125", "62.5", "300") for name in ("Ann", "Bo")
    ]
    assert any("notes.txt" in note for note in report["notes"])


def test_an_asc_file_places_its_pictures_and_gives_one_eye():
    write(
        "p1.asc",
        """** CONVERTED FROM p1.edf
MSG 1 DISPLAY_COORDS 0 0 999 499
MSG 10 TRIALID 1
MSG 11 !V IMGLOAD CENTER ..\\my pictures\\a.png 500 250 500 500
START 20 LEFT RIGHT EVENTS
EFIX L 30 129 100 300.0 100.0 900
EFIX R 30 129 100 310.0 100.0 900
END 200
MSG 201 TRIAL_RESULT 0
""",
    )
    assert import_set("p1.asc", "--images=pictures", "--eye=right")["fixations"] == 1
    assert points() == [("a.png", 30, 50)]
    assert read_rows()[0]["observer"] == "p1"


@pytest.mark.parametrize(
    "export",
    [
        "recording id,fixation id,duration [ms],fixation detected in reference image,"
        "fixation x [px],fixation y [px]\nr,1,90,TRUE,30,40\nr,2,90,FALSE,,",
        "Participant,Stimulus,Category,Event Start Trial Time [ms],Fixation Position X [px],"
        "Fixation Position Y [px]\np,a.png,Fixation,0,30,40\np,a.png,Saccade,90,-,-",
        "Participant name,Eye movement type,Mapped eye movement type index [a],"
        "Mapped fixation X [a],Mapped fixation Y [a]\np,Fixation,1,30,40\np,Fixation,1,30,40",
        "Eye movement type,Eye movement type index,Presented Media name,Fixation point X,"
        "Fixation point Y,Presented Media position X (DACSpx),Presented Media position Y (DACSpx),"
        "Presented Media width,Presented Media height\nFixation,1,a.png,160,80,100,0,500,500",
    ],
    ids=["reference image mapper", "begaze statistics", "tobii glasses", "tobii screen pixels"],
)
def test_formats_with_no_real_sample(export):
    write("export.csv", export)
    import_set("export.csv", "--images=pictures")
    assert points() == [("a.png", 30, 40)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("f.csv", "fixation id,fixation x [px],fixation y [px]\n1,5,5", "scene camera"),
        ("m.tsv", "Recording\tParticipant\tTOI\nr\tp\tall", "Metrics export"),
        ("raw.txt", "Time\tPoint of Regard Right X [px]\n1\t5", "not raw"),
        ("p1.edf", b"\0\1", "edf2asc"),
        ("book.xlsx", b"PK\3\4\0\0", "CSV UTF-8"),
    ],
)
def test_an_export_with_no_place_on_a_picture_says_what_to_export(name, content, cause):
    write(name, content)
    error = refused_import(name, "--images=pictures")
    assert name in error and cause in error


def test_a_data_set_imports_into_a_smaller_one():
    import_set(*ON_SCREEN, "--sigma-px=7")
    Path("set").rename("whole")
    import_set("whole", "--first-seconds=1")
    assert len(points()) == 3
    assert json.loads(Path("set/dataset.json").read_text())["sigma_px"] == 7

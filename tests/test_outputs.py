"""A run replaces only what it made of the same picture, and never reads its own outputs."""

import shutil
from pathlib import Path

import pytest
from helpers import crop, files_in, fovea, make_data_set, predict, write

SQUARE = ["--aspect=1:1", "-o", "out"]


@pytest.fixture(autouse=True)
def months(in_scratch_folder, photo):
    for turn, month in enumerate(["jan", "feb"]):
        Path(month).mkdir()
        photo.rotate(180 * turn).save(f"{month}/a.jpg")


def outputs(*arguments):
    return [line["outputs"]["map"] for line in predict("--write=map", *arguments)]


def test_a_file_of_the_users_is_kept_until_they_say_otherwise():
    write("jan/map/a.png", "mine")
    error = fovea("predict", "jan", "-o", "jan", status=1).stderr
    assert "jan/map/a.png" in error and "--overwrite" in error
    assert files_in("jan") == ["a.jpg", "map/a.png"] and Path("jan/map/a.png").read_text() == "mine"
    fovea("predict", "jan", "-o", "jan", "--overwrite")
    assert Path("jan/map/a.png").read_bytes().startswith(b"\x89PNG")


def test_another_pictures_output_is_kept(photo):
    crop("jan", *SQUARE)
    january = Path("out/1x1/a.jpg").read_bytes()
    photo.save("feb/b.jpg")
    first, second = crop("feb", *SQUARE, status=1)
    assert "another picture" in first["error"] and "error" not in second
    assert Path("out/1x1/a.jpg").read_bytes() == january
    crop("feb", *SQUARE, "--overwrite")
    crop("jan", *SQUARE, status=1)


def test_the_same_path_the_same_content_or_the_same_bytes_replace_freely():
    outputs("jan")
    shutil.copy("feb/a.jpg", "jan/a.jpg")
    outputs(Path("jan").absolute())
    outputs("feb", "--model=centre")
    Path("out/.fovea-journal").unlink()
    outputs("jan", "--model=centre")
    Path("out/.fovea-journal").unlink()
    predict("jan", "--write=map", status=1)


def test_a_name_never_passes_to_another_picture():
    assert outputs("jan/a.jpg") == ["out/map/a.png"]
    for _ in range(2):
        assert outputs("feb/a.jpg", "jan/a.jpg") == ["out/map/a~2.png", "out/map/a.png"]
        assert outputs("feb/a.jpg") == ["out/map/a~2.png"]


def test_listed_files_can_keep_their_folders(tmp_path):
    names = outputs("jan/a.jpg", f"../{tmp_path.name}/feb/a.jpg", "--keep-folders")
    assert names == ["out/map/jan/a.png", f"out/map/{tmp_path.name}/feb/a.png"]


def test_outputs_are_inputs_only_in_a_folder_of_nothing_else():
    def found(*arguments):
        return [line["image"] for line in crop(*arguments)]

    for aspect in ("1:1", "9:16"):
        assert found("jan", "--aspect", aspect, "-o", "jan") == ["jan/a.jpg"]
        assert found("feb", "--aspect", aspect, "-o", f"feb/{aspect[0]}") == ["feb/a.jpg"]
    assert found("jan", "--aspect=2:1") == ["jan/a.jpg"]
    assert found("feb/1", "--aspect=2:1") == ["feb/1/1x1/a.jpg"]
    assert found("jan", "jan/1x1/a.jpg", "--aspect=2:1") == ["jan/a.jpg", "jan/1x1/a.jpg"]


def test_one_command_does_not_undo_what_another_can_resume():
    calls = [["predict", "jan", "-o", "out"], ["crop", "jan", *SQUARE]]
    for call in calls:
        fovea(*call)
    for call in calls:
        assert "0 pictures written to out; 1 up to date" in fovea(*call, "--resume").stdout


def test_resuming_goes_by_the_precision_that_was_chosen(monkeypatch):
    def is_redone(*options):
        return "up to date" not in fovea("predict", "jan", "-o", "out", "--resume", *options).stdout

    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "SSE41")  # Then auto is fp32.
    assert [is_redone(), is_redone("--precision=fp32"), is_redone("--precision=int8")] == [1, 0, 1]


def test_recorded_gaze_does_not_replace_a_prediction(photo):
    make_data_set("study", photo, count=1)
    outputs("study/images")
    assert "--overwrite" in fovea("data", "maps", "study", "-o", "out", status=1).stderr
    fovea("data", "maps", "study", "-o", "out", "--overwrite")
    write("study/dataset.json", '{"sigma_px": 9}')
    fovea("data", "maps", "study", "-o", "out")


def test_a_journal_shows_no_path(tmp_path):
    outputs(tmp_path / "jan")
    assert "jan" not in Path("out/.fovea-journal").read_text()


@pytest.mark.parametrize(
    "call", [["predict", "jan"], ["crop", "jan", "--size=9x9"], ["data", "import", "jan"]]
)
def test_a_dash_is_no_folder(call):
    assert "standard output" in fovea(*call, "-o", "-", status=2).stderr
    assert not Path("-").exists()


def test_an_output_that_was_edited_is_kept_and_a_broken_one_is_not(photo):
    crop("jan", *SQUARE)
    photo.rotate(90).save("out/1x1/a.jpg")
    retouched = Path("out/1x1/a.jpg").read_bytes()
    for options in [[], ["--resume"]]:
        assert "edited" in crop("jan", *SQUARE, *options, status=1)[0]["error"]
    assert Path("out/1x1/a.jpg").read_bytes() == retouched
    write("out/1x1/a.jpg", retouched[:1000])
    crop("jan", *SQUARE)


def test_the_users_pictures_among_the_outputs_are_counted(photo):
    Path("jan/map").mkdir()
    photo.save("jan/map/london.jpg")
    for _ in range(2):
        assert "1 picture in the folders for outputs" in fovea("predict", "jan", "-o", "jan").stderr

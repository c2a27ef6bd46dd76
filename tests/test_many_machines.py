import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import FOVEA, ROOT, files_in, fovea, predict, write


@pytest.fixture(autouse=True)
def pictures(in_scratch_folder, photo):
    for i in range(12):
        Path(f"in/{i % 2}").mkdir(parents=True, exist_ok=True)
        photo.crop((i, 0, 200 + i, 150)).save(f"in/{i % 2}/{i // 2}.jpg")


def times(folder="out"):
    return {name: Path(folder, name).stat().st_mtime_ns for name in files_in(folder)}


def rewritten(before):
    return [name for name, time in times().items() if before.get(name) != time]


def test_shards_divide_a_batch_by_relative_paths():
    def shards(*inputs):
        return [[line["image"] for line in predict(*inputs, f"--shard={i}/3")] for i in range(3)]

    first = shards("in")
    assert sorted(name for shard in first for name in shard) == [
        f"in/{name}" for name in files_in("in")
    ]
    assert max(map(len, first)) < 12
    moved = shards(shutil.copytree("in", Path("elsewhere/photos").absolute()))
    assert [[name[-7:] for name in shard] for shard in moved] == [
        [name[-7:] for name in shard] for shard in first
    ]
    covers = [write(f"{i}/cover.jpg", Path("in/0/0.jpg").read_bytes()) for i in range(12)]
    listed = [len(shard) for shard in shards(*covers)]
    assert sum(listed) == 12 and max(listed) < 12
    assert [len(shard) for shard in shards(*(Path(name).absolute() for name in covers))] == listed
    for wrong in ("3/3", "-1/3", "0/0", "1", "0.5/2"):
        assert wrong in fovea("predict", "in", "-o", "out", f"--shard={wrong}", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["{}\n{}\n", "{}\r\n\r\n{}", "{}\0{}\0"])
def test_inputs_come_from_a_list(text, encoding):
    names = ["in/0/1.jpg", "in/1/1.jpg"]
    write("list", text.format(*names).encode(encoding))
    lines = predict("--files-from=list", "--write=map")
    assert [(line["image"], line["outputs"]["map"]) for line in lines] == [
        (names[0], "out/map/1.png"),
        (names[1], "out/map/1~2.png"),
    ]
    command = [FOVEA, "regions", "--files-from", "-", "--json"]
    piped = subprocess.run(
        command, input=Path("list").read_bytes(), capture_output=True, check=True
    )
    assert [json.loads(line)["image"] for line in piped.stdout.splitlines()] == names


@pytest.mark.parametrize("command", [["predict", "--write=map"], ["crop", "--aspect=1:1"]])
def test_a_resumed_run_does_only_what_is_missing_or_changed(command):
    call = [*command, "in", "-o", "out", "--json"]
    whole = "".join(fovea(*call, f"--shard={i}/2").stdout for i in range(2))
    before = times()
    resumed = fovea(*call, "--resume").stdout
    assert sorted(resumed.splitlines()) == sorted(whole.splitlines()) and rewritten(before) == []

    gone, *_, stale = before
    Path("out", gone).unlink()
    shutil.copy(ROOT / "examples/cat.jpg", "in/1/5.jpg")
    os.utime("in/1/5.jpg", (0, 0))
    fovea(*call, "--resume")
    assert rewritten(before) == [gone, stale]

    for model in ("centre", "default"):
        before = times()
        fovea(*call, "--resume", "--model", model)
        assert rewritten(before) == list(before)


def test_a_journal_that_was_cut_short_costs_only_its_last_picture():
    predict("in", "--write=map", "--threads=1")
    journal = Path("out/.fovea-journal")
    journal.write_bytes(journal.read_bytes()[:-9])
    done = fovea("predict", "in", "--write=map", "-o", "out", "--resume")
    assert done.stdout == "1 picture written to out; 11 up to date\n"


def test_a_change_that_keeps_a_files_size_and_time_is_seen(photo):
    def replace(file, content):
        stat = Path(file).stat()
        assert len(content) == stat.st_size
        write(file, content)
        os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))

    def redone():
        before = times()
        predict("a.tif", "b.tif", "--write=map", "--resume")
        return rewritten(before)

    photo.save("a.tif")
    photo.rotate(180).save("b.tif")
    assert len(redone()) == 2
    replace("b.tif", Path("b.tif").read_bytes())
    assert redone() == []
    replace("a.tif", Path("b.tif").read_bytes())
    assert redone() == ["map/a.png"]
    write("out/map/b.png", b"")  # As a power cut may leave it.
    assert redone() == ["map/b.png"]


def test_a_model_file_that_was_replaced_is_seen():
    for name in ("centre", "default"):
        shutil.copy(ROOT / f"models/{name}.safetensors", "mine")
        before = times()
        predict("in", "--write=map", "--model=mine", "--resume")
        assert len(rewritten(before)) == 12


def test_a_journal_does_not_grow_with_the_runs():
    sizes = []
    for _ in range(6):
        predict("in", "--write=map", "--model=centre")
        sizes.append(Path("out/.fovea-journal").stat().st_size)
    assert max(sizes) < 2.5 * sizes[0]

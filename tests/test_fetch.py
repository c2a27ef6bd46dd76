import hashlib
import json
from pathlib import Path

from helpers import PHOTO, files_in, fovea, write


def fetch(host, status=0, **entry):
    url = f"http://127.0.0.1:{host.server_port}/a.zip"
    entry = {"file": "a.zip", "url": url, "md5": hashlib.md5(host.content).hexdigest()} | entry
    write("sets.json", json.dumps({"tiny": [entry]}))
    done = fovea("data", "fetch", "tiny", "--catalogue=sets.json", "-o", "set", status=status)
    if status == 0:
        assert Path("set/images/i1.jpg").read_bytes() == PHOTO.read_bytes()
        assert not Path("set.download").exists()
    return done.stderr


def test_a_download_that_breaks_off_carries_on(host):
    host.limits = [100] * 9
    fetch(host)
    assert host.asked == list(range(0, 1000, 100))


def test_an_error_page_does_not_cost_what_has_been_downloaded(host):
    host.limits = [1000, b"<html>Quota exceeded", b"<html>Quota exceeded"]
    assert "Run again to resume" in fetch(host, status=2)
    fetch(host)
    assert host.asked == [0, 1000, 0, 1000]


def test_a_second_run_resumes_the_first(host):
    host.limits = [1000, 0]
    assert "Run again to resume" in fetch(host, status=2)
    assert not Path("set").exists()
    fetch(host)
    assert host.asked == [0, 1000, 1000]


def test_a_server_that_cannot_resume_is_asked_for_the_whole(host):
    host.limits, host.resumes = [1000], False
    fetch(host)
    assert host.asked == [0, 1000, 0]


def test_a_run_that_was_killed_after_the_last_byte_is_finished(host):
    write("set.download/a.zip.part", host.content)
    fetch(host)


def test_a_wrong_hash_leaves_nothing_and_says_how_to_supply_the_file(host):
    error = fetch(host, status=2, md5="0" * 32)
    assert "MD5" in error and "by hand" in error and "set.download/a.zip" in error
    assert files_in(".") == ["sets.json"]


def test_a_file_supplied_by_hand_is_not_downloaded(host):
    write("set.download/a.zip", host.content)
    fetch(host)
    assert host.asked == []


def test_the_hash_may_be_of_a_file_inside_the_archive(host):
    assert "MD5" in fetch(host, status=2, member="i1.jpg")
    fetch(host, member="i1.jpg", md5=hashlib.md5(PHOTO.read_bytes()).hexdigest())


def test_wrong_calls_download_nothing(host):
    assert "plain file name" in fetch(host, status=2, file="../a.zip")
    assert "mit1003" in fovea("data", "fetch", "no-such-set", "-o", "set", status=2).stderr
    write("set/mine.txt", "kept")
    fetch(host, status=2)
    assert host.asked == []

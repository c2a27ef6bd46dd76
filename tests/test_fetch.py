import hashlib
import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from helpers import PHOTO, files_in, fovea, write


class Host(BaseHTTPRequestHandler):
    """Serves one file, and breaks off each answer after the next of `server.limits` bytes."""

    def do_GET(self):
        asked = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        self.server.asked.append(asked)
        start, whole = asked if self.server.resumes else 0, self.server.content
        limit = self.server.limits.pop(0) if self.server.limits else len(whole)
        if not limit or start >= len(whole):
            self.send_error(416 if limit else 503)
            return
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(whole) - 1}/{len(whole)}")
        self.send_header("Content-Length", len(whole) - start)
        self.end_headers()
        self.wfile.write(whole[start : start + limit])


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.write(PHOTO, "BenchmarkIMAGES/i1.jpg")
    with HTTPServer(("127.0.0.1", 0), Host) as server:
        server.content, server.resumes, server.limits, server.asked = (
            packed.getvalue(),
            True,
            [],
            [],
        )
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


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
    host.limits = [1000, 500]
    fetch(host)
    assert host.asked == [0, 1000, 1500]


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

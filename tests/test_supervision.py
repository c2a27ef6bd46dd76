"""One picture costs only that picture, in a batch and in the server."""

import io
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPResponse
from pathlib import Path

import numpy as np
import psutil
import pytest
from helpers import (
    FOVEA,
    PHOTO,
    ask,
    encoded,
    files_in,
    fovea,
    peak_megabytes,
    predict,
    serving,
    write,
)
from PIL import Image

CRASHES, HANGS, SOUND = 333, 444, 300  # By their widths.
PICTURE = PHOTO.read_bytes()

# The supervisor's clock runs ten times as fast, to keep the tests short.
FAULTY_DECODER = """
    #include <dlfcn.h>
    #include <poll.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    #include <jpeglib.h>
    boolean jpeg_start_decompress(j_decompress_ptr decoder) {
      if (decoder->image_width == 333) abort();
      while (decoder->image_width == 444) fclose(fopen("hanging", "w")), sleep(1000);
      return ((decltype(&jpeg_start_decompress))dlsym(RTLD_NEXT, __func__))(decoder);
    }
    int poll(pollfd* files, nfds_t count, int ms) {
      if (ms == 100 && getenv("HURRY")) ms = 10;
      return ((decltype(&poll))dlsym(RTLD_NEXT, __func__))(files, count, ms);
    }
"""


@pytest.fixture
def faulty(in_scratch_folder, monkeypatch):
    write("faulty.cc", FAULTY_DECODER)
    subprocess.run(["c++", "-shared", "-fPIC", "faulty.cc", "-o", "faulty.so"], check=True)
    monkeypatch.setenv("LD_PRELOAD", str(Path("faulty.so").absolute()))


def jpeg(width):
    return encoded(Image.new("RGB", (width, 200)), "JPEG")


def wait_until(condition):
    patience = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < patience
        time.sleep(0.02)


def post(port, query, body, receive_buffer=None):
    connection = socket.socket()
    connection.settimeout(60)
    if receive_buffer:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
    connection.connect(("127.0.0.1", port))
    head = f"POST /v1/{query} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    connection.sendall(head.encode() + body)
    return connection


@pytest.mark.plain_build
@pytest.mark.parametrize(("width", "cause"), [(CRASHES, "kills the decoder"), (HANGS, "hangs")])
def test_a_batch_goes_on_past_a_picture_that_stops_the_decoder(faulty, width, cause, monkeypatch):
    monkeypatch.setenv("HURRY", "1")
    for name, own in zip("abcde", [SOUND, SOUND, width, SOUND, SOUND], strict=True):
        write(f"in/{name}.jpg", jpeg(own))
    lines = predict("in", "--write=map", "--threads=2", status=1)
    assert [cause in line.get("error", "") for line in lines] == [0, 0, 1, 0, 0]
    assert lines[2]["code"] == "corrupt" and lines[2]["error"].startswith("in/c.jpg: ")
    assert files_in("out") == [f"map/{name}.png" for name in "abde"]


@pytest.mark.plain_build
def test_a_worker_does_not_outlive_a_batch_that_is_killed(faulty):
    write("a.jpg", jpeg(HANGS))
    with subprocess.Popen([FOVEA, "predict", "a.jpg", "-o", "out"]) as process:
        wait_until(Path("hanging").exists)
        (worker,) = psutil.Process(process.pid).children()
        process.kill()
    wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.plain_build
def test_the_server_goes_on_and_others_get_their_answers(faulty, monkeypatch):
    monkeypatch.setenv("HURRY", "1")
    bodies = [jpeg(HANGS), *[PICTURE, PICTURE, jpeg(CRASHES)] * 4]
    with serving("--threads=2") as (_, port), ThreadPoolExecutor(4) as pool:
        right = ask(port, "/v1/predict", PICTURE)
        answers = pool.map(lambda body: ask(port, "/v1/predict", body), bodies)
        for body, answer in zip(bodies, answers, strict=True):
            assert answer == right if body is PICTURE else answer[0] == 422
        assert ask(port, "/v1/health")[0] == 200


@pytest.mark.plain_build
def test_health_fails_while_all_is_stuck_and_work_stops_when_its_client_goes(faulty):
    with serving("--threads=1") as (process, port):
        (worker,) = psutil.Process(process.pid).children()
        with post(port, "predict", jpeg(HANGS)):
            wait_until(Path("hanging").exists)
            wait_until(lambda: ask(port, "/v1/health")[0] == 503)
        worker.wait(5)  # Its deadline is some 15 seconds away.
        assert ask(port, "/v1/predict", PICTURE)[0] == 200
        assert ask(port, "/v1/health")[0] == 200


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSEGV])
def test_a_worker_that_is_killed_is_replaced(ending):
    with serving() as (process, port):
        for _ in range(2):
            wait_until(lambda: ask(port, "/v1/health")[0] == 200)
            psutil.Process(process.pid).children()[0].send_signal(ending)
            assert ask(port, "/v1/predict", PICTURE)[0] == 200


def test_a_slow_download_of_a_large_answer_keeps_nobody_out():
    large = encoded(Image.new("L", (4000, 4000)), "PNG", compress_level=1)
    with (
        serving("--max-memory-mb=100") as (_, port),
        post(port, "predict?write=density", large, receive_buffer=4096) as slow,
        HTTPResponse(slow) as response,
    ):
        response.begin()
        assert ask(port, "/v1/predict", PICTURE)[0] == 200
        assert ask(port, "/v1/predict?write=density", PICTURE)[0] == 200
        assert ask(port, "/v1/predict?write=density", large)[0] == 503
        assert np.load(io.BytesIO(response.read())).shape == (4000, 4000)


def test_a_range_does_not_cut_an_answer_short():
    with serving() as (_, port):
        whole = ask(port, "/v1/predict?write=map", PICTURE)
        assert ask(port, "/v1/predict?write=map", PICTURE, Range="bytes=0-9") == whole


@pytest.mark.plain_build
def test_the_screens_of_a_narrow_page_keep_within_the_budget():
    Image.new("L", (1, 6000)).save("strip.png")
    assert peak_megabytes("regions", "strip.png", "--viewport=1x30") < 200
    Image.new("L", (120, 90_000)).save("page.png")
    assert "100 megapixels" in fovea("regions", "page.png", "--viewport=1x30", status=1).stderr

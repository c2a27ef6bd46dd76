"""Many clients at once, some of them broken, slow or gone."""

import io
import json
import random
import select
import socket
import struct
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.client import HTTPResponse
from itertools import batched

import psutil
import pytest
from helpers import PHOTO, ask, serving

PICTURE = PHOTO.read_bytes()
QUERIES = [
    "predict",
    "predict?write=map",
    "predict?write=overlay",
    "crop?size=120x90&write=crop",
    "crop?aspect=9:16&zoom",
    "regions",
]


def request(query, body):
    head = f"POST /v1/{query} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


def connect(port):
    return socket.create_connection(("127.0.0.1", port), timeout=60)


def answer_on(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status, response.read()


def uploads(photo):
    sizes = random.Random(1)
    for kind in ["JPEG", "JPEG", "PNG", "WEBP"] * 3:
        file = io.BytesIO()
        photo.resize((sizes.randrange(200, 1600), sizes.randrange(200, 1200))).save(file, kind)
        yield from ((query, file.getvalue()) for query in QUERIES)


def visit(port, kind, upload, right, choices):
    """One request of this kind. Returns its status, or None for one that does not wait."""
    query, body = upload
    message, expected = request(query, body), 200
    if kind == "damaged":
        message, expected = request(query, body[: len(body) // 2]), 422
    elif kind == "no picture":
        message, expected = request(query, b"text" + choices.randbytes(9999)), 415
    elif kind == "too large":
        message, expected = request(query, bytes(5 << 20)), 413
    elif kind == "no request":
        message, expected = b"nonsense\r\n\r\n", 400
    elif kind in ("cut short", "dropped"):
        message, expected = message[: -choices.randrange(1, len(body))], 400
    with connect(port) as connection:
        if kind == "slow":
            for part in batched(message, len(message) // 10):
                connection.sendall(bytes(part))
                time.sleep(choices.uniform(0, 0.3))
        else:
            connection.sendall(message)
        if kind == "cut short":
            connection.shutdown(socket.SHUT_WR)
        if kind in ("dropped", "impatient"):
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            return None
        status, answer = answer_on(connection)
    assert status in (expected, 503), (kind, answer)
    assert answer == right if status == 200 else json.loads(answer)["error"]
    return status


def memory_of(server):
    """With its workers'. What they share counts once."""
    total = 0
    for process in [server, *server.children()]:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total


KINDS = ["damaged", "no picture", "too large", "no request", "cut short", "dropped", "impatient"]
KINDS += ["slow"] + 8 * ["sound"]


@pytest.mark.plain_build  # A sanitizer keeps freed memory.
def test_every_answer_is_right_or_a_clear_refusal(photo, full):
    with serving("--threads=2", "--queue=16", "--max-body-mb=4") as (process, port):
        server = psutil.Process(process.pid)
        idle_files = server.num_fds()
        right = {upload: ask(port, f"/v1/{upload[0]}", upload[1])[1] for upload in uploads(photo)}
        warm_megabytes = memory_of(server) / 1e6
        end = time.monotonic() + (120 if full else 4)

        def client(seed):
            choices, statuses = random.Random(seed), Counter()
            while time.monotonic() < end:
                upload = choices.choice(list(right))
                status = visit(port, choices.choice(KINDS), upload, right[upload], choices)
                statuses[status] += 1
                time.sleep(0.1 if status == 503 else 0)
            return statuses

        megabytes = []
        with ThreadPoolExecutor(32) as pool:
            clients = pool.map(client, range(32))
            while time.monotonic() < end:
                megabytes.append(memory_of(server) / 1e6)
                time.sleep(0.1)
            statuses = sum(clients, Counter())
        assert statuses[200] > 0

        patience = time.monotonic() + 60
        while server.num_fds() > idle_files:
            assert time.monotonic() < patience
            time.sleep(0.1)
    # Every upload was answered once before the load, so little is left to warm up.
    assert max(megabytes) < 1.25 * warm_megabytes + 100


def test_stalled_uploads_keep_nobody_waiting_and_are_given_up():
    with serving("--threads=1", "--queue=0") as (_, port), ExitStack() as stack:
        stalled = [stack.enter_context(connect(port)) for _ in range(100)]
        for connection in stalled:
            connection.sendall(request("predict", PICTURE)[:-1])
        assert ask(port, "/v1/predict", PICTURE)[0] == 200
        assert select.select(stalled, [], [], 0)[0] == []  # None was given up to make room.
        assert {answer_on(connection)[0] for connection in stalled} == {400}


def test_a_signal_lets_requests_finish_and_takes_no_more():
    with serving("--threads=1") as (process, port), ExitStack() as stack:
        right = ask(port, "/v1/predict", PICTURE)
        message = request("predict", PICTURE)
        connections = [stack.enter_context(connect(port)) for _ in range(32)]
        for connection in connections:  # The interim answer shows that the request has begun.
            head = message[: -len(PICTURE) - 2]
            connection.sendall(head + b"Expect: 100-continue\r\n\r\n")
            with connection.makefile("rb") as interim:
                assert interim.read(25) == b"HTTP/1.1 100 Continue\r\n\r\n"
        process.terminate()
        with pytest.raises(ConnectionError):
            for _ in range(1000):
                connect(port).close()
                time.sleep(0.01)
        for connection in connections:
            connection.sendall(PICTURE)
        assert {answer_on(connection) for connection in connections} == {right}
        stack.close()
        assert process.wait(60) == 0

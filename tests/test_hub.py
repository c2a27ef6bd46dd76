"""The Hugging Face hub's variables, cache and retries, against a loopback stand-in."""

import json
import ssl
import struct
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from helpers import PHOTO, RECIPE, files_in, fovea, make_data_set, write

PINNED = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
MAIN = "a" * 40
REPOSITORY = "models--facebook--dinov2-small"
BEST = ["regions", PHOTO, "--model=best"]


class Hub(BaseHTTPRequestHandler):
    """Each of `server.faults` is a status for the next request, or how many bytes to send."""

    def do_GET(self):
        hub = self.server
        hub.requests.append((self.path, self.headers))
        fault = hub.faults.pop(0) if hub.faults else None
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        if hub.redirect:
            self.answer(302, {"Location": hub.redirect, "X-Repo-Commit": MAIN})
        elif fault and fault < 600:
            self.answer(fault, {"Retry-After": 1} if fault == 429 else {})
        elif not self.path.endswith(".safetensors"):
            self.answer(404, {})
        else:
            size = len(hub.content)
            headers = {"Content-Length": size - start, "X-Repo-Commit": MAIN}
            if start:
                headers["Content-Range"] = f"bytes {start}-{size - 1}/{size}"
            self.answer(206 if start else 200, headers)
            self.wfile.write(hub.content[start:][:fault])

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in ({"Content-Length": 0} | headers).items():
            self.send_header(name, value)
        self.end_headers()


@contextmanager
def running(content, context=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.content, server.requests, server.faults, server.redirect = content, [], [], None
        server.url = f"{'https' if context else 'http'}://127.0.0.1:{server.server_port}"
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def dinov2(backbone):
    return (backbone / "model.safetensors").read_bytes()


@pytest.fixture
def stand_in(in_scratch_folder, monkeypatch):
    with running(b"") as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        yield server


@pytest.fixture
def train(photo, checkpoint, stand_in):
    stand_in.content = checkpoint
    make_data_set("study", photo)

    def run(weights, *options, status=0):
        write("r.toml", RECIPE.format(weights=f'weights = "{weights}"'))
        return fovea("train", "r.toml", "-o", "model", "--steps=1", *options, status=status).stderr

    return run


@pytest.mark.parametrize(
    ("variable", "cache"),
    [("UNUSED", "cache/huggingface/hub"), ("HF_HOME", "mine/hub"), ("HF_HUB_CACHE", "mine")],
)
def test_the_pinned_commit_goes_into_the_hubs_cache(dinov2, stand_in, monkeypatch, variable, cache):
    stand_in.content = dinov2
    monkeypatch.setenv(variable, "mine")
    fovea(*BEST)
    assert files_in(cache) == [f"{REPOSITORY}/snapshots/{PINNED}/model.safetensors"]
    fovea(*BEST)
    assert [path for path, _ in stand_in.requests] == [
        f"/facebook/dinov2-small/resolve/{PINNED}/model.safetensors"
    ]


def test_offline_it_takes_what_python_cached_and_asks_for_nothing(backbone, stand_in, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "True")
    assert "HF_HUB_OFFLINE" in fovea(*BEST, status=2).stderr
    snapshot = Path(f"cache/huggingface/hub/{REPOSITORY}/snapshots/{MAIN}")
    snapshot.mkdir(parents=True)
    (snapshot / "model.safetensors").symlink_to(backbone / "model.safetensors")
    fovea(*BEST)
    assert stand_in.requests == []


def test_it_tries_again_and_resumes(dinov2, stand_in):
    stand_in.content, stand_in.faults = dinov2, [503, 408, 1000, 429, *[1000] * 6]
    fovea(*BEST)
    ranges = [headers["Range"] for _, headers in stand_in.requests]
    assert ranges == [None] * 3 + [f"bytes={1000 * n}-" for n in [1, *range(1, 8)]]


@pytest.mark.parametrize(("faults", "requests"), [([500] * 9, 5), ([401], 1)])
def test_it_gives_up_and_keeps_nothing(stand_in, faults, requests):
    stand_in.content, stand_in.faults = bytes(9999), [1000, *faults]
    assert str(faults[0]) in fovea(*BEST, status=2).stderr
    assert len(stand_in.requests) == 1 + requests and files_in("cache") == []


@pytest.mark.parametrize("place", ["HF_TOKEN", "file"])
def test_the_token_goes_to_the_hub_and_no_further(stand_in, monkeypatch, place):
    write("cache/huggingface/token", "stored\n")
    if place == "HF_TOKEN":
        monkeypatch.setenv("HF_TOKEN", "given")
    with running(b"wrong") as storage:
        stand_in.redirect = storage.url + "/a.safetensors"
        error = fovea(*BEST, status=2).stderr
    token = "given" if place == "HF_TOKEN" else "stored"
    assert stand_in.requests[0][1]["Authorization"] == f"Bearer {token}" and token not in error
    assert storage.requests[0][1]["Authorization"] is None


@pytest.mark.parametrize(
    "variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR"]
)
def test_a_certificate_is_trusted_once_a_variable_names_it(stand_in, monkeypatch, variable):
    Path("certs").mkdir()
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout key -out certs/a.pem"
    )
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), *names.split()], check=True, capture_output=True)
    subprocess.run(["openssl", "rehash", "certs"], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("certs/a.pem", "key")
    with running(b"wrong", context) as secure:
        monkeypatch.setenv("HF_ENDPOINT", secure.url)
        assert "certificate" in fovea(*BEST, status=2).stderr
        monkeypatch.setenv(variable, "certs" if variable.endswith("DIR") else "certs/a.pem")
        assert "SHA-256" in fovea(*BEST, status=2).stderr


@pytest.mark.trainer
def test_a_mistyped_path_never_leaves_the_machine(stand_in, train):
    assert "no such file" in fovea(*BEST, "--backbone=some/folder", status=2).stderr
    assert "no such file" in train("owner/net", "--backbone=some/folder", status=2)
    assert "no such file" in train("study/wieghts", status=2)
    assert stand_in.requests == []


@pytest.mark.trainer
def test_a_branch_is_held_to_the_commit_that_it_first_gave(stand_in, train):
    train("owner/net@v2")
    assert [path for path, _ in stand_in.requests[:2]] == [
        "/owner/net/resolve/v2/model.safetensors",
        f"/owner/net/resolve/{MAIN}/config.json",
    ]
    assert Path("cache/huggingface/hub/models--owner--net/refs/v2").read_text() == MAIN


@pytest.mark.trainer
def test_a_checkpoint_may_have_null_metadata(checkpoint, stand_in, train):
    (length,) = struct.unpack("<Q", checkpoint[:8])
    header = json.dumps(json.loads(checkpoint[8 : 8 + length]) | {"__metadata__": None}).encode()
    stand_in.content = struct.pack("<Q", len(header)) + header + checkpoint[8 + length :]
    train("owner/net")
    (cached,) = Path("cache/huggingface").rglob("*.safetensors")
    assert cached.read_bytes() == stand_in.content

import hashlib
import io
import os
import re
import subprocess
import threading
import zipfile
from contextlib import suppress
from functools import partial
from http.server import (
    BaseHTTPRequestHandler,
    HTTPServer,
    SimpleHTTPRequestHandler,
    ThreadingHTTPServer,
)
from itertools import batched
from pathlib import Path

import numpy as np
import pytest
from helpers import FOVEA, HUB_FILE, PHOTO, RECIPE, ROOT, write
from PIL import Image
from safetensors.numpy import load_file, save

USERS_ENVIRONMENT = dict(os.environ)
USERS_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
HUB_SETTINGS = ["HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN", "HF_TOKEN_PATH"]


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="kills, limits and load at full length")


@pytest.fixture
def full(request):
    return request.config.getoption("full")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    for name in HUB_SETTINGS:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")  # Tests run side by side.
    monkeypatch.setattr(BaseHTTPRequestHandler, "log_message", lambda *_: None)


@pytest.fixture(scope="session")
def photo():
    """Wider than high, with the face off both axes, so that any flip or turn shows."""
    return Image.open(PHOTO).crop((96, 0, 512, 320))


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The address of a loopback server for the folder `served`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "served").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def download(model, backbone, out):
    """The folder of a model's backbone in the user's own cache."""
    command = [FOVEA, "predict", PHOTO, "-o", out, "--model", ROOT / f"models/{model}.safetensors"]
    first = subprocess.run(command, env=USERS_ENVIRONMENT, capture_output=True, text=True)
    if re.search("Could not resolve|Failed to connect|HF_HUB_OFFLINE", first.stderr):
        pytest.skip(f"needs {backbone} from the hub, which cannot be reached")
    assert first.returncode == 0, first.stderr
    home = Path(USERS_ENVIRONMENT.get("HF_HOME") or USERS_CACHE / "huggingface")
    cache = Path(USERS_ENVIRONMENT.get("HF_HUB_CACHE") or home / "hub")
    copies = cache.glob(f"models--{backbone.replace('/', '--')}/snapshots/*/model.safetensors")
    return next((copy.parent for copy in copies), USERS_CACHE / "fovea/hub" / backbone)


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    return download("best", "facebook/dinov2-small", tmp_path_factory.mktemp("first"))


@pytest.fixture(scope="session")
def vgg16(tmp_path_factory):
    return download("dva", "timm/vgg16.tv_in1k", tmp_path_factory.mktemp("first"))


@pytest.fixture(scope="session")
def checkpoint():
    """The bundled model's backbone, as timm would have saved it."""
    tensors = load_file(ROOT / "models/default.safetensors")
    tensors = {name.removeprefix("backbone."): values for name, values in tensors.items()}
    return save(tensors | {"bn1.num_batches_tracked": np.array(7)})


@pytest.fixture
def hub(server, checkpoint, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", server)
    write(HUB_FILE, checkpoint)
    sha256 = hashlib.sha256(checkpoint).hexdigest()
    write("r.toml", RECIPE.format(weights=f'weights = "owner/net"\nsha256 = "{sha256}"'))


class Host(BaseHTTPRequestHandler):
    """Serves one file, and breaks off each answer after the next of `server.limits` bytes."""

    def do_GET(self):
        asked = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        self.server.asked.append(asked)
        start, whole = asked if self.server.resumes else 0, self.server.content
        limit = self.server.limits.pop(0) if self.server.limits else len(whole)
        if isinstance(limit, bytes):  # A page in place of the file.
            start, whole, limit = 0, limit, len(limit)
        if not limit or start >= len(whole):
            self.send_error(416 if limit else 403)
            return
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(whole) - 1}/{len(whole)}")
        self.send_header("Content-Length", len(whole) - start)
        self.end_headers()
        with suppress(ConnectionError):
            for part in batched(whole[start : start + limit], 1 << 14):
                self.wfile.write(bytes(part))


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

"""use.py FOVEA: what a user would do on a bare system, with Python's standard library alone."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.request import urlopen

FOVEA = sys.argv[1]
PHOTO = "/pictures/jpg.jpg"


def fovea(*arguments: str) -> list[Any]:
    lines = subprocess.check_output([FOVEA, *arguments, "--json"], text=True).splitlines()
    return [json.loads(line) for line in lines]


def is_on_the_face(result: Any) -> bool:
    return bool(200 <= result["focus"]["x"] < 260 and 100 <= result["focus"]["y"] < 150)


def predict_and_crop() -> None:
    results = fovea("predict", "/pictures", "-o", "maps")
    assert len(results) == 8 and all(map(is_on_the_face, results))
    fovea("crop", "/pictures", "--size=200x300", "-o", "crops")
    for format_ in ("jpg", "png", "webp", "tif", "avif"):
        fovea("crop", PHOTO, "--aspect=1:1", f"--format={format_}", "-o", "formats")
    assert all(map(is_on_the_face, fovea("regions", *map(str, Path("formats").glob("*/jpg.*")))))
    heic = [FOVEA, "crop", PHOTO, "--aspect=1:1", "--format=heic", "-o", "heic"]
    assert "conda package" in subprocess.run(heic, capture_output=True, text=True).stderr


def serve() -> None:
    command = [FOVEA, "serve", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            (url,) = re.findall(r"http://[\d.:]+", server.stdout.readline())
            assert b"<html" in urlopen(url).read()
            answer = urlopen(f"{url}/v1/regions", Path("/pictures/webp.webp").read_bytes())
            assert is_on_the_face(json.load(answer))
        finally:
            server.terminate()


def import_and_score() -> None:
    Path("study").mkdir()
    rows = "image,subject,x,y\n"
    for name in ("jpg.jpg", "png.png", "gif.gif"):
        shutil.copy(f"/pictures/{name}", "study")
        rows += "".join(f"{name},Zoë{i},{215 + 5 * i},{120 + 3 * i}\n" for i in range(4))
    Path("study/gaze.csv").write_text(rows, "utf-16")
    fovea("data", "import", shutil.make_archive("study", "zip", "study"), "-o", "set")
    (scores,) = fovea("eval", "--data=set", "--model=default", "--metrics=nss")
    assert float(re.findall(r"'nss': (?:{'mean': )?([\d.]+)", str(scores))[0]) > 3


class Hub(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        weights = Path("/model.safetensors").read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(weights)))
        self.end_headers()
        self.wfile.write(weights)


def download() -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        os.environ["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.server_port}"
        os.environ["XDG_CACHE_HOME"] = str(Path("cache").absolute())
        assert is_on_the_face(fovea("regions", PHOTO, "--model=best")[0])
        hub.shutdown()


os.chdir(tempfile.mkdtemp())
for step in (predict_and_crop, serve, import_and_score, download):
    step()
    print(f"{FOVEA}: {step.__name__} works")

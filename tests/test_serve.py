import io
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from helpers import PHOTO, ROOT, ask, fovea, serving
from PIL import Image

PICTURE = PHOTO.read_bytes()


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for folder in ("XDG_CACHE_HOME", "XDG_DATA_HOME"):  # The user's own may hold models.
            patch.setenv(folder, str(tmp_path_factory.mktemp("empty")))
        with serving("--max-body-mb=1") as (_, found):
            yield found


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("crop", ["size=100x400", "aspect=16:9", "size=9x9", "keep=200,100,9,9"]),
        ("regions", []),
        ("regions", ["region=b=0,0,99,99", "region=a=172,60,108,118", "viewport=2x1"]),
        ("regions", ["model=itti"]),
    ],
)
def test_it_answers_as_the_command_does(port, command, options):
    line = json.loads(
        fovea(command, PHOTO, "--json", "--threads=1", *(f"--{o}" for o in options)).stdout
    )
    # curl calls every body a form.
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    status, body = ask(port, f"/v1/{command}?{'&'.join(options)}", PICTURE, **form)
    assert (status, json.loads(body)) == (200, line | {"image": "upload"})


def test_it_answers_with_files(port):
    fovea("predict", PHOTO, "-o", "out", "--threads=1", "--write=map,overlay,density")
    fovea("crop", PHOTO, "-o", "out", "--threads=1", "--size=40x50", "--format=png")
    for query, file in {
        "predict?write=map": "map/astronaut.png",
        "predict?write=overlay": "overlay/astronaut.jpg",
        "predict?write=density": "density/astronaut.npy",
        "crop?size=40x50&format=png&write=crop": "40x50/astronaut.png",
    }.items():
        assert ask(port, f"/v1/{query}", PICTURE) == (200, Path("out", file).read_bytes())
    assert np.load(
        io.BytesIO(ask(port, "/v1/predict?write=grid", PICTURE)[1])
    ).sum() == pytest.approx(1, abs=1e-4)
    assert Image.open(io.BytesIO(ask(port, "/v1/predict?write=preview", PICTURE)[1])).size == (
        512,
        512,
    )


@pytest.mark.parametrize(
    ("path", "body", "status", "code"),
    [
        ("/v1/predict", b"hello", 415, "unsupported_format"),
        ("/v1/predict", str(PHOTO).encode(), 415, "unsupported_format"),
        ("/v1/predict", PICTURE[:9000], 422, "corrupt"),
        ("/v1/predict", b"", 422, "corrupt"),
        ("/v1/predict", bytes(3 << 20), 413, "too_large"),
        ("/v1/crop", PICTURE, 400, "invalid_argument"),
        ("/v1/crop?size=0x9", PICTURE, 400, "invalid_argument"),
        ("/v1/regions?region=a=600,0,9,9", PICTURE, 400, "invalid_argument"),
        ("/v1/regions?regions=r.csv", PICTURE, 400, "invalid_argument"),
        ("/v1/regions?report=r.html", PICTURE, 400, "invalid_argument"),
        (f"/v1/predict?model={ROOT}/models/default.safetensors", PICTURE, 400, "invalid_argument"),
        ("/v1/predict?model=dva", PICTURE, 400, "invalid_argument"),
        ("/../README.md", None, 404, "not_found"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_it_refuses_clearly_and_goes_on(port, path, body, status, code):
    found, answer = ask(port, path, body)
    assert (found, json.loads(answer)["code"]) == (status, code)
    assert ask(port, "/v1/health")[0] == 200


def test_other_sites_are_refused(port):
    own = f"localhost:{port}"
    assert ask(port, "/v1/predict", PICTURE, Host=own, Origin=f"http://{own}")[0] == 200
    for host in ("example.com", "localhost.example.com", "127.0.0.1.example.com:80"):
        assert ask(port, "/", Host=host)[0] == 403
    for origin in ("http://example.com", "null", "http://localhost:1"):
        assert ask(port, "/v1/predict", b"x", Host=own, Origin=origin)[0] == 403


def test_it_listens_on_one_address_and_does_not_share_its_port(port):
    with socket.socket() as other:
        other.bind(("127.0.0.2", port))
    assert "--port" in fovea("serve", "--port", port, status=2).stderr


def test_every_path_of_the_description_is_served(port):
    for path, methods in json.loads(ask(port, "/openapi.json")[1])["paths"].items():
        (operation,) = methods.values()
        schemas = {p["name"]: p["schema"] for p in operation.get("parameters", []) if "name" in p}
        examples = {name: s.get("items", s).get("examples") for name, s in schemas.items()}
        query = "&".join(f"{name}={values[0]}" for name, values in examples.items() if values)
        assert ask(port, f"{path}?{query}", PICTURE if "post" in methods else None)[0] == 200


def test_clients_at_once_get_the_same_answer(port):
    with ThreadPoolExecutor(16) as pool:
        answers = set(pool.map(lambda _: ask(port, "/v1/regions", PICTURE), range(48)))
    assert [status for status, _ in answers] == [200]


def test_a_full_queue_says_so():
    with serving("--threads=1", "--queue=0") as (_, port), ThreadPoolExecutor(8) as pool:
        answers = set(pool.map(lambda _: ask(port, "/v1/predict", PICTURE), range(64)))
    codes = sorted((status, json.loads(body).get("code")) for status, body in answers)
    assert codes == [(200, None), (503, "busy")]

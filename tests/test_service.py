"""The server as a service: tokens, proxies, metrics, logs and crops' files."""

import email
import io
import json
import re
import socket
import subprocess
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest
from helpers import PHOTO, fovea, serving, write
from PIL import Image

PICTURE = PHOTO.read_bytes()
THUMBNAIL = "/v1/crop?size=40x30&write=crop"
NGINX = """
user root; daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
  uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  server {{ listen unix:{socket}; {location} }}
}}
"""


def call(port, path, body=None, method=None, **headers):
    """The response, with its body as `data`. `port` may be a Unix socket's path."""
    with closing(HTTPConnection("127.0.0.1", port if isinstance(port, int) else 80, 60)) as link:
        if not isinstance(port, int):
            link.sock = socket.socket(socket.AF_UNIX)
            link.sock.connect(port)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        link.request(method or ("GET" if body is None else "POST"), path, body, named)
        response = link.getresponse()
        response.data = response.read()
        return response


@pytest.fixture(scope="module")
def port():
    with serving("--allow-host=Crops.test", "--allow-origin=https://shop.test/") as (_, found):
        yield found


def test_health_has_the_version(port):
    health = json.loads(call(port, "/v1/health").data)
    assert health == {"status": "ok", "version": fovea("--version").stdout.split()[1]}


def test_a_crops_box_is_in_its_headers(port):
    (box,) = json.loads(call(port, "/v1/crop?size=40x30", PICTURE).data)["crops"]
    headers = call(port, THUMBNAIL, PICTURE).headers
    assert headers["Fovea-Box"] == "{x},{y},{width},{height}".format(**box)
    assert float(headers["Fovea-Attention"]) == pytest.approx(box["attention"], abs=1e-3)


@pytest.mark.parametrize(
    ("accept", "query", "kind"),
    [
        ("*/*", "", "JPEG"),
        ("application/json, text/plain", "", "JPEG"),
        ("image/webp", "", "WEBP"),
        ("image/avif,image/webp,image/*,*/*;q=0.8", "", "AVIF"),
        ("image/avif;q=0.5, IMAGE/WEBP ; q=0.9", "", "WEBP"),
        ("image/*, image/jpeg;q=0", "", "PNG"),
        ("image/jpeg", "&lossless", "PNG"),
        ("image/webp", "&format=png", "PNG"),
    ],
)
def test_accept_chooses_the_format(port, accept, query, kind):
    response = call(port, THUMBNAIL + query, PICTURE, Accept=accept)
    signature = {"JPEG": b"JFIF", "PNG": b"PNG", "WEBP": b"WEBP", "AVIF": b"avif"}[kind]
    assert signature in response.data[:12]
    assert response.headers["Content-Type"] == f"image/{kind.lower()}"
    assert ("Accept" in response.headers["Vary"]) == ("format" not in query)


def test_one_request_fetches_several_shapes_and_formats(port):
    options = ["size=40x30", "size=900x", "format=jpg,webp", "quality=60", "no-enlarge"]
    fovea("crop", PHOTO, "-o", "out", "--threads=1", *(f"--{option}" for option in options))
    response = call(port, f"/v1/crop?write=crop&{'&'.join(options)}", PICTURE)
    head = f"Content-Type: {response.headers['Content-Type']}\r\n\r\n".encode()
    parts = email.message_from_bytes(head + response.data).get_payload()
    names = [part.get_filename() for part in parts]
    assert names == ["40x30.jpg", "40x30.webp", "900x.jpg", "900x.webp"]
    for part, name in zip(parts, map(Path, names), strict=True):
        expected = Path("out", name.stem, "astronaut" + name.suffix).read_bytes()
        assert part.get_payload(decode=True) == expected
    assert parts[2]["Fovea-Box"] == "0,0,512,512"
    assert call(port, THUMBNAIL + "&size=9x9" * 64, PICTURE).status == 400


def test_only_the_named_hosts_and_origins_are_let_in(port):
    assert call(port, "/", Host="crops.test:8443").status == 200
    assert call(port, "/", Host="crops.test.example").status == 403
    own = call(port, THUMBNAIL, PICTURE, Host="crops.test", Origin="https://crops.test")
    assert own.status == 200
    listed = call(port, THUMBNAIL, PICTURE, Origin="https://shop.test")
    assert listed.headers["Access-Control-Allow-Origin"] == "https://shop.test"
    for method, body in (("POST", PICTURE), ("OPTIONS", None)):
        other = call(port, THUMBNAIL, body, method, Origin="https://shop.test:444")
        assert other.status == 403 and "Access-Control-Allow-Origin" not in other.headers


@pytest.mark.parametrize("source", ["file", "environment"])
def test_a_token_guards_all_but_the_page_and_health(source, monkeypatch):
    arguments = ["--allow-origin=https://shop.test"]
    if source == "file":
        arguments += ["--token-file", write("token", "\ufeffs3cret\r\n")]
    else:
        monkeypatch.setenv("FOVEA_TOKEN", "s3cret")
    with serving(*arguments) as (_, port):
        for path, body in ((THUMBNAIL, PICTURE), ("/metrics", None), ("/v1/models", None)):
            for wrong in ("", "Bearer ", "Bearer s3cre", "Bearer s3crets3cret", "Basic s3cret"):
                refused = call(port, path, body, Authorization=wrong)
                assert (refused.status, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
            assert call(port, path, body, Authorization="bearer s3cret").status == 200
        assert [call(port, path).status for path in ("/", "/v1/health")] == [200, 200]
        preflight = call(port, THUMBNAIL, method="OPTIONS", Origin="https://shop.test")
        assert preflight.status == 200
        assert "Authorization" in preflight.headers["Access-Control-Allow-Headers"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--host=0.0.0.0"], "--no-token"),
        (["--host=0"], "--no-token"),
        (["--token-file=missing"], "missing"),
        (["--token-file=empty"], "is no token"),
        (["--allow-origin=shop.test"], "https://"),
        (["--allow-host=https://crops.test"], "not a host"),
        (["--access-log=no/folder"], "no/folder"),
    ],
)
def test_an_unsafe_or_wrong_start_is_refused(arguments, words):
    write("empty", "\n")
    assert words in fovea("serve", "--port=0", *arguments, status=2).stderr


def test_requests_are_counted_and_logged():
    with serving("--access-log=log") as (_, port):
        named = call(port, THUMBNAIL + "&name=private", PICTURE, X_Request_Id="trace-1")
        odd = call(port, THUMBNAIL, b"junk", X_Request_Id='"quoted" text')
        call(port, '/no"such')
        text = call(port, "/metrics").data.decode()
    samples = dict(line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    assert samples.items() >= {
        ('fovea_http_requests_total{route="/v1/crop",status="200"}', "1"),
        ('fovea_http_requests_total{route="/v1/crop",status="415"}', "1"),
        ('fovea_http_requests_total{route="other",status="404"}', "1"),
        ('fovea_http_request_duration_seconds_bucket{route="/v1/crop",le="30"}', "2"),
        ('fovea_http_request_duration_seconds_count{route="/v1/crop"}', "2"),
        ('fovea_http_request_bytes_total{route="/v1/crop"}', str(len(PICTURE) + 4)),
        ("fovea_pictures_in_flight", "0"),
    }

    first, second, third, _ = map(json.loads, Path("log").read_text().splitlines())
    assert first["id"] == named.headers["X-Request-Id"] == "trace-1"
    assert (first["bytes_in"], first["bytes_out"]) == (len(PICTURE), len(named.data))
    assert second["id"] == odd.headers["X-Request-Id"] and re.fullmatch(r"\w{32}", second["id"])
    assert (third["path"], third["status"], third["client"]) == ('/no"such', 404, "127.0.0.1")
    assert "private" not in Path("log").read_text()


@contextmanager
def nginx(location):
    write("nginx.conf", NGINX.format(socket="nginx.sock", location=location))
    with subprocess.Popen(["nginx", "-e", "stderr", "-p", ".", "-c", "nginx.conf"]) as process:
        try:
            while not Path("nginx.sock").exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield "nginx.sock"
        finally:
            process.terminate()


def test_it_works_behind_nginx_as_the_manual_says():
    manual = (PHOTO.parents[1] / "docs/http.md").read_text()
    (location,) = re.findall(r"```nginx\n(.*?)```", manual, re.S)
    arguments = ("--allow-host=crops.example.com", "--token-file", write("token", "s3cret"))
    with serving(*arguments) as (_, port), nginx(location.replace("8470", str(port))) as proxy:
        site = {"Host": "crops.example.com", "Origin": "https://crops.example.com"}
        large = PICTURE + bytes(range(1, 256)) * 8000  # Over nginx's own limit.
        done = call(proxy, "/fovea" + THUMBNAIL, large, Authorization="Bearer s3cret", **site)
        assert Image.open(io.BytesIO(done.data)).size == (40, 30) and done.headers["Fovea-Box"]
        assert call(proxy, "/fovea" + THUMBNAIL, PICTURE, **site).status == 401
        assert b"<html" in call(proxy, "/fovea/", **site).data
        assert call(proxy, "/fovea/", Host="other.example.com").status == 403

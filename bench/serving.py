"""Loads `fovea serve` and a pyvips service in turn with requests for thumbnails."""

import io
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import numpy as np
from pages import publish, table
from pictures import photograph
from timing import FOVEA, HERE, Command, parser_with_rounds

CLIENTS = 8
SIZES = ((640, 427), (1600, 1067), (4032, 3024))
SERVERS: dict[str, Command] = {
    "pyvips": [sys.executable, HERE / "pyvips_service.py"],
    "fovea": [FOVEA, "serve", "--port=0"],
}


def keep_asking(port: int, upload: bytes, until: float) -> list[float]:
    """The seconds that each request took."""
    times = []
    with closing(HTTPConnection("127.0.0.1", port)) as link:
        while (start := time.perf_counter()) < until:
            link.request("POST", "/v1/crop?size=256x256&write=crop", upload)
            response = link.getresponse()
            if not response.read().startswith(b"\xff\xd8"):
                sys.exit(f"A request got {response.status}, and no JPEG.")
            times.append(time.perf_counter() - start)
    return times


def load(server: Command, upload: bytes, seconds: float) -> tuple[float, float]:
    """Requests a second, and the 99th percentile in milliseconds."""
    with (
        subprocess.Popen(server, stdout=subprocess.PIPE) as process,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        try:
            assert process.stdout is not None
            port = int(process.stdout.readline().split(b":")[-1])
            keep_asking(port, upload, time.perf_counter() + 0.3)
            start = time.perf_counter()
            clients = [
                pool.submit(keep_asking, port, upload, start + seconds) for _ in range(CLIENTS)
            ]
            times = [one for client in clients for one in client.result()]
            return len(times) / (time.perf_counter() - start), 1000 * float(
                np.percentile(times, 99)
            )
        finally:
            process.terminate()


def main() -> None:
    parser = parser_with_rounds(__doc__, 3)
    parser.add_argument("--seconds", type=float, default=4)
    arguments = parser.parse_args()

    rows = []
    for size in SIZES:
        upload = io.BytesIO()
        photograph(size, "coffee.jpg").save(upload, "JPEG", quality=90)
        rounds = [
            [load(server, upload.getvalue(), arguments.seconds) for server in SERVERS.values()]
            for _ in range(arguments.rounds)
        ]
        (peer, peer_tail), (own, own_tail) = np.median(rounds, 0)
        rates = [f"{own:.0f} / {peer:.0f}", f"{own / peer:.2f}"]
        rows.append(["{}x{}".format(*size), *rates, f"{own_tail:.0f} / {peer_tail:.0f} ms"])
    header = ["JPEG", "Requests a second, fovea / pyvips", "Times as many", "99th percentile"]
    publish(
        "serving", table(header, rows), f"{CLIENTS} clients; medians of {arguments.rounds} rounds."
    )


if __name__ == "__main__":
    main()

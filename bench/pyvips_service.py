"""A small thumbnail service on pyvips' attention crop. It prints its port."""

import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Semaphore

import pyvips

CORES = Semaphore(os.cpu_count() or 1)  # So that it queues, as fovea does.


class Thumbnails(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        upload = self.rfile.read(int(self.headers["Content-Length"]))
        with CORES:
            picture = pyvips.Image.thumbnail_buffer(upload, 256, height=256, crop="attention")
            body = picture.jpegsave_buffer()
        self.send_response_only(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    pyvips.cache_set_max(0)
    pyvips.concurrency_set(1)
    ThreadingHTTPServer.request_queue_size = 128
    with ThreadingHTTPServer(("127.0.0.1", 0), Thumbnails) as server:
        print(f"Serving on port:{server.server_port}", flush=True)
        server.serve_forever()

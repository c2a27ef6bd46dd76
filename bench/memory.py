"""Measures the peak memory for 50-megapixel pictures: one alone, and a folder on 16 threads."""

import os
import tempfile
from pathlib import Path

from pages import publish, table
from timing import FOVEA, HERE, run

COPIES = 16
FORMATS = {
    "JPEG": "a.jpg[Q=90]",
    "Progressive JPEG": "a.jpg[Q=90,interlace]",
    "PNG": "a.png[compression=1]",
    "Interlaced PNG": "a.png[compression=1,interlace]",
    "WebP": "a.webp[effort=0]",
    "TIFF": "a.tif[compression=lzw]",
    "AVIF": "a.avif[effort=0]",
}
CALLS = {
    "A 256 px crop": ["crop", "--size=256x256"],
    "A map": ["predict", "--write=map"],
    "All four outputs": ["predict", "--write=map,overlay,density,mask"],
}


def main() -> None:
    rows = []
    for name, saved_as in FORMATS.items():
        with tempfile.TemporaryDirectory() as scratch:
            folder, out = Path(scratch, "pictures"), Path(scratch, "out")
            folder.mkdir()
            run(
                [
                    "vips",
                    "resize",
                    HERE.parent / "examples/astronaut.jpg",
                    folder / saved_as,
                    "13.8",
                ]
            )
            (one,) = folder.iterdir()
            for i in range(1, COPIES):
                os.link(one, one.with_stem(str(i)))
            row = [name]
            for call in CALLS.values():
                options = ["-o", str(out), "--threads=16", "--max-memory-mb=1000"]
                peaks = [run([FOVEA, *call, source, *options]).peak_mb for source in (one, folder)]
                row.append(" / ".join(f"{peak:,.0f}" for peak in peaks))
            rows.append(row)
    publish("memory", table(["Format", *CALLS], rows))


if __name__ == "__main__":
    main()

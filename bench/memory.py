"""Measures the peak memory for 50-megapixel pictures: one alone, and a folder on 16 threads."""

import os
import tempfile
from pathlib import Path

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
    "256 px crop": ["crop", "--size=256x256"],
    "map": ["predict", "--write=map"],
    "all four outputs": ["predict", "--write=map,overlay,density,mask"],
}


def main() -> None:
    print(f"Peak MB for one picture, and for {COPIES}\n{'':18}", *(f"{c:>18}" for c in CALLS))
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
            print(f"{name:18}", end="")
            for call in CALLS.values():
                options = ["-o", str(out), "--threads=16", "--max-memory-mb=1000"]
                peaks = [run([FOVEA, *call, source, *options]).peak_mb for source in (one, folder)]
                print(f"{peaks[0]:12.0f}{peaks[1]:7.0f}", end="", flush=True)
            print()


if __name__ == "__main__":
    main()

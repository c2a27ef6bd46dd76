"""Times `fovea crop --size 256x256` on 12-megapixel JPEGs beside libvips' attention crop."""

import argparse
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from pages import publish, table
from PIL import Image, ImageCms
from timing import FOVEA, Command, run

# One process on each core, with half of the pictures and one thread.
VIPS = """cd "$0" && ls | VIPS_CONCURRENCY=1 xargs -P 2 -n {half} \
    vipsthumbnail --size 256x256 --smartcrop attention -o "$1/%s.jpg[Q=88]" """


def photograph(source: Path, target: Path, number: int) -> None:
    """At 4000x3000, with noise to make it as large as a camera's. Half have a colour profile."""
    picture = np.asarray(Image.open(source).convert("RGB").resize((4000, 3000)))
    noise = np.random.default_rng(number).integers(-6, 7, (3000, 4000, 1), np.int16)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    noisy = Image.fromarray((picture + noise).clip(0, 255).astype(np.uint8))
    noisy.save(target, quality=90, icc_profile=profile if number % 2 else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="a folder that holds only pictures")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    files = sorted(arguments.pictures.iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        large, out = Path(scratch, "large"), Path(scratch, "out")
        large.mkdir()
        for number, file in enumerate(files):
            photograph(file, large / f"{number}.jpg", number)

        def seconds(command: Command) -> float:
            out.mkdir()
            taken = run([*command, out]).seconds
            if len(list(out.rglob("*.jpg"))) != len(files):
                sys.exit(f"{command[0]} did not write {len(files)} crops.")
            shutil.rmtree(out)
            return taken

        peer: Command = ["sh", "-c", VIPS.format(half=(len(files) + 1) // 2), large]
        own: Command = [FOVEA, "crop", large, "--size=256x256", "--threads=2", "-o"]
        # They take turns, so that a slow spell of the machine falls on both. Round 0 warms up.
        rounds = [(seconds(peer), seconds(own)) for _ in range(1 + arguments.rounds)][1:]

    peer_seconds, own_seconds = map(statistics.median, zip(*rounds, strict=True))
    ratio = statistics.median(ours / theirs for theirs, ours in rounds)
    rows = [
        ["`vipsthumbnail`", f"{peer_seconds:.2f}", "1.00"],
        ["`fovea crop`", f"{own_seconds:.2f}", f"{ratio:.2f}"],
    ]
    publish(
        "thumbnails",
        table(["Program", "Seconds", "Times libvips'"], rows),
        f"{len(files)} pictures; medians of {len(rounds)} rounds.",
    )


if __name__ == "__main__":
    main()

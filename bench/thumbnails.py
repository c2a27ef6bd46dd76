"""Times `fovea crop --size 256x256` on 12-megapixel JPEGs beside libvips' attention crop."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from pages import publish, table
from PIL import Image, ImageCms
from timing import FOVEA, Command, parser_with_rounds, run_into, take_turns

# One process on each core, with half of the pictures and one thread.
VIPS = """cd "$0" && ls | VIPS_CONCURRENCY=1 xargs -P 2 -n {half} \
    vipsthumbnail --size 256x256 --smartcrop attention -o "$1/%s.jpg" """


def photograph(source: Path, target: Path, number: int) -> None:
    """At 4000x3000, with noise to make it as large as a camera's. Half have a colour profile."""
    picture = np.asarray(Image.open(source).convert("RGB").resize((4000, 3000)))
    noise = np.random.default_rng(number).integers(-6, 7, (3000, 4000, 1), np.int16)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    noisy = Image.fromarray((picture + noise).clip(0, 255).astype(np.uint8))
    noisy.save(target, quality=90, icc_profile=profile if number % 2 else None)


def main() -> None:
    parser = parser_with_rounds(__doc__, 3)
    parser.add_argument("pictures", type=Path, help="a folder that holds only pictures")
    arguments = parser.parse_args()

    files = sorted(arguments.pictures.iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        large, out = Path(scratch, "large"), Path(scratch, "out")
        large.mkdir()
        for number, file in enumerate(files):
            photograph(file, large / f"{number}.jpg", number)

        commands: dict[str, Command] = {
            "vipsthumbnail": ["sh", "-c", VIPS.format(half=(len(files) + 1) // 2), large],
            "fovea crop": [FOVEA, "crop", large, "--size=256x256", "--threads=2", "-o"],
        }
        work = {
            name: partial(run_into, out, c, "*.jpg", len(files)) for name, c in commands.items()
        }
        turns = take_turns(work, arguments.rounds)

    rows = [
        [f"`{name}`", f"{turns.seconds(name):.2f}", f"{turns.ratio(name, 'vipsthumbnail'):.2f}"]
        for name in commands
    ]
    publish(
        "thumbnails",
        table(["Program", "Seconds", "Times libvips'"], rows),
        f"{len(files)} pictures; medians of {arguments.rounds} rounds.",
    )


if __name__ == "__main__":
    main()

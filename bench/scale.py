"""Times `fovea predict` on 2,000 and on 20,000 pictures, each of a size of its own."""

import random
import shutil
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from pages import publish, table
from PIL import Image
from timing import FOVEA, HERE, Command, run

COUNTS = (2_000, 20_000)


def make_pictures(folder: Path, part: int) -> None:
    """A tenth of them. One in 25 is a panorama or a long page."""
    photo = Image.open(HERE.parent / "examples/astronaut.jpg").resize((1448, 1448))
    sizes = random.Random(part)
    (folder / str(part)).mkdir(parents=True)
    for i in range(COUNTS[0]):
        long_side = sizes.randrange(200, 1448)
        aspect = sizes.uniform(2, 8) if i % 25 == 0 else sizes.uniform(1, 2)
        width, height = sizes.sample([long_side, round(long_side / aspect)], 2)
        extension = {0: "png", 1: "webp"}.get(i % 20, "jpg")
        file = folder / f"{part}/{i}.{extension}"
        photo.crop((0, 0, width, height)).save(file, compress_level=1, method=0)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        pictures, out = Path(scratch, "pictures"), Path(scratch, "out")
        with ProcessPoolExecutor() as pool:
            list(pool.map(partial(make_pictures, pictures), range(COUNTS[1] // COUNTS[0])))

        def measure(folder: Path) -> tuple[float, float, float]:
            command: Command = [FOVEA, "predict", folder, "-o", out, "--write=map", "--threads=2"]
            first, second = run(command), run([*command, "--resume"])
            shutil.rmtree(out)
            return first.seconds, first.peak_mb, second.seconds

        # The small batch comes before and after, so that a drift of the machine cancels.
        before, many, after = map(measure, [pictures / "0", pictures, pictures / "0"])
    few = [statistics.mean(pair) for pair in zip(before, after, strict=True)]
    rows = [
        [f"{count:,}", f"{seconds:.1f}", f"{peak:,.0f} MB", f"{resuming:.1f} s"]
        for count, (seconds, peak, resuming) in zip(COUNTS, [few, many], strict=True)
    ]
    header = ["Pictures", "Seconds", "Peak memory", "`--resume`, with nothing to do"]
    publish("scale", table(header, rows))


if __name__ == "__main__":
    main()

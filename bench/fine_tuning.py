"""Fine-tunes `default` on a part of a set whose gaze it has not seen, and scores it on another."""

import argparse
import json
import tempfile
from pathlib import Path

from adapting import take
from pages import publish, table
from timing import FOVEA, run

PICTURES = 60


def measure(data: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        study, tuned = Path(scratch, "study"), Path(scratch, "tuned")
        take(data / "train", PICTURES, study)
        done = run([FOVEA, "train", "--from=default", "--data", study, "-o", tuned, "--json"])
        both: list[str | Path] = ["--model=default", "--model", tuned, "--metrics=nss", "--json"]
        scored = run([FOVEA, "eval", "--data", data / "val", *both])
    before, after = (result["mean"]["nss"] for result in json.loads(scored.output)["results"])
    gain = json.loads(done.output)["gain"]
    return [f"`{data.name}`", f"{done.seconds:.0f}", f"{gain:+.3f}", f"{before:.3f} to {after:.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_root", type=Path)
    root = parser.parse_args().data_root
    rows = [measure(root / name) for name in ("salicon",)]
    header = ["Set", "Seconds", "Reported gain", "NSS on `val`, before and after"]
    publish("fine-tuning", table(header, rows), f"{PICTURES} pictures.")


if __name__ == "__main__":
    main()

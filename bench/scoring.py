"""Times `fovea eval` beside pysaliency, and on ten times as many pictures."""

import argparse
import csv
import json
import random
import shutil
import statistics
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from pages import publish, table
from timing import FOVEA, HERE, Command, run

METRICS = "auc,sauc,nss,cc,sim,kl,ig"
COPIES = 10


def multiply(data: Path, maps: Path, target: Path) -> None:
    """Copies of each picture and map. Fixations move a little, so that sauc has new negatives."""
    for source, folder in ((data / "images", target / "images"), (maps, target / "predicted")):
        folder.mkdir(parents=True)
        for file in source.iterdir():
            for copy in range(COPIES):
                (folder / f"{copy}-{file.name}").symlink_to(file.resolve())
    shutil.copyfile(data / "dataset.json", target / "dataset.json")

    shake = random.Random(1)
    with (data / "fixations.csv").open() as table:
        rows = list(csv.DictReader(table))
    with (target / "fixations.csv").open("w", newline="") as table:
        out = csv.DictWriter(table, rows[0].keys())
        out.writeheader()
        for copy in range(COPIES):
            for row in rows:
                moved = {axis: f"{shake.gauss(float(row[axis]), 3):.1f}" for axis in "xy"}
                out.writerow(row | moved | {"image": f"{copy}-{row['image']}"})


def scoring(data: Path, maps: Path, threads: int) -> Command:
    options = [f"--metrics={METRICS}", f"--threads={threads}", "--json"]
    return [FOVEA, "eval", "--data", data, "--maps", maps, *options]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a data set with fixations")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    data = arguments.data

    with tempfile.TemporaryDirectory() as scratch:
        maps, larger = Path(scratch, "map"), Path(scratch, "larger")
        run([FOVEA, "predict", data / "images", "--write=map", "-o", scratch])
        multiply(data, maps, larger)
        commands: dict[str, Command] = {
            "pysaliency": [sys.executable, HERE / "pysaliency_peer.py", data, maps],
            "fovea": scoring(data, maps, 2),
            "fovea, one thread": scoring(data, maps, 1),
            f"fovea, {COPIES} times the maps": scoring(larger, larger / "predicted", 2),
        }
        # They take turns, so that a slow spell of the machine falls on all.
        rounds = [{name: run(c) for name, c in commands.items()} for _ in range(arguments.rounds)]

    for runs in rounds:  # The peer is not charged for starting Python and importing.
        runs["pysaliency"].seconds = json.loads(runs["pysaliency"].output)["seconds"]
    theirs = json.loads(rounds[0]["pysaliency"].output)["mean"]
    ours = json.loads(rounds[0]["fovea"].output)["results"][0]
    difference = max(abs(theirs[metric] - ours["mean"][metric]) for metric in METRICS.split(","))
    if not difference < 1e-3:
        sys.exit(f"The scores differ: {theirs} against {ours['mean']}")

    rows = []
    for name in commands:
        seconds = statistics.median(runs[name].seconds for runs in rounds)
        ratio = statistics.median(runs[name].seconds / runs["fovea"].seconds for runs in rounds)
        peak = max(runs[name].peak_mb for runs in rounds)
        rows.append([name, f"{seconds:.2f}", f"{ratio:.1f}", f"{peak:,.0f} MB"])
    publish(
        "scoring",
        table(["Program", "Seconds", "Times fovea's", "Peak memory"], rows),
        f"pysaliency {version('pysaliency')}; {len(ours['images'])} maps; medians of "
        f"{len(rounds)} rounds. The two programs' means differ by at most {difference:.0e}.",
    )


if __name__ == "__main__":
    main()

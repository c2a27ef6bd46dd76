"""Times each metric of `fovea eval` alone, beside pysaliency or else NumPy."""

import csv
import json
import shutil
import tempfile
import warnings
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy_peer  # First, or POT would take pysaliency_peer's stand-in for PyTorch.
import pysaliency_peer
from pages import publish, table
from timing import FOVEA, Command, call, parser_with_rounds, run, take_turns


def take_part(data: Path, target: Path, count: int) -> None:
    (target / "images").mkdir(parents=True)
    for file in sorted((data / "images").iterdir())[:count]:
        (target / "images" / file.name).symlink_to(file.resolve())
    shutil.copyfile(data / "dataset.json", target / "dataset.json")
    with (data / "fixations.csv").open() as source, (target / "fixations.csv").open("w") as part:
        rows = csv.DictReader(source)
        out = csv.DictWriter(part, rows.fieldnames or [])
        out.writeheader()
        out.writerows(row for row in rows if (target / "images" / row["image"]).exists())


def compare(
    metric: str, ours: float, scoring: Command, data: Path, maps: Path, rounds: int
) -> list[str]:
    is_direct = metric in numpy_peer.METRICS
    theirs = []

    def peer() -> None:
        if is_direct:
            theirs.append(numpy_peer.mean(metric, data, maps))
        else:
            theirs.append(pysaliency_peer.scorers(data, maps)[metric]())

    work = {"fovea": partial(run, [*scoring, f"--metrics={metric}"]), "peer": partial(call, peer)}
    turns = take_turns(work, rounds, warm_ups=0)  # The median leaves out Numba's compiling.
    return [
        f"`{metric}`",
        "NumPy" if is_direct else "pysaliency",
        *turns.cells(*work),
        f"{abs(ours - theirs[0]):.0e}",
    ]


def main() -> None:
    parser = parser_with_rounds(__doc__, 3)
    parser.add_argument("data", type=Path, help="a data set with fixations")
    parser.add_argument("--maps", type=int, default=24, help="how many of its pictures to score")
    arguments = parser.parse_args()

    warnings.filterwarnings("ignore", module="pysaliency")  # It multiplies np.empty() by NaN.
    with tempfile.TemporaryDirectory() as scratch:
        data, maps = Path(scratch, "data"), Path(scratch, "map")
        take_part(arguments.data, data, arguments.maps)
        run([FOVEA, "predict", data / "images", "--write=map", "-o", scratch])
        scoring: Command = [FOVEA, "eval", "--data", data, "--maps", maps, "--threads=2", "--json"]
        (result,) = json.loads(run(scoring).output)["results"]  # With every metric.
        rows = [
            compare(metric, mean, scoring, data, maps, arguments.rounds)
            for metric, mean in result["mean"].items()
        ]
    publish(
        "metrics",
        table(["Metric", "Peer", "fovea", "The peer", "Times the peer's", "Means differ by"], rows),
        f"pysaliency {version('pysaliency')}, POT {version('POT')}; {len(result['images'])} maps; "
        f"medians of {arguments.rounds} rounds.",
    )


if __name__ == "__main__":
    main()

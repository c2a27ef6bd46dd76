"""Times `fovea data import` on small and large exports, beside only reading them in Python."""

import json
import sys
import tempfile
from functools import partial
from importlib.metadata import version
from pathlib import Path

import exports
from pages import publish, table
from pictures import photograph
from timing import FOVEA, Command, parser_with_rounds, run_into, run_self_timed, take_turns

PANDAS = """import sys, time, pandas
start = time.perf_counter()
pandas.read_csv(sys.argv[1], sep={!r})
print(time.perf_counter() - start)"""
LINES = """import sys, time
start = time.perf_counter()
events = [line.split() for line in open(sys.argv[1]) if line.startswith(("EFIX", "MSG"))]
points = [[float(word) for word in words[2:]] for words in events if words[0] == "EFIX"]
print(time.perf_counter() - start)"""

# The file, what writes it, its baseline, and its small and large numbers of trials.
EXPORTS = {
    "Plain table": ("a.csv", exports.plain_table, PANDAS.format(","), (100, 25_000)),
    "Tobii Pro Lab": ("a.tsv", exports.tobii, PANDAS.format("\t"), (20, 1_500)),
    "EyeLink ASC": ("a.asc", exports.eyelink, LINES, (20, 1_000)),
}


def compare(export: Path, baseline: str, trials: int, rounds: int) -> list[str]:
    images, out = export.with_name("images"), export.with_name("out")
    own: Command = [FOVEA, "data", "import", export, "--images", images, "--json", "-o"]
    work = {
        "fovea": partial(run_into, out, own, "fixations.csv", 1),
        "baseline": partial(run_self_timed, [sys.executable, "-c", baseline, export]),
    }
    turns = take_turns(work, rounds, warm_ups=0)
    report = json.loads(turns.rounds[0]["fovea"].output)
    if report["fixations"] != trials * exports.FIXATIONS:
        sys.exit(f"fovea did not import every fixation of {export.name}: {report}")
    return [
        f"{export.stat().st_size / 1e6:.1f} MB",
        f"{report['fixations']:,}",
        *turns.cells(*work),
        turns.peaks(*work),
    ]


def main() -> None:
    rounds = parser_with_rounds(__doc__, 3).parse_args().rounds
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "images").mkdir()
        picture = photograph((exports.WIDTH, exports.HEIGHT))
        for file in exports.PICTURES:
            picture.save(Path(scratch, "images", file))
        for name, (file, lines, baseline, sizes) in EXPORTS.items():
            for trials in sizes:
                with Path(scratch, file).open("w") as export:
                    export.writelines(f"{line}\n" for line in lines(trials))
                rows.append([name, *compare(Path(scratch, file), baseline, trials, rounds)])
    header = ["Export", "Size", "Fixations", "fovea", "Baseline", "Times the baseline's"]
    publish(
        "importing",
        table([*header, "Peak memory, fovea / baseline"], rows),
        f"pandas {version('pandas')}; medians of {rounds} rounds.",
    )


if __name__ == "__main__":
    main()

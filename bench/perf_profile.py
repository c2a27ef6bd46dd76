"""Profiles `fovea predict --write map` on folder.py's pictures with perf, and sums by stage."""

import argparse
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from folder import enlarge
from pages import publish, table
from timing import FOVEA, Command, run, run_into

# A sample belongs to the first stage that matches its "library symbol".
STAGES = {
    "The kernel": r"^\[kernel|\[k\]",
    "JPEG decoding": r"^libjpeg|[Jj]peg|convert_colours",
    "Shrinking": r"filter_bands|filter_bytes|resize_filter|add_output",
    "The output stage": r"[Pp]ostprocess|normalise|shifted_exp|exponentiate|blur_filter",
    "The network": r"fovea::cpu::|dnnl|multiply_panels|depthwise"
    r"|::(multiply|pool|gate|interpolate)\b",
    "Enlarging and PNG": r"^libisal|Deflater|[Pp]ng|enlarge|FilteredRows|mix_floats|round_scaled"
    r"|min_max|subtract|heat_map",
    "Other": "",
}


def samples_by_stage(record: Path) -> Counter[str]:
    options = ["--stdio", "--quiet", "--fields=sample,dso,sym", "--sort=dso,sym"]
    samples: Counter[str] = Counter()
    report = run(["perf", "report", "--input", record, *options]).output
    for count, place in re.findall(r"^ *(\d+) +(.*)", report, re.MULTILINE):
        samples[next(stage for stage in STAGES if re.search(STAGES[stage], place))] += int(count)
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="a folder that holds only pictures")
    arguments = parser.parse_args()
    if not shutil.which("perf"):
        sys.exit(
            "The profile needs perf, which is not on the PATH. Debian's package is linux-perf."
        )

    with tempfile.TemporaryDirectory() as scratch:
        pictures, out, record = (Path(scratch, name) for name in ("in", "out", "perf.data"))
        count = enlarge(arguments.pictures, pictures)
        predict: Command = [FOVEA, "predict", pictures, "--write=map", "--threads=2", "-o"]
        perf: Command = ["perf", "record", "--event=cpu-clock", "--no-buildid-cache", "-o", record]
        run_into(out, [*perf, "--", *predict], "*.png", count)
        samples = samples_by_stage(record)
    if not samples:
        sys.exit("perf took no samples.")
    rows = [[stage, f"{own / samples.total():.0%}"] for stage, own in samples.most_common()]
    note = f"{count} pictures; {samples.total():,} samples."
    publish("profile", table(["Stage", "Share of the CPU's time"], rows), note)


if __name__ == "__main__":
    main()

"""Adapts models to a few pictures of sets whose gaze they never saw, and scores them on others."""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from pages import publish, table
from timing import FOVEA, HERE, run


def take(source: Path, count: int, study: Path) -> None:
    """A study of `count` pictures, spread evenly over the set."""
    files = sorted((source / "images").iterdir())
    chosen = files[:: len(files) // count][:count]
    stems = {file.stem for file in chosen}
    for file in [*chosen, *(file for file in source.glob("maps/*") if file.stem in stems)]:
        (study / file.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, study / file.parent.name)
    if (source / "fixations.csv").exists():
        header, *rows = (source / "fixations.csv").read_text().splitlines()
        own = [row for row in rows if Path(row.split(",")[0]).stem in stems]
        (study / "fixations.csv").write_text("\n".join([header, *own]))


def measure(model: str | Path, data: Path, count: int) -> list[str]:
    metrics = ["ig", "nss"] if (data / "val/fixations.csv").exists() else ["cc"]
    with tempfile.TemporaryDirectory() as scratch:
        study, adapted = Path(scratch, "study"), Path(scratch, "adapted")
        take(data / "train", count, study)
        done = run([FOVEA, "adapt", "--data", study, "--model", model, "-o", adapted, "--json"])
        both: list[str | Path] = ["--model", model, "--model", adapted, "--json"]
        scored = run([FOVEA, "eval", "--data", data / "val", *both, "--metrics", ",".join(metrics)])
    before, after = (result["mean"] for result in json.loads(scored.output)["results"])
    changes = "; ".join(
        f"{name.upper()} {before[name]:.3f} to {after[name]:.3f}" for name in metrics
    )
    gain = json.loads(done.output)["gain"]
    case = [f"`{Path(model).stem}`", f"`{data.name}`", str(count)]
    return [*case, f"{done.seconds:.1f}", f"{gain:.3f}", changes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_root", type=Path)
    root = parser.parse_args().data_root

    partial = HERE.parent / "build/two-sets.safetensors"
    if not partial.exists():
        run(
            [
                FOVEA,
                "train",
                HERE.parent / "recipes/two-sets.toml",
                "-o",
                partial,
                "--data-root",
                root,
                "--resume",
            ]
        )
    rows = [
        measure(partial, root / name, count)
        for name in ("mit1003", "eyecrowd")
        for count in (20, 50)
    ]
    rows += [measure(model, root / "dut-omron", 50) for model in ("default", "best")]
    header = ["Model", "Set", "Pictures", "Seconds", "Reported gain", "On `val`, before and after"]
    publish("adapting", table(header, rows))


if __name__ == "__main__":
    main()

"""Trains a model if need be, scores and times it, and keeps the figures in results/."""

import argparse
import json
import statistics
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

from safetensors import safe_open
from sheet import maps_of
from timing import FOVEA, HERE, run

RECIPES = HERE.parent / "recipes"
SETS = ["mit1003", "osie", "eyecrowd", "scene500", "salicon", "dut-omron"]
ON_MAPS = ["sim", "cc", "accuracy", "mean_iou", "weighted_iou", "salient_iou"]
ON_FIXATIONS = ["nss", "auc_judd", "auc_borji", "sauc"]
BRANCHES = ["1", "2", "3", "4", "5", "3,4,5"]
BRANCH_SETS = SETS[:3]
BRANCH_METRICS = ["nss", "auc_judd"]
PEER = "spectral-residual"

type Json = dict[str, Any]


def fovea(*arguments: str | Path) -> Any:
    return json.loads(run([FOVEA, *arguments, "--json"]).output)


def evaluate(data: Path, *arguments: str) -> Any:
    metrics = ON_MAPS + (ON_FIXATIONS if (data / "fixations.csv").exists() else [])
    return fovea(
        "eval", "--data", data, "--protocol=mit", "--metrics", ",".join(metrics), *arguments
    )


def rounded(scores: Json) -> Json:
    return {name: round(value, 5) for name, value in scores.items()}


def train(recipe: Path, file: Path, data_root: Path) -> Json:
    """Describes the network at `file`, which is first trained if it is not there."""
    checkpoint = Path(f"{file}.checkpoint")
    if checkpoint.exists() or not file.exists():  # Resuming a finished run takes no step.
        command: list[str | Path] = [FOVEA, "train", recipe, "-o", file, "--data-root", data_root]
        if subprocess.run([*command, "--resume"]).returncode != 0:
            sys.exit(f"{recipe}: training failed.")
    with safe_open(file, "numpy") as model:
        metadata = model.metadata()
    provenance, settings = json.loads(metadata["provenance"]), tomllib.loads(recipe.read_text())
    if tomllib.loads(provenance["recipe"]) != settings:
        sys.exit(f"{file}: was not trained by {recipe}. Move it away, or set XDG_DATA_HOME.")
    return {
        "network": settings["network"]["name"],
        "steps": sum(stage["steps"] for stage in settings["stage"]),
        "kept_step": provenance["step"],
        "pictures": sum(data["images"] for data in provenance["data"]),
    }


def speed_of(model: str) -> Json:
    own, peer = (
        fovea("bench", "--model", name, "--threads=1", "--seconds=0.4") for name in (model, PEER)
    )
    return {key: own[key] for key in ("cpu", "instructions", "precision", "input")} | rounded(
        {"ms": own["latency_ms"], "peer_ms": peer["latency_ms"]}
    )


def branches_of(model: str, data: Path, whole: Json) -> Json:
    """Each choice's means, and half the 95% interval of its paired difference from all five."""
    found = {}
    for choice in BRANCHES:
        (result,) = evaluate(data, "--model", model, "--branches", choice)["results"]
        margins = {}
        for metric in BRANCH_METRICS:
            gaps = [own[metric] - whole[stem][metric] for stem, own in result["images"].items()]
            margins[metric] = 1.96 * statistics.stdev(gaps) / len(gaps) ** 0.5
        means = {metric: result["mean"][metric] for metric in BRANCH_METRICS}
        found[choice] = {"mean": rounded(means), "margin": rounded(margins)}
    return found


def save(file: Path, content: Json) -> None:
    file.write_text(json.dumps(content, indent=2) + "\n")
    print(f"Wrote {file}", flush=True)


def compare(name: str, data_root: Path, results: Path, speed_only: bool) -> None:
    known = {model["name"]: model for model in fovea("models")}
    recipe, model, training = RECIPES / f"{name}.toml", name, None
    if name not in ("default", "best") and recipe.exists():
        file = Path(known["vgg16-fusion"]["file"]).with_name(f"{name}.safetensors")
        model, training = str(file), train(recipe, file, data_root)
    elif name not in known:
        sys.exit(f"{name}: no model or recipe has this name. `fovea models` lists the models.")

    if speed_only:
        kept = results / f"{name}.json"
        save(kept, json.loads(kept.read_text()) | {"speed": speed_of(model)})
        return

    scored = {data: evaluate(data_root / data / "val", "--model", model) for data in SETS}
    figures = {
        "parameters": known[training["network"] if training else name]["parameters"],
        "training": training,
        "speed": speed_of(model),
        "scores": {data: rounded(found["results"][0]["mean"]) for data, found in scored.items()},
    }
    if name == "vgg16-fusion":
        figures["branches"] = {
            s: branches_of(model, data_root / s / "val", scored[s]["results"][0]["images"])
            for s in BRANCH_SETS
        }
    bounds = {
        data: {"pictures": len(found["centre"]["images"])}
        | {row: rounded(found[row]["mean"]) for row in ("human", "background") if found[row]}
        for data, found in scored.items()
    }
    results.mkdir(parents=True, exist_ok=True)
    maps_of(model).save(results / f"{name}.png", optimize=True)
    save(results / f"{name}.json", figures)
    save(results / "sets.json", bounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", help="of models, or of recipes in recipes/")
    parser.add_argument("--data-root", type=Path, required=True)
    parser.add_argument("--results", type=Path, default=HERE.parent / "results")
    parser.add_argument("--speed-only", action="store_true", help="keep the scores as they are")
    arguments = parser.parse_args()
    for name in arguments.names:
        compare(name, arguments.data_root, arguments.results, arguments.speed_only)


if __name__ == "__main__":
    main()

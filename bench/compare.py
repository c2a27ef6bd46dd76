"""Trains a model if need be, scores and times it, and keeps the figures in results/."""

import argparse
import json
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

from safetensors import safe_open
from sheet import maps_of
from timing import FOVEA, HERE, run

RECIPES = HERE.parent / "recipes"
SHIPPED = HERE.parent / "models"
UNSHIPPED = HERE.parent / "build/models"
SETS = ["mit1003", "osie", "eyecrowd", "scene500", "salicon", "dut-omron"]
ON_MAPS = ["sim", "cc", "accuracy", "mean_iou", "weighted_iou", "salient_iou"]
ON_FIXATIONS = ["nss", "auc_judd", "auc_borji", "sauc"]
FIVE_STAGES, THREE_STAGES = "vgg16-fusion-salicon", "vgg16-fusion-salicon-3"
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


def train(name: str, folder: Path, data_root: Path) -> tuple[str, Json]:
    """The file of the recipe `name` and a description. It is first trained if it is not there."""
    recipe, file = RECIPES / f"{name}.toml", folder / f"{name}.safetensors"
    settings = tomllib.loads(recipe.read_text())
    steps = sum(stage["steps"] for stage in settings["stage"])
    checkpoint = Path(f"{file}.checkpoint")
    if checkpoint.exists() or not file.exists():  # Resuming a finished run takes no step.
        command: list[str | Path] = [FOVEA, "train", recipe, "-o", file, "--data-root", data_root]
        if subprocess.run([*command, "--resume"]).returncode != 0:
            sys.exit(f"{recipe}: training failed.")
    with safe_open(file, "numpy") as model:
        metadata = model.metadata()
    provenance = json.loads(metadata["provenance"])
    unhinted = {"hints": None}  # They name layers of `default`, which may be retrained.
    if tomllib.loads(provenance["recipe"]) | unhinted != settings | unhinted:
        sys.exit(f"{file}: was not trained by {recipe}. Move it away.")
    return str(file), {
        "network": settings["network"]["name"],
        "crc32": metadata["crc32"],
        "megabytes": round(file.stat().st_size / 1e6, 1),
        "steps": steps,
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


def against_five_stages(three: str, data_root: Path) -> Json:
    """The paired differences of the five-stage network from the three-stage one."""
    five, _ = train(FIVE_STAGES, UNSHIPPED, data_root)
    found = {}
    for data in SETS[:5]:
        scores = evaluate(data_root / data / "val", "--model", three, "--model", five)
        (pair,) = scores["comparisons"]
        found[data] = {
            metric: [round(value, 5) for value in (pair["mean"][metric], *pair["ci95"][metric])]
            for metric in ("nss", "auc_judd", "salient_iou")
        }
    return found


def save(file: Path, content: Json) -> None:
    file.write_text(json.dumps(content, indent=2) + "\n")
    print(f"Wrote {file}", flush=True)


def compare(name: str, data_root: Path, results: Path, speed_only: bool) -> None:
    known = {model["name"] for model in fovea("models")}
    model, training = name, None
    if name not in ("default", "best") and (RECIPES / f"{name}.toml").exists():
        model, training = train(name, SHIPPED if name in known else UNSHIPPED, data_root)
    elif name not in known:
        sys.exit(f"{name}: no model or recipe has this name. `fovea models` lists the models.")

    if speed_only:
        kept = results / f"{name}.json"
        save(kept, json.loads(kept.read_text()) | {"speed": speed_of(model)})
        return

    scored = {data: evaluate(data_root / data / "val", "--model", model) for data in SETS}
    figures = {
        "parameters": fovea("bench", "--model", model, "--seconds=0.01")["parameters"],
        "training": training,
        "speed": speed_of(model),
        "scores": {data: rounded(found["results"][0]["mean"]) for data, found in scored.items()},
    }
    if training:
        exact = evaluate(data_root / "mit1003/val", "--model", model, "--precision=fp32")
        figures["nss_in_fp32"] = round(exact["results"][0]["mean"]["nss"], 5)
        figures["seen"] = {
            data: found["results"][0]["seen"]["count"] for data, found in scored.items()
        }
    if name == THREE_STAGES:
        figures["five_less_three"] = against_five_stages(model, data_root)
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

"""Scores `default` and `best` on the validation splits, for the model card."""

import argparse
import json
from pathlib import Path

from pages import publish, table
from timing import FOVEA, run

MODELS = ["default", "best"]
SETS = ["mit1003", "osie", "eyecrowd", "scene500", "saleci", "fiwi", "salicon", "dut-omron"]


def mean_scores(model: str, data: Path, metrics: str, precision: str) -> dict[str, float]:
    options = [f"--model={model}", f"--metrics={metrics}", f"--precision={precision}", "--json"]
    scores = json.loads(run([FOVEA, "eval", "--data", data, *options]).output)
    return dict(scores["results"][0]["mean"])


def row(model: str, data: Path) -> list[str]:
    has_fixations = (data / "fixations.csv").exists()
    scores = mean_scores(model, data, "nss,auc,cc,ig" if has_fixations else "cc", "int8")
    if has_fixations:
        scores["nss_fp32"] = mean_scores(model, data, "nss", "fp32")["nss"]
    columns = ["nss", "nss_fp32", "auc", "cc", "ig"]
    cells = [f"{scores[column]:.3f}" if column in scores else "" for column in columns]
    return [f"`{model}`", f"`{data.parent.name}`", *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_root", type=Path)
    parser.add_argument("--models", nargs="+", default=MODELS)
    arguments = parser.parse_args()
    root = arguments.data_root

    header = ["Model", "`val` of", "NSS", "NSS in fp32", "AUC", "CC", "Bits over uniform"]
    rows = [row(model, root / name / "val") for model in arguments.models for name in SETS]
    publish("accuracy", table(header, rows))


if __name__ == "__main__":
    main()

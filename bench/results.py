"""Makes docs/results.md and its sheet of maps from the figures in results/."""

import argparse
import csv
import json
from pathlib import Path
from string import Template
from typing import Any

from pages import table
from PIL import Image
from sheet import draw_sheet
from timing import HERE

METRICS = {
    "nss": "NSS",
    "sim": "SIM",
    "auc_judd": "AUC-Judd",
    "auc_borji": "AUC-Borji",
    "sauc": "sAUC",
    "cc": "CC",
    "accuracy": "Pixel accuracy",
    "mean_iou": "Mean IoU",
    "weighted_iou": "Weighted IoU",
    "salient_iou": "Salient IoU",
}
BOUNDS = {"human": "People", "background": "Floor: all background"}

type Json = dict[str, Any]
type Published = list[dict[str, str]]


def mark(model: Json) -> str:
    return " †" if model["training"] else ""


def size_table(models: dict[str, Json]) -> str:
    def row(name: str, model: Json) -> list[str]:
        speed = model["speed"]
        return [
            f"`{name}`{mark(model)}",
            f"{model['parameters']:,}",
            "{width}\N{MULTIPLICATION SIGN}{height}".format(**speed["input"]),
            f"{speed['ms']:.1f} ms in {speed['precision']}",
            f"{speed['ms'] / speed['peer_ms']:.1f}",
            "{cpu} ({instructions})".format(**speed),
        ]

    header = ["Model", "Parameters", "Input", "Time an image", "Ratio", "CPU"]
    return table(header, (row(*item) for item in models.items()))


def score_table(data: str, bounds: Json, models: dict[str, Json], published: Published) -> str:
    metrics = [m for m in METRICS if any(m in model["scores"][data] for model in models.values())]
    quoted = {row["model"]: row for row in published if row["set"].lower() == data}

    def cells(scores: Json, theirs: dict[str, str]) -> list[str]:
        return [
            (f"{scores[m]:.3f}" if m in scores else "")
            + (f" ({theirs[m]})" if theirs.get(m) else "")
            for m in metrics
        ]

    rows = [
        [f"`{name}`{mark(model)}", *cells(model["scores"][data], quoted.get(name, {}))]
        for name, model in models.items()
    ]
    rows += [[label, *cells(bounds[row], {})] for row, label in BOUNDS.items() if row in bounds]
    header = ["Model", *(METRICS[m] for m in metrics)]
    return f"### `{data}/val`, {bounds['pictures']} pictures\n\n{table(header, rows)}"


def stage_sections(differences: Json) -> dict[str, str]:
    metrics = list(next(iter(differences.values())))

    def verdict(metric: str) -> str:
        intervals = [own[metric][1:] for own in differences.values()]
        better = sum(low > 0 for low, _ in intervals)
        worse = sum(high < 0 for _, high in intervals)
        return (
            f"- **{METRICS[metric]}:** five are better on {better} of {len(intervals)} sets, worse "
            f"on {worse}, and within the interval on {len(intervals) - better - worse}."
        )

    rows = (
        [f"`{data}`", *("{:+.3f} ({:+.3f} to {:+.3f})".format(*own[m]) for m in metrics)]
        for data, own in differences.items()
    )
    return {
        "stages": table(["`val` of", *(METRICS[m] for m in metrics)], rows),
        "verdict": "\n".join(map(verdict, metrics)),
    }


def retraining_table(models: dict[str, Json]) -> str:
    def row(name: str, model: Json) -> list[str]:
        training = model["training"]
        return [
            f"`{name}`",
            "{steps:,} steps on {pictures:,} pictures".format(**training),
            f"{training['megabytes']:.1f} MB",
            f"{model['scores']['mit1003']['nss'] - model['nss_in_fp32']:+.3f}",
            ", ".join(f"{n} of `{data}`" for data, n in model["seen"].items() if n) or "None",
        ]

    header = ["Model", "Training", "File", "NSS in int8 less fp32", "`val` pictures seen"]
    return table(header, (row(*item) for item in models.items() if item[1]["training"]))


def published_table(published: Published) -> str:
    metrics = [m for m in METRICS if m in published[0]]
    rows = ([f"`{row['model']}`", row["set"], *(row[m] for m in metrics)] for row in published)
    return table(["Model", "Set", *(METRICS[m] for m in metrics)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=HERE.parent / "results")
    parser.add_argument("--docs", type=Path, default=HERE.parent / "docs")
    arguments = parser.parse_args()

    files = {file.stem: json.loads(file.read_text()) for file in arguments.results.glob("*.json")}
    sets = files.pop("sets")
    models = dict(sorted(files.items(), key=lambda item: -item[1]["scores"]["mit1003"]["nss"]))
    published = list(csv.DictReader((arguments.results / "published.csv").read_text().splitlines()))
    page = Template((HERE / "results.template.md").read_text()).substitute(
        stage_sections(models["vgg16-fusion-salicon-3"]["five_less_three"]),
        retrainings=retraining_table(models),
        sizes=size_table(models),
        scores="\n\n".join(score_table(data, sets[data], models, published) for data in sets),
        published=published_table(published),
    )
    (arguments.docs / "results.md").write_text(page)
    maps: dict[str, Image.Image] = {
        name + ("\n(our retraining)" if model["training"] else ""): Image.open(
            arguments.results / f"{name}.png"
        )
        for name, model in models.items()
    }
    draw_sheet(maps).save(arguments.docs / "results.jpg", quality=85)
    print(f"Wrote {arguments.docs / 'results.md'}")


if __name__ == "__main__":
    main()

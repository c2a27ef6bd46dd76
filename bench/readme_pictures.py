"""Draws the README's pictures for engineers, designers and researchers, with the command."""

import argparse
import json
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from timing import FOVEA, HERE, run

EXAMPLES = HERE.parent / "examples"
GAP = 8
CAPTION_HEIGHT = 28
INK = "#1c2333"
# x, y, width and height on the mock page.
REGIONS = {
    "headline": (50, 210, 540, 180),
    "button": (50, 560, 280, 100),
    "photo": (660, 230, 570, 380),
}

type Panels = dict[str, Path]


def side_by_side(panels: Panels, height: int) -> Image.Image:
    """The files at one height, each over its caption."""
    parts = [Image.open(file) for file in panels.values()]
    widths = [round(part.width * height / part.height) for part in parts]
    size = (sum(widths) + GAP * (len(parts) - 1), height + CAPTION_HEIGHT)
    joined = Image.new("RGB", size, "white")
    pen, font = ImageDraw.Draw(joined), ImageFont.load_default(15)
    left = 0
    for caption, part, width in zip(panels, parts, widths, strict=True):
        joined.paste(part.resize((width, height), Image.Resampling.LANCZOS), (left, 0))
        pen.text((left + width / 2, height + CAPTION_HEIGHT / 2), caption, INK, font, anchor="mm")
        left += width + GAP
    return joined


def crops(fovea: Path, out: Path) -> Panels:
    photo = EXAMPLES / "rocket.jpg"
    run([fovea, "crop", photo, "--aspect=1:1", "--aspect=9:16", "-o", out])
    return {
        "The picture": photo,
        "--aspect 1:1": out / "1x1" / photo.name,
        "--aspect 9:16": out / "9x16" / photo.name,
    }


def mock_page() -> Image.Image:
    page = Image.new("RGB", (1280, 800), "#f6f1e9")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default
    pen.text((70, 50), "Corner Cup", INK, font(36))
    pen.text((1200, 60), "Menu      Shop      About", "#666666", font(24), anchor="ra")
    pen.text((70, 220), "Roasted today,\nyours tomorrow", INK, font(66), spacing=14)
    pen.text((70, 415), "Fresh beans by post, every week.", "#666666", font(28))
    pen.rounded_rectangle((70, 575, 310, 645), 12, "#d9480f")
    pen.text((190, 610), "Order now", "white", font(30), anchor="mm")
    x, y, width, height = REGIONS["photo"]
    page.paste(Image.open(EXAMPLES / "coffee.jpg").resize((width, height)), (x, y))
    return page


def regions(fovea: Path, out: Path) -> Panels:
    page, marked = out / "page.png", out / "marked.png"
    mock_page().save(page)
    boxes = [f"--region={name}={','.join(map(str, box))}" for name, box in REGIONS.items()]
    found = json.loads(run([fovea, "regions", page, *boxes, "--json"]).output)["regions"]
    run([fovea, "predict", page, "--write=overlay", "-o", out / "predicted"])
    overlay = Image.open(out / "predicted/overlay/page.jpg")
    pen, font = ImageDraw.Draw(overlay), ImageFont.load_default(42)
    for region in found:
        x, y, width, height = REGIONS[region["name"]]
        pen.rectangle((x, y, x + width, y + height), outline=INK, width=5)
        pen.text((x, y - 8), f"{region['name']} {region['attention']:.0%}", INK, font, anchor="ld")
    overlay.save(marked)
    return {"A draft": page, "Its predicted attention, by region": marked}


def maps(fovea: Path, out: Path) -> Panels:
    photo = EXAMPLES / "astronaut.jpg"
    panels = {"The picture": photo}
    for model in ("itti", "gbvs", "shallownet", "default"):
        run([fovea, "predict", photo, "--model", model, "--write=map", "-o", out / model])
        panels[model] = out / model / "map/astronaut.png"
    return panels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fovea", type=Path, default=FOVEA)
    parser.add_argument("--docs", type=Path, default=HERE.parent / "docs")
    arguments = parser.parse_args()

    for draw, height in ((crops, 256), (regions, 256), (maps, 160)):
        with tempfile.TemporaryDirectory() as scratch:
            picture = side_by_side(draw(arguments.fovea, Path(scratch)), height)
        picture.save(arguments.docs / f"{draw.__name__}.jpg", quality=88, subsampling=0)


if __name__ == "__main__":
    main()

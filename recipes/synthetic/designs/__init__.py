"""Random web pages, phone screens, slides, posters and charts, as unlabelled training pictures.

Needs selenium and these Debian packages: chromium, chromium-driver, fonts-bebas-neue,
fonts-dancingscript, fonts-ebgaramond, fonts-font-awesome, fonts-inter, fonts-lato,
fonts-league-spartan, fonts-liberation, fonts-lobster, fonts-oldstandard, fonts-open-sans,
fonts-quicksand, fonts-roboto-slab and fonts-roboto-unhinted. Chromium silently replaces a
missing font, which costs variety and changes the pictures.
"""

from collections.abc import Sequence
from pathlib import Path

from . import charts, pages, phones, posters
from .camera import open_camera
from .style import Style

__all__ = ["write_designs"]

# Name, share in percent, composer.
KINDS = (
    ("web", 24, pages.first_screen),
    ("window", 7.5, pages.window),
    ("window", 2.5, phones.window),
    ("phone", 14, phones.screen),
    ("slide", 10, posters.slide),
    ("poster", 16, posters.poster),
    ("chart", 26, charts.chart),
)


def write_designs(images: Path, photos: Sequence[Path], count: int, seed: int) -> None:
    """Write `count` JPEGs into `images`. Picture i depends only on `photos`, `seed` and i."""
    if not photos:
        raise ValueError("designs need at least one photograph")
    addresses = [photo.resolve().as_uri() for photo in photos]
    with open_camera() as camera:
        for index in range(count):
            style = Style(f"{seed}/{index}", addresses)
            name, _, compose = style.choices(KINDS, [share for _, share, _ in KINDS])[0]
            (images / f"{index:05d}-{name}.jpg").write_bytes(camera.shoot(compose(style)))

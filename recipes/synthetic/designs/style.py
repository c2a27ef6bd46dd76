"""One picture's source of chance, with the colours, fonts and spacing that it keeps throughout."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

from . import words

T = TypeVar("T")
SANS = ("Inter", "Roboto", "Open Sans", "Lato", "Liberation Sans")
SERIF = ("Liberation Serif", "EB Garamond", "Roboto Slab", "Old Standard TT")
NARROW = ("Roboto Condensed", "Liberation Sans Narrow", "Open Sans Condensed")
DISPLAY = ("Bebas Neue", "League Spartan", "Quicksand", "Inter Display")
FANCY = ("Lobster Two", "Dancing Script", "Liberation Mono")


def hsl(hue: float, saturation: float, light: float) -> str:
    return f"hsl({hue % 360:.0f} {saturation:.0f}% {light:.0f}%)"


class Style(Random):
    def __init__(self, seed: str, photos: Sequence[str]) -> None:
        super().__init__(seed)
        self.photos = photos
        self.hue = self.gauss(212, 18) if self.chance(0.3) else self.uniform(0, 360)
        self.chroma = self.uniform(45, 95)
        self.paint(dark=self.chance(0.28), tinted=self.chance(0.27))
        self.body_font = self.choice(SANS * 5 + SERIF[:3])
        self.head_font = self.choice((self.body_font,) * 7 + SANS + SERIF + NARROW + DISPLAY)
        self.weight = self.pick(300, 400, 600, 700, 700, 700, 800, 900)
        self.case = self.pick("none", "none", "none", "none", "capitalize", "uppercase")
        self.radius = self.pick(0, 0, 3, 6, 10, 18)
        self.gap = self.uniform(0.8, 2.2)
        self.panel = self.randrange(4)

    def paint(self, dark: bool, tinted: bool) -> None:
        """Choose the palette. Lightness is perceptual where text must stay legible."""
        self.dark = dark
        tint = self.uniform(35, 85) if tinted else self.uniform(0, 15)
        light = self.uniform(80, 96) if tinted else self.pick(100, 100, 100, 97, 95)
        if dark:
            light = self.uniform(12, 28) if tinted else self.uniform(3, 14)
        hue = self.pick(self.hue, self.hue, 40, self.hue + 180)
        if dark and 25 < hue % 360 < 100:  # Dark yellows look like mud.
            hue = 220
        self.paper = hsl(hue, tint, light)
        self.card = hsl(hue, tint, light + (6 if dark or light < 96 else -4))
        self.line = hsl(hue, tint / 2, light + (16 if dark else -14))
        self.ink = hsl(hue, 15, self.uniform(90, 100) if dark else self.uniform(3, 20))
        self.muted = hsl(hue, 8, 70 if dark else self.uniform(28, 45))
        step = self.pick(12, 35, 67, 137, 137, 160)
        self.colours = [
            f"oklch(from {hsl(self.hue + i * step, self.chroma, 50)} "
            f"{(0.74 if dark else 0.54) + shift} c h)"
            for i, shift in enumerate((0, 0.14, -0.12, 0.2, 0.05, -0.2, 0.1, -0.06))
        ]
        self.accent = self.colours[0]
        self.on_accent = "#111" if dark else "#fff"
        self.filled = f"background:{self.accent};color:{self.on_accent};"

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, *options: T) -> T:
        return self.choice(options)

    def maybe(self, probability: float, text: str) -> str:
        return text if self.chance(probability) else ""

    def say(self, name: str, times: int = 1) -> str:
        return words.say(self, name, times)

    def some(self, name: str, count: int) -> list[str]:
        """`count` phrases, all different where the grammar allows."""
        phrases = [self.say(name) for _ in range(3 * count)]
        return [*dict.fromkeys(phrases), *phrases][:count]

    def base(self, size: float) -> str:
        """The CSS of a picture's outermost box."""
        return f"background:{self.paper};color:{self.ink};font:{size:.1f}px/1.4 '{self.body_font}';"

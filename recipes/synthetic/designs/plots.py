"""Plots as inline SVG, each drawn into a box of a given size."""

import math
from collections.abc import Sequence
from itertools import accumulate

from .parts import div, row
from .style import Style, hsl

Point = tuple[float, float]


class Plot:
    """Marks take data coordinates from 0 to 1, upwards, within the margins."""

    def __init__(self, s: Style, width: float, height: float, size: float) -> None:
        self.s, self.width, self.height, self.size = s, width, height, size
        self.left, self.right, self.top, self.bottom = 3.8 * size, size, 1.5 * size, 2 * size
        self.marks: list[str] = []
        self.keys: list[str] = []
        self.step = s.pick(1, 2, 5, 10, 20, 25, 100)
        self.ticks = s.randint(3, 4 if height < 16 * size else 7)
        self.format = s.pick("{}", "{}", "{}%" if self.step < 25 else "{}", "${}", "{}k")
        self.room = max(3, int(width / size / 5.5))

    def at(self, x: float, y: float) -> Point:
        across, up = self.width - self.left - self.right, self.height - self.top - self.bottom
        return round(self.left + x * across, 1), round(self.top + (1 - y) * up, 1)

    def value(self, share: float) -> str:
        return self.format.format(round(share * self.step * self.ticks))

    def text(
        self, at: Point, text: str, anchor: str = "middle", css: str = "", dy: float = 0
    ) -> None:
        place = f'x="{at[0]}" y="{at[1] + (dy + 0.35) * self.size}" text-anchor="{anchor}"'
        self.marks.append(f'<text {place} style="{css}">{text}</text>')

    def path(self, points: Sequence[Point], css: str) -> None:
        corners = " ".join("{},{}".format(*self.at(*point)) for point in points)
        self.marks.append(f'<polyline points="{corners}" style="fill:none;{css}"/>')

    def box(self, x: float, y: float, w: float, h: float, colour: str, flip: bool = False) -> None:
        corners = [(x, y), (x + w, y), (x + w, y + h), (x, y + h)]
        self.path([(b, 1 - a) for a, b in corners] if flip else corners, f"fill:{colour}")

    def dot(self, at: Point, radius: float, css: str) -> None:
        self.marks.append(f'<circle cx="{at[0]}" cy="{at[1]}" r="{radius:.1f}" style="{css}"/>')

    def axes(self, flip: bool = False) -> None:
        s, rule = self.s, self.s.pick("", "", "stroke-dasharray:3 4", "opacity:0")
        titled = not flip and self.height > 20 * self.size and s.chance(0.5)
        if titled:
            self.left, self.bottom = self.left + 1.4 * self.size, 3.6 * self.size
            self.text((-self.at(0, 0.5)[1], self.size), s.say("unit"), css="rotate:-90deg")
            self.text(self.at(0.5, 0), s.say("label"), dy=2.8)
        if s.chance(0.15):
            self.box(0, 0, 1, 1, s.card)
        for t in (i / self.ticks for i in range(self.ticks + 1)):
            self.path([(t, 0), (t, 1)] if flip else [(0, t), (1, t)], f"stroke:{s.line};{rule}")
            if flip:
                self.text(self.at(t, 0), self.value(t), dy=1.1)
            else:
                self.text(self.at(-0.012, t), self.value(t), "end")
        frame = [(1, 0), (0, 0), (0, 1), (1, 1), (1, 0)]
        self.path(frame[: s.pick(2, 2, 3, 3, 5)], f"stroke:{s.muted}")

    def years(self) -> None:
        count, step = min(self.room, self.s.randint(4, 9)), self.s.pick(1, 2, 5, 10)
        last = self.s.randint(2012, 2025)
        for i in range(count):
            self.text(self.at((i + 0.4) / count, 0), str(last - (count - i) * step), dy=1.1)

    def note(self, x: float, y: float) -> None:
        """Sometimes point at a datum and comment on it."""
        if self.room > 5 and self.s.chance(0.4):
            end = (x + (0.05 if x < 0.5 else -0.05), min(0.97, y + 0.16))
            self.path([(x, y), end], f"stroke:{self.s.ink}")
            css = f"font-weight:700;stroke:{self.s.paper};stroke-width:4;paint-order:stroke"
            self.text(self.at(*end), self.s.say("slogan"), "start" if x < 0.5 else "end", css, -0.7)

    def series(self, count: int) -> list[str]:
        if count > 1:
            self.keys = self.s.some(self.s.pick("noun", "place", "things"), count)
        return self.s.colours[:count]

    def bars(self, flip: bool = False) -> None:
        s = self.s
        colours, stacked = self.series(s.pick(1, 1, 1, 2, 2, 3, 4)), s.chance(0.5)
        lanes = 1 if stacked else len(colours)
        room = max(3, min(18, int(self.height / self.size / (1.5 + lanes)))) if flip else self.room
        dense = not flip and lanes == 1 and s.chance(0.3)
        count = s.randint(14, 36) if dense else s.randint(max(3, room // 2), room)
        if flip:
            self.left, self.right = 6.5 * self.size, 2.5 * self.size
        self.axes(flip)
        totals = [s.uniform(0.1, 0.95) for _ in range(count)]
        if s.chance(0.6):
            totals = [t * s.uniform(0.85, 1) for t in sorted(totals)] if dense else sorted(totals)
            totals = totals[:: -1 if flip else s.pick(1, -1)]
        fill, labelled = s.uniform(0.5, 0.9), not dense and lanes < 3 and s.chance(0.6)
        mode, marked = s.pick("plain", "plain", "marked", "mixed"), s.randrange(count)
        width = fill / count / lanes
        for i, name in enumerate(s.some(s.pick("place", "noun", "things"), count)):
            base = 0.0
            if len(colours) == 1 and mode != "plain":
                grey = s.accent if i == marked else "#a5a9ae"
                colours = [grey if mode == "marked" else s.colours[i % 8]]
            shares = [s.uniform(0.4, 1) for _ in colours]
            for j, colour in enumerate(colours):
                x = (i + (1 - fill) / 2) / count + j % lanes * width
                length = totals[i] * shares[j] / (sum(shares) if stacked else max(shares))
                self.box(x, base, width, length, colour, flip)
                tip, middle = base + length, x + width / 2
                if labelled and (not stacked or j == len(colours) - 1):
                    at = self.at(tip + 0.01, 1 - middle) if flip else self.at(middle, tip + 0.035)
                    self.text(at, self.value(tip), "start" if flip else "middle", "font-weight:700")
                base = tip if stacked else 0
            if flip:
                self.text(self.at(-0.015, 1 - (i + 0.5) / count), name, "end")
            elif not dense:
                self.text(self.at((i + 0.5) / count, 0), name, dy=1.1)
        if dense:
            self.years()
            self.note((marked + 0.5) / count, totals[marked])

    def lines(self, area: bool = False) -> None:
        s, count = self.s, self.s.pick(6, 10, 16, 30, 80)
        colours = self.series(s.pick(1, 1, 2, 3, 4, 5))
        names = self.keys if self.room > 5 and s.chance(0.5) else []
        if names:
            self.right, self.keys = 6.5 * self.size, []
        self.axes()
        self.years()
        floor = [(i / (count - 1), 0.0) for i in range(count)]
        stroke, dotted = self.size * s.uniform(0.1, 0.28), count < 20 and s.chance(0.5)
        for j, colour in enumerate(colours):
            walk = list(accumulate(s.gauss(0, 0.17 / count**0.5) for _ in floor))
            start, end = s.uniform(0.05, 0.6), (j + s.uniform(0.55, 0.9)) / len(colours)
            points = [
                (x, min(1, max(0.02, start + (end - start) * x + noise - walk[-1] * x)))
                for (x, _), noise in zip(floor, walk, strict=True)
            ]
            if area:
                points = [
                    (x, f + y / len(colours)) for (x, y), (_, f) in zip(points, floor, strict=True)
                ]
                self.path(points + floor[::-1], f"fill:{colour};opacity:.8")
                floor = points
            self.path(points, f"stroke:{colour};stroke-width:{stroke:.1f};stroke-linejoin:round")
            for point in points if dotted else []:
                self.dot(self.at(*point), stroke + 1.5, f"fill:{colour}")
            if names:
                self.text(
                    self.at(1.015, points[-1][1]),
                    names[j],
                    "start",
                    f"fill:{colour};font-weight:700",
                )
        self.note(*s.choice(points))

    def scatter(self) -> None:
        s, slope, bubbles = self.s, self.s.uniform(-0.7, 0.8), self.s.chance(0.35)
        self.axes()
        for i in range(5):
            self.text(self.at(i / 4, 0), str(i * self.step), dy=1.1)
        count, named = s.pick(15, 30, 50, 90), s.pick(0, 1.5)
        for colour in self.series(s.randint(1, 4)):
            centre, spread = s.uniform(0.3, 0.7), s.uniform(0.04, 0.15)
            for _ in range(count):
                x = s.triangular(0.02, 0.98, centre)
                at = self.at(x, min(0.97, abs(s.gauss(0.5 + slope * (x - 0.5), spread))))
                radius = self.size * (0.32 + bubbles * s.random() ** 4 * 1.6)
                self.dot(at, radius, f"fill:{colour};opacity:.75")
                if s.chance(named / count):
                    self.text(at, s.say("place"), dy=-1)
        if s.chance(0.4):
            self.path([(0, 0.5 - slope / 2), (1, 0.5 + slope / 2)], f"stroke:{s.ink}")

    def pie(self) -> None:
        s, x, y = self.s, self.width / 2, self.height / 2
        colours = self.series(s.randint(2, 7))
        outside = self.room > 5 and s.chance(0.6)
        radius = min(x - outside * 8 * self.size, y - outside * 2 * self.size) * s.uniform(
            0.8, 0.97
        )
        hole = s.pick(0, 0, 0.5, 0.65)
        sizes = sorted((s.uniform(1, 3) ** 2 for _ in colours), reverse=True)
        ring, start = radius * (1 + hole) / 2, 0.0
        for colour, name, size in zip(colours, self.keys, sizes, strict=True):
            share, turn = size / sum(sizes), math.tau * ring
            dash = f"stroke-dasharray:{share * turn - 1.5} {turn};stroke-dashoffset:{-start * turn}"
            css = f"fill:none;stroke:{colour};stroke-width:{radius * (1 - hole)};{dash}"
            self.dot((x, y), ring, f"{css};rotate:-90deg;transform-origin:{x}px {y}px")
            angle = math.tau * (start + share / 2)
            reach = radius + self.size if outside else max(ring, radius * 0.68)
            at = (x + reach * math.sin(angle), y - reach * math.cos(angle))
            if outside:
                self.text(at, f"{name} {share:.0%}", "start" if angle < math.pi else "end")
            elif share > 0.07:
                self.text(at, f"{share:.0%}", css=f"fill:{s.on_accent};font-weight:700")
            start += share
        if hole:
            self.text(
                (x, y), s.say("number"), css=f"font-size:{radius / 4}px;font-weight:700", dy=0.3
            )
        if outside:
            self.keys = []

    def ramp(self, level: float) -> str:
        return hsl(self.s.hue + (level - 1) * 25 * self.s.panel, 65, 90 - 64 * level)

    def scale(self) -> None:
        for i in range(6):
            self.box(0.04 + i * 0.08, -0.07, 0.08, 0.03, self.ramp(i / 5))
        for i in range(3):
            self.text(self.at(0.04 + i * 0.24, -0.07), self.value(i / 2), dy=0.9)

    def heat(self) -> None:
        s, across = self.s, self.s.randint(4, 2 * self.room)
        down = s.randint(3, max(3, min(14, int(self.height / self.size / 2.5))))
        self.left, self.bottom = 6.5 * self.size, self.height * 0.07 + 1.6 * self.size
        numbered, wave = across <= self.room + 3 and s.chance(0.6), s.uniform(0.2, 0.9)
        for j, name in enumerate(s.some("place", down)):
            self.text(self.at(-0.015, (j + 0.5) / down), name, "end")
            for i in range(across):
                level = 0.3 + 0.3 * math.sin(i * wave + j / 2) + 0.4 * s.random()
                self.box(i / across, j / down, 0.96 / across, 0.95 / down, self.ramp(level))
                if numbered:
                    at = self.at((i + 0.48) / across, (j + 0.48) / down)
                    self.text(
                        at, f"{level * 99:.0f}", css=f"fill:{'#fff' if level > 0.6 else '#111'}"
                    )
        for i in range(across):
            self.text(self.at((i + 0.5) / across, 1), str(i + 1), dy=-0.8)
        self.scale()

    def regions(self) -> None:
        """A choropleth: the cells of a warped lattice that lie inside a wavy coast."""
        s, n = self.s, self.s.pick(7, 10, 14, 22)
        self.left, self.bottom = self.size, self.height * 0.07 + 1.6 * self.size
        lattice = {
            (i, j): ((i + s.uniform(-0.6, 0.6)) / (2 * n), (j + s.uniform(-0.6, 0.6)) / (2 * n))
            for i in range(2 * n + 1)
            for j in range(2 * n + 1)
        }
        ring = ((0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1), (0, 0))
        phases, land = [s.uniform(0, math.tau) for _ in range(3)], []
        for (i, j), (x, y) in lattice.items():
            angle = math.atan2(y - 0.5, x - 0.5)
            coast = 0.42 + sum(0.06 * math.sin((k + 2) * angle + p) for k, p in enumerate(phases))
            if i % 2 and j % 2 and math.hypot(x - 0.5, y - 0.5) < coast:
                level = 0.25 + 0.25 * math.sin(5 * x + 3 * y + phases[0]) + 0.5 * s.random()
                outline = [lattice[i - 1 + a, j - 1 + b] for a, b in ring]
                self.path(outline, f"fill:{self.ramp(level)};stroke:{s.paper}")
                land.append((x, y))
        halo = f"stroke:{s.paper};stroke-width:3;paint-order:stroke"
        for point in s.sample(land, min(len(land), s.randrange(self.room))):
            self.text(self.at(*point), s.say("place"), css=halo)
        self.scale()


def plot(s: Style, width: float, height: float, size: float, kind: str = "") -> str:
    """A plot and its legend, with labels `size` pixels high. Any kind unless one is named."""
    place = s.pick("above", "above", "below", "right" if width > 40 * size else "below")
    aside = place == "right"
    p = Plot(s, width - aside * 8 * size, height - (not aside) * 2.2 * size, size)
    kinds = {
        "bar": p.bars, "row": lambda: p.bars(flip=True), "line": p.lines,
        "area": lambda: p.lines(area=True), "scatter": p.scatter, "pie": p.pie, "heat": p.heat,
        "map": p.regions,
    }  # fmt: skip
    kinds[kind or s.choices(list(kinds), (23, 19, 20, 7, 8, 12, 4, 7))[0]]()
    svg = (
        f'<svg viewBox="0 0 {p.width} {p.height}" fill="{s.ink}" '
        f'style="width:100%;overflow:visible">{"".join(p.marks)}</svg>'
    )
    swatch = f"width:.9em;height:.9em;flex:none;border-radius:{s.pick(0, 50)}%;background:"
    keys = [row([div("", swatch + c), k], 0.4) for c, k in zip(s.colours, p.keys, strict=False)]
    flow = f"flex-wrap:wrap;row-gap:0;justify-content:{s.pick('start', 'center', 'end')}"
    legend = row(keys, 0.9, "flex-direction:column;align-items:start;flex:none" if aside else flow)
    direction = {"above": "column-reverse", "below": "column", "right": "row"}[place]
    css = f"font-size:{size:.1f}px;flex-direction:{direction};" + "align-items:stretch" * (
        not aside
    )
    return row([div(svg, "flex:auto"), legend], 0.5, css)

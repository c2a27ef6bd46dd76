"""Charts and infographics: plots framed by titles, notes and sources."""

from . import parts as p
from .camera import Scene, height_of
from .plots import plot
from .style import Style


def pictogram(s: Style) -> str:
    code, across = s.choice(p.PICTOGRAMS), s.pick(5, 10, 10)
    total = across * s.randint(1, 3)
    lit, colour = s.randint(1, total - 1), s.choice(s.colours)
    marks = [
        p.icon(s, 15 / across, f"color:{colour if i < lit else s.line}", code) for i in range(total)
    ]
    figure = p.head(s, f"{lit / total:.0%}", s.uniform(2, 4), f"color:{colour}")
    return p.column([figure, p.grid(marks, across, 0.25), p.div(s.say("finding"))], 0.5)


def _panel(s: Style, width: float, height: float, size: float, kind: str) -> str:
    if kind or s.chance(0.45):
        title = p.head(s, s.say("short"), 1.1)
        html = title + plot(s, width, height - 2.5 * size, size * 0.8, kind)
    else:
        emblem = p.icon(s, s.uniform(3, 7), f"color:{s.choice(s.colours)}")
        fact = p.column([emblem, p.stat(s, s.uniform(2, 4)), p.prose(s, 1)], 0.4, p.CENTRE)
        steps = p.column(p.row([p.tile(s, 3), p.div(s.say("headline"))]) for _ in range(3))
        html = s.pick(pictogram(s), pictogram(s), fact, fact, steps, p.stat(s, 5) + p.prose(s, 3))
    return p.fit(html, f"height:{height:.0f}px;gap:.4em;justify-content:safe center")


def chart(s: Style) -> Scene:
    shape = s.pick("4:3", "4:3", "3:2", "3:2", "1:1", "3:4")
    width = 660 if shape == "3:4" else 800
    height, size, margin = height_of(shape, width), s.uniform(12, 18), s.uniform(14, 46)
    layout = s.choices(("one", "table", "multiples", "poster", "aside"), (58, 7, 8, 19, 8))[0]
    if shape == "3:4" and s.chance(0.4):
        layout = "poster"
    if layout == "poster":
        s.paint(s.dark, tinted=s.chance(0.7))
    elif not s.dark:  # Printed charts are mostly on white.
        s.paint(dark=False, tinted=s.chance(0.15))
    scale = s.uniform(2, 3.4) if layout == "poster" else s.uniform(1.15, 2.2)
    title, subtitle = s.say("finding"), s.maybe(0.7, s.say(s.pick("unit", "unit", "sentence")))
    inner = width - 2 * margin
    # Type is measured only by the browser: reserve an estimate, and let it shrink to that.
    lines = 1 + int(len(title) * scale * size * 0.52 / inner)
    above = size * (lines * scale * 1.15 + 2 * bool(subtitle) + 1.6)
    h = height - 2 * margin - above - 3.6 * size
    if layout == "one":
        body = plot(s, inner, h, size * s.uniform(0.8, 1))
    elif layout == "table":
        body = p.fit(p.table(s, max(4, int(h / size / 2.3)), s.randint(2, 5)), f"height:{h}px")
    elif layout == "aside":
        facts = [p.stat(s, 2.6), p.prose(s, 2), s.maybe(0.5, p.stat(s, 2.6))]
        text = p.fit("".join(facts), f"height:{h}px;gap:1em;order:{s.pick(-1, 1)};flex:3")
        body = p.row([p.div(plot(s, inner * 0.68, h, size * 0.8), "flex:7"), text], 1.5)
    else:
        kind = s.pick("line", "bar", "area", "row", "pie", "map") if layout == "multiples" else ""
        rows, panels = max(1, round(h / s.uniform(190, 290))), []
        for _ in range(rows):
            across = 2 if kind else s.pick(1, 2, 2, 3, 3)
            only = kind or (s.pick("bar", "line", "row") if across == 1 else "")
            w = (inner - (across - 1) * 1.5 * size) / across
            cells = [_panel(s, w, h / rows - size, size, only) for _ in range(across)]
            panels.append(p.grid(cells, across, 1.5))
        body = p.column(panels, 1)
    band = s.pick("", "", "", "", f"border-top:{s.pick(2, 6)}px solid {s.accent};", s.filled)
    align = s.maybe(0.3, "text-align:center;") + ("padding:.4em .7em;" if band else "")
    tint = s.maybe(0.2 * (not band), f"color:{s.accent}")
    heading = p.head(s, title, scale, tint) + p.small(subtitle, 1)
    heading = p.fit(
        heading, f"max-height:{above}px;flex:none;gap:.3em;padding-bottom:.3em;{band}{align}"
    )
    credit = [s.maybe(0.85, p.small(s.say("source"), 0.75)), s.maybe(0.45, p.logo(s, 1))]
    footer = p.row(credit[:: s.pick(1, 1, 1, -1)], 1, p.SPREAD)
    order = [body, heading, footer] if s.chance(0.08) else [heading, body, footer]
    return Scene(
        p.column(order, 0.3, f"height:100%;padding:{margin}px;{p.SPREAD}"),
        s.base(size),
        shape,
        width,
    )

"""Small HTML components. Sizes are in em, so that one font size scales a whole block."""

from collections.abc import Iterable

from .style import Style, hsl

# Code points in Font Awesome 4.
ICONS = bytes.fromhex(
    "020405070813151719212a2b2c303d414e6b72737a7b8084869193a1acadb1c0c2d1e0e7ebf3f4"
)
PICTOGRAMS = (0xF183, 0xF182, 0xF015, 0xF1B9, 0xF043, 0xF1BB, 0xF0EB, 0xF072, 0xF004)
SPREAD = "justify-content:space-between;"
CENTRE = "align-items:safe center;text-align:center;"
COVER = "position:absolute;inset:0;width:100%;height:100%;"
GROW = "flex:1;min-height:0;"


def div(html: str, css: str = "") -> str:
    return f'<div style="{css}">{html}</div>' if html or css else ""


def row(items: Iterable[str], gap: float = 1, css: str = "") -> str:
    return div("".join(items), f"display:flex;align-items:center;gap:{gap:.2f}em;{css}")


def column(items: Iterable[str], gap: float = 0.7, css: str = "") -> str:
    return div("".join(items), f"display:flex;flex-direction:column;gap:{gap:.2f}em;{css}")


def grid(items: Iterable[str], columns: int | str, gap: float, css: str = "") -> str:
    tracks = f"repeat({columns},1fr)" if isinstance(columns, int) else columns
    return div("".join(items), f"display:grid;grid-template-columns:{tracks};gap:{gap:.2f}em;{css}")


def fit(html: str, css: str) -> str:
    """A column whose type the camera shrinks until it no longer spills."""
    return f'<div class="fit" style="display:flex;flex-direction:column;{css}">{html}</div>'


def head(s: Style, text: str, size: float, css: str = "") -> str:
    font = f"{s.weight} {size:.2f}em/1.13 '{s.head_font}'"
    return div(text, f"font:{font};text-transform:{s.case};{css}")


def small(text: str, size: float = 0.85) -> str:
    return div(text, f"font-size:{size:.2f}em;opacity:.7")


def prose(s: Style, sentences: int) -> str:
    return div(s.say("sentence", sentences), "opacity:.85;max-width:46em")


def icon(s: Style, size: float = 1.2, css: str = "", code: int = 0) -> str:
    glyph = chr(code or 0xF000 + s.choice(ICONS))
    return div(glyph, f"font:{size:.2f}em/1 FontAwesome;flex:none;{css}")


def tile(s: Style, size: float) -> str:
    shape = f"width:{size}em;height:{size}em;border-radius:{s.radius * 3}%;justify-content:center;"
    fill = f"background:{s.choice(s.colours[: 1 + 2 * s.panel])};color:{s.on_accent};flex:none"
    return row([icon(s, size / 2)], 0, shape + fill)


def photo(s: Style, css: str) -> str:
    return f'<img data-src="{s.choice(s.photos)}" style="object-fit:cover;{css}">'


def picture(s: Style, ratio: float) -> str:
    return photo(s, f"width:100%;aspect-ratio:{ratio:.2f};border-radius:{s.radius}px")


def avatar(s: Style, size: float = 2.6) -> str:
    return photo(s, f"width:{size}em;height:{size}em;border-radius:50%;flex:none")


def gradient(s: Style) -> str:
    """A background dark enough for white type."""
    start, end = hsl(s.hue, s.chroma, 36), hsl(s.hue + s.uniform(-60, 60), s.chroma, 22)
    return f"background:linear-gradient({s.randrange(360)}deg,{start},{end});color:#fff;"


def shade(s: Style, towards: str) -> str:
    """A photograph filling its parent, darkened towards the side that carries type."""
    wash = f"rgb(0 0 0/{s.uniform(0, 0.3):.2f}),{hsl(s.hue, s.pick(0, 0, 70), 10)[:-1]}/.75)"
    grey = s.maybe(0.15, "filter:grayscale(1)")
    return photo(s, COVER + grey) + div(
        "", f"{COVER}background:linear-gradient(to {towards},{wash})"
    )


def logo(s: Style, size: float = 1.4) -> str:
    mark = s.pick("", tile(s, 1.4), icon(s, 1.1), icon(s, 1.1, f"color:{s.colours[1]}"))
    font = f"font:700 {size:.2f}em '{s.pick(s.head_font, s.head_font, 'Lobster Two', 'Quicksand')}'"
    return row([mark, div(s.say("brand"))], 0.35, f"{font};white-space:nowrap;flex:none")


def button(s: Style, solid: bool = True, css: str = "", text: str = "") -> str:
    look = s.filled if solid else "border:1.5px solid;"
    shape = f"padding:.6em 1.4em;border-radius:{s.radius * 1.5}px;width:fit-content;flex:none;"
    return div(text or s.say("action"), f"{look}{shape}font-weight:600;text-align:center;{css}")


def badge(s: Style, css: str = "") -> str:
    fill = s.pick("background:#d92b2b;color:#fff;", "background:#ffd426;color:#111;", s.filled)
    return div(s.say("badge"), f"{fill}font-weight:700;padding:.15em .6em;width:fit-content;{css}")


def panel(s: Style, html: str) -> str:
    look = ("", f"background:{s.card}", f"border:1px solid {s.line}", "box-shadow:0 2px 9px #0004")
    padding = 1.1 if s.panel else 0
    return div(html, f"padding:{padding}em;border-radius:{s.radius}px;{look[s.panel]}")


def field(s: Style, text: str, css: str = "") -> str:
    look = f"border:1px solid {s.line};background:{s.card};color:{s.muted};padding:.6em 1em;"
    return div(text, f"{look}border-radius:{s.radius}px;white-space:nowrap;overflow:hidden;{css}")


def search(s: Style, css: str = "") -> str:
    return field(s, row([icon(s, 1, code=0xF002), "Search " + s.say("label").lower()], 0.6), css)


def form(s: Style) -> str:
    above = s.chance(0.5)
    names = s.some("field", s.randint(2, 4))
    fields = [small(name) + field(s, "&nbsp;") if above else field(s, name) for name in names]
    title = head(s, s.say("action"), s.uniform(1.4, 2.3))
    ending = [button(s, css=s.maybe(0.7, "width:100%")), small(s.say("sentence"))]
    return column([title, s.maybe(0.5, prose(s, 1)), *map(div, fields), *ending], 1)


def stat(s: Style, size: float = 2.2) -> str:
    colour = f"color:{s.accent}" if s.panel % 2 else ""
    return column([head(s, s.say("number"), size, colour), small(s.say("label"))], 0.2)


def bullets(s: Style, count: int, name: str = "headline") -> str:
    mark = icon(s, 0.8, f"color:{s.accent}", s.pick(0xF00C, 0xF111, 0xF105, 0xF068))
    lines = [row([mark, div(s.say(name))], 0.6, "align-items:baseline") for _ in range(count)]
    return column(lines, s.uniform(0.3, 0.9), "text-align:left")


def table(s: Style, rows: int, columns: int) -> str:
    striped, pad = s.chance(0.5), s.uniform(0.25, 0.7)
    kinds = [
        s.pick("place", "label", "person"),
        *(s.pick("number", "price") for _ in range(columns)),
    ]
    texts = [
        ["Name", *s.some("noun", columns)],
        *zip(*(s.some(k, rows) for k in kinds), strict=True),
    ]
    marked = s.randint(1, 3 * rows)
    looks = {
        marked: f"color:{s.accent};font-weight:700",
        0: s.maybe(0.5, s.filled) + "font-weight:700",
    }
    lines = []
    for i, cells in enumerate(texts):
        rule = (
            f"background:{s.card};" * (i % 2) if striped else f"border-bottom:1px solid {s.line};"
        )
        items = [div(cells[0]), *(div(cell, "text-align:right") for cell in cells[1:])]
        css = f"padding:{pad:.2f}em .6em;{rule}{looks.get(i, '')}"
        lines.append(grid(items, "1.8fr" + " 1fr" * columns, 0.5, css))
    return div("".join(lines))


def card(s: Style, kind: str, ratio: float) -> str:
    """One cell of a grid; its siblings share `kind` and the picture's `ratio`."""
    if kind == "product":
        flag = s.maybe(0.2, badge(s, "position:absolute;top:.5em;left:.5em"))
        stars = div("★" * s.randint(3, 5), "color:#e9a100") if s.gap > 1.4 else ""
        items = [
            picture(s, ratio),
            flag,
            div(s.say("product")),
            stars,
            head(s, s.say("price"), 1.2),
        ]
        items.append(button(s, css="font-size:.8em") if s.panel > 1 else "")
    elif kind == "story":
        items = [picture(s, ratio), head(s, s.say("headline"), 1.15), small(s.say("date"))]
        items.insert(2, prose(s, 1) if s.gap < 1.4 else "")
    elif kind == "feature":
        items = [tile(s, 3), head(s, s.say("short"), 1.2), prose(s, 1)]
    elif kind == "plan":
        items = [div(s.say("adj")), head(s, s.say("price"), 2.6), small("per month")]
        items += [bullets(s, 5, "short"), button(s, s.chance(0.4), "width:100%")]
    elif kind == "quote":
        items = [prose(s, 2), row([avatar(s), div(s.say("person") + small(s.say("brand")))])]
    else:
        items = [stat(s) if kind == "stat" else picture(s, ratio)]
    return panel(s, column(items, 0.5, "position:relative"))


def listing(s: Style, count: int, kind: str) -> str:
    """Rows of one kind: stories, search results, people or settings."""
    rule = s.maybe(0.6, f"border-bottom:1px solid {s.line};") + f"padding:{s.gap * 0.45:.2f}em 0;"
    side, thumb = s.maybe(0.3, "flex-direction:row-reverse"), s.randint(22, 38)
    lines = []
    for _ in range(count):
        if kind == "story":
            text = head(s, s.say("headline"), 1.05) + small(s.say("time"))
            items = [div(picture(s, 1.4), f"width:{thumb}%"), div(text, GROW)]
        elif kind == "result":
            link = div(s.say("headline"), f"font-size:1.25em;color:{s.accent}")
            items = [div(small(s.say("brand") + " / " + s.say("noun")) + link + prose(s, 2), GROW)]
        elif kind == "person":
            text = div(s.say("person"), "font-weight:700") + small(s.say("slogan"))
            items = [avatar(s, 3), div(text, GROW), small(s.say("time"), 0.75)]
        else:
            knob = div("", "width:1.4em;height:1.4em;border-radius:50%;background:#fff")
            state = s.pick(f"background:{s.line}", s.filled + "justify-content:end")
            switch = row([knob], 0, f"width:2.9em;padding:.15em;border-radius:1em;{state}")
            end = s.pick(switch, icon(s, code=0xF105), small(s.say("adj")))
            items = [tile(s, 1.9) if s.panel else icon(s), div(s.say("label"), GROW), end]
        lines.append(row(items, 0.9, rule + (side if kind == "story" else "")))
    return div("".join(lines))

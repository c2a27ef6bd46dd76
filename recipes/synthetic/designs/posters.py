"""Posters, adverts, covers, banners and slides: fixed canvases with large type."""

from . import parts as p
from .camera import Scene, height_of
from .charts import pictogram
from .plots import plot
from .style import DISPLAY, FANCY, NARROW, SANS, SERIF, Style, hsl

Box = tuple[float, float, float, float]  # Left, top, width and height, in percent.


def _place(box: Box) -> str:
    return "position:absolute;left:{:.1f}%;top:{:.1f}%;width:{:.1f}%;height:{:.1f}%;".format(*box)


def _shapes(s: Style, box: Box) -> str:
    """Abstract artwork: a tiled pattern, an emblem or loose shapes."""
    kind = s.pick("tiles", "emblem", "loose")
    corners = ("50%", "0", "100% 0 0 0", "0 100% 0 100%", "50% 50% 0 0")
    if kind == "tiles":
        n = s.randint(2, 6)
        looks = [
            f"background:{s.choice(s.colours[:4])};border-radius:{s.choice(corners)}"
            for _ in range(n * 3)
        ]
        return p.grid((p.div("", look) for look in looks), n, 0, _place(box))
    if kind == "emblem":
        mark = p.div(p.icon(s, 1), f"font-size:75cqmin;color:{s.choice(s.colours)}")
        return p.row([mark], 0, _place(box) + "container-type:size;justify-content:center")
    shapes = [
        f"position:absolute;left:{s.randint(0, 55)}%;top:{s.randint(0, 50)}%;aspect-ratio:1;"
        f"width:{s.randint(15, 75)}cqmin;border-radius:{s.choice(corners)};opacity:.85;"
        f"background:{s.choice(s.colours)}"
        for _ in range(s.randint(3, 7))
    ]
    return p.div("".join(p.div("", css) for css in shapes), _place(box) + "container-type:size")


def _cover(s: Style, wide: bool, size: float, details: list[str]) -> str:
    """A display title and `details`, over or beside artwork."""
    kind = s.pick("over", "over", "over", "beside", "beside", "beside", "shapes", "shapes", "type")
    cut, first, margin = s.uniform(38, 58), s.chance(0.5), s.uniform(4, 9)
    start, rest = (0.0, cut) if first else (100 - cut, 0.0)
    art: Box = (start, 0, cut, 100) if wide else (0, start, 100, cut)
    text: Box = (rest, 0, 100 - cut, 100) if wide else (0, rest, 100, 100 - cut)
    ink, tint = "", s.maybe(0.4, f"color:{s.accent};")
    justify = s.pick("safe center", "safe center", "space-between")
    if kind in ("over", "type"):
        text = text if wide and kind == "over" and s.chance(0.5) else (0, 0, 100, 100)
        justify = s.pick("start", "safe end", "safe center", "space-between")
    if kind == "over":
        back = p.shade(s, "top" if justify == "start" else "bottom")
        ink, tint = "color:#fff;", s.maybe(0.3, f"color:{hsl(s.uniform(20, 190), 95, 68)};")
    elif kind == "beside":
        inset = (art[0] + margin, art[1] + margin, art[2] - 2 * margin, art[3] - 2 * margin)
        clip = s.pick("", "", "clip-path:circle(closest-side)", "border-radius:50% 50% 0 0")
        slant = s.maybe(0.3, "clip-path:polygon(0 0,100% 12%,88% 100%,0 88%)")
        back = p.photo(s, s.pick(_place(art) + slant, _place(inset) + clip))
        if s.chance(0.2):
            back = p.grid(
                (p.photo(s, "width:100%;height:100%;min-height:0") for _ in range(4)),
                2,
                0.3,
                _place(art) + "grid-auto-rows:1fr",
            )
    elif kind == "shapes":
        back = _shapes(s, art)
    else:
        back = s.pick("", p.div("", "position:absolute;inset:2.5%;border:4px double"))
        if s.chance(0.4):
            back, ink, tint = p.div("", p.COVER + p.gradient(s)), "color:#fff;", ""
        size *= 1.3
    effect = s.pick(
        "",
        "",
        "",
        "font-style:italic",
        "letter-spacing:.08em",
        "text-shadow:.04em .04em #0006",
        "rotate:-4deg",
    )
    title = p.head(
        s,
        s.say(s.pick("short", "short", "slogan")),
        size,
        f"line-height:1;padding:.12em 0;{tint}{effect}",
    )
    kicker = s.maybe(0.5, s.pick(p.logo(s), p.div(s.say("brand").upper(), "letter-spacing:.25em")))
    align = s.pick(
        p.CENTRE,
        p.CENTRE,
        "align-items:start",
        "align-items:start",
        "align-items:safe end;text-align:right",
    )
    lead = s.maybe(0.7, p.div(s.say("headline"), f"font-size:{s.uniform(1.1, 1.8):.1f}em"))
    groups = [p.column([kicker, title, lead], 0.8, align), p.column(details, 0.8, align)]
    inner = p.fit("".join(groups), f"height:100%;gap:1.3em;justify-content:{justify}")
    return back + p.div(inner, f"{_place(text)}{ink}padding:{margin * (0.7 if wide else 1):.1f}%")


def poster(s: Style) -> Scene:
    shape = s.pick("2:3", "2:3", "3:4", "3:4", "1:1", "16:9")
    s.paint(s.dark, tinted=s.chance(0.75))
    s.head_font = s.choice(DISPLAY * 2 + SANS + SERIF + NARROW + FANCY)
    s.weight, s.case = s.pick(400, 700, 700, 900), s.pick("none", "uppercase")
    if s.head_font in FANCY:
        s.case = "none"
    if not s.dark and s.chance(0.3):
        s.paper = hsl(s.hue + 180, 90, s.uniform(62, 75))
    details = [
        p.head(s, s.say("date"), s.uniform(1.3, 2.6)) + p.div(s.say("place") + " Hall, 7 pm"),
        p.div(" · ".join(s.some("person", s.randint(1, 7))), "font-weight:700"),
        p.button(s, css="font-size:1.2em"),
        p.head(s, s.say("price"), 3),
        p.prose(s, 2),
        p.bullets(s, 3, "slogan"),
    ]
    details = s.sample(details, s.randint(0, 3))
    details.append(s.maybe(0.4, p.small(s.say("sentence", 2), 0.65)))
    details.append(s.maybe(0.35, p.row(p.logo(s, 0.85) for _ in range(s.randint(1, 3)))))
    seal = (
        f"position:absolute;{s.pick('left', 'right', 'right')}:4%;bottom:4%;"
        "font-size:1.5em;line-height:1;width:4.2em;height:4.2em;border-radius:50%;display:grid;"
        f"place-items:center;text-align:center;rotate:{s.randint(-15, 15)}deg"
    )
    wide = shape == "16:9" or (shape == "1:1" and s.chance(0.25))
    html = _cover(s, wide, s.uniform(3.5, 8), details) + s.maybe(0.18, p.badge(s, seal))
    return Scene(html, s.base(s.uniform(17, 23)), shape, 1100 if shape == "16:9" else 700)


def slide(s: Style) -> Scene:
    shape, size = s.pick("16:9", "16:9", "4:3"), s.uniform(18, 26)
    if s.chance(0.2):
        credit = [p.small(s.say("person") + "<br>" + s.say("date"))]
        return Scene(_cover(s, True, s.uniform(2.4, 3.8), credit), s.base(size), shape, 1000)
    height, across = height_of(shape, 1000) * 0.62, s.pick(1, 2, 2)
    count = s.randint(3, 4)
    arrow = f"{s.filled}padding:1em;clip-path:polygon(0 0,88% 0,100% 50%,88% 100%,0 100%)"
    steps = (p.column([p.div(s.say("verb"), arrow), p.prose(s, 1)]) for _ in range(count))
    kind = s.pick("feature", "stat", "story")
    points = p.bullets(s, s.randint(3, 6), s.pick("headline", "sentence"))
    figure = plot(s, 860 / across, height, 15)
    if across == 1:
        cards = p.grid((p.card(s, kind, 1.3) for _ in range(count)), count, 1)
        body = s.pick(points, figure, cards, cards, p.grid(steps, count, 0.6), p.table(s, 5, 3))
    else:
        image = p.photo(s, f"width:100%;height:{height}px")
        other = s.pick(figure, figure, image, image, pictogram(s), p.stat(s, 5), p.bullets(s, 4))
        body = p.grid([points, other][:: s.pick(1, 1, -1)], 2, 1.6, "align-items:center")
    band = s.pick(
        "",
        "",
        s.filled,
        p.gradient(s),
        f"border-bottom:3px solid {s.accent};",
        f"color:{s.accent};",
    )
    title = p.head(
        s,
        s.say(s.pick("slogan", "finding")),
        s.uniform(1.4, 2.2),
        f"padding:3% 6%;{band}" + s.maybe(0.25, "text-align:center"),
    )
    body = p.fit(body, f"{p.GROW}margin:2% 6%;justify-content:{s.pick('start', 'safe center')}")
    footer = p.row(
        [p.logo(s, 0.7), p.small(str(s.randint(2, 40)), 0.7)], 1, "padding:0 4% 2%;" + p.SPREAD
    )
    edge = s.maybe(
        0.25, f"border-{s.pick('left', 'top', 'bottom')}:{s.randint(8, 36)}px solid {s.accent}"
    )
    return Scene(
        p.column([title, body, s.maybe(0.7, footer)], 0, p.COVER + edge), s.base(size), shape, 1000
    )

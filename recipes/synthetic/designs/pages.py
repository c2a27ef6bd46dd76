"""Desktop web pages, stacked from random sections."""

from . import parts as p
from .camera import Scene
from .plots import plot
from .style import Style, hsl


def links(s: Style, count: int) -> list[str]:
    active = s.randrange(2 * count)
    mark = "font-weight:700;text-decoration:underline;text-underline-offset:.5em"
    return [p.div(t, mark * (i == active)) for i, t in enumerate(s.some("menu", count))]


def header(s: Style, inset: str) -> str:
    fill = s.pick(
        "",
        "",
        f"border-bottom:1px solid {s.line};",
        p.gradient(s),
        "background:#16181d;color:#eee;",
    )
    css = f"padding:{s.uniform(0.6, 1.5):.1f}em {inset};white-space:nowrap;{fill}"
    menu = p.row(
        links(s, s.randint(3, 6)),
        s.uniform(1.2, 2.4),
        s.pick("", "margin-left:auto", "margin-right:auto"),
    )
    tools = s.pick(
        p.button(s), p.button(s, False) + p.button(s), p.icon(s) + p.icon(s) + p.avatar(s, 2)
    )
    notice = s.maybe(0.17, p.div(s.say("sentence"), f"{s.filled}text-align:center;padding:.4em"))
    if s.chance(0.62):
        return notice + p.row([p.logo(s), menu, p.row([tools])], 2.5, css + p.SPREAD)
    top = s.pick(
        [p.logo(s, 1.9), p.search(s, "flex:.7"), p.row([tools])],
        [p.small(s.say("date")), p.logo(s, s.uniform(2, 3.4)), p.button(s)],
    )
    bar = (
        f"padding:.6em {inset};"
        + s.pick(s.filled, f"background:{s.card};")
        + s.maybe(0.4, p.SPREAD)
    )
    return notice + p.row(top, 2, css + p.SPREAD) + p.row(links(s, s.randint(6, 10)), 2, bar)


def pitch(s: Style, size: float, css: str = "") -> str:
    """A headline with its supporting line and calls to action."""
    first, _, rest = s.say("slogan").rpartition(" ")
    title = f"{first} <span style='color:{s.maybe(0.25, s.colours[1])}'>{rest}</span>"
    second = s.pick("", p.button(s, False))
    actions = s.pick(
        [p.button(s), second],
        [p.button(s), second],
        [p.field(s, "Your email address"), p.button(s)],
    )
    items = [s.maybe(0.3, p.small(s.say("short").upper())), p.head(s, title, size)]
    items += [s.maybe(0.85, p.prose(s, s.randint(1, 2))), s.maybe(0.9, p.row(actions, 0.8))]
    return p.column(items, s.uniform(0.9, 1.6), f"position:relative;{css}")


def hero(s: Style, inset: str) -> str:
    size, kind = s.uniform(2.3, 4.8), s.pick("split", "split", "photo", "photo", "plain")
    css = f"position:relative;padding:{s.uniform(2.5, 8):.1f}em {inset};"
    align = s.pick(p.CENTRE + "margin:auto;width:70%", "width:52%", "width:45%;margin-left:auto")
    if kind == "photo":
        return p.div(
            p.shade(s, s.pick("left", "bottom")) + pitch(s, size, align), css + "color:#fff"
        )
    css += s.pick("", "", f"background:{s.card}", p.gradient(s))
    if kind == "plain":
        return p.div(pitch(s, size, p.CENTRE + "margin:auto;width:75%"), css)
    screen = p.div(
        p.form(s) if s.chance(0.5) else plot(s, 460, 300, 12),
        s.base(15) + "padding:2em;box-shadow:0 8px 30px #0004",
    )
    art = s.pick(
        p.picture(s, s.uniform(1, 1.7)),
        p.picture(s, 1.3),
        screen,
        p.div(p.avatar(s, 22), "margin:auto"),
    )
    return p.grid(
        [pitch(s, size * 0.85), art][:: s.pick(1, 1, -1)], 2, 4, css + ";align-items:center"
    )


def cards(s: Style, kind: str, across: int, rows: int = 1) -> str:
    ratio = s.pick(0.8, 1, 1.33) if kind == "product" else s.pick(1, 1.5, 1.78)
    return p.grid((p.card(s, kind, ratio) for _ in range(across * rows)), across, s.gap)


def advert(s: Style, tall: bool) -> str:
    items = [p.head(s, s.say("slogan"), 1.7), s.maybe(0.6, p.logo(s, 1)), p.button(s, False)]
    css = (
        s.pick(p.gradient(s), f"background:{hsl(s.uniform(0, 360), 90, 72)};color:#111;")
        + "padding:1.4em;"
    )
    return (
        p.column([p.picture(s, 1.6), *items], 1, css + p.CENTRE)
        if tall
        else p.row(items, 2, css + p.SPREAD)
    )


def article(s: Style) -> str:
    items = [p.head(s, s.say("headline"), s.uniform(1.8, 3))]
    items.append(
        p.row([s.maybe(0.5, p.avatar(s)), p.small(s.say("person") + " · " + s.say("date"))])
    )
    items.append(s.maybe(0.5, p.picture(s, s.uniform(1.6, 2.6))))
    for _ in range(3):
        code = "<br>".join(
            f"{s.say('verb').lower()}({s.say('things').lower()}, {i})" for i in range(4)
        )
        extra = s.pick("", "", p.bullets(s, 3), p.field(s, code, "font-family:'Liberation Mono'"))
        items += [p.prose(s, s.randint(3, 7)), extra, s.maybe(0.6, p.head(s, s.say("slogan"), 1.4))]
    return p.column(items, 1.1)


def sidebar(s: Style) -> str:
    menu = [p.row([p.icon(s, 1), link], 0.7) for link in links(s, s.randint(5, 11))]
    blocks = [p.column(menu, 0.9), p.bullets(s, 7, "label"), p.column(links(s, 9), 0.4)]
    return p.column((p.head(s, s.say("label"), 1.1) + b for b in s.sample(blocks, 2)), 1)


def rail(s: Style) -> str:
    title = p.head(s, s.say("short"), 1.3, f"border-bottom:2px solid {s.accent};padding:.3em 0")
    blocks = [title + p.listing(s, 4, "story"), advert(s, True), title + p.bullets(s, 6)]
    return p.column([*s.sample(blocks, 2), p.listing(s, 3, "person")], 1.2)


def section(s: Style, kind: str, inset: str) -> str:
    if kind == "hero":
        return hero(s, inset)
    title = p.head(s, s.say("slogan"), s.uniform(1.4, 2.6), s.maybe(0.45, "text-align:center"))
    if kind == "news":
        lead = p.column(
            [p.picture(s, 1.7), p.head(s, s.say("headline"), s.uniform(1.7, 2.7)), p.prose(s, 2)]
        )
        others = [rail(s), s.pick(cards(s, "story", 1, 2), p.listing(s, 6, "story"))]
        columns = [
            p.div(lead + "<br>" + cards(s, "story", 2), "flex:2"),
            *(p.div(o, "flex:1") for o in others[: s.randint(1, 2)]),
        ]
        html = s.maybe(0.3, advert(s, False)) + p.row(
            s.sample(columns, len(columns)), s.gap, "align-items:start"
        )
    elif kind in ("article", "results", "shop"):
        if kind == "shop":
            main = p.column(
                [title, cards(s, s.pick("product", "product", "story"), s.randint(3, 5), 2)], 1
            )
        else:
            main = (
                article(s) if kind == "article" else p.div(p.search(s) + p.listing(s, 7, "result"))
            )
        left, right = s.chance(0.5), kind != "shop" and s.chance(0.6)
        columns = [sidebar(s) * left, main, rail(s) * right]
        narrow = "" if left or right or kind == "shop" else "margin:0 18%"
        html = p.grid(columns, "1fr " * left + "4fr" + " 1.6fr" * right, 2.5, narrow)
    elif kind == "dashboard":
        across = s.randint(2, 3)
        plots = [
            p.panel(s, p.head(s, s.say("short"), 1.1) + plot(s, 900 / across, 250, 12))
            for _ in range(across)
        ]
        blocks = [cards(s, "stat", s.randint(3, 5)), p.grid(plots, across, 1), p.table(s, 6, 5)]
        html = p.grid([sidebar(s), p.column(s.sample(blocks, 3), 1.4)], "1fr 5fr", 2)
        inset = "2em"
    elif kind == "form":
        box = p.div(p.panel(s, p.form(s)), "flex:0 0 27em")
        html = p.row(
            [box, s.maybe(0.5, p.div(p.picture(s, 1.1), "flex:1"))][:: s.pick(1, -1)],
            5,
            "justify-content:center",
        )
    elif kind == "item":
        facts = [
            p.head(s, s.say("product"), 2.3),
            p.stat(s, 1),
            p.head(s, s.say("price"), 2),
            p.prose(s, 3),
        ]
        html = p.grid(
            [p.picture(s, 1.1), p.column([*facts, p.bullets(s, 3), p.button(s)], 1)], 2, 3
        )
    else:
        html = s.maybe(0.8, title) + cards(s, kind, s.randint(3, 4), 2 if kind == "photo" else 1)
    return p.column([html], s.gap, f"padding:{s.gap * 1.4:.1f}em {inset}")


OPENINGS = {
    "hero": 36, "news": 14, "shop": 12, "article": 11, "results": 5, "dashboard": 7, "plan": 4,
    "form": 4, "item": 4, "photo": 3,
}  # fmt: skip
FOLLOWERS = ("feature", "feature", "story", "product", "quote", "stat", "hero", "plan", "photo")


def _page(s: Style, sections: int) -> str:
    inset = f"{s.pick(2, 3, 5, 8, 11, 14)}%"
    kinds = s.choices(list(OPENINGS), list(OPENINGS.values()), k=1 + sections // 4)
    kinds += s.sample(FOLLOWERS, sections - len(kinds))
    lists = [p.column(links(s, s.randint(3, 6)), 0.4) for _ in range(4)]
    footer = p.grid([p.div(p.logo(s)), *lists], 5, 2, f"padding:3em {inset};background:{s.card}")
    return header(s, inset) + "".join(section(s, kind, inset) for kind in kinds) + footer


def overlay(s: Style) -> str:
    """Sometimes a cookie bar, a dialog or a chat bubble."""
    box = f"position:absolute;background:{s.card};padding:1.3em;box-shadow:0 0 20px #0005;"
    consent = [p.div("We use cookies. " + s.say("sentence", 2))]
    consent += [p.button(s, False, text="Settings"), p.button(s, text="Accept all")]
    bar = p.row(consent, 1, box + s.pick("inset:auto 0 0 0;", "inset:auto 45% 2em 2em;") + p.SPREAD)
    dialog = p.div(p.div(p.form(s), box + "inset:18% 33% auto"), p.COVER + "background:#0008")
    bubble = p.div(p.tile(s, 3.6), "position:absolute;right:2em;bottom:2em")
    return s.choices(("", bar, dialog, bubble), (77, 12, 3, 8))[0]


def first_screen(s: Style) -> Scene:
    shape = s.pick("16:9", "16:9", "16:10", "4:3")
    width = s.pick(1024, 1200, 1280) if shape == "4:3" else s.pick(1280, 1366, 1440, 1600)
    return Scene(_page(s, 3) + overlay(s), s.base(width / s.uniform(72, 100)), shape, width)


def window(s: Style) -> Scene:
    return Scene(_page(s, 6), s.base(s.uniform(13, 18)), "7:4", 1280, s.random())

"""Phone screens, and windows of long phone pages."""

from . import parts as p
from .camera import Scene
from .pages import advert, article, cards, pitch
from .plots import plot
from .style import Style


def _chat(s: Style) -> str:
    shape = f"max-width:75%;padding:.6em .9em;border-radius:{s.radius + 6}px;"
    sides = (s.filled + "align-self:end", f"background:{s.card};align-self:start")
    texts = [s.say(s.pick("sentence", "slogan", "short")) for _ in range(s.randint(5, 13))]
    return p.column(p.div(text, shape + s.choice(sides)) for text in texts)


def _post(s: Style) -> str:
    author = p.row([p.avatar(s), p.div(s.say("person") + p.small(s.say("time")))], 0.7)
    actions = p.row([p.icon(s, code=code) for code in (0xF08A, 0xF0E5, 0xF064)], 1.4)
    return p.column(
        [author, s.maybe(0.8, p.picture(s, s.uniform(0.9, 1.7))), p.prose(s, 1), actions]
    )


def _block(s: Style, kind: str) -> str:
    makers = {
        "post": lambda: _post(s),
        "chat": lambda: _chat(s),
        "article": lambda: article(s),
        "advert": lambda: advert(s, tall=True) if s.chance(0.4) else pitch(s, 2),
        "shop": lambda: cards(s, s.pick("product", "story"), 2, 2),
        "gallery": lambda: p.grid((p.picture(s, 1) for _ in range(9)), 3, 0.2),
        "people": lambda: p.row(p.avatar(s, 3.8) for _ in range(6)),
        "apps": lambda: p.grid(
            (
                p.column([p.tile(s, 3.2), p.small(s.say("menu"), 0.75)], 0.3, p.CENTRE)
                for _ in range(8)
            ),
            4,
            1,
        ),
        "figures": lambda: p.stat(s, 2.8) + plot(s, 350, 240, 11),
        "banner": lambda: p.div(
            p.shade(s, "left") + pitch(s, 1.8), "position:relative;color:#fff;padding:1.5em"
        ),
    }
    html = makers[kind]() if kind in makers else p.listing(s, s.randint(4, 8), kind)
    return p.div(html, "flex:none")


BLOCKS = ("post", "advert", "shop", "gallery", "people", "apps", "figures", "banner", "story")
LONG = ("post", "post", "chat", "article", "shop", "story", "person", "setting", "setting")


def screen(s: Style) -> Scene:
    signs = p.row((p.icon(s, 0.9, code=code) for code in (0xF012, 0xF1EB, 0xF240)), 0.4)
    status = p.row(
        [p.div(f"{s.randint(1, 12)}:{s.randint(10, 59)}"), signs],
        1,
        f"padding:.6em 1.4em;font-weight:600;{p.SPREAD}",
    )
    css = s.base(s.uniform(13.5, 17))
    if s.chance(0.27):
        kind = s.pick("form", "form", "welcome", "welcome", "photo")
        art = s.pick(p.tile(s, 7), p.avatar(s, 14), p.picture(s, 1), p.logo(s, 2.4))
        items = [
            art,
            p.head(s, s.say("slogan"), s.uniform(1.6, 2.8)),
            p.prose(s, 1),
            p.small("● ○ ○"),
        ]
        items += [p.button(s, css="width:100%"), s.maybe(0.5, p.button(s, False, "width:100%"))]
        back, layout = "", p.CENTRE + "justify-content:safe center"
        if kind == "form":
            items, layout = (
                [p.logo(s, 1.8), p.form(s)],
                f"justify-content:{s.pick('center', 'start')}",
            )
        elif kind == "photo":
            back, items, layout = p.shade(s, "bottom"), items[1:], "justify-content:safe end"
            css += "color:#fff"
        body = p.fit("".join(items), f"{p.GROW}padding:2em;gap:1.3em;{layout}")
        html = back + p.column([status, body], 0, p.COVER)
    else:
        main = s.choice(LONG) if s.chance(0.62) else ""
        kinds = [main] * 3 if main else s.sample(BLOCKS, 5)
        title = s.pick(p.logo(s, 1.3), p.head(s, s.say("menu"), s.uniform(1.15, 2)))
        bar = p.row(
            [s.maybe(0.6, p.icon(s, 1.4, code=s.pick(0xF104, 0xF0C9))), title, p.icon(s)],
            1,
            "padding:.7em 1em;" + p.SPREAD,
        )
        top = p.div(status + bar, s.pick("", "", s.filled, f"background:{s.card}"))
        blocks = [s.maybe(0.3, p.search(s, "flex:none")), *(_block(s, kind) for kind in kinds)]
        body = p.column(blocks, s.gap, f"{p.GROW}overflow:hidden;padding:.8em 1em")
        tabs = [
            p.column(
                [p.icon(s, 1.4), p.small(name, 0.7)],
                0.2,
                f"{p.CENTRE}color:{s.muted if i else s.accent}",
            )
            for i, name in enumerate(s.some("menu", s.randint(3, 5)))
        ]
        bottom = [p.field(s, "Message", "flex:1"), p.tile(s, 2.6)] if main == "chat" else tabs
        foot = p.row(
            bottom,
            0.6,
            f"justify-content:space-around;padding:.7em .7em 1.2em;border-top:1px solid {s.line}",
        )
        action = s.maybe(0.15, p.div(p.tile(s, 3.6), "position:absolute;right:1.2em;bottom:6em"))
        html = p.column([top, body, s.maybe(0.8, foot), action], 0, p.COVER)
    return Scene(html, css, s.pick("9:19.5", "9:16"), 390)


def window(s: Style) -> Scene:
    blocks = [_block(s, kind) for kind in s.sample((*BLOCKS, "article", "article", "result"), 5)]
    return Scene(
        p.column(blocks, 2, "padding:1em"), s.base(s.uniform(13, 17)), "7:4", 390, s.random()
    )

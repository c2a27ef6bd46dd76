"""Photographs HTML in one long-lived headless Chromium."""

import base64
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from selenium import webdriver

# The only sizes written, because training batches by shape.
SIZES = {
    "16:9": (672, 378), "16:10": (672, 420), "7:4": (672, 384), "3:2": (672, 448),
    "4:3": (672, 504), "1:1": (640, 640), "3:4": (504, 672), "2:3": (448, 672),
    "9:16": (378, 672), "9:19.5": (312, 676),
}  # fmt: skip

# Pictures replace the body of this one page, which is far cheaper than navigating.
STAGE = """<!doctype html><meta charset="utf-8"><style>
* { box-sizing: border-box; min-width: 0 }
body { margin: 0; overflow: hidden }
img, svg { display: block }
</style><body><script>
async function show(html, scroll) {
  document.body.innerHTML = html;
  const view = document.body.firstChild;
  for (const box of view.querySelectorAll(".fit")) {
    let size = parseFloat(getComputedStyle(box).fontSize);
    const spills = () =>
      box.scrollHeight > box.clientHeight + 2 || box.scrollWidth > box.clientWidth + 2;
    for (let i = 0; i < 20 && spills(); i++) box.style.fontSize = (size *= 0.9) + "px";
  }
  view.scrollTop = scroll * (view.scrollHeight - view.clientHeight);
  const seen = [...document.images].filter((image) => {
    const box = image.getBoundingClientRect();
    return box.bottom > 0 && box.top < innerHeight;
  });
  await Promise.all(seen.map((image) => new Promise((resolve, reject) => {
    image.onload = resolve;
    image.onerror = () => reject("cannot read " + image.dataset.src);
    image.src = image.dataset.src;
  })));
}
</script>"""

# The sandbox does not start as root. No name resolves, so the browser reaches nothing.
ARGUMENTS = (
    "--headless", "--no-sandbox", "--no-proxy-server", "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-gpu", "--hide-scrollbars",
    "--disable-lcd-text", "--font-render-hinting=none", "--disable-checker-imaging",
    "--disable-partial-raster",
)  # fmt: skip


@dataclass(frozen=True)
class Scene:
    """`html` in a box styled by `css`, `width` CSS pixels wide, scrolled by a share of its run."""

    html: str
    css: str
    shape: str
    width: float
    scroll: float = 0


def height_of(shape: str, width: float) -> float:
    return width * SIZES[shape][1] / SIZES[shape][0]


class Camera:
    def __init__(self, browser: webdriver.Chrome) -> None:
        self.send = browser.execute_cdp_cmd

    def shoot(self, scene: Scene) -> bytes:
        """The scene as a JPEG, drawn directly at its final size."""
        width, height = SIZES[scene.shape]
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", size)
        html = (
            f'<div style="{scene.css};overflow:hidden;transform-origin:0 0;width:{scene.width}px;'
            f"height:{height_of(scene.shape, scene.width)}px;"
            f'transform:scale({width / scene.width})">{scene.html}</div>'
        )
        call = f"show({json.dumps(html)}, {scene.scroll})"
        reply = self.send("Runtime.evaluate", {"expression": call, "awaitPromise": True})
        if "exceptionDetails" in reply:
            raise RuntimeError(f"cannot draw a design: {reply['result']}")
        shot = self.send("Page.captureScreenshot", {"format": "jpeg", "quality": 92})
        return base64.b64decode(shot["data"])


@contextmanager
def open_camera() -> Iterator[Camera]:
    driver = shutil.which("chromedriver")
    if driver is None:  # Selenium would try to download one.
        raise FileNotFoundError("designs need chromium and chromedriver")
    options = webdriver.ChromeOptions()
    for argument in ARGUMENTS:
        options.add_argument(argument)
    # Selenium would otherwise talk to its own driver through a configured proxy.
    os.environ["no_proxy"] = "localhost,127.0.0.1," + os.environ.get("no_proxy", "")
    with (
        tempfile.TemporaryDirectory() as folder,
        webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser,
    ):
        stage = Path(folder, "stage.html")  # Only a page from a file may show files.
        stage.write_text(STAGE, encoding="utf-8")
        browser.get(stage.as_uri())
        yield Camera(browser)

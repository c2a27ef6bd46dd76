"""The page, in headless Chromium. Screenshots go to build/screenshots."""

import base64
import json
import shutil
from pathlib import Path

import pytest
from helpers import PHOTO, ROOT, fovea, read_rows, serving, write
from PIL import Image
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs chromium and chromedriver"),
]

GIVE_FILE = """
const [kind, name, bytes] = arguments;
const files = new DataTransfer();
files.items.add(new File([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))], name));
document.dispatchEvent(kind === "paste" ? new ClipboardEvent(kind, { clipboardData: files })
                                        : new DragEvent(kind, { dataTransfer: files }));
"""


class Page:
    def __init__(self, browser):
        self.browser = browser

    def __getitem__(self, selector):
        return self.browser.find_element("css selector", selector)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def wait(self, holds):
        return WebDriverWait(self.browser, 20, 0.05).until(lambda _: holds())

    def settle(self, drafts):
        self.wait(lambda: len(self.all(".draft")) == drafts and not self["#status"].text)

    def give(self, kind, file):
        self.browser.execute_script(
            GIVE_FILE, kind, file.name, base64.b64encode(file.read_bytes()).decode()
        )

    def download(self, selector, name):
        self[selector].click()
        self.wait(
            lambda: (
                Path(name).exists()
                and Path(name).stat().st_size
                and not list(Path().glob("*.crdownload"))
            )
        )
        return Path(name)

    def shoot(self, name):
        write(ROOT / f"build/screenshots/{name}.png", self.browser.get_screenshot_as_png())


@pytest.fixture(scope="module")
def session():
    options = webdriver.ChromeOptions()
    # Its sandbox does not start as root. No name resolves, so it can reach only our server.
    for argument in (
        "--headless",
        "--no-sandbox",
        "--no-proxy-server",
        "--disable-dev-shm-usage",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "localhost,127.0.0.1")
        with serving() as (_, port), webdriver.Chrome(options, service) as browser:
            yield browser, f"http://127.0.0.1:{port}/"


def resize(browser, width, height):
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)


@pytest.fixture
def page(session, tmp_path):
    browser, url = session
    resize(browser, 1360, 860)
    browser.execute_cdp_cmd(
        "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)}
    )
    browser.get(url)
    page = Page(browser)
    page.wait(lambda: page.all("option"))
    yield page
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []


def test_a_picture_is_shown_in_each_view_and_by_each_model(page):
    page.shoot("welcome")
    page["#example"].click()
    page.settle(1)
    page.shoot("heat")
    looks = [page[".stage"].screenshot_as_png]
    for change in (
        lambda: page["#opacity"].send_keys(Keys.END),
        lambda: page["[value=spotlight] + span"].click(),
        lambda: (page.shoot("spotlight"), Select(page["#model"]).select_by_value("itti")),
    ):
        change()
        page.settle(1)
        looks.append(page[".stage"].screenshot_as_png)
    assert len(set(looks)) == 4


def test_regions_are_drawn_named_compared_and_downloaded(page):
    page.give("drop", PHOTO)
    page.settle(1)
    stage = page[".stage"]
    side = stage.size["width"]
    drag = ActionChains(page.browser).move_to_element_with_offset(stage, -0.17 * side, -0.39 * side)
    drag.click_and_hold().move_by_offset(0.1 * side, 0.1 * side).move_by_offset(
        0.12 * side, 0.14 * side
    ).release()
    drag.send_keys("Subject").perform()
    assert page[".tag"].text.startswith("Subject ")

    page.give("paste", ROOT / "examples/coffee.jpg")
    page.settle(2)
    page.all(".box")[1].send_keys(*[Keys.RIGHT] * 5, Keys.SHIFT, *[Keys.DOWN] * 9)
    page.shoot("drafts")
    page["tbody input"].send_keys(Keys.CONTROL, "a", Keys.NULL, "=<b>face")
    assert page[".tag"].text.startswith("=<b>face ")

    shown = read_rows(page.download("#save-table", "regions.csv"))
    done = fovea("regions", PHOTO, ROOT / "examples/coffee.jpg", "--regions=regions.csv", "--json")
    found = [json.loads(line)["regions"][0] for line in done.stdout.splitlines()]
    assert [row["name"] for row in shown] == ["'=<b>face"] * 2 and found[0]["name"] == "=<b>face"
    assert [float(row["attention"]) for row in shown] == pytest.approx(
        [r["attention"] for r in found], abs=1e-3
    )
    assert page["tbody td b"].text == f"{found[0]['attention']:.0%}" and found[0]["lift"] > 3

    assert "&lt;b&gt;face" in page.download(".save-report", "astronaut-report.html").read_text()
    assert Image.open(page.download(".save-view", "astronaut-heat.png")).size == (512, 512)
    assert Image.open(page.download(".crops :nth-child(3)", "astronaut-9x16.jpg")).size == (
        288,
        512,
    )


def test_it_works_by_keyboard_on_a_narrow_screen(page):
    def tab_to(selector, key=Keys.TAB):
        for _ in range(40):
            if page.browser.switch_to.active_element == page[selector]:
                return page[selector]
            ActionChains(page.browser).send_keys(key).perform()
        pytest.fail(f"Tab does not reach {selector}")

    resize(page.browser, 360, 1300)
    page["#files"].send_keys(str(ROOT / "examples/cat.jpg"))
    page.settle(1)
    tab_to("#add-region").send_keys(Keys.ENTER)
    ActionChains(page.browser).send_keys("eyes").perform()
    before = page["tbody td"].text
    tab_to(".box").send_keys(*[Keys.LEFT] * 15)
    assert page[".tag"].text.startswith("eyes") and page["tbody td"].text != before
    page.shoot("narrow")
    assert page.browser.execute_script("return document.documentElement.scrollWidth") <= 360
    page[".box"].send_keys(Keys.DELETE)
    assert page["#regions-title"].text == "Hot spots"


def test_a_file_that_is_no_picture_is_named_and_nothing_is_lost(page):
    page.give("drop", PHOTO)
    page.settle(1)
    page.give("drop", ROOT / "README.md")
    page.wait(lambda: "README.md: not a picture" in page["#status"].text)
    assert len(page.all(".draft")) == 1 and "photographs" in page["footer"].text

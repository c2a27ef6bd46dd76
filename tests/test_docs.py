"""The manual: its examples run, its links lead somewhere, and benchmarks rewrite their figures."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import FOVEA, PHOTO, ROOT, make_data_set, serving, write
from PIL import Image

PAGES = sorted(ROOT.glob("docs/*.md"))
SPEED_PAGE = "Before.\n<!-- a -->\nold\n<!-- /a -->\n<!-- a-b -->\nother\n<!-- /a-b -->\nAfter.\n"


def blocks(page, language):
    found = re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S
    )
    assert found
    return found


def run(*command, **more):
    paths = {
        "PATH": f"{FOVEA.parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "build/cmake/python"),
    }
    done = subprocess.run(
        command,
        env=os.environ | paths | {"no_proxy": "127.0.0.1"} | more,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def files(in_scratch_folder, photo):
    """The files that the examples name."""
    for name in ("photo.jpg", "photos/photo.jpg"):
        write(name, PHOTO.read_bytes())
    for name, height in (("a.png", 800), ("b.png", 800), ("page.png", 2400)):
        picture = Image.new("RGB", (1280, height), "white")
        picture.paste(photo, (700, 200))
        picture.save(name)
    make_data_set("study", photo, count=5)


@pytest.mark.parametrize("page", ["cropping.md", "design-checks.md", "reliability.md"])
def test_commands(page):
    if page == "design-checks.md":
        write("boxes.csv", *blocks(page, "csv"))
    for block in blocks(page, "sh"):
        assert run("sh", "-ec", block, SLURM_ARRAY_TASK_ID="0")


def test_the_readmes_commands():
    Path("examples").symlink_to(ROOT / "examples")
    Path("build").mkdir()
    commands = re.findall(r"^fovea .*", "".join(blocks("../README.md", "sh")), re.M)
    run("sh", "-ec", "\n".join(commands))
    for name in ("out/overlay/astronaut.jpg", "crops/9x16/rocket.jpg", "check.html"):
        assert Path("build", name).exists()


def test_requests():
    start, *requests = blocks("http.md", "sh")
    assert start.startswith("fovea serve")
    with serving() as (_, port):
        for block in requests:
            run("sh", "-ec", block.replace(":8470", f":{port}").replace("curl", "curl --fail"))
    assert Image.open("map.png").size == (512, 512) and Image.open("thumb.jpg").size == (256, 256)


@pytest.mark.plain_build
def test_python():
    run(sys.executable, "-c", "\n".join(blocks("python.md", "python")))


@pytest.mark.plain_build
def test_the_cpp_example_is_the_one_that_is_built():
    (shown,) = blocks("cpp.md", "cpp")
    source = re.sub(r"\s+", " ", (ROOT / "examples/tour.cc").read_text())
    assert re.sub(r"\s+", " ", shown) in source
    assert "kept" in run(ROOT / "build/cmake/example-tour")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["cr"], "crop"),
        (["data", "im"], "import"),
        (["crop", "a.jpg", "--as"], "--aspect"),
        pytest.param(["train", "--data-"], "--data-root", marks=pytest.mark.trainer),
        (["predict", "--model", "be"], "best"),
    ],
)
def test_bash_completes(words, expected):
    script = 'source "$0"; COMP_WORDS=(fovea "$@"); COMP_CWORD=$#; _fovea; echo "${COMPREPLY[@]}"'
    assert (
        run("bash", "-c", script, ROOT / "packaging/completions/fovea.bash", *words)
        == f"{expected}\n"
    )


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page",
    [*PAGES, *sorted(ROOT.glob("*.md")), ROOT / "examples/README.md"],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((docs/.*?)\)", (ROOT / "README.md").read_text(), re.M)
    assert sorted(ROOT / name for name in listed) == PAGES


def publish(name, output, docs="."):
    command = [sys.executable, ROOT / "bench/pages.py", name, "--docs", docs]
    return subprocess.run(command, input=output, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("| ms |\n|---|\n| \\1 |\n", "| ms |\n|---|\n| \\1 |"),
        ("  ms\n 1.5\n", "```text\n  ms\n 1.5\n```"),
    ],
    ids=["table", "text"],
)
def test_a_benchmark_rewrites_only_its_own_block(output, shown):
    Path("speed.md").write_text(SPEED_PAGE)
    for _ in range(2):
        done = publish("a", output)
        assert done.returncode == 0, done.stderr
        (cpu,) = re.findall(r"^CPU: .+, \d+ cores?\b.*", done.stdout, re.M)
        assert Path("speed.md").read_text() == SPEED_PAGE.replace("old", f"\n{shown}\n\n{cpu}\n")


@pytest.mark.parametrize(
    ("page", "output", "reason"),
    [
        (SPEED_PAGE, "\n", "printed nothing"),
        (SPEED_PAGE.replace("<!-- a -->", ""), "1.5", "0 do"),
        (SPEED_PAGE.replace("<!-- /a -->", ""), "1.5", "must be <!-- /a -->"),
        (SPEED_PAGE.replace("<!-- /a -->", "") + "<!-- /a -->", "1.5", "must be <!-- /a -->"),
    ],
    ids=["no output", "no block", "no end", "another block inside"],
)
def test_a_page_is_kept_when_its_block_cannot_be_written(page, output, reason):
    Path("speed.md").write_text(page)
    done = publish("a", output)
    assert done.returncode == 1 and reason in done.stderr
    assert output.strip() in done.stdout
    assert Path("speed.md").read_text() == page


def test_each_block_of_figures_stands_once_and_is_closed():
    markers = re.findall(r"<!-- (\S+) -->", "".join(page.read_text() for page in PAGES))
    names = markers[::2]
    assert names and len(set(names)) == len(names)
    assert markers[1::2] == [f"/{name}" for name in names]

"""Puts a benchmark's figures into the manual, between <!-- NAME --> and <!-- /NAME -->.

Benchmarks in Python call publish(). Others pipe their output into `pages.py NAME`.
"""

import argparse
import os
import platform
import re
import sys
from collections.abc import Iterable
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
CPUINFO = Path("/proc/cpuinfo")
# The instruction sets that decide a network's precision and speed, with their flags in CPUINFO.
INSTRUCTION_SETS = {
    "AVX2": {"avx2"},
    "VNNI": {"avx512_vnni", "avx_vnni"},
    "BF16": {"avx512_bf16"},
    "AMX": {"amx_int8"},
}


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def describe_cpu() -> str:
    """Such as "AMD EPYC, 2 cores, AVX2, VNNI"."""
    text = CPUINFO.read_text() if CPUINFO.exists() else ""
    fields = dict(re.findall(r"^(model name|flags)\s*: (.*)$", text, re.MULTILINE))
    flags = set(fields.get("flags", "").split())
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return ", ".join(
        [
            fields.get("model name", platform.machine()).strip(),
            "1 core" if cores == 1 else f"{cores} cores",
            *(name for name, any_of in INSTRUCTION_SETS.items() if flags & any_of),
        ]
    )


def publish(name: str, *paragraphs: str, docs: Path = DOCS) -> None:
    """Prints the Markdown paragraphs, and replaces the block `name` with them and the CPU."""
    content = "\n\n".join([*paragraphs, f"CPU: {describe_cpu()}."])
    print(content, flush=True)  # First, so that a missing marker does not lose a long run.
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    pages = [page for page in docs.glob("*.md") if start in page.read_text("utf-8")]
    if len(pages) != 1:
        sys.exit(f"{docs}: one page must hold {start}, and {len(pages)} do.")
    (page,) = pages
    before, _, rest = page.read_text("utf-8").partition(start)
    old, found, after = rest.partition(end)
    if not found or "<!--" in old:
        sys.exit(f"{page}: the marker after {start} must be {end}.")
    page.write_text(f"{before}{start}\n\n{content}\n\n{end}{after}", "utf-8")
    print(f"Updated {name} in {page}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="of the block")
    parser.add_argument("--docs", type=Path, default=DOCS)
    arguments = parser.parse_args()

    output = sys.stdin.read().strip("\n")
    if not output.strip():
        sys.exit(f"The benchmark printed nothing, so {arguments.name} keeps its figures.")
    if not output.startswith("|"):  # Not a Markdown table, so its columns need a fixed width.
        output = f"```text\n{output}\n```"
    publish(arguments.name, output, docs=arguments.docs)


if __name__ == "__main__":
    main()

"""Runs a whole process, and measures it."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
FOVEA = HERE.parent / "build/bin/fovea"

type Command = Sequence[str | Path]


@dataclass
class Run:
    seconds: float
    peak_mb: float
    output: str


# A child starts with its parent's peak memory, so a small process starts it.
STARTER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_maxrss}", end="")
sys.exit(status != 0)
"""


def run(command: Command) -> Run:
    """Exits if the command fails."""
    starter: Command = [sys.executable, "-Sc", STARTER]
    done = subprocess.run([*starter, *command], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed: {done.stderr}")
    output, _, figures = done.stdout.rpartition("\n")
    seconds, kibibytes = map(float, figures.split())
    return Run(seconds, kibibytes * 1024 / 1e6, output)

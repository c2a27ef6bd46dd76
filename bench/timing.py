"""Times processes and calls, and compares them. The variable FOVEA names another build."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
FOVEA = HERE.parent / os.environ.get("FOVEA", "build/bin/fovea")

type Command = Sequence[str | Path]


@dataclass
class Run:
    seconds: float
    peak_mb: float = 0
    output: str = ""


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


def run_afresh(command: Command) -> Run:
    """In a scratch working folder, without the `out` that an earlier run left there."""
    shutil.rmtree("out", ignore_errors=True)
    return run(command)


def run_into(out: Path, command: Command, pattern: str, count: int) -> Run:
    """With the new folder `out` as its last argument, where it must write `count` files."""
    out.mkdir()
    done = run([*command, out])
    if len(list(out.rglob(pattern))) != count:
        sys.exit(f"{command[0]} did not write {count} of {pattern}.")
    shutil.rmtree(out)
    return done


def run_self_timed(command: Command) -> Run:
    """For a peer that prints its own seconds, so that it is not charged for starting."""
    done = run(command)
    return Run(float(done.output), done.peak_mb)


def call[*Arguments](work: Callable[[*Arguments], object], *arguments: *Arguments) -> Run:
    start = time.perf_counter()
    work(*arguments)
    return Run(time.perf_counter() - start)


@dataclass
class Turns:
    rounds: list[dict[str, Run]]

    def seconds(self, name: str) -> float:
        return statistics.median(runs[name].seconds for runs in self.rounds)

    def ratio(self, name: str, peer: str) -> float:
        return statistics.median(runs[name].seconds / runs[peer].seconds for runs in self.rounds)

    def peak_mb(self, name: str) -> float:
        return max(runs[name].peak_mb for runs in self.rounds)

    def peaks(self, name: str, peer: str) -> str:
        return f"{self.peak_mb(name):,.0f} / {self.peak_mb(peer):,.0f} MB"

    def cells(self, name: str, peer: str) -> list[str]:
        """Both times, and their ratio."""
        times = [milliseconds(self.seconds(own)) for own in (name, peer)]
        return [*times, f"{self.ratio(name, peer):.2f}"]

    def cell(self, name: str, peer: str) -> str:
        """Such as "0.42 (13 ms)"."""
        return f"{self.ratio(name, peer):.2f} ({milliseconds(self.seconds(name))})"


def take_turns(work: Mapping[str, Callable[[], Run]], rounds: int, warm_ups: int = 1) -> Turns:
    """Each runs once in a round, so that a slow spell of the machine falls on all."""
    taken = [{name: own() for name, own in work.items()} for _ in range(warm_ups + rounds)]
    return Turns(taken[warm_ups:])


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{1 if seconds < 0.01 else 0}f} ms"


def parser_with_rounds(description: str | None, rounds: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rounds", type=int, default=rounds)
    return parser

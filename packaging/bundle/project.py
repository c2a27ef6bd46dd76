"""The checkout, and what pyproject.toml says of it."""

import platform
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
STEM = f"{PROJECT['name'].replace('-', '_')}-{PROJECT['version']}"
MACHINE = platform.machine()
GLIBC = "2.28"  # The oldest that it runs on.

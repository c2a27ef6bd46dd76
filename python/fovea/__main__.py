"""`python -m fovea` runs the command."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    program = Path(__file__).with_name("bin") / "fovea"
    os.execv(
        program if program.exists() else Path(sys.prefix, "bin/fovea"), ["fovea", *sys.argv[1:]]
    )

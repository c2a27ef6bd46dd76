"""Times a step of `fovea train` beside the same network in PyTorch, on one and two threads."""

import sys
import tempfile
from functools import partial
from importlib.metadata import version
from pathlib import Path

import exports
from pages import publish, table
from pictures import photograph
from timing import FOVEA, HERE, Command, Run, parser_with_rounds, run, run_self_timed, take_turns

WARM_UP_STEPS = 3
RECIPE = """batch = 8
weight_decay = 0.01
checkpoint_every = 1000
[network]
backbone = "mobilenetv4_conv_small"
[[data]]
name = "study"
repeats = 2  # 40 samples, so that every batch is full.
[[stage]]
name = "all"
steps = {steps}
rates = {{ backbone = 1e-4, decoder = 1e-4, output = 1e-4 }}
"""


def write_study(data: Path) -> None:
    (data / "images").mkdir(parents=True)
    picture = photograph((exports.WIDTH, exports.HEIGHT))
    for number, name in enumerate(exports.PICTURES):
        picture.rotate(number).save(data / "images" / name, quality=90)
    (data / "fixations.csv").write_text("\n".join(exports.plain_table(5 * len(exports.PICTURES))))


def train(data: Path, threads: int, steps: int) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        recipe, model = Path(scratch, "recipe.toml"), Path(scratch, "model.safetensors")
        recipe.write_text(RECIPE.format(steps=steps))
        options = [f"--data-root={data.parent}", f"--threads={threads}", "--device=cpu"]
        return run([FOVEA, "train", recipe, "-o", model, *options])


def step(data: Path, threads: int, steps: int) -> Run:
    """From the difference of two runs, in which starting and saving cancel."""
    short, long = (train(data, threads, WARM_UP_STEPS + more) for more in (0, steps))
    return Run((long.seconds - short.seconds) / steps, long.peak_mb)


def main() -> None:
    parser = parser_with_rounds(__doc__, 3)
    parser.add_argument("--steps", type=int, default=15, help="how many to time")
    arguments = parser.parse_args()
    steps = arguments.steps

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "study")
        write_study(data)
        for threads in (1, 2):
            numbers = map(str, (threads, WARM_UP_STEPS, steps))
            peer: Command = [sys.executable, HERE / "pytorch_peer.py", data, *numbers]
            work = {
                "fovea": partial(step, data, threads, steps),
                "PyTorch": partial(run_self_timed, peer),
            }
            turns = take_turns(work, arguments.rounds, warm_ups=0)
            rows.append([str(threads), *turns.cells(*work), turns.peaks(*work)])
    header = ["Threads", "fovea", "PyTorch", "Times PyTorch's", "Peak memory, fovea / PyTorch"]
    note = f"PyTorch {version('torch')}; medians of {arguments.rounds} rounds of {steps} steps."
    publish("training", table(header, rows), note)


if __name__ == "__main__":
    main()

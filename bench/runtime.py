"""Times a network on oneDNN beside ONNX Runtime, on the graph that `fovea export` writes."""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization
from pages import publish, table
from timing import FOVEA, HERE, Command, run

SECONDS = 0.4
THREADS = (1, 2)
# What follows fovea's name in a row, and the oneDNN setting that the row runs under.
INSTRUCTION_LIMITS = {"": "ALL", ", held to AVX2": "AVX2"}


class Pictures:
    """The examples, as ONNX Runtime's calibration reads them."""

    def __init__(self, size: tuple[int, int]) -> None:
        files = sorted((HERE.parent / "examples").glob("*.jpg"))
        scaled = [cv2.resize(cv2.imread(str(file)), size)[..., ::-1] for file in files]
        self.left = [(p.transpose(2, 0, 1)[None] / 255).astype(np.float32) for p in scaled]

    def get_next(self) -> dict[str, np.ndarray] | None:
        return {"image": self.left.pop()} if self.left else None


def export(model: str, folder: Path) -> tuple[dict[str, Path], np.ndarray]:
    """The files in fp32 and int8, and an input. Like fovea's network, they end at the grid."""
    whole, fp32, int8 = (folder / f"{name}.onnx" for name in ("whole", "fp32", "int8"))
    run([FOVEA, "export", "--model", model, "-o", whole])
    onnx.utils.extract_model(str(whole), str(fp32), ["image"], ["grid"])
    height, width = onnxruntime.InferenceSession(fp32).get_inputs()[0].shape[2:]
    quantization.quantize_static(
        fp32,
        int8,
        Pictures((width, height)),
        quant_format=quantization.QuantFormat.QOperator,
        per_channel=True,
        activation_type=quantization.QuantType.QUInt8,
    )
    return {"fp32": fp32, "int8": int8}, Pictures((width, height)).left[0]


def runtime_ms(file: Path, picture: np.ndarray, threads: int) -> float:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(file, options)
    times: list[float] = []
    while sum(times[1:]) < SECONDS:  # The first run warms up.
        start = time.perf_counter()
        session.run(None, {"image": picture})
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[1:])


def own_ms(model: str) -> dict[str, list[float]]:
    """For each of fovea's rows, the network's times on THREADS."""
    times = {}
    for suffix, limit in INSTRUCTION_LIMITS.items():
        for precision in ("fp32", "auto"):
            bench: Command = ["env", f"ONEDNN_MAX_CPU_ISA={limit}", FOVEA, "bench", "--json"]
            options = [f"--precision={precision}", "--threads=2", f"--seconds={SECONDS}"]
            own = json.loads(run([*bench, "--model", model, *options]).output)
            name = f"fovea, {own['precision']}{suffix}"
            times[name] = [own["network_ms"], own["network_threads_ms"]]
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()

    rounds: list[dict[str, list[float]]] = []
    with tempfile.TemporaryDirectory() as scratch:
        files, picture = export(arguments.model, Path(scratch))
        # They take turns, so that a slow spell of the machine falls on all.
        for _ in range(arguments.rounds):
            times = {
                f"ONNX Runtime, {name}": [runtime_ms(file, picture, n) for n in THREADS]
                for name, file in files.items()
            }
            rounds.append(times | own_ms(arguments.model))

    rows = []
    for name in rounds[0]:
        row = [name]
        for i in range(len(THREADS)):
            ratios = [times["ONNX Runtime, fp32"][i] / times[name][i] for times in rounds]
            row.append(f"{statistics.median(times[name][i] for times in rounds):.2f} ms")
            row.append(f"{statistics.median(ratios):.2f}")
        rows.append(row)
    figures = table(
        ["Runtime", "One thread", "Times as fast", "Two threads", "Times as fast"], rows
    )
    method = f"ONNX Runtime {onnxruntime.__version__}; medians of {len(rounds)} rounds."
    if arguments.model == "default":
        publish("runtime", figures, method)
    else:  # The manual's table is of `default`.
        print(figures, method, sep="\n\n")


if __name__ == "__main__":
    main()

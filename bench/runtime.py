"""Times a network beside OpenVINO and ONNX Runtime, on the graph that `fovea export` writes."""

import argparse
import json
import math
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime
import openvino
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
    """The files in floats and int8, and an input. Like fovea's network, they end at the grid."""
    whole, floats, int8 = (folder / f"{name}.onnx" for name in ("whole", "floats", "int8"))
    run([FOVEA, "export", "--model", model, "--for=1024x768", "-o", whole])
    onnx.utils.extract_model(str(whole), str(floats), ["image"], ["grid"])
    height, width = onnxruntime.InferenceSession(floats).get_inputs()[0].shape[2:]
    quantization.quantize_static(
        floats,
        int8,
        Pictures((width, height)),
        quant_format=quantization.QuantFormat.QDQ,
        per_channel=True,
        activation_type=quantization.QuantType.QUInt8,
        op_types_to_quantize=["Conv", "MatMul", "Add", "Mul"],
    )
    return {"floats": floats, "int8": int8}, Pictures((width, height)).left[0]


def median_ms(work: Callable[[], object]) -> float:
    times: list[float] = []
    while sum(times[1:]) < SECONDS:  # The first run warms up.
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[1:])


def runtime_ms(file: Path, picture: np.ndarray, threads: int) -> float:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(file, options)
    return median_ms(lambda: session.run(None, {"image": picture}))


def openvino_ms(file: Path, picture: np.ndarray, threads: int) -> float:
    """In the precision that it chooses, which is bf16 where the CPU has that."""
    settings = {
        "INFERENCE_NUM_THREADS": threads,
        "PERFORMANCE_HINT": "LATENCY",
        "ENABLE_CPU_PINNING": False,
    }
    request = openvino.Core().compile_model(file, "CPU", settings).create_infer_request()
    request.set_input_tensor(openvino.Tensor(np.ascontiguousarray(picture)))
    return median_ms(request.infer)


PEERS = {"OpenVINO": openvino_ms, "ONNX Runtime": runtime_ms}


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


def count_multiply_adds(file: Path) -> int:
    """Of the convs."""
    graph = onnx.shape_inference.infer_shapes(onnx.load(file)).graph
    kernels = {tensor.name: math.prod(tensor.dims) for tensor in graph.initializer}
    cells = {
        value.name: math.prod(side.dim_value for side in value.type.tensor_type.shape.dim[2:])
        for value in graph.value_info
    }
    convs = [node for node in graph.node if node.op_type == "Conv"]
    return sum(kernels[node.input[1]] * cells[node.output[0]] for node in convs)


def describe_efficiency(file: Path, ms: float) -> list[str]:
    """Nothing on a CPU whose peak is not measured."""
    peak = float(run([FOVEA.with_name("bench-peak")]).output)
    work = count_multiply_adds(file)
    if peak == 0:
        return []
    return [
        f"Its convs have {work / 1e6:.0f} million multiply-adds, and a core does at most"
        f" {peak / 1e9:.0f} billion a second in int8. With its input and output stages,"
        f" fovea reaches {1000 * work / ms / peak:.0%} of that."
    ]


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
                f"{peer}, {name}": [measure(file, picture, n) for n in THREADS]
                for peer, measure in PEERS.items()
                for name, file in files.items()
            }
            rounds.append(times | own_ms(arguments.model))
        efficiency = []
        if arguments.model == "default":
            own = statistics.median(times["fovea, int8"][0] for times in rounds)
            efficiency = describe_efficiency(files["floats"], own)

    rows = []
    for name in rounds[0]:
        row = [name]
        for i in range(len(THREADS)):
            fastest = [
                min(ms[i] for row, ms in times.items() if "fovea" not in row) for times in rounds
            ]
            ratios = [peer / times[name][i] for peer, times in zip(fastest, rounds, strict=True)]
            row.append(f"{statistics.median(times[name][i] for times in rounds):.2f} ms")
            row.append(f"{statistics.median(ratios):.2f}")
        rows.append(row)
    figures = table(
        ["Runtime", "One thread", "Times as fast", "Two threads", "Times as fast"], rows
    )
    versions = (
        f"OpenVINO {openvino.__version__.split('-')[0]}, ONNX Runtime {onnxruntime.__version__}"
    )
    method = f"{versions}; medians of {len(rounds)} rounds."
    if arguments.model in ("default", "best"):
        publish(f"runtime-{arguments.model}", figures, *efficiency, method)
    else:
        print(figures, method, sep="\n\n")


if __name__ == "__main__":
    main()

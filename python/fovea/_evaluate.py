from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _core
from ._errors import wrong
from ._model import Model, Name, as_model

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

Function: TypeAlias = "Callable[[NDArray[np.uint8]], ArrayLike]"
Kind: TypeAlias = Literal["maps", "densities", "log_densities"]


def evaluate(
    data: Name,
    *models: "Name | Model | Function",
    gives: Kind = "maps",
    protocol: Literal["tuebingen", "mit"] = "tuebingen",
    metrics: Sequence[str] = (),
    threads: int = 0,
    skip_seen: bool = False,
    ground_truth: Literal["fixations", "maps"] | None = None,
) -> dict[str, Any]:
    """Scores models on a data set, and returns what `fovea eval --json` prints.

    A function takes a picture, as height x width x 3 bytes of RGB, and returns a map of any size.
    `gives` says what those are, as the command's --maps, --densities and --log-densities do.
    `skip_seen` leaves out the pictures that any of the models was trained on.
    `ground_truth` chooses for a set that has both. By default it is the fixations.
    """
    import json  # These are here so that `import fovea` stays quick.
    import threading

    from ._callbacks import checked

    if gives not in ("maps", "densities", "log_densities"):
        raise wrong(f"gives is {gives!r}. Give maps, densities or log_densities.")
    lock = threading.Lock()
    scorers = [
        (getattr(model, "__name__", type(model).__name__), checked(model, gives, lock))
        if callable(model)
        else (as_model(model).name, as_model(model)._predictor)
        for model in models or ["default"]
    ]
    names = metrics.split(",") if isinstance(metrics, str) else metrics
    result: dict[str, Any] = json.loads(
        _core.evaluate(
            data,
            scorers,
            gives != "maps",
            _core.Protocol.parse(protocol),
            [_core.Metric.parse(name) for name in names],
            threads,
            skip_seen,
            _core.GroundTruth.parse(ground_truth) if ground_truth else None,
        )
    )
    return result

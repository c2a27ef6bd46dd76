"""Calls a user's function while scoring, and checks what it gives."""

import threading
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ._errors import wrong
from ._evaluate import Function, Kind


def checked(
    function: Function, kind: Kind, lock: threading.Lock
) -> Callable[[NDArray[np.uint8], str], NDArray[np.float64]]:
    def estimate(picture: NDArray[np.uint8], name: str) -> NDArray[np.float64]:
        with lock:  # Few models are safe to call from several threads.
            values = np.array(function(picture), np.float64, order="C")
        if values.ndim > 2:
            values = values.squeeze()
        if values.ndim != 2 or values.size == 0:
            raise wrong(
                f"{name}: the function gave the shape {values.shape}. Return height x width."
            )
        if kind == "log_densities":
            values = np.exp(values - values.max())
        if not np.isfinite(values).all():
            raise wrong(f"{name}: the function gave NaN or infinity. Return finite values.")
        if kind == "densities" and values.min() < 0:
            raise wrong(
                f'{name}: a density has no negative values. Give gives="log_densities" or "maps".'
            )
        return values

    return estimate

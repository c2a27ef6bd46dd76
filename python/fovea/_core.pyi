from collections.abc import Callable, Sequence
from os import PathLike

import numpy as np
from numpy.typing import NDArray

class Image:
    @staticmethod
    def open(file: str | PathLike[str], max_megapixels: float, /) -> Image: ...
    @staticmethod
    def from_bytes(content: bytes, max_megapixels: float, /) -> Image: ...
    @staticmethod
    def from_pixels(pixels: NDArray[np.uint8], /) -> Image: ...

class Predictor:
    @staticmethod
    def load(model: str, precision: str, backbone: str, /) -> Predictor: ...
    def density(self, image: Image, threads: int, /) -> NDArray[np.float32]: ...
    def crop(
        self,
        image: Image,
        aspects: Sequence[str],
        sizes: Sequence[str],
        zoom: bool,
        keep: Sequence[str],
        threads: int,
        /,
    ) -> str: ...
    def regions(
        self, image: Image, boxes: Sequence[str], viewport: str | None, threads: int, /
    ) -> str: ...

def evaluate(
    data: str | PathLike[str],
    scorers: Sequence[
        tuple[str, Predictor | Callable[[NDArray[np.uint8], str], NDArray[np.float64]]]
    ],
    densities: bool,
    protocol: str,
    metrics: Sequence[str],
    threads: int,
    skip_seen: bool,
    ground_truth: str,
    /,
) -> str: ...
def models() -> str: ...

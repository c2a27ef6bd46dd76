from collections.abc import Callable, Sequence
from enum import Enum
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

class _Named:
    @classmethod
    def parse(cls, text: str, /) -> Self: ...

class Precision(_Named): ...
class Protocol(_Named): ...
class Metric(_Named): ...
class GroundTruth(_Named): ...

class ChannelOrder(Enum):
    grey = ...
    rgb = ...
    bgr = ...
    rgba = ...

class Size(_Named):
    @staticmethod
    def of(width: float, height: float, /) -> Size: ...

class Box(_Named):
    x: int
    y: int
    width: int
    height: int
    @staticmethod
    def of(x: float, y: float, width: float, height: float, /) -> Box: ...

class CropShape:
    @staticmethod
    def from_ratio(width: float, height: float, /) -> CropShape: ...
    @staticmethod
    def from_size(size: Size, /) -> CropShape: ...
    @staticmethod
    def parse_ratio(text: str, /) -> CropShape: ...
    @staticmethod
    def parse_size(text: str, /) -> CropShape: ...

class SaveOptions:
    def __init__(self, quality: int, progressive: bool, lossless: bool, strip: bool, /) -> None: ...

class CropOptions:
    @staticmethod
    def of(
        shapes: Sequence[CropShape],
        enlarge: bool,
        zoom: bool,
        keep: Sequence[Box],
        pad: bool,
        format: str,
        save: SaveOptions,
        background: str,
        /,
    ) -> CropOptions: ...

class Crop:
    box: Box
    attention: float
    is_cut: bool
    is_padded: bool
    def css(self) -> str: ...

class Head:
    box: Box
    score: float

class Region:
    name: str
    box: Box
    attention: float
    lift: float

class Screen:
    box: Box
    attention: float
    regions: list[Region]

class ModelInfo:
    name: str
    description: str
    parameters: int
    ready: bool
    file: Path
    user_trained: bool
    training: str

class Image:
    @staticmethod
    def open(file: str | PathLike[str], max_megapixels: float, /) -> Image: ...
    @staticmethod
    def from_bytes(content: bytes, max_megapixels: float, /) -> Image: ...
    @staticmethod
    def from_view(pixels: NDArray[np.uint8], order: ChannelOrder, /) -> Image: ...

class Predictor:
    @staticmethod
    def load(model: str, precision: Precision, backbone: str, /) -> Predictor: ...
    def density(self, image: Image, threads: int, /) -> NDArray[np.float32]: ...
    def crop(
        self, image: Image, options: CropOptions, with_pixels: bool, threads: int, /
    ) -> list[tuple[Crop, NDArray[np.uint8] | None, bytes | None]]: ...
    def heads(self, image: Image, threads: int, /) -> list[Head]: ...
    def regions(
        self, image: Image, boxes: Sequence[tuple[str, Box]], viewport: Size | None, threads: int, /
    ) -> tuple[list[Region], list[Screen]]: ...

def evaluate(
    data: str | PathLike[str],
    scorers: Sequence[
        tuple[str, Predictor | Callable[[NDArray[np.uint8], str], NDArray[np.float64]]]
    ],
    densities: bool,
    protocol: Protocol,
    metrics: Sequence[Metric],
    threads: int,
    skip_seen: bool,
    ground_truth: GroundTruth | None,
    /,
) -> str: ...
def models() -> list[ModelInfo]: ...
def round_to_levels(
    values: NDArray[np.float32], scale: float, levels: NDArray[np.uint8], /
) -> None: ...

import functools
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._pictures import Picture, as_image

Box: TypeAlias = Sequence[float]  # x, y, width, height
Pair: TypeAlias = str | tuple[float, float]  # "9:16", "256x256" or (9, 16)
Pairs: TypeAlias = Pair | Sequence[Pair]
Name: TypeAlias = str | os.PathLike[str]


class Share(TypedDict):
    x: int
    y: int
    width: int
    height: int
    attention: float


class Crop(Share):
    object_position: str


class Region(Share):
    name: str
    lift: float


class Screen(Share):
    regions: list[Region]


class ModelInfo(TypedDict):
    name: str
    description: str
    parameters: int
    ready: bool
    training: str
    user_trained: bool


def models() -> list[ModelInfo]:
    """What `fovea models` lists."""
    listed: list[ModelInfo] = json.loads(_core.models())
    return listed


def _texts(pairs: Any, between: str) -> list[str]:
    if isinstance(pairs, str):
        return [pairs]
    if len(pairs) > 0 and not isinstance(pairs[0], str | Sequence):
        return [between.join(map(str, pairs))]
    return [text for pair in pairs for text in _texts(pair, between)]


class Model:
    """A loaded model. Threads may share one, and it is pickled as its name or its file's path.

    `threads` are for one picture, and 0 is every core. Give 1 where there are several workers.
    A file with more than `max_megapixels` is refused before it is decoded.
    """

    def __init__(
        self,
        name: Name = "default",
        *,
        precision: Literal["auto", "fp32", "bf16", "int8"] = "auto",
        backbone: Name | None = None,
        threads: int = 0,
        max_megapixels: float = 500,
    ) -> None:
        self.name = os.fspath(name)
        is_file = Path(name).is_file() and all(self.name != model["name"] for model in models())
        folder = str(Path(backbone).absolute()) if backbone else ""
        self._source = (str(Path(name).absolute()) if is_file else self.name, precision, folder)
        self._threads = threads
        self._max_megapixels = max_megapixels
        self._predictor = _core.Predictor.load(*self._source)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_predictor"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._predictor = _core.Predictor.load(*self._source)

    def __repr__(self) -> str:
        return f"Model({self.name!r})"

    def predict(self, picture: Picture) -> NDArray[np.float32]:
        """For each pixel, the chance that a fixation lands on it: height x width, summing to 1."""
        return self._predictor.density(as_image(picture, self._max_megapixels), self._threads)

    def crop(
        self,
        picture: Picture,
        aspect: Pairs = (),
        size: Pairs = (),
        *,
        zoom: bool = False,
        keep: Box | Sequence[Box] = (),
    ) -> list[Crop]:
        """A box for each aspect, and then for each size, as `fovea crop` finds them."""
        shapes = _texts(aspect, ":"), _texts(size, "x")
        line = self._predictor.crop(
            as_image(picture, self._max_megapixels), *shapes, zoom, _texts(keep, ","), self._threads
        )
        crops: list[Crop] = json.loads(line)["crops"]
        return crops

    def regions(self, picture: Picture, regions: Mapping[str, Box] | None = None) -> list[Region]:
        """The share of attention in each named box, or else in the hot spots."""
        found: list[Region] = self._measure(picture, regions, None)["regions"]
        return found

    def screens(
        self, picture: Picture, viewport: Pair, regions: Mapping[str, Box] | None = None
    ) -> list[Screen]:
        """The same for each screen of a long page."""
        found: list[Screen] = self._measure(picture, regions, _texts(viewport, "x")[0])["screens"]
        return found

    def _measure(
        self, picture: Picture, regions: Mapping[str, Box] | None, viewport: str | None
    ) -> Any:
        boxes = [f"{name}={','.join(map(str, box))}" for name, box in (regions or {}).items()]
        return json.loads(
            self._predictor.regions(
                as_image(picture, self._max_megapixels), boxes, viewport, self._threads
            )
        )


@functools.lru_cache(maxsize=4)
def _loaded(name: str, stamp: object) -> Model:
    return Model(name)


def as_model(model: Name | Model) -> Model:
    """Keeps the last few that were named, and loads a file again when it has changed."""
    if isinstance(model, Model):
        return model
    stat = Path(model).stat() if Path(model).is_file() else None
    return _loaded(os.fspath(model), stat and (stat.st_ino, stat.st_mtime_ns))


def predict(picture: Picture, model: Name | Model = "default") -> NDArray[np.float32]:
    """See Model.predict."""
    return as_model(model).predict(picture)


def crop(
    picture: Picture,
    aspect: Pairs = (),
    size: Pairs = (),
    *,
    zoom: bool = False,
    keep: Box | Sequence[Box] = (),
    model: Name | Model = "default",
) -> list[Crop]:
    """See Model.crop."""
    return as_model(model).crop(picture, aspect, size, zoom=zoom, keep=keep)


def regions(
    picture: Picture, regions: Mapping[str, Box] | None = None, model: Name | Model = "default"
) -> list[Region]:
    """See Model.regions."""
    return as_model(model).regions(picture, regions)

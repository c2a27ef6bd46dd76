import functools
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Unpack

from . import _core, _values
from ._pictures import Picture, as_image
from ._values import Box, Crop, CropOptions, Head, ModelInfo, Pair, Pairs, Region, Screen

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Name: TypeAlias = str | os.PathLike[str]


def models() -> list[ModelInfo]:
    """What `fovea models` lists."""
    return [_values.from_model_info(model) for model in _core.models()]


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
        is_file = os.path.isfile(name) and all(self.name != model["name"] for model in models())
        folder = os.path.join(os.getcwd(), backbone) if backbone else ""
        self._source = (
            os.path.join(os.getcwd(), name) if is_file else self.name,
            precision,
            folder,
        )
        self._threads = threads
        self._max_megapixels = max_megapixels
        self._load()

    def _load(self) -> None:
        model, precision, backbone = self._source
        self._predictor = _core.Predictor.load(model, _core.Precision.parse(precision), backbone)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_predictor"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._load()

    def __repr__(self) -> str:
        return f"Model({self.name!r})"

    def predict(self, picture: Picture) -> "NDArray[np.float32]":
        """For each pixel, the chance that a fixation lands on it: height x width, summing to 1."""
        return self._predictor.density(as_image(picture, self._max_megapixels), self._threads)

    def heads(self, picture: Picture) -> list[Head]:
        """The heads of people and animals, the surest first."""
        found = self._predictor.heads(as_image(picture, self._max_megapixels), self._threads)
        return [_values.from_head(head) for head in found]

    def crop(
        self,
        picture: Picture,
        aspect: Pairs = (),
        size: Pairs = (),
        *,
        zoom: bool = False,
        keep: Box | Sequence[Box] = (),
        pad: bool = False,
        background: str = "blur",
        enlarge: bool = True,
        pixels: bool = False,
        format: str = "",
        quality: int = 0,
        progressive: bool = False,
        lossless: bool = False,
        strip: bool = False,
    ) -> list[Crop]:
        """A box for each aspect, and then for each size, as `fovea crop` finds them.

        With `pixels`, each also has its RGB array, and with `format`, its file's bytes as "data".
        """
        shapes = [_values.to_ratio(ratio) for ratio in _values.as_list(aspect)]
        shapes += [_values.to_sized_shape(own) for own in _values.as_list(size)]
        boxes = [_values.to_box(box) for box in _values.as_list(keep)]
        save = _core.SaveOptions(quality, progressive, lossless, strip)
        options = _core.CropOptions.of(shapes, enlarge, zoom, boxes, pad, format, save, background)
        image = as_image(picture, self._max_megapixels)
        crops = self._predictor.crop(image, options, pixels, self._threads)
        return [_values.from_crop(*found) for found in crops]

    def regions(self, picture: Picture, regions: Mapping[str, Box] | None = None) -> list[Region]:
        """The share of attention in each named box, or else in the hot spots."""
        found, _ = self._measure(picture, regions, None)
        return [_values.from_region(region) for region in found]

    def screens(
        self, picture: Picture, viewport: Pair, regions: Mapping[str, Box] | None = None
    ) -> list[Screen]:
        """The same for each screen of a long page."""
        _, found = self._measure(picture, regions, _values.to_size(viewport))
        return [_values.from_screen(screen) for screen in found]

    def _measure(
        self, picture: Picture, regions: Mapping[str, Box] | None, viewport: _core.Size | None
    ) -> tuple[list[_core.Region], list[_core.Screen]]:
        boxes = [(str(name), _values.to_box(box)) for name, box in (regions or {}).items()]
        image = as_image(picture, self._max_megapixels)
        return self._predictor.regions(image, boxes, viewport, self._threads)


@functools.lru_cache(maxsize=4)
def _loaded(name: str, stamp: object) -> Model:
    return Model(name)


def as_model(model: Name | Model) -> Model:
    """Keeps the last few that were named, and loads a file again when it has changed."""
    if isinstance(model, Model):
        return model
    stat = os.stat(model) if os.path.isfile(model) else None
    return _loaded(os.fspath(model), stat and (stat.st_ino, stat.st_mtime_ns))


def predict(picture: Picture, model: Name | Model = "default") -> "NDArray[np.float32]":
    """See Model.predict."""
    return as_model(model).predict(picture)


def heads(picture: Picture, model: Name | Model = "default") -> list[Head]:
    """See Model.heads."""
    return as_model(model).heads(picture)


def crop(
    picture: Picture,
    aspect: Pairs = (),
    size: Pairs = (),
    *,
    model: Name | Model = "default",
    **options: Unpack[CropOptions],
) -> list[Crop]:
    """See Model.crop."""
    return as_model(model).crop(picture, aspect, size, **options)


def regions(
    picture: Picture, regions: Mapping[str, Box] | None = None, model: Name | Model = "default"
) -> list[Region]:
    """See Model.regions."""
    return as_model(model).regions(picture, regions)

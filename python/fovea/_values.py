"""Between the plain values that users give and get, and the library's own types."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NotRequired, TypeAlias, TypedDict, TypeVar

from . import _core
from ._errors import wrong

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Box: TypeAlias = Sequence[float]  # x, y, width, height
Pair: TypeAlias = str | tuple[float, float]  # "9:16", "256x256" or (9, 16)
Pairs: TypeAlias = Pair | Sequence[Pair]
T = TypeVar("T")


class Place(TypedDict):
    x: int
    y: int
    width: int
    height: int


class Head(Place):
    score: float


class Area(Place):
    attention: float


class Crop(Area):
    object_position: str
    cut: bool
    padded: bool
    pixels: NotRequired["NDArray[np.uint8]"]
    data: NotRequired[bytes]


class CropOptions(TypedDict, total=False):
    zoom: bool
    keep: Box | Sequence[Box]
    pad: bool
    background: str
    enlarge: bool
    pixels: bool
    format: str
    quality: int
    progressive: bool
    lossless: bool
    strip: bool


class Region(Area):
    name: str
    lift: float


class Screen(Area):
    regions: list[Region]


class ModelInfo(TypedDict):
    name: str
    description: str
    parameters: int
    ready: bool
    training: str
    user_trained: bool
    file: NotRequired[str]


def as_list(values: Any) -> list[Any]:
    """One text, or one group of numbers, becomes a list of one."""
    is_one = isinstance(values, str) or (len(values) > 0 and not hasattr(values[0], "__len__"))
    return [values] if is_one else list(values)


def _convert(value: Any, count: int, parse: Callable[[str], T], make: Callable[..., T]) -> T:
    if isinstance(value, str):
        return parse(value)
    if len(value) != count:
        raise wrong(f"{value!r} has {len(value)} numbers. Give {count}.")
    return make(*map(float, value))


def to_box(value: Box) -> _core.Box:
    return _convert(value, 4, _core.Box.parse, _core.Box.of)


def to_size(value: Pair) -> _core.Size:
    return _convert(value, 2, _core.Size.parse, _core.Size.of)


def to_ratio(value: Pair) -> _core.CropShape:
    return _convert(value, 2, _core.CropShape.parse_ratio, _core.CropShape.from_ratio)


def to_sized_shape(value: Pair) -> _core.CropShape:
    if isinstance(value, str):
        return _core.CropShape.parse_size(value)
    return _core.CropShape.from_size(to_size(value))


def _from_box(box: _core.Box) -> Place:
    return {"x": box.x, "y": box.y, "width": box.width, "height": box.height}


def _from_area(area: _core.Crop | _core.Region | _core.Screen) -> Area:
    return {**_from_box(area.box), "attention": area.attention}


def from_head(head: _core.Head) -> Head:
    return {**_from_box(head.box), "score": head.score}


def from_crop(crop: _core.Crop, pixels: "NDArray[np.uint8] | None", data: bytes | None) -> Crop:
    box = crop.box
    found = Crop(
        x=box.x,
        y=box.y,
        width=box.width,
        height=box.height,
        attention=crop.attention,
        object_position=crop.css(),
        cut=crop.is_cut,
        padded=crop.is_padded,
    )
    if pixels is not None:
        found["pixels"] = pixels
    if data is not None:
        found["data"] = data
    return found


def from_region(region: _core.Region) -> Region:
    return {"name": region.name, **_from_area(region), "lift": region.lift}


def from_screen(screen: _core.Screen) -> Screen:
    return {**_from_area(screen), "regions": [from_region(region) for region in screen.regions]}


def from_model_info(model: _core.ModelInfo) -> ModelInfo:
    info: ModelInfo = {
        "name": model.name,
        "description": model.description,
        "parameters": model.parameters,
        "ready": model.ready,
        "training": model.training,
        "user_trained": model.user_trained,
    }
    if model.file.name:
        info["file"] = str(model.file)
    return info

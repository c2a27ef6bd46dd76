"""Turns what users hold into the library's Image."""

import os
import sys
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _core

if TYPE_CHECKING:
    import PIL.Image
    from numpy.typing import NDArray

Picture: TypeAlias = (
    "str | os.PathLike[str] | bytes | bytearray | memoryview | NDArray[Any] | PIL.Image.Image"
)


def as_image(picture: Picture, max_megapixels: float) -> _core.Image:
    if isinstance(picture, str | os.PathLike):
        return _core.Image.open(picture, max_megapixels)
    if isinstance(picture, bytes | bytearray | memoryview):
        return _core.Image.from_bytes(bytes(picture), max_megapixels)

    # Importing NumPy takes longer than several predictions, and a file's crop does not need it.
    from numpy import ndarray

    from ._arrays import from_array, from_pillow

    if isinstance(picture, ndarray):
        return from_array(picture)
    # Pillow is no dependency: whoever has one of its images has imported it.
    if (pillow := sys.modules.get("PIL.Image")) and isinstance(picture, pillow.Image):
        return from_pillow(picture)
    raise TypeError(
        f"Give a path, bytes, a NumPy array or a PIL image, and not {type(picture).__name__}."
    )

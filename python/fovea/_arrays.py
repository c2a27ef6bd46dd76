"""Turns NumPy's arrays and Pillow's images into the library's Image."""

import io
import math
import struct
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import wrong

if TYPE_CHECKING:
    import PIL.Image


def from_array(array: NDArray[Any]) -> _core.Image:
    return _borrow(_as_bytes(array))


def _upright(picture: "PIL.Image.Image") -> "PIL.Image.Image":
    """By EXIF alone, as a path is. Pillow's exif_transpose also obeys XMP, and browsers do not."""
    from PIL.Image import Exif, Transpose

    picture.load()  # This turns a TIFF, and finds the EXIF at a PNG's end.
    exif = Exif()
    with suppress(SyntaxError, ValueError, struct.error):  # It is damaged.
        exif.load(picture.info.get("exif", b""))
    turns = {
        2: Transpose.FLIP_LEFT_RIGHT,
        3: Transpose.ROTATE_180,
        4: Transpose.FLIP_TOP_BOTTOM,
        5: Transpose.TRANSPOSE,
        6: Transpose.ROTATE_270,
        7: Transpose.TRANSVERSE,
        8: Transpose.ROTATE_90,
    }
    turn = turns.get(exif.get(0x0112, 1))
    return picture if turn is None else picture.transpose(turn)


def from_pillow(picture: "PIL.Image.Image") -> _core.Image:
    upright = _upright(picture)
    profile = upright.info.get("icc_profile")
    is_plain = upright.mode in ("RGB", "L") and not profile and "transparency" not in upright.info
    if is_plain:
        return from_array(np.asarray(upright))
    # Through a file, so that profiles, inks and palettes are read just as the command reads them.
    file = io.BytesIO()
    if upright.mode in ("CMYK", "F", "I"):
        upright.copy().save(file, "TIFF", icc_profile=profile)  # A copy has no tags of its file.
    elif upright.mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B"):
        upright.save(file, "PNG", compress_level=0)
    else:
        upright.convert("RGBA" if upright.has_transparency_data else "RGB").save(
            file, "PNG", compress_level=0
        )
    return _core.Image.from_bytes(file.getvalue(), math.inf)


def _borrow(array: NDArray[np.uint8]) -> _core.Image:
    """Rows of packed pixels are read in place, as in a crop, or in `bgr[..., ::-1]`."""
    _, width, channels = array.shape
    orders = _core.ChannelOrder
    order = {1: orders.grey, 3: orders.rgb, 4: orders.rgba}[channels]
    if channels == 3 and array.strides[2] == -1:
        array, order = array[..., ::-1], orders.bgr
    is_packed = array.strides[1] == channels and (channels == 1 or array.strides[2] == 1)
    if not is_packed or abs(array.strides[0]) < width * channels:
        array = array.copy()
    return _core.Image.from_view(array, order)


def _as_bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    """Grey, RGB or RGBA."""
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or array.shape[2] > 4 or array.size == 0:
        raise wrong(f"the array has the shape {array.shape}. Give height x width, channels last.")
    if array.dtype == np.uint8 and array.shape[2] != 2:
        return array

    if array.dtype.kind in "fb":
        full = 1
    else:
        full = 65535 if array.dtype.kind == "u" and array.itemsize == 2 else 255
    levels = np.empty(array.shape, np.uint8)
    rows = max(1, 100_000 // array[0].size)  # A few at a time, which stay in the cache.
    for top in range(0, len(array), rows):
        values = np.ascontiguousarray(array[top : top + rows], np.float32)
        _core.round_to_levels(values, 255 / full, levels[top : top + rows])
        # Resampling overshoots a little.
        if not (values.min() >= -0.1 * full and values.max() <= 1.1 * full):
            raise wrong(
                f"the array runs from {array.min()} to {array.max()}, not 0 to {full}. "
                "Give uint8, uint16, or floats from 0 to 1 that are not normalised."
            )
    return levels[..., [0, 0, 0, 1]] if levels.shape[2] == 2 else levels

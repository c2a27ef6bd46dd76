"""Predicts where people look in a picture.

>>> density = fovea.predict("photo.jpg")
>>> (box,) = fovea.crop("photo.jpg", aspect="9:16")
"""

from ._errors import Error, FileError, InputError, NotFoundError
from ._evaluate import evaluate
from ._model import Model, crop, heads, models, predict, regions
from ._values import Crop, Head, ModelInfo, Region, Screen

__all__ = [
    "Crop",
    "Error",
    "FileError",
    "Head",
    "InputError",
    "Model",
    "ModelInfo",
    "NotFoundError",
    "Region",
    "Screen",
    "crop",
    "evaluate",
    "heads",
    "models",
    "predict",
    "regions",
]

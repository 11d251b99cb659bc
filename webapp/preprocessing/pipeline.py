"""The preprocessing pipelines from strokes and from a picture to 784 pixels."""

# These import SciPy, which only pictures need.
__lazy_modules__ = ["webapp.preprocessing.photos.clean_up", "webapp.preprocessing.stroke_width"]

from pathlib import Path

from PIL import Image

from webapp.network.layers import Array
from webapp.preprocessing.normalization import normalize_image
from webapp.preprocessing.photos.clean_up import find_ink
from webapp.preprocessing.photos.image_file import MAX_BYTES, open_picture
from webapp.preprocessing.rasterize import Strokes, rasterize_fitted
from webapp.preprocessing.stroke_width import normalize_stroke_width


def preprocess_strokes(strokes: Strokes) -> Array:
    return normalize_image(rasterize_fitted(strokes))


def preprocess_picture(data: bytes) -> Array:
    return normalize_image(normalize_ink(extract_ink(data)))


def preprocess_picture_file(path: Path) -> Array:
    with path.open("rb") as file:
        return preprocess_picture(file.read(MAX_BYTES + 1))


def extract_ink(data: bytes) -> Image.Image:
    return find_ink(open_picture(data))


def normalize_ink(ink: Image.Image) -> Image.Image:
    return normalize_stroke_width(ink.convert("L"))

"""Decode a picture file of any supported format to a small, upright RGB image."""

__lazy_modules__ = ["pillow_heif"]

import io
import math
import re
import struct
import warnings
from contextlib import closing
from itertools import product

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from webapp.errors import InputError
from webapp.network.layers import Array
from webapp.preprocessing.photos.memory_budget import DECODING_BUDGET, estimate_decoding_bytes
from webapp.translations import N_

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
MAX_BYTES = 25_000_000
MAX_PIXELS = 100_000_000
# libavif's limit on the width and the height.
MAX_AVIF_SIZE = 32_768
# Large enough to show a thin pen on a sheet that fills a third of the photo.
WORKING_SIZE = 1400
TILE_SIZE = 1024
# What Pillow and its plug-ins raise for a file that they cannot decode.
_DECODING_ERRORS = (OSError, ValueError, SyntaxError, RuntimeError, EOFError, TypeError, LookupError, struct.error)
_EXIF_TRANSPOSITIONS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# Pillow warns about the sizes that open_picture refuses, and about malformed EXIF tags, which are harmless.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")
DAMAGED_PICTURE_MESSAGE = N_("The picture is damaged or cut off. Save or send it again.")


def open_picture(data: bytes, max_pixels: int = MAX_PIXELS) -> Image.Image:
    picture = decode_picture(data, max_pixels)
    return _flatten_alpha(picture) if picture.mode == "RGBA" else picture.convert("RGB")


def decode_picture(data: bytes, max_pixels: int = MAX_PIXELS) -> Image.Image:
    """Return the picture upright and at most WORKING_SIZE pixels wide and high, in mode L, RGB or RGBA."""
    if len(data) > MAX_BYTES:
        raise InputError(
            N_("The picture is larger than %(megabytes)s MB. Save a smaller copy."), megabytes=MAX_BYTES // 10**6
        )
    try:
        file = _open_image(data)
        if file.width * file.height > max_pixels:
            raise Image.DecompressionBombError
        with DECODING_BUDGET.reserve(estimate_decoding_bytes(file, data)), closing(file):
            # A JPEG can be decoded at a half, a quarter or an eighth of its size, which is faster.
            scale = WORKING_SIZE / 2 / max(file.size)
            file.draft("RGB", (math.ceil(file.width * scale), math.ceil(file.height * scale)))
            picture = _reduce_to_eight_bits(file)
            transposition = _read_exif_transposition(file)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(
            N_("The picture has more than %(megapixels)s megapixels. Save a smaller copy."),
            megapixels=MAX_PIXELS // 10**6,
        ) from None
    except UnidentifiedImageError:
        raise InputError(_describe_unidentified_file(data)) from None
    except _DECODING_ERRORS:
        raise InputError(DAMAGED_PICTURE_MESSAGE) from None
    return picture if transposition is None else picture.transpose(transposition)


def _open_image(data: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(data), formats=FORMATS)
    except UnidentifiedImageError:
        if data[4:8] != b"ftyp":
            raise
    _check_avif_size(data)
    register_heif_opener()
    return Image.open(io.BytesIO(data), formats=["HEIF"])


def _check_avif_size(data: bytes) -> None:
    """libavif reports an image beyond its size limits as unparsable, so read the sizes from the ispe boxes."""
    # The boxes are in the metadata, which precedes the compressed data.
    metadata = data.partition(b"mdat")[0]
    for box in re.findall(rb"\0\0\0\x14ispe\0{4}(.{8})", metadata, re.DOTALL):
        width, height = struct.unpack(">2I", box)
        if width * height > MAX_PIXELS:
            raise Image.DecompressionBombError
        if max(width, height) > MAX_AVIF_SIZE and b"av1C" in metadata:
            message = N_("The picture is more than %(pixels)s pixels wide or high. Save a smaller copy.")
            raise InputError(message, pixels=MAX_AVIF_SIZE)


def _read_exif_transposition(file: Image.Image) -> Image.Transpose | None:
    """`ImageOps.exif_transpose` would also rewrite every other tag, and fails on one of the wrong type."""
    try:
        return _EXIF_TRANSPOSITIONS.get(int(file.getexif().get(ExifTags.Base.Orientation, 1)))
    except _DECODING_ERRORS:
        return None


def _reduce_to_eight_bits(file: Image.Image) -> Image.Image:
    """Convert and reduce `file` tile by tile, because each conversion copies its input."""
    file.load()
    factor = math.ceil(max(file.size) / WORKING_SIZE)
    if file.mode in ("L", "RGB") and not file.has_transparency_data:
        return file.reduce(factor)
    tile_size = factor * math.ceil(TILE_SIZE / factor)
    corners = product(range(0, file.width, tile_size), range(0, file.height, tile_size))
    boxes = [(left, top, min(left + tile_size, file.width), min(top + tile_size, file.height)) for left, top in corners]
    is_high_bit_depth = file.mode.startswith(("I", "F"))
    # convert() would clip these grayscale modes, whose maximum may be 1, 4095 or 65535.
    white = max(_to_intensities(file.crop(box)).max() for box in boxes) if is_high_bit_depth else 0
    mode = "L" if is_high_bit_depth else "RGBA" if file.has_transparency_data else "L" if file.mode == "1" else "RGB"
    picture = Image.new(mode, (math.ceil(file.width / factor), math.ceil(file.height / factor)))
    for box in boxes:
        tile = file.crop(box)
        if is_high_bit_depth:
            tile = Image.fromarray((_to_intensities(tile) / (white or 1) * 255).astype(np.uint8))
        picture.paste(tile.convert(mode).reduce(factor), (box[0] // factor, box[1] // factor))
    return picture


def _to_intensities(tile: Image.Image) -> Array:
    return np.nan_to_num(np.asarray(tile, np.float32)).clip(0)


def _flatten_alpha(picture: Image.Image) -> Image.Image:
    """Convert RGBA to RGB. The opaque region is either the ink itself, of any color, or a sheet that holds the ink."""
    alpha = picture.getchannel("A")
    pixels = np.asarray(picture.crop(alpha.getbbox()))
    opaque = pixels[pixels[..., 3] > pixels[..., 3].max() // 2][:, :3]
    is_sheet = len(opaque) > 0.7 * pixels[..., 3].size and np.ptp(opaque, axis=0).max() > 24
    if not is_sheet:
        return ImageOps.invert(alpha).convert("RGB")
    background = Image.new("RGB", picture.size, tuple(int(intensity) for intensity in np.median(opaque[::7], axis=0)))
    background.paste(picture, mask=alpha)
    return background


def _describe_unidentified_file(data: bytes) -> str:
    header = data[:256]
    if not header:
        return N_("The file is empty. Save or send the picture again.")
    if b"%PDF" in header:
        return N_("This file is a PDF, which Glassnet cannot read. Use a photo or a screenshot of it.")
    if b"<svg" in header:
        return N_("This file is an SVG drawing, which Glassnet cannot read. Use a screenshot of it.")
    if header[4:11] in (b"ftypqt ", b"ftypmp4", b"ftypiso"):
        return N_("This file is a video, which Glassnet cannot read. Use a photo.")
    has_image_signature = header.startswith((b"\x89PNG", b"\xff\xd8", b"II*\0", b"MM\0*")) or header[4:8] == b"ftyp"
    return (
        DAMAGED_PICTURE_MESSAGE
        if has_image_signature
        else N_(
            "This file is not a picture, or its start is damaged. Use a JPEG, PNG, HEIC, AVIF, WebP, TIFF, "
            "GIF or BMP file."
        )
    )

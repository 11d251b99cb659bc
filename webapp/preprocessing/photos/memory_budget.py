"""Bound the memory of all the pictures that are being decoded at one time."""

import ctypes
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import ExifTags, Image

from webapp.errors import InputError
from webapp.translations import N_

# The rest of the server takes about 200 MB.
BUDGET_BYTES = 790_000_000
# The file itself, and three as large that wait on the other server threads.
_FILE_COPIES = 4
# Row pointers and row buffers, which matter only in a very long and narrow picture.
_BYTES_PER_ROW_OR_COLUMN = 64
_SAMPLES_PER_PIXEL = {420: 1.5, 422: 2, 444: 3}
# More than an ordinary photo needs.
_LARGE_BYTES = 150_000_000


class MemoryBudget:
    """A semaphore that counts bytes, so that ordinary photos are decoded in parallel and huge ones in turn."""

    def __init__(self, total_bytes: int) -> None:
        self._total_bytes = total_bytes
        self._free_bytes = total_bytes
        self._changed = threading.Condition()

    @contextmanager
    def reserve(self, byte_count: int) -> Iterator[None]:
        """Wait until `byte_count` bytes are free. Raise an InputError if they never can be."""
        if byte_count > self._total_bytes:
            raise InputError(
                N_("Decoding this picture would take more than %(megabytes)s MB of memory. Save a smaller copy."),
                megabytes=self._total_bytes // 10**6,
            )
        # Parallel decodes get half of the budget, because their threads go on to process the pictures in parallel too.
        reserved_bytes = min(2 * byte_count, self._total_bytes)
        with self._changed:
            self._changed.wait_for(lambda: self._free_bytes >= reserved_bytes)
            self._free_bytes -= reserved_bytes
        try:
            _trim_heap(byte_count)
            yield
        finally:
            _trim_heap(byte_count)
            with self._changed:
                self._free_bytes += reserved_bytes
                self._changed.notify_all()


DECODING_BUDGET = MemoryBudget(BUDGET_BYTES)


def estimate_decoding_bytes(file: Image.Image, data: bytes) -> int:
    """Return the peak memory of decoding `file`, which was opened from `data`. The factors are measured."""
    pixel_count = file.width * file.height
    match file.format:
        case "JPEG" | "MPO":
            # A progressive file keeps a 16-bit coefficient for each sample, however small the output is.
            bytes_per_pixel: float = 2 * len(file.getbands())
        case "WEBP":
            bytes_per_pixel = 12
        case "HEIF" | "AVIF":
            bytes_per_pixel = 4 + 2.35 * _count_plane_bytes(file, data)
        case "TIFF":
            bytes_per_pixel = 4 + _count_tiff_buffer_bytes(file) / pixel_count
        case _:
            bytes_per_pixel = 4
    return int(pixel_count * bytes_per_pixel) + _BYTES_PER_ROW_OR_COLUMN * sum(file.size) + _FILE_COPIES * len(data)


def _trim_heap(reserved_bytes: int) -> None:
    """glibc keeps freed memory for the thread that used it. Around a large decode, return it to the system."""
    if reserved_bytes > _LARGE_BYTES and sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)


def _count_plane_bytes(file: Image.Image, data: bytes) -> float:
    """Return the bytes for each pixel in the luma, chroma and alpha planes of a HEIF or AVIF `file`."""
    bit_depth = file.info.get("bit_depth", 8)
    chroma = file.info.get("chroma", 420)
    # Pillow does not report these for AVIF. They are flags in the third byte of each av1C box.
    for (flags,) in re.findall(rb"av1C\x81.(.)", data, re.DOTALL):
        bit_depth = max(bit_depth, 10 if flags & 0x40 else 8)
        chroma = max(chroma, 420 if flags & 0x04 else 422 if flags & 0x08 else 444)
    sample_count = _SAMPLES_PER_PIXEL.get(chroma, 3) + 1.5 * file.has_transparency_data
    return sample_count * (2 if bit_depth > 8 else 1)


def _count_tiff_buffer_bytes(file: Image.Image) -> float:
    """A TIFF is decoded through a buffer of one strip or tile, and is copied whole if it must be rotated."""
    tags = file.getexif()
    width = tags.get(ExifTags.Base.TileWidth, file.width)
    height = tags.get(ExifTags.Base.TileLength) or min(tags.get(ExifTags.Base.RowsPerStrip, file.height), file.height)
    bits = tags.get(ExifTags.Base.BitsPerSample, 8)
    bits_per_pixel = sum(bits) if isinstance(bits, tuple) else bits * tags.get(ExifTags.Base.SamplesPerPixel, 1)
    is_rotated = tags.get(ExifTags.Base.Orientation, 1) != 1
    return float(max(width * height * max(bits_per_pixel / 8, 4), 4 * file.width * file.height * is_rotated))

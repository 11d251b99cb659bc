import struct
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from tests.support.drawings import (
    DIGITS,
    build_png_with_size,
    encode_image,
    render_painting,
    render_photo,
    transform_strokes,
)
from tests.support.server import REPOSITORY_ROOT
from webapp.errors import InputError
from webapp.models.prediction import predict
from webapp.models.store import load_bundled_model
from webapp.models.verdict_text import format_verdict
from webapp.preprocessing.photos.image_file import FORMATS, MAX_BYTES
from webapp.preprocessing.pipeline import preprocess_picture

TRANSPARENT = (0, 0, 0, 0)
pillow_heif.register_heif_opener()


def classify_file(data):
    return format_verdict(predict(load_bundled_model("convnet"), preprocess_picture(data)).verdict)


def encode_tight_crop(strokes, pen, invert=False):
    picture = render_painting(strokes, pen=pen)
    box = ImageOps.invert(picture).getbbox() if strokes != DIGITS[1] else (0, 50, 300, 250)
    return encode_image((ImageOps.invert(picture) if invert else picture).crop(box))


def encode_with_rounded_corners(strokes):
    picture = render_painting(strokes)
    sheet = Image.new("L", (300, 300))
    ImageDraw.Draw(sheet).rounded_rectangle((0, 0, 299, 299), 40, 255)
    picture.putalpha(sheet)
    return encode_image(picture)


def encode_16_bit(strokes):
    return encode_image(Image.fromarray(np.asarray(render_painting(strokes, mode="L")).astype(np.uint16) * 180 + 9000))


ENCODERS = {
    **{
        file_format: lambda strokes, file_format=file_format: encode_image(render_painting(strokes), file_format)
        for file_format in FORMATS
    },
    "light on dark": lambda strokes: encode_image(render_painting(strokes, paper="black", ink="white")),
    "chalk": lambda strokes: encode_image(render_painting(strokes, paper=(40, 90, 60), ink=(230, 230, 220), pen=2)),
    "white on orange": lambda strokes: encode_image(render_painting(strokes, paper=(255, 150, 30), ink="white")),
    "yellow pen": lambda strokes: encode_image(render_painting(strokes, ink=(250, 220, 0))),
    "black on transparency": lambda strokes: encode_image(render_painting(strokes, paper=TRANSPARENT, mode="RGBA")),
    "white on transparency": lambda strokes: encode_image(
        render_painting(strokes, paper=TRANSPARENT, ink="white", mode="RGBA")
    ),
    "transparent corners": encode_with_rounded_corners,
    "palette": lambda strokes: encode_image(render_painting(strokes).convert("P")),
    "1-bit": lambda strokes: encode_image(render_painting(strokes, (1500, 1500), pen=0.5).convert("1")),
    "16-bit": encode_16_bit,
    "CMYK": lambda strokes: encode_image(render_painting(strokes).convert("CMYK"), "JPEG"),
    "HEIC": lambda strokes: encode_image(render_painting(strokes, (120, 120)), "HEIF"),
    "12-bit TIFF": lambda strokes: encode_image(
        Image.fromarray(np.uint16(render_painting(strokes, mode="L")) * 16), "TIFF"
    ),
    "floating-point TIFF": lambda strokes: encode_image(
        Image.fromarray(np.float32(render_painting(strokes, mode="L")) / 255), "TIFF"
    ),
    "fax": lambda strokes: encode_image(render_painting(strokes).convert("1"), "TIFF", compression="group4"),
    "small, in a corner": lambda strokes: encode_image(
        render_painting(transform_strokes(strokes, 0.15, -2, -1), (600, 600), pen=0.7)
    ),
    "cropped tight, thin": lambda strokes: encode_tight_crop(strokes, 1.5),
    "cropped tight, bold": lambda strokes: encode_tight_crop(strokes, 11),
    "cropped tight, white on black": lambda strokes: encode_tight_crop(strokes, 9, invert=True),
    "hairline": lambda strokes: encode_image(render_painting(strokes, (1200, 1200), pen=0.1)),
    "marker": lambda strokes: encode_image(render_painting(strokes, pen=13)),
    "fat brush on black": lambda strokes: encode_image(render_painting(strokes, paper="black", ink="white", pen=13)),
    "tiny": lambda strokes: encode_image(render_painting(strokes, pen=8).resize((28, 28))),
    "shadow": lambda strokes: encode_image(render_photo(strokes), "JPEG"),
    "red pen on rules": lambda strokes: encode_image(render_photo(strokes, (190, 40, 40), rules=9), "JPEG"),
    "squared paper": lambda strokes: encode_image(render_photo(strokes, rules=11, grid=True), "JPEG"),
}


@pytest.mark.parametrize("variant", ENCODERS)
def test_every_digit_is_classified_in_every_variant(variant):
    assert [classify_file(ENCODERS[variant](strokes)) for strokes in DIGITS.values()] == list("0123456789")


def test_12_megapixel_photo_is_classified():
    assert classify_file(encode_image(render_photo(DIGITS[5]).resize((4000, 3000)), "JPEG")) == "5"


@pytest.mark.parametrize(
    "picture",
    [
        *(Image.new("RGB", size, "white") for size in ((1, 1), (200, 200), (5000, 1), (2, 900))),
        Image.new("RGB", (90, 90), "black"),
        Image.new("RGBA", (90, 90), TRANSPARENT),
        render_photo([]),
        render_photo([], rules=9),
        render_photo([], rules=11, grid=True),
    ],
)
def test_blank_paper_is_empty(picture):
    assert classify_file(encode_image(picture)) == "empty"


def test_dash_is_not_digit():
    assert classify_file(encode_image(render_painting([[[10, 50], [90, 50]]], (600, 300)))) == "not a digit"


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize(("orientation", "transposition"), [(3, "ROTATE_180"), (6, "ROTATE_90"), (8, "ROTATE_270")])
def test_exif_orientation_is_applied(file_format, orientation, transposition):
    exif = Image.Exif()
    exif[0x0112] = orientation
    picture = render_painting(DIGITS[6], (120, 160)).transpose(Image.Transpose[transposition])
    assert classify_file(encode_image(picture, file_format, exif=exif.tobytes())) == "6"


def test_malformed_exif_is_tolerated():
    exif = Image.Exif()
    exif[0x0112] = 6
    exif[0x010F] = "96"
    # The maker's name becomes a resolution, which should have been a number.
    mistyped = exif.tobytes().replace(b"\x01\x0f", b"\x01\x1b")
    assert mistyped != exif.tobytes()
    assert classify_file(encode_image(render_painting(DIGITS[2]).rotate(90), "JPEG", exif=mistyped)) == "2"
    assert classify_file(encode_image(render_painting(DIGITS[2]), "JPEG", exif=b"Exif\0\0nonsense")) == "2"


def test_heif_plugin_is_imported_only_for_heic_file(tmp_path):
    for file_format in ("JPEG", "HEIF"):
        render_painting(DIGITS[3]).save(tmp_path / file_format, file_format)
    script = """
import pathlib, sys
from webapp.preprocessing.photos.image_file import open_picture
for name in sys.argv[1:]:
    print(open_picture(pathlib.Path(name).read_bytes()).width, "pillow_heif" in sys.modules)
"""
    command = [sys.executable, "-c", script, tmp_path / "JPEG", tmp_path / "HEIF"]
    output = subprocess.check_output(command, cwd=REPOSITORY_ROOT, text=True, timeout=30)
    assert output.split() == ["300", "False", "300", "True"]


def build_avif_with_size(width, height):
    before, box_type, after = encode_image(Image.new("RGB", (16, 16)), "AVIF").partition(b"ispe\0\0\0\0")
    return before + box_type + struct.pack(">2I", width, height) + after[8:]


INVALID_FILES = {
    "empty": b"",
    "cut off": encode_image(render_photo(DIGITS[2]), "JPEG")[:9000],
    "damaged or cut off": encode_image(render_painting(DIGITS[2]))[:400],
    "damaged": encode_image(render_painting(DIGITS[2]), "HEIF")[:500],
    "video": b"\0\0\0\x14ftypqt  " + bytes(99),
    "SVG": b'<?xml version="1.0"?><svg></svg>',
    "PDF": encode_image(render_painting(DIGITS[2]), "PDF"),
    "not a picture": b"hello",
    "25 MB": bytes(MAX_BYTES + 1),
    "100 megapixels": build_png_with_size(10_001, 10_000),
    "more than 100 megapixels": build_avif_with_size(17_000, 17_000),
    "more than 32,768 pixels wide or high": build_avif_with_size(40_000, 100),
    "megapixels": build_png_with_size(900_000, 900_000),
}


@pytest.mark.parametrize("cause", INVALID_FILES)
def test_invalid_file_error_names_cause(cause):
    with pytest.raises(InputError, match=cause):
        preprocess_picture(INVALID_FILES[cause])


@given(st.sampled_from([*FORMATS, "HEIF"]), st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), max_size=4))
def test_corrupted_file_gives_image_or_input_error(file_format, changes):
    data = bytearray(encode_image(render_painting(DIGITS[2], (24, 24)), file_format))
    for index, value in changes:
        data[index % len(data)] = value
    with suppress(InputError):
        assert preprocess_picture(bytes(data)).shape == (784,)

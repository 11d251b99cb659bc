"""Photos: how many are read, by kind, and how long one of 12 megapixels takes."""

import zlib

import numpy as np
from PIL import Image

from tests.benchmarks.measurement import measure_median_ms, print_result
from tests.support.drawings import DIGITS, encode_image
from tests.support.photos import DESKS, render_page, render_sheet_on_desk
from webapp.models.prediction import predict
from webapp.models.store import DEFAULT_MODEL, load_bundled_model
from webapp.preprocessing.pipeline import preprocess_picture


def classify_picture(data):
    return predict(load_bundled_model(DEFAULT_MODEL), preprocess_picture(data))


def print_accuracy(title, examples):
    results = [(label, classify_picture(data)) for label, data in examples]
    accuracy = np.mean([result.best_index == label for label, result in results])
    accepted_accuracy = np.mean([result.best_index == label and result.status == "sure" for label, result in results])
    print_result(
        f"{title} ({len(results)})", f"likeliest digit right {accuracy:.1%}, named and right {accepted_accuracy:.1%}"
    )


def place_on_desks(sheets):
    rng = np.random.default_rng(0)
    for number, (label, sheet) in enumerate(sheets):
        coverage = rng.uniform(1 / 3, 1)
        shift = rng.uniform(-1, 1, 2) * (0.5 - 0.42 * coverage)
        photo = render_sheet_on_desk(
            sheet, DESKS[number % len(DESKS)], coverage, rng.uniform(-20, 20), shift, seed=number
        )
        yield label, encode_image(photo, "JPEG", quality=85)


def list_held_out_pictures(directory):
    """The half of a picture set that the clean-up was not tuned to."""
    return [
        (int(path.parent.name), path) for path in sorted(directory.glob("*/*")) if zlib.crc32(path.name.encode()) % 2
    ]


def run(options):
    noise = np.random.default_rng(0).integers(-6, 7, (4032, 3024, 1), np.int16)
    for title, ruling, coverage in (
        ("on a desk", None, 0.6),
        ("squared, on a desk", "squares", 0.8),
        ("close up", None, 2),
    ):
        large = np.asarray(
            render_sheet_on_desk(render_page(DIGITS[5], ruling=ruling), "oak", coverage, 12).resize((3024, 4032))
        )
        data = encode_image(Image.fromarray((large + noise).clip(0, 255).astype(np.uint8)), "JPEG", quality=90)
        print_result(
            f"12 MP JPEG of {len(data) / 1e6:.1f} MB, {title}",
            f"{measure_median_ms(classify_picture, [data] * 5):.0f} ms",
        )

    for ruling in None, "lines", "squares":
        sheets = ((digit, render_page(DIGITS[digit], ruling=ruling)) for digit in list(DIGITS) * 3)
        print_accuracy(f"made-up sheets on desks, ruling: {ruling}", place_on_desks(sheets))
    for kind in sorted(options.handwriting.glob("pictures/*")) if options.handwriting else ():
        files = list_held_out_pictures(kind)
        print_accuracy(f"{kind.name}, unstudied half", ((label, path.read_bytes()) for label, path in files))
        if kind.name.endswith("paper"):
            print_accuracy(
                "    the same, pasted onto desks", place_on_desks((label, Image.open(path)) for label, path in files)
            )

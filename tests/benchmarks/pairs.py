"""Two real digits together, as strokes and in pictures: how many are still named as one digit."""

import json

import numpy as np
from PIL import Image, ImageChops, ImageOps

from tests.benchmarks.measurement import print_result
from tests.benchmarks.photos import list_held_out_pictures
from tests.support.drawings import encode_image, render_painting
from tests.support.photos import DESKS, PENS, render_page, render_sheet_on_desk
from webapp.models.prediction import predict
from webapp.models.store import DEFAULT_MODEL, load_bundled_model
from webapp.preprocessing.pipeline import preprocess_picture, preprocess_strokes

# Ranges for the second digit's size, its gap from the first, and how far it is out of line, in heights of the first.
LAYOUTS = {
    "in a row": ((0.85, 1.15), (0.1, 1), (-0.1, 0.1)),
    "almost touching": ((0.85, 1.15), (0, 0.1), (-0.1, 0.1)),
    "aslant": ((0.85, 1.15), (0.1, 0.6), (-0.9, 0.9)),
    "one smaller": ((0.45, 0.7), (0.1, 0.6), (-0.2, 0.2)),
    "in a column": ((0.85, 1.15), (0.2, 0.8), (-0.15, 0.15)),
    "in a tight column": ((0.85, 1.15), (0.05, 0.2), (-0.15, 0.15)),
}
INK_COLORS = "black", "blue", "red", "green", "grey", "orange"


def compute_boxes(aspect_ratios, layout, rng):
    """Each digit's top left corner and size, in a drawing whose longer side is 1. `shapes` are widths ÷ heights."""
    zoom, gap, offset = (rng.uniform(*limits) for limits in LAYOUTS[layout])
    sizes = np.array([(aspect_ratios[0], 1), (aspect_ratios[1] * zoom, zoom)])
    axis = int("column" in layout)
    corners = np.array([(0, 0), (sizes[0] - sizes[1]) / 2 + offset])
    corners[1, axis] = sizes[0, axis] + gap
    corners -= corners.min(axis=0)
    side = (corners + sizes).max()
    return zip(corners / side, sizes / side, strict=True)


def sample_stroke_pair(drawings, layout, rng):
    pair = [drawings[index] for index in rng.choice(len(drawings), 2)]
    points = [np.concatenate(drawing) for drawing in pair]
    aspect_ratios = [width / height for width, height in (np.ptp(each, axis=0) for each in points)]
    return [
        [10 + 80 * (corner + (stroke - each.min(axis=0)) * size[1] / np.ptp(each[:, 1])) for stroke in drawing]
        for drawing, each, (corner, size) in zip(pair, points, compute_boxes(aspect_ratios, layout, rng), strict=True)
    ]


def paint_pair(pair, rng):
    """Each digit has its own brush."""
    layers = [
        render_painting(strokes, (400, 400), ink=rng.choice(INK_COLORS), pen=rng.uniform(0.7, 4)) for strokes in pair
    ]
    return encode_image(ImageChops.darker(*layers))


def photograph_pair(pair, rng):
    """Each digit has its own pen."""
    ruling, pens = rng.choice([None, "lines", "squares"]), rng.choice(list(PENS), 2)
    sheet = ImageChops.darker(
        *(render_page(strokes, *PENS[pen], ruling) for strokes, pen in zip(pair, pens, strict=True))
    )
    picture = render_sheet_on_desk(
        sheet, rng.choice(DESKS), rng.uniform(0.5, 1), rng.uniform(-20, 20), seed=rng.integers(1000)
    )
    return encode_image(picture, "JPEG", quality=85)


def compose_scans(paths, layout, rng):
    """Two scans on one page, each in its own pen."""
    scans = [Image.open(paths[index]).convert("L") for index in rng.choice(len(paths), 2)]
    scans = [scan.crop(ImageOps.autocontrast(scan).point(lambda grey: grey < 128).getbbox()) for scan in scans]
    paper = Image.new("L", (500, 500), 255)
    aspect_ratios = [scan.width / scan.height for scan in scans]
    for scan, (corner, size) in zip(scans, compute_boxes(aspect_ratios, layout, rng), strict=True):
        layer = Image.new("L", paper.size, 255)
        layer.paste(scan.resize(np.ceil(360 * size).astype(int).tolist()), (70 + 360 * corner).astype(int).tolist())
        paper = ImageChops.darker(paper, layer)
    return encode_image(paper)


def print_scores(title, images):
    results = [predict(load_bundled_model(DEFAULT_MODEL), pixels) for pixels in images]
    multiple_fraction = np.mean([result.reason == "multiple" for result in results])
    accepted_count = sum(result.status == "sure" for result in results)
    print_result(
        f"{title} ({len(results):,})", f"more than one digit {multiple_fraction:.1%}, named as one {accepted_count}"
    )


def run(options):
    if not options.handwriting:
        return print_result("pairs", "needs --handwriting")
    files = (options.handwriting / f"strokes/{name}-test.jsonl" for name in ("pendigits", "tablet"))
    rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    drawings = [row["strokes"] for row in rows]
    scans = [path for _, path in list_held_out_pictures(options.handwriting / "pictures/scanned")]
    rng = np.random.default_rng(0)
    for layout in LAYOUTS:
        pairs = [sample_stroke_pair(drawings, layout, rng) for _ in range(500)]
        print_scores(f"{layout}: strokes", (preprocess_strokes(first + second) for first, second in pairs))
        print_scores(f"{layout}: paintings", (preprocess_picture(paint_pair(pair, rng)) for pair in pairs[:100]))
        print_scores(
            f"{layout}: photos on desks", (preprocess_picture(photograph_pair(pair, rng)) for pair in pairs[100:200])
        )
        print_scores(
            f"{layout}: two scans", (preprocess_picture(compose_scans(scans, layout, rng)) for _ in range(100))
        )
    singles = [row["strokes"] for row in rows if str(row["label"]) in "457" and len(row["strokes"]) == 2]
    return print_scores(
        "single 4s, 5s and 7s in two strokes", (preprocess_strokes(list(map(np.array, each))) for each in singles)
    )

"""Synthetic photos of a sheet on a desk, for tests and the photo benchmark."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from tests.support.drawings import encode_image, render_painting
from webapp.models.prediction import predict
from webapp.models.store import load_bundled_model
from webapp.models.verdict_text import format_verdict
from webapp.preprocessing.pipeline import preprocess_picture

DESKS = ("black", "brown", "blue", "grey", "white", "oak", "marble", "carpet", "tiles")
PLAIN_DESK_COLORS = {
    "black": (28, 28, 30),
    "brown": (120, 80, 45),
    "blue": (60, 110, 160),
    "grey": (128,) * 3,
    "white": (250,) * 3,
}
# Color and width.
PENS = {
    "ballpoint": ((35, 45, 130), 0.9),
    "red pen": ((200, 50, 50), 1.1),
    "pencil": ((125, 125, 130), 0.9),
    "felt tip": ((30, 130, 70), 1.8),
    "marker": ((20, 20, 20), 3),
}


def classify_picture(picture, kind="JPEG"):
    return format_verdict(
        predict(load_bundled_model("convnet"), preprocess_picture(encode_image(picture, kind))).verdict
    )


def render_desk(name, size, rng):
    width, height = size
    y, x = np.indices((height, width), np.float32) / width

    def generate_noise(resolution):
        coarse = Image.fromarray(rng.standard_normal((resolution, resolution), np.float32))
        return np.asarray(coarse.resize(size, Image.Resampling.BICUBIC))

    if name == "oak":
        color = (175, 125, 75)
        shade = 1 - 0.3 * np.sin(90 * y + 20 * x + 2 * generate_noise(5)) ** 8
    elif name == "marble":
        color = (215, 215, 220)
        shade = 1 - 0.35 * np.exp(-8 * np.abs(generate_noise(7) + 0.2 * generate_noise(40)))
    elif name == "carpet":
        color = (110, 60, 60)
        shade = 1 + 0.3 * generate_noise(300)
    elif name == "tiles":
        color = (190, 170, 150)
        shade = 1 - 0.5 * (((x + 0.2 * y) % 0.3 < 0.01) | ((y - 0.2 * x) % 0.3 < 0.01))
    else:
        color = PLAIN_DESK_COLORS[name]
        shade = np.ones_like(x)
    return Image.fromarray((shade[..., None] * color).clip(0, 255).astype(np.uint8))


def render_page(strokes, ink=(35, 45, 130), pen=1.1, ruling=None, spacing=45):
    """`ruling` is None, "lines" or "squares"."""
    paper = Image.new("RGB", (700, 950), (236, 234, 226))
    for offset in range(spacing, 950, spacing) if ruling else ():
        ImageDraw.Draw(paper).line([(0, offset), (700, offset)], (150, 170, 200), 2)
        if ruling == "squares":
            ImageDraw.Draw(paper).line([(offset, 0), (offset, 950)], (150, 170, 200), 2)
    paper.paste(ink, (100, 220), render_painting(strokes, (500, 500), 0, 255, pen, "L"))
    return paper


def render_sheet_on_desk(sheet, name, frame_fraction=0.6, tilt=0, shift=(0, 0), size=(750, 1000), seed=0):
    """The sheet spans the fraction `share` of the photo, and is offset from its center by the fractions `shift`."""
    rng = np.random.default_rng(seed)
    photo = render_desk(name, size, rng)
    scale = frame_fraction * min(size[0] / sheet.width, size[1] / sheet.height)
    sheet = sheet.convert("RGBA").resize((round(sheet.width * scale), round(sheet.height * scale)))
    sheet = sheet.rotate(tilt, Image.Resampling.BICUBIC, expand=True)
    x, y = (round(size[axis] * (0.5 + shift[axis]) - sheet.size[axis] / 2) for axis in (0, 1))
    photo.paste((0, 0, 0), (x - 2, y + 3), sheet.getchannel("A").point(lambda alpha: alpha // 5))
    photo.paste(sheet, (x, y), sheet)

    light_position = rng.uniform(0, 1, 2)
    rows, columns = np.indices(size[::-1], np.float32) / max(size)
    light = 1 - 0.3 * ((columns - light_position[0]) ** 2 + (rows - light_position[1]) ** 2)
    shaded = np.asarray(photo.filter(ImageFilter.GaussianBlur(0.6))) * light[..., None]
    noise = 3 * rng.standard_normal((*light.shape, 1), np.float32)
    return Image.fromarray((shaded + noise).clip(0, 255).astype(np.uint8))

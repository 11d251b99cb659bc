"""Drawings and pictures for tests, on a square from 0 to 100. None is among the training letterforms."""

import io
import math
import struct
import zlib

import numpy as np
from PIL import Image, ImageDraw


def build_arc(x, y, across, down, start, stop):
    angles = np.radians(np.linspace(start, stop, 14))
    return [[round(x + across * math.cos(angle), 1), round(y + down * math.sin(angle), 1)] for angle in angles]


DIGITS = {
    0: [build_arc(50, 50, 22, 36, -90, 275)],
    1: [[[50, 15], [50, 50], [50, 85]]],
    2: [[*build_arc(49, 32, 19, 17, 190, 400), [29, 84], [73, 84]]],
    3: [build_arc(47, 31, 19, 17, 210, 450) + build_arc(47, 66, 22, 19, 270, 510)],
    4: [[[38, 14], [27, 58], [76, 58]], [[61, 22], [60, 87]]],
    5: [[[70, 15], [36, 15], [33, 47], *build_arc(47, 65, 22, 21, 240, 510)]],
    6: [[[62, 13], [44, 27], [33, 48], *build_arc(50, 68, 19, 18, 180, -185)]],
    7: [[[26, 17], [73, 17], [57, 52], [43, 86]]],
    8: [build_arc(50, 31, 17, 17, 90, 450), build_arc(50, 67, 20, 19, -90, 270)],
    9: [[*build_arc(49, 32, 19, 18, 0, -360), [67, 60], [63, 87]]],
}
EUROPEAN = [
    (1, [[[24, 52], [58, 14], [57, 87]]]),
    (1, [[[36, 31], [53, 14], [52, 85]], [[32, 85], [72, 85]]]),
    (7, [*DIGITS[7], [[38, 54], [75, 52]]]),
    (9, [[*build_arc(49, 31, 19, 17, 0, -360), *build_arc(48, 66, 20, 20, 0, 150)]]),
    (4, [[[60, 87], [60, 13], [24, 63], [77, 63]]]),
    (0, [*DIGITS[0], [[70, 14], [31, 86]]]),
]
DOODLES = {
    "face": [
        build_arc(50, 50, 40, 40, 0, 360),
        [[36, 36], [36, 42]],
        [[64, 36], [64, 42]],
        build_arc(50, 55, 22, 18, 20, 160),
    ],
    "cross": [[[20, 20], [80, 80]], [[80, 20], [20, 80]]],
    "house": [[[20, 45], [50, 12], [80, 45], [80, 88], [20, 88], [20, 45], [80, 45]], [[44, 88], [44, 65], [58, 88]]],
    "zigzag": [[[10 + 10 * step, 30 + 40 * (step % 2)] for step in range(9)]],
}


def transform_strokes(strokes, zoom=1, x=0, y=0):
    return [[[px * zoom + x, py * zoom + y] for px, py in stroke] for stroke in strokes]


def render_painting(strokes, size=(300, 300), paper="white", ink="black", pen=4, mode="RGB"):
    """`pen` is in hundredths of the shorter side."""
    picture = Image.new(mode, size, paper)
    brush, zoom = ImageDraw.Draw(picture), min(size) / 100
    for stroke in transform_strokes(strokes, zoom, (size[0] - min(size)) / 2, (size[1] - min(size)) / 2):
        brush.line([tuple(point) for point in stroke], ink, max(1, round(pen * zoom)), joint="curve")
    return picture


def render_photo(strokes, ink=(40, 50, 140), rules=0, grid=False, size=(800, 600), seed=0):
    """Grey grainy paper, lit from one side, with a soft shadow across it."""
    paper = Image.new("RGB", size, (205, 200, 190))
    for place in np.linspace(0, 1, rules + 2)[1:-1]:
        across, down = place * size[0], place * size[1]
        ImageDraw.Draw(paper).line([(0, down), (size[0], down + 0.03 * size[0])], (130, 150, 180), size[0] // 300)
        if grid:
            ImageDraw.Draw(paper).line([(across, 0), (across - 12, size[1])], (130, 150, 180), size[0] // 300)
    paper.paste(ink, mask=render_painting(strokes, size, 0, 255, pen=1.2, mode="L"))
    x, y = np.meshgrid(*(np.linspace(0, 1, side, dtype=np.float32) for side in size))
    light = (1 - 0.2 * x) * (0.82 + 0.18 * np.tanh(12 * (y + 0.3 * x - 0.6)))
    grain = 3 * np.random.default_rng(seed).standard_normal(light.shape, dtype=np.float32)
    return Image.fromarray((np.asarray(paper) * light[..., None] + grain[..., None]).clip(0, 255).astype(np.uint8))


def encode_image(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def build_png_with_size(width, height):
    data = encode_image(Image.new("L", (1, 1)))
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]

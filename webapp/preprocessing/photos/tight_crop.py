"""Read a picture that has been cropped to its writing.

There the strokes run from edge to edge as rules do, and bold ones leave too little paper to measure the light by.
"""

import numpy as np
from PIL import Image
from scipy import ndimage

from webapp.network.layers import Array
from webapp.preprocessing.photos.marks import TOUCHING
from webapp.preprocessing.photos.morphology import interior
from webapp.preprocessing.photos.paper import border_of

FAINTEST_CONTRAST = 25
# As a share of the picture's longer side.
WIDEST_MARGIN = 0.04
WIDEST_PEN = 0.24
WIDEST_TYPE = 0.36


def tightly_cropped_ink(picture: Image.Image) -> Array | None:
    """True where the ink is. None unless the picture has two tones, and one is writing that reaches every side."""
    grey = np.minimum.reduce([np.asarray(channel) for channel in picture.split()])
    low, high = np.quantile(grey[::2, ::2], (0.003, 0.997))
    middling = np.abs(grey[::2, ::2] - (low + high) / 2) < (high - low) / 8
    if min(grey.shape) < 24 or high - low < FAINTEST_CONTRAST or middling.mean() > 0.22:
        return None
    dark = grey < (low + high) / 2
    # A camera leaves grain and shade. A drawing program leaves exactly two tones.
    line_art = bool(np.mean((grey <= low + 2) | (grey >= high - 2)) > 0.8)
    candidates = [ink for ink in (dark, ~dark) if _is_writing_from_edge_to_edge(ink, line_art)]
    # Writing cuts the paper into pieces, and stays in fewer itself.
    return min(candidates, key=lambda ink: (len(_parts(ink)), ink.mean()), default=None)


def _is_writing_from_edge_to_edge(ink: Array, line_art: bool) -> bool:
    side = max(ink.shape)
    margin = int(WIDEST_MARGIN * side) + 1
    if not all(strip.any() for strip in (ink[:margin], ink[-margin:], ink[:, :margin], ink[:, -margin:])):
        return False
    if ink[np.ix_([margin // 2, -1 - margin // 2], [margin // 2, -1 - margin // 2])].all() and ink.mean() > 0.3:
        # It fills every corner, so it is the paper.
        return False
    labels, _ = ndimage.label(ink, TOUCHING)
    border = border_of(labels)
    if max(np.mean(border > 0), ink.mean()) > 0.83 or is_thicker_than(ink, WIDEST_TYPE if line_art else WIDEST_PEN):
        return False
    # Squared paper reaches every side too, but its lines run straight out of the picture.
    contacts = ndimage.find_objects(ndimage.label(border)[0])
    ends = [border[contact][0] for contact in contacts if len(border[contact]) < 0.04 * min(ink.shape)]
    lines_leaving = max(map(ends.count, ends), default=0) if line_art else len(ends)
    if line_art and lines_leaving < 4 and ink.mean() < 0.3:
        return True
    # Close up, a single rule may cross the picture each way. Then nothing else comes near the sides.
    further_in = ink[2 * margin : -2 * margin, 2 * margin : -2 * margin]
    if not line_art and further_in.size and border_of(further_in).sum() < 1.4 * np.count_nonzero(border):
        return False
    # A rule along one side and a shadow along another do not make the writing between them tight.
    inner = ink[2 * margin : -2 * margin, margin:-margin].any(axis=1)
    if min(ink.shape) > 8 * margin and inner.mean() < 0.93:
        return False
    in_tall_marks = sum(area for area, height in _parts(ink) if height > 0.6 * len(ink))
    return bool(lines_leaving < (6 if line_art else 5) and in_tall_marks > 0.93 * ink.sum() and len(_parts(~ink)) <= 8)


def is_thicker_than(ink: Array, share: float) -> bool:
    """Whether it is anywhere thicker than that share of the picture's longer side."""
    return bool(interior(ink, int(share * max(ink.shape))).any())


def _parts(mask: Array) -> list[tuple[int, int]]:
    """The area and height of each connected part that is more than a speck."""
    labels, _ = ndimage.label(mask, TOUCHING)
    areas, places = np.bincount(labels.ravel())[1:], ndimage.find_objects(labels)
    parts = zip(areas, places, strict=True)
    return [(int(area), rows.stop - rows.start) for area, (rows, _) in parts if area > 0.005 * areas.sum()]

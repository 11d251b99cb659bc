"""The whole way from a picture to its ink: find the sheet, then take out the paper and whatever is printed on it."""

import numpy as np
from PIL import Image
from scipy import ndimage

from webapp.network.layers import Array
from webapp.preprocessing.photos.clutter import without_clutter
from webapp.preprocessing.photos.form_box import without_boxes
from webapp.preprocessing.photos.marks import written_marks
from webapp.preprocessing.photos.morphology import eroded
from webapp.preprocessing.photos.paper import darkness
from webapp.preprocessing.photos.ruled_lines import tilt_of_rules, without_rules
from webapp.preprocessing.photos.second_sheet import with_second_sheet
from webapp.preprocessing.photos.sheet import find_sheets
from webapp.preprocessing.photos.tight_crop import is_thicker_than, tightly_cropped_ink

SMALLEST_SIDE = 200
LARGEST_SIDE = 520
# In degrees. Turning a picture blurs it a little, and so slight a tilt does no harm.
SLIGHT_TILT = 4


def find_ink(photo: Image.Image) -> Image.Image:
    """The writing alone, white on black and upright. All black if the paper is blank."""
    sheets, whole = find_sheets(photo), _at_working_size(photo)
    ink = tightly_cropped_ink(whole)
    if ink is not None and not without_boxes(ink.astype(np.float32)):
        # A space in cropped writing can pass for a sheet, and the desk round a large sheet for bold writing.
        is_desk = any(sheet.mask.mean() > 0.35 for sheet in sheets) and is_thicker_than(ink, 0.05)
        if not is_desk:
            return Image.fromarray(ink)
    if not sheets:
        return Image.fromarray(_ink_on(whole.convert("RGBA"), 0))
    first, *others = (Image.fromarray(_ink_on(_cut_out(photo, sheet.mask), sheet.tilt)) for sheet in sheets)
    return with_second_sheet(first, others[0]) if others else first


def _ink_on(page: Image.Image, tilt: float) -> Array:
    """`page` is transparent off the paper. Printed lines tell which way is up better than the sheet's `tilt` does."""
    dark = darkness(page)
    if box := without_boxes(dark):
        dark, page = _upright(box.contents, page, box.tilt)
        return written_marks(dark, page, ruled=False)
    rules_tilt = tilt_of_rules(dark)
    upright_dark, upright_page = _upright(dark, page, tilt if rules_tilt is None else rules_tilt)
    unruled = without_rules(upright_dark, upright_page)
    if unruled is not None:
        return written_marks(without_clutter(unruled), upright_page, ruled=True)
    if rules_tilt is not None:
        # Those lines were part of a drawing.
        upright_dark, upright_page = _upright(dark, page, tilt)
    return written_marks(without_clutter(upright_dark), upright_page, ruled=False)


def _cut_out(photo: Image.Image, mask: Array) -> Image.Image:
    """The desk becomes transparent. It also takes the colour of the nearest paper, so that no edge is left."""
    mask = eroded(mask, 3)
    rows, columns = ndimage.find_objects(mask.astype(np.uint8))[0]
    across, down = photo.width / mask.shape[1], photo.height / mask.shape[0]
    box = columns.start * across, rows.start * down, columns.stop * across, rows.stop * down
    page, mask = _at_working_size(photo.crop(box)), mask[rows, columns]

    small = np.asarray(page.resize(mask.shape[::-1], Image.Resampling.BOX))
    nearest = ndimage.distance_transform_edt(~mask, return_distances=False, return_indices=True)
    blank = Image.fromarray(ndimage.uniform_filter(small[tuple(nearest)], (7, 7, 1)))
    alpha = Image.fromarray(mask.astype(np.uint8) * 255).resize(page.size, Image.Resampling.BILINEAR)
    page = Image.composite(page, blank.resize(page.size, Image.Resampling.BILINEAR), alpha)
    page.putalpha(alpha)
    return page


def _at_working_size(picture: Image.Image) -> Image.Image:
    zoom = np.clip(max(picture.size), SMALLEST_SIDE, LARGEST_SIDE) / max(picture.size)
    size = max(1, round(picture.width * zoom)), max(1, round(picture.height * zoom))
    return picture.resize(size, Image.Resampling.BICUBIC if zoom > 1 else Image.Resampling.BILINEAR)


def _upright(dark: Array, page: Image.Image, tilt: float) -> tuple[Array, Image.Image]:
    """Both, turned back and cropped to the paper."""
    if abs(tilt) < SLIGHT_TILT:
        return dark, page
    page = page.rotate(tilt, expand=True)
    paper = page.getbbox()
    turned = Image.fromarray(dark).rotate(tilt, Image.Resampling.BILINEAR, expand=True)
    return np.asarray(turned.crop(paper)), page.crop(paper)

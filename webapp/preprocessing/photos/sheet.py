"""Choose the sheet among a photo's rectangles, which may also be tiles, shadows or the cells of squared paper."""

from collections.abc import Iterable

import numpy as np
from PIL import Image
from scipy import ndimage

from webapp.network.layers import Array
from webapp.preprocessing.photos.dark_board import find_dark_board
from webapp.preprocessing.photos.morphology import dilated, eroded
from webapp.preprocessing.photos.rectangles import (
    FAINT_TINT,
    Sheet,
    SmallCopy,
    broken_rectangles,
    share_of_frame,
    strokes_filled_in,
    unlike_the_desk,
    whole_rectangles,
)

# A picture smaller than this has been cropped to the writing already.
SMALLEST_PHOTO = 150
# Anything darker is the background of a painting.
DARKEST_SHEET = 15


def find_sheets(photo: Image.Image) -> list[Sheet]:
    """The likeliest sheet, and then another with writing on it if there is one. Empty if no desk shows."""
    if min(photo.size) < max(SMALLEST_PHOTO, max(photo.size) / 4):
        return []
    small = SmallCopy(photo)
    if board := find_dark_board(small):
        return [board]
    whole = list(whole_rectangles(small))
    sheet = _likeliest(whole, small)
    if not (sheet and sheet.fit > 0.9 and sheet.mask.mean() > 0.15 and share_of_frame(sheet.mask) < 0.5):
        sheet = _likeliest([*([sheet] if sheet else []), *broken_rectangles(small), *unlike_the_desk(small)], small)
    if sheet is None:
        return []
    second = _likeliest((other for other in whole if _is_a_second(other, sheet, small)), small)
    return [sheet, second] if second else [sheet]


def _is_a_second(other: Sheet, sheet: Sheet, small: SmallCopy) -> bool:
    """Whether it lies apart from the sheet and in full view, is of much the same size, and is written on."""
    is_clean = other.fit > 0.85 and share_of_frame(other.mask) < 0.1 and not (other.mask & sheet.mask).any()
    return is_clean and 0.4 < other.mask.sum() / sheet.mask.sum() < 2.5 and _surface(other, small)[1]


def _likeliest(candidates: Iterable[Sheet], small: SmallCopy) -> Sheet | None:
    scored = sorted(((_score(sheet, small), sheet) for sheet in candidates), key=lambda each: -each[0])
    return next((sheet for score, sheet in scored if score and _is_on_a_desk(sheet, small)), None)


def _is_on_a_desk(sheet: Sheet, small: SmallCopy) -> bool:
    """Whether something else lies beyond the outline. Beyond a ruled line or a thick 0, the same paper goes on."""
    mask, grey = sheet.mask, small.grey
    middle, outside = eroded(mask, 7), ~dilated(mask, 3)
    cut_off = share_of_frame(mask)
    width = 2 * np.max(ndimage.distance_transform_edt(mask)) - 1
    is_sliver = width < 0.17 * min(mask.shape) or cut_off > max(0.25, mask.mean() + 0.03)
    if is_sliver or not outside.any() or _leaves_out_the_writing(mask, middle, outside, grey):
        return False
    paper = np.median(grey[middle])
    distance, nearest = ndimage.distance_transform_edt(~middle, return_indices=True)
    rim, around, beyond = (outside & (distance <= reach) for reach in (7, 14, 35))
    roughness = small.roughness
    is_rougher = np.quantile(roughness[around], 0.15) > 2 * np.median(roughness[middle]) + 4
    line = paper - np.quantile(eroded(grey, 5)[around], 0.2)
    within, without = (np.quantile(small.without_lines[:, part], 0.7, axis=1) for part in (middle, beyond))
    # Dotted rules make paper as rough as a desk, so then the colour must match more closely.
    tolerance = min(0.2 * line, (0.02 if is_rougher else 0.06) * paper)
    if mask.mean() < 0.1 and line > 0.4 * paper:
        # A small cell between bold rules may lie in the shade.
        tolerance = 0.33 * line
    same_tint = np.ptp(within - without) < FAINT_TINT * paper
    paper_goes_on = line > 0.15 * paper and same_tint and np.abs(within - without).max() < tolerance
    ends_at_ink = np.mean(grey[rim] < 0.5 * min(paper, np.median(grey[outside]))) > 0.33
    if paper_goes_on or ends_at_ink or paper < DARKEST_SHEET:
        return False

    rows, columns = nearest[:, around]
    step = np.abs(small.without_lines[:, around].astype(int) - small.without_lines[:, rows, columns]).max(axis=0)
    # A slight step is enough on a bare desk, or all round a clean outline.
    clear = np.quantile(roughness[around], 0.7) < 0.025 * paper or (sheet.fit > 0.85 and cut_off < 0.15)
    other_colour = np.median(step) > ((0.02 if clear else 0.07) + 0.2 * max(0, cut_off - 0.1)) * paper
    return bool(other_colour or is_rougher)


def _leaves_out_the_writing(mask: Array, middle: Array, outside: Array, grey: Array) -> bool:
    """If so, this is a shadow, a page's margin or a corner of the desk."""
    paper = strokes_filled_in(grey, 11)
    dark = (paper - grey) / (paper + np.float32(30))
    darkest, cut_off = dark[middle].max(), share_of_frame(mask)
    is_scrap = mask.mean() < 0.25 and cut_off > 0.35 * np.sqrt(mask.mean())
    if is_scrap and np.quantile(dark[outside], 0.995) > 1.5 * np.quantile(dark[middle], 0.99):
        return True
    lines, _ = ndimage.label(dark >= 0.7 * darkest, np.ones((3, 3)))
    darkest_line = lines == lines[middle][dark[middle].argmax()]
    # A pen may lie across a sheet's edge. If much of the outline is out of sight, though, a shadow is likelier.
    return bool(darkest >= 0.1 and outside[darkest_line].mean() > (0.15 if cut_off > 0.25 else 0.7))


def _score(sheet: Sheet, small: SmallCopy) -> float:
    """How much it looks like the sheet that was meant: white, smooth, large, in full view and written on."""
    grey, cut_off = small.grey, share_of_frame(sheet.mask)
    paper = np.median(grey[sheet.blank])
    grain, written_on = _surface(sheet, small)
    if not written_on and (cut_off > 0.1 or paper < np.median(grey[~sheet.mask])):
        return 0
    if sheet.fit < 0.72 and sheet.mask.mean() < 0.2 and paper < np.median(grey[~sheet.mask]):
        # A patch of shadow.
        return 0
    whiteness = paper * (paper / (np.median(small.colours.max(axis=0)[sheet.blank]) + 1)) ** 2
    shape = np.sqrt(sheet.blank.sum()) * sheet.fit**3 * (1 - 0.75 * cut_off)
    return float(whiteness * shape / np.sqrt(6 + grain) * (1 if written_on else 0.1))


def _surface(sheet: Sheet, small: SmallCopy) -> tuple[float, bool]:
    """How coarse its grain is, and whether it is written on."""
    contrast = small.roughness[eroded(sheet.mask, 7)]
    grain = float(np.quantile(contrast, 0.15)) if contrast.size else np.inf
    return grain, bool(np.count_nonzero(contrast > 6 + 2 * grain) > 12)

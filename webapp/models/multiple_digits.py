"""Whether an image holds more than one digit.

If the ink looks as if it might, cut it in two where it is thinnest. A cut through a gap settles the matter; after a
cut through ink, both sides must read as digits. Digits above one another are told by the blank rows between them,
or else by a cut across. The default network does the reading whichever model was asked, because it also knows
what is not a digit.
"""

from typing import Literal

import numpy as np
from PIL import Image

from webapp.datasets.dataset import DIGITS, to_inputs
from webapp.models.model import Model
from webapp.models.store import DEFAULT_MODEL, load_bundled_model
from webapp.network.layers import Array
from webapp.preprocessing.cuts import Cut, cuts_across, cuts_down
from webapp.preprocessing.normalization import IMAGE_SIZE, normalize_image

CUTS_TRIED = 9
UNEVEN_CUTS_TRIED = 3
WIDE_GAP = 6
# The digits of a long number shrink to blots with fewer rows than this, and only their outlines are left to go by.
READABLE_ROWS = 10


def multiple_digits(model: Model, pixels: Array, outputs: Array) -> Literal["yes", "perhaps", "no"]:
    """`outputs` are those of `model` for `pixels`. "perhaps" is a tangle of digits or a doodle, but not one digit."""
    image, strongest = pixels.reshape(IMAGE_SIZE, IMAGE_SIZE) / pixels.max(), outputs[: len(DIGITS)].max()
    is_wide, is_column = _has_room_for_two(image), _is_column(image)
    if not (is_wide or is_column or strongest < 0.5):
        # A small network can be sure of a pair that the default network doubts.
        return "perhaps" if _has_a_neighbour(image) and _digit_output(pixels) < 0.5 else "no"
    as_one = strongest if model is load_bundled_model(DEFAULT_MODEL) else _digit_output(pixels)
    height, width = _size(image)
    # No one digit is twice as wide as it is tall, or parted by so wide a gap, whatever the network says.
    if as_one > 0.8 and width < 2 * height and _blank_columns(image) < WIDE_GAP:
        # Two rings with clear paper between them may be an 8, or two 0s.
        is_stacked = is_column and _is_column(image, blank=0.4)
        return "perhaps" if is_stacked or _has_a_neighbour(image) else "no"
    if is_column:
        return "yes"
    # Digits that touch have more ink than one outline does, unless they have shrunk to blots.
    may_touch = as_one < 0.2 and (image.sum() > 5.3 * height or height < READABLE_ROWS)
    down = cuts_down(image, CUTS_TRIED if is_wide else UNEVEN_CUTS_TRIED)
    cuts = [cut for cut in _in_a_row(down, image) if may_touch or cut.is_gap] if is_wide else []
    if any(_separates_digits(cut, CUTS_TRIED) for cut in cuts):
        return "yes"
    if as_one < 0.5 and _is_uneven_pair(image, down, may_touch=as_one < 0.1 and image.sum() > 2.8 * height):
        return "yes"
    is_tangle = as_one < 0.2 and is_wide and (cuts or width > height)
    return "perhaps" if is_tangle or _has_a_neighbour(image) else "no"


def _has_a_neighbour(image: Array) -> bool:
    """A network can overlook a small digit that stands beside a large one."""
    height, width = _size(image)
    if width < 0.8 * height or not _blank_columns(image):
        return False
    cuts = [cut for cut in cuts_down(image, UNEVEN_CUTS_TRIED) if cut.is_gap and all(map(_is_digit_shaped, cut.sides))]
    return any(_size(side)[0] < 0.7 * height for cut in cuts for side in cut.sides)


def _is_uneven_pair(image: Array, down: list[Cut], may_touch: bool) -> bool:
    """Whether it is two digits that are not level, or not of one size. Many doodles part so too, so both are read."""
    cuts = [cut for cut in down[:UNEVEN_CUTS_TRIED] if cut.is_gap]
    cuts += [cut for cut in cuts_across(image, 4) if cut.is_gap or may_touch]
    return any(all(_is_digit_shaped(side) and _reads_as_a_digit(side, cut) for side in cut.sides) for cut in cuts)


def _is_digit_shaped(image: Array) -> bool:
    height, width = _size(image)
    return height >= 5 and width < 1.4 * height


def _in_a_row(cuts: list[Cut], image: Array) -> list[Cut]:
    """Those that leave tall ink on both sides."""
    height, width = _size(image)
    return [
        cut
        for cut in cuts
        if min(_size(side)[0] for side in cut.sides) >= max(2, (0.55 if cut.is_gap else 0.68) * height)
        and (cut.places == 1 or width > 0.85 * height)
    ]


def _is_column(image: Array, blank: float = 0.7) -> bool:
    """Whether blank rows part the ink into pieces that are all shaped like digits, as in a sum."""
    is_inked = image.max(axis=1) > blank
    pieces = np.split(image, np.flatnonzero(np.diff(is_inked)) + 1)[int(not is_inked[0]) :: 2]
    return len(pieces) > 1 and all(map(_is_digit_shaped, pieces))


def _has_room_for_two(image: Array) -> bool:
    """Most single digits stop here: they are narrow, no column is blank, and most rows cross the ink only once."""
    ink = image > 0.5
    height, width = _size(image)
    crossings = (ink[:, 1:] > ink[:, :-1]).sum(axis=1)
    is_parted = _blank_columns(image) > 1
    return bool(width > 1.1 * height or is_parted or np.count_nonzero(crossings > 1) > 0.5 * height)


def _blank_columns(image: Array) -> int:
    return _size(image)[1] - int(np.count_nonzero(image.max(axis=0) > 0.5))


def _separates_digits(cut: Cut, tries: int) -> bool:
    return all(_holds_digits(side, cut, tries) for side in cut.sides)


def _holds_digits(side: Array, cut: Cut, tries: int) -> bool:
    height, width = _size(side)
    if width > 1.4 * height:
        further = _in_a_row(cuts_down(side, tries // 2), side)
        return any(_separates_digits(each, tries // 2) for each in further)
    if cut.is_gap or (height < READABLE_ROWS and cut.places == 1 and cut.ink < 0.6 * height):
        return True
    return _reads_as_a_digit(side, cut)


def _reads_as_a_digit(side: Array, cut: Cut) -> bool:
    # Enlarged, the line would be too thick. Keeping only its brighter middle slims it.
    large = Image.fromarray(side.astype(np.float32)).resize((4 * IMAGE_SIZE, 4 * IMAGE_SIZE), Image.Resampling.BICUBIC)
    pixels = normalize_image(Image.fromarray((np.asarray(large) > 0.65).astype(np.uint8) * 255))
    # A cut through a ring leaves two arcs that might pass for 1s, so it has more to prove.
    return _digit_output(pixels) > (0.6 if cut.places == 1 else 0.95)


def _digit_output(pixels: Array) -> float:
    """The default network's strongest output for any digit."""
    return float(load_bundled_model(DEFAULT_MODEL).network.forward(to_inputs(pixels[None]))[0, : len(DIGITS)].max())


def _size(image: Array) -> tuple[int, int]:
    """The height and width of the ink."""
    ink = image > 0.4
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    return (int(rows[-1] - rows[0]) + 1, int(columns[-1] - columns[0]) + 1) if len(rows) else (0, 0)
